"""Scenes to train on, and the ways in which they may be recorded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import soxr

from organizer.engine.grid import RATE
from organizer.engine.timeline import Segment
from training import augment
from training.corpus import Clip
from training.sounds import surroundings
from training.sounds.programmes import LEVEL, UNNAMED, Programme, name_of
from training.sounds.studio import Studio


class Workshop(Studio):
    """A studio with more kinds of scene, in which no clip sounds the same twice."""

    def __init__(self, clips: Sequence[Clip], rng: np.random.Generator) -> None:
        super().__init__(clips, rng, self._varied)
        self.clips = clips
        self.scenes |= {self.singing: 0.05, self.song: 0.03, self.rap: 0.015, self.instrument: 0.03}
        self.scenes |= {self.hiss: 0.015, self.remark: 0.04, self.crosstalk: 0.02, self.crowd: 0.02}
        self.scenes |= {self.talk: 0.2, self.reaction: 0.09, self.talk_over_everyday: 0.06}
        self.scenes |= {self.talk_with_reaction: 0.13, self.talk_in_crowd: 0.025, self.two_sounds: 0.03}
        self._lively = [clip for clip in clips if clip.kind == "speech" and (clip.label or clip.emotion)]
        self._clatter = [clip for clip in clips if clip.kind == "environment" and name_of(clip) == UNNAMED]

    def excerpt(self, clip: Clip, longest: float = 15.0) -> Programme:
        return super().excerpt(replace(clip, kind="music") if clip.kind in ("singing", "instrument") else clip, longest)

    def _varied(self, clip: Clip, samples: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.75:
            reach = {"speech": 0.12, "environment": 0.16}.get(clip.kind, 0.25)
            samples = soxr.resample(samples, RATE, round(RATE * np.exp(rng.uniform(-reach, reach)), -2), "LQ")
        if clip.kind == "environment" and rng.random() < 0.3:
            samples = np.roll(samples, rng.integers(len(samples)))
        if rng.random() < 0.15:  # limited for broadcast, or clipped by an overdriven recorder
            driven = augment.at_level(samples, rng.uniform(-14, 12 if clip.kind == "speech" else 3))
            samples = np.tanh(driven) if rng.random() < 0.5 else driven.clip(-1, 1)
        return augment.equalise(samples, rng, 4) if rng.random() < 0.4 else samples

    def reaction(self) -> Programme:
        """One clip or a crowd made of several, and at times only its start."""
        kind = "applause" if self.rng.random() < 0.4 else "laughter"
        scene = self.draw(kind)
        for _ in range(self.rng.integers(1, 7) if self.rng.random() < 0.35 else 0):
            scene = scene.plus(self.draw(kind).louder(self.rng.uniform(-8, 0)), self.rng.uniform(0, 0.7)).louder(-1)
        return scene.cut(self.rng.uniform(1, 2.5)) if self.rng.random() < 0.25 else scene

    def singing(self) -> Programme:
        return self.draw("singing", self.rng.uniform(4, 12))

    def instrument(self) -> Programme:
        return self.draw("instrument")

    def song(self) -> Programme:
        voice = self.singing()
        return voice.plus(self.draw("music", voice.duration).louder(self.rng.uniform(-12, 3)), 0)

    def rap(self) -> Programme:
        """A voice no louder than its backing is part of the music."""
        backing = self.draw("music", 10)
        voice = replace(self.talk().cut(backing.duration), heard=[])
        return backing.plus(voice.louder(self.rng.uniform(-7, -2)), 0)

    def hiss(self) -> Programme:
        return self._steady(augment.coloured_noise(round(self.rng.uniform(3, 10) * RATE), self.rng), UNNAMED)

    def remark(self) -> Programme:
        """A word or two between pauses."""
        return self.pause().cut(2).then(self.draw("speech", self.rng.uniform(0.5, 1.5))).then(self.pause().cut(2))

    def crosstalk(self) -> Programme:
        return self.talk().plus(self.talk().louder(self.rng.uniform(-10, 0)), self.rng.uniform(0, 2))

    def crowd(self) -> Programme:
        """So many voices in a hall that none can be followed, often with clatter, a far laugh or faint music."""
        rng, length = self.rng, round(self.rng.uniform(5, 10) * RATE)

        def somewhere(samples: np.ndarray, decibels: float) -> np.ndarray:
            padded = np.pad(samples, (0, max(0, length - len(samples))))[:length]
            return np.roll(padded, rng.integers(length)) * np.float32(10 ** (decibels / 20))

        def talker() -> np.ndarray:
            clip = self._lively[rng.integers(len(self._lively))] if rng.random() < 0.5 else self.pick("speech")
            return np.resize(augment.at_level(clip.samples(), LEVEL), length)

        parts = [somewhere(talker(), rng.uniform(-8, 0)) for _ in range(round(np.exp(rng.uniform(1.8, 3.2))))]
        for index in rng.integers(len(self._clatter), size=rng.integers(4)):
            parts.append(somewhere(self.excerpt(self._clatter[index], 3).samples, rng.uniform(-14, 0)))
        parts += [
            somewhere(self.draw(k).samples, rng.uniform(-14, -4)) for k in ("laughter", "music") if rng.random() < 0.25
        ]
        hall = surroundings.hall(rng)
        if rng.random() < 0.5:  # without the direct sound
            hall = hall[1:]
        samples = augment.reverberate(np.sum(parts, axis=0), hall)
        samples = augment.mix(augment.equalise(samples, rng, 4), surroundings.street(length, rng), rng.uniform(3, 30))
        return self._steady(samples, "chatter")

    def street(self) -> Programme:
        samples = surroundings.street(round(self.rng.uniform(5, 10) * RATE), self.rng)
        if self.rng.random() < 0.5:
            far = augment.reverberate(self.draw("environment").samples, surroundings.hall(self.rng))
            samples = augment.mix(samples, far, self.rng.uniform(14, 25))
        return self._steady(augment.equalise(samples, self.rng, 3), "street")

    def quiet_room(self) -> Programme:
        """Room tone, with a few far rustles and bumps."""
        rng, length = self.rng, round(self.rng.uniform(5, 10) * RATE)
        scene = self._steady(self.room(length), "room")
        for index in rng.integers(len(self._clatter), size=rng.integers(4)):
            far = augment.reverberate(
                np.pad(self.excerpt(self._clatter[index], 1.5).samples, (0, RATE)), surroundings.hall(rng)
            )
            scene = scene.plus(Programme(far, []).louder(rng.uniform(-14, 0)), rng.uniform(0, length / RATE - 3))
        return scene

    @staticmethod
    def _steady(samples: np.ndarray, name: str) -> Programme:
        return Programme(augment.at_level(samples, LEVEL), [Segment(0, len(samples) / RATE, name)])

    def two_sounds(self) -> Programme:
        return self.everyday().plus(self.everyday().louder(self.rng.uniform(-8, 0)), self.rng.uniform(0, 1))

    def talk_in_crowd(self) -> Programme:
        crowd = self.crowd().louder(-self.rng.uniform(5, 18))
        return crowd.plus(self.talk().cut(crowd.duration), self.rng.uniform(0, 3)).cut(crowd.duration)

    def talk_over_music(self) -> Programme:
        return self._talk_over("music", self.rng.uniform(3, 20))

    def talk_over_everyday(self) -> Programme:
        return self._talk_over("environment", self.rng.uniform(0, 15))

    def room(self, length: int) -> np.ndarray:
        """Room tone of unit level: that behind some talker, if they pause, and otherwise made up."""
        real = surroundings.room_of(self.pick("speech"), length, self.rng)
        return surroundings.room_tone(length, self.rng) if real is None else real

    def recorded(self, scene: Programme, *, degraded: float) -> Programme:
        """Through a recording chain with the chance `degraded`; otherwise bare or in a quiet room."""
        rng, samples = self.rng, scene.samples
        if (rough := rng.random() < degraded) and rng.random() < 0.15:
            samples = augment.reverberate(samples, surroundings.hall(rng)) if samples.any() else samples
        if rough or rng.random() < 0.5:
            lead = rng.uniform(4, 25) if rough and rng.random() < 0.25 else rng.uniform(35, 60)
            samples = samples + augment.at_level(self.room(len(samples)), LEVEL - lead)
        return replace(scene, samples=augment.degrade(samples, rng, "train", codecs=0.12) if rough else samples)
