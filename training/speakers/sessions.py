"""Recordings of one voice each, as a library gathers them: on other days, in other rooms and through other codecs."""

import math
import pickle
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.stages import Diarizer
from organizer.engine.timeline import Segment
from training import augment, corpus
from training.corpus import Clip
from training.speakers.hearing import hear

SECONDS = 20.0
_LEAST_SHARE = 0.9  # of SECONDS, for what is left of a session to make one more recording
_COPIED_SECONDS, _CLIP_SECONDS = 4, 6
_CLIPS, _ACTED_CLIPS = 4, 16  # of a speaker

_Maker: TypeAlias = Callable[[list[Clip]], Iterator[tuple[Clip, np.ndarray]]]


@dataclass(frozen=True)
class Recording:
    clip: Clip
    """The first of its clips, which tells the speaker, the session and the corpus."""
    draw: int
    """Recordings of one draw share no audio."""
    evidence: Evidence

    @property
    def population(self) -> str:
        return self.clip.label or self.clip.corpus

    def prints(self, diarizer: Diarizer, seconds: float = math.inf) -> Mapping[str, np.ndarray]:
        """Of its first seconds."""
        return diarizer.voiceprints(self.evidence, [Segment(0, min(seconds, self.evidence.duration))])


def _made_up_room(rng: np.random.Generator) -> np.ndarray:
    """The direct sound, and then noise that decays by 60 dB in 0.15 to 1 s."""
    length = round(rng.uniform(0.15, 1.0) * RATE)
    tail = augment.equalise(rng.standard_normal(length), rng) * 10 ** (-3 * np.arange(length) / length)
    return np.append([10 ** rng.uniform(-0.4, 0.6) * np.linalg.norm(tail)], tail).astype(np.float32)


def channel(
    samples: np.ndarray, rng: np.random.Generator, split: str, place: int, *, made_up: bool = False, noisy: bool = True
) -> np.ndarray:
    """A room and a codec, in both of which neighbouring places differ.

    Between them, if `noisy`, come a noise, another microphone and at times a telephone's band.
    """
    rooms, noises, codecs = augment.rooms(split), augment.noises(split), list(augment.CODECS)
    room = _made_up_room(rng) if made_up else rooms[place % len(rooms)]
    samples = augment.reverberate(samples, room, rng.uniform(0.3, 1))
    if noisy:
        noise = noises[rng.integers(len(noises))] if rng.random() < 0.5 else augment.coloured_noise(len(samples), rng)
        samples = augment.equalise(augment.mix(samples, noise, rng.uniform(10, 35)), rng)
        samples = augment.telephone(samples) if rng.random() < 0.15 else samples
    samples = augment.transcode(samples, codecs[place % len(codecs)], int(rng.choice([16_000, 24_000, 32_000])))
    return augment.at_level(samples, rng.uniform(-40, -20))


def _cut(clips: list[Clip]) -> Iterator[tuple[Clip, np.ndarray]]:
    """Clips end to end, in lengths of `SECONDS`. A session that is shorter than that gives what it has."""
    sounds = [augment.at_level(clip.samples(), -28) for clip in clips]
    samples, ends, length = np.concatenate(sounds), np.cumsum(list(map(len, sounds))), round(SECONDS * RATE)
    for start in range(0, max(1, len(samples) - round(_LEAST_SHARE * length)), length):
        yield clips[np.searchsorted(ends, start, "right")], samples[start : start + length]


def _of_speaker(
    clips: list[Clip], draw: int, most: int, clean: float, noisy: bool
) -> Iterator[tuple[Clip, np.ndarray]]:
    """An actor's emotions are mixed in an even draw, as in lively talk. In an odd one each recording has its mood."""
    rng = np.random.default_rng([draw, zlib.crc32(clips[0].group.encode())])
    sessions = defaultdict(list)
    for index in rng.permutation(len(clips)):
        sessions[clips[index].session].append(clips[index])
    first = int(rng.integers(1000))
    for day, own in enumerate(sessions.values()):
        ordered = sorted(own, key=lambda clip: clip.emotion) if draw % 2 else own
        for number, (clip, samples) in zip(range(most), _cut(ordered), strict=False):
            place = first + (day if len(sessions) > 1 else number)
            yield clip, samples if rng.random() < clean else channel(samples, rng, clip.split, place, noisy=noisy)


def _through_channels(clips: list[Clip], copies: int) -> Iterator[tuple[Clip, np.ndarray]]:
    rng = np.random.default_rng(zlib.crc32(clips[0].group.encode()))
    clip, samples = next(_cut([clips[index] for index in rng.permutation(len(clips))[:3]]))
    yield clip, (samples := samples[: _COPIED_SECONDS * RATE])
    for number in range(copies):
        yield clip, channel(samples, rng, clip.split, int(rng.integers(1000)), made_up=number % 2 == 1)


def _single_clips(clips: list[Clip]) -> Iterator[tuple[Clip, np.ndarray]]:
    rng = np.random.default_rng(zlib.crc32(clips[0].group.encode()))
    for index in rng.permutation(len(clips))[: _ACTED_CLIPS if clips[0].emotion else _CLIPS]:
        samples = clips[index].samples()[: _CLIP_SECONDS * RATE]
        yield clips[index], augment.degrade(samples, rng, "train", codecs=0) if rng.random() < 1 / 3 else samples


def _heard(diarizer: Diarizer, clips: Sequence[Clip], name: str, make: _Maker) -> Iterator[tuple[Clip, Evidence]]:
    """The evidence is kept under `corpus.WORK`, by speaker."""
    by_speaker = defaultdict(list)
    for clip in clips:
        by_speaker[clip.group].append(clip)
    for speaker, own in by_speaker.items():
        file = corpus.WORK / "sessions" / f"{diarizer.name}-{name}" / f"{speaker}.pickle"
        if not file.exists():
            heard = [(clip, hear(diarizer, samples)[0]) for clip, samples in make(own)]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(pickle.dumps(heard))
        yield from pickle.loads(file.read_bytes())


def recordings(
    diarizer: Diarizer, clips: Sequence[Clip], draw: int = 0, *, most: int = 99, clean: float = 0.0, noisy: bool = True
) -> list[Recording]:
    """Up to `most` recordings from each session of each speaker, of which a share is left `clean`."""
    make = partial(_of_speaker, draw=draw, most=most, clean=clean, noisy=noisy)
    heard = _heard(diarizer, clips, f"{draw}-{most}-{clean}{'' if noisy else '-quiet'}", make)
    return [Recording(clip, draw, evidence) for clip, evidence in heard]


def copied(diarizer: Diarizer, clips: Sequence[Clip], copies: int) -> list[Recording]:
    """A few seconds of each speaker as they are, and then through other channels, half of them in made-up rooms."""
    heard = _heard(diarizer, clips, f"copies-{copies}", partial(_through_channels, copies=copies))
    return [Recording(clip, 0, evidence) for clip, evidence in heard]


def single(diarizer: Diarizer, clips: Sequence[Clip]) -> list[Recording]:
    """A few clips of each speaker or source, each on its own, and a third of them degraded."""
    return [Recording(clip, 0, evidence) for clip, evidence in _heard(diarizer, clips, "single", _single_clips)]


def noises(diarizer: Diarizer) -> list[Recording]:
    """What is at times taken for a speaker: streets, crowds, animals, machines, instruments and applause."""
    sources = {clip.group: clip for clip in corpus.clips("train") if clip.kind in ("environment", "music", "applause")}
    return single(
        diarizer, [clip for clip in sources.values() if "song" not in clip.corpus and "sing" not in clip.label]
    )
