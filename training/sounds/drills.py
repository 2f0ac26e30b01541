"""The kinds of training recording, each made to teach one thing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from organizer.engine.grid import RATE
from training import augment
from training.corpus import Clip
from training.sounds import programmes, surroundings, voices
from training.sounds.gathered import singers_of_words
from training.sounds.material import identity, is_solo
from training.sounds.programmes import LEVEL, Programme, name_of
from training.sounds.workshop import Workshop

NAMED_KINDS = ("environment", "applause", "laughter")

Recordings: TypeAlias = Iterator[tuple[Programme, str]]
"""Each with its clip's `identity` if it is one everyday sound, and otherwise with an empty string."""


class Drills(Workshop):
    def recordings(self, rounds: int, lone: int = 0) -> Recordings:
        """Each round lasts 40 s or so: a programme and two recordings of one thing. Then come some `lone` sounds."""
        rng = self.rng
        for _ in range(rounds):
            rough = rng.random() < 0.6
            yield self.recorded(self.programme(rng.uniform(15, 36), spread=10 if rough else 30), degraded=rough), ""
            for scene in rng.choice(np.array(list(self.scenes)), 2):
                if scene == self.everyday:  # those are the `lone` sounds
                    single = self.draw(rng.choice(["speech", "speech", "instrument"]))
                else:
                    single = scene()
                yield self.recorded(single.cut(30), degraded=1 if scene == self.pause else 0.5), ""
            for _ in range(lone):
                yield self._lone(self.pick("environment"))

    def _lone(self, clip: Clip) -> tuple[Programme, str]:
        lead = programmes.silence(self.rng.uniform(0, 0.5) * self.rng.integers(2))
        return self.recorded(lead.then(self.excerpt(clip, 5)), degraded=0.3), identity(clip)

    def lone_sounds(self) -> Recordings:
        """Each everyday clip a few times, the more often the rarer its name. Then the ambiences that are made up."""
        everyday = [clip for clip in self.clips if clip.kind == "environment"]
        counts = Counter(map(name_of, everyday))
        for clip in everyday:
            for _ in range(np.clip(len(everyday) // (18 * counts[name_of(clip)]), 2, 5)):
                yield self._lone(clip)
        for scene, share in ((self.crowd, 10), (self.street, 25), (self.quiet_room, 25), (self.hiss, 60)):
            for number in range(len(everyday) // share):
                yield self.recorded(scene().cut(7), degraded=0.15), f"made {scene.__name__} {number}/"

    def reactions(self) -> Recordings:
        """Applause and laughter alone, mostly in rooms and through codecs."""
        for _ in range(4 * sum(clip.kind in ("applause", "laughter") for clip in self.clips)):
            yield self.recorded(self.reaction().cut(6), degraded=0.9), ""

    def distant_sounds(self) -> Recordings:
        """An audience is heard from across a room. So are other sounds, lest the room come to mean an audience."""
        rng, rooms = self.rng, augment.rooms("train")
        for clip in self.clips:
            audience = 4 if clip.corpus == "noise_of_life" else 8
            takes = {"environment": int(rng.random() < 0.4), "applause": audience, "laughter": audience}
            for _ in range(takes.get(clip.kind, 0)):
                sound = self.excerpt(clip, 5)
                room = rooms[rng.integers(len(rooms))] if rng.random() < 0.7 else surroundings.hall(rng)
                samples = augment.reverberate(sound.samples, room)
                if rng.random() < 0.5:
                    samples = augment.transcode(samples, str(rng.choice(list(augment.CODECS))), 24_000)
                yield self.recorded(replace(sound, samples=samples), degraded=0), identity(clip)

    def ovations(self) -> Recordings:
        """Dense applause, which a room and a codec make much like rain, built from the clips of a few clappers."""
        rng, rooms = self.rng, augment.rooms("train")
        for number in range(300):
            claps = [np.resize(self.draw("applause", 5).samples, 5 * RATE) for _ in range(rng.integers(1, 7))]
            clappers = [np.roll(one, rng.integers(len(one))) for one in claps for _ in range(rng.integers(1, 6))]
            room = rooms[rng.integers(len(rooms))]
            samples = augment.reverberate(np.sum(clappers, axis=0), room, rng.uniform(0.5, 1))
            codec, bit_rate = str(rng.choice(list(augment.CODECS))), int(rng.choice([16_000, 24_000, 32_000]))
            samples = augment.transcode(samples, codec, bit_rate)
            yield self.recorded(self._steady(samples, "applause"), degraded=0), f"made ovation {number // 4}/"

    def quick_singers(self) -> Recordings:
        """Pop and folk are sung at nearly the pace of talk, and only their notes tell them from it."""
        readers = [c for c in self.clips if c.kind == "speech" and c.file and c.seconds > 2 and not c.label]
        for clip in voices.singers(readers, len(readers) // 14, self.rng, (1.1, 1.8)):
            yield self.recorded(self.excerpt(clip), degraded=0.5), ""
        for clip in voices.talkers(readers, len(readers) // 40, self.rng):
            yield self.recorded(self.excerpt(clip), degraded=0.5), ""

    def real_singers(self) -> Recordings:
        """The few who sing words, many times each."""
        for clip in singers_of_words():
            for _ in range(25):
                yield self.recorded(self.excerpt(clip, 8), degraded=0.3), ""

    def bared_voices(self) -> Recordings:
        """Songs with their backing damped, and talk over music likewise, so that only the voice tells them apart."""
        for song in (clip for clip in self.clips if clip.corpus.endswith(("songs", "jamendolyrics")) and not clip.file):
            for _ in range(round(song.seconds / 8)):
                for scene in (self.excerpt(song, 8), self._talk_over("music", self.rng.uniform(0, 9)).cut(6)):
                    bared = augment.at_level(voices.voice_of(scene.samples), LEVEL)
                    yield self.recorded(replace(scene, samples=bared), degraded=0.2), ""

    def meetings(self) -> Recordings:
        """Hesitant talk, at times of two at once, from across a room that smears it into held notes."""
        rng, rooms = self.rng, augment.rooms("train")

        def turn() -> Programme:
            clip = self.pick("speech")
            samples = clip.samples()[: 6 * RATE]
            if clip.seconds > 2 and rng.random() < 0.6:
                samples = voices.hesitant(samples, rng)
            return programmes.take(clip, samples)

        for _ in range(600):
            scene = turn().plus(turn().louder(rng.uniform(-12, 0)), rng.uniform(0, 3)) if rng.random() < 0.4 else turn()
            samples = augment.reverberate(scene.samples, rooms[rng.integers(len(rooms))], rng.uniform(0.4, 1))
            samples = augment.mix(augment.equalise(samples, rng), self.room(len(samples)), rng.uniform(6, 30))
            yield replace(scene, samples=samples), ""

    def sing_song(self) -> Recordings:
        """Talk that is nearest to singing, so that the made-up singers do not claim it: children, and drawling."""
        children = [clip for clip in self.clips if clip.label == "child"]
        for clip in [*children * 3, *voices.talkers(self._lively, len(self._lively) // 10, self.rng, 1.8)]:
            yield self.recorded(self.excerpt(clip), degraded=0.4), ""

    def lively_talk(self) -> Recordings:
        """Children and actors, who are the likeliest to be taken for singers, criers or shouters."""
        for index in self.rng.permutation(len(self._lively))[: len(self._lively) // 3]:
            yield self.recorded(self.excerpt(self._lively[index]), degraded=0.5), ""

    def empty_rooms(self) -> Recordings:
        """Room tone and nothing else. Only its level can make it more than silence, and the network hears none."""
        for _ in range(len(self.clips) // 40):
            samples = self.room(round(self.rng.uniform(3, 12) * RATE))
            yield Programme(augment.at_level(samples, LEVEL), []), ""

    def plain(self) -> Recordings:
        """Everyday sounds, the corpus's other short clips, and a few of its speech, just as they are."""
        for clip in self.clips:
            if clip.kind in NAMED_KINDS:
                yield programmes.take(clip), identity(clip)
            elif clip.file and clip.seconds < 30 and (clip.kind != "speech" or self.rng.random() < 0.02):
                yield programmes.take(replace(clip, kind="music") if clip.kind == "singing" else clip), ""

    def soloists(self) -> Recordings:
        """Each real note and drum hit, one in four of the sound font's, and each real singer many times."""
        for clip in self.clips:
            for _ in range(10 if is_solo(clip) else int(clip.kind == "singing")):
                yield self.recorded(self.excerpt(clip, 8), degraded=0.5), ""
            if clip.kind == "instrument" and (clip.corpus != "played" or self.rng.random() < 0.25):
                note = self.excerpt(clip, 5)
                for _ in range(self.rng.integers(5) if clip.seconds < 1.5 and self.rng.random() < 0.5 else 0):
                    note = note.then(self.excerpt(clip), self.rng.uniform(-0.5, 0.3) * clip.seconds)
                yield self.recorded(note, degraded=0.3), ""
