"""The clips that the sound models learn from, and those of them that are for tuning."""

import pickle
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from training import augment, corpus
from training.corpus import Clip
from training.similarity import notes
from training.sounds import voices
from training.sounds.gathered import Loose, gathered
from training.sounds.players import players

FOLDER = corpus.WORK / "sounds"
PIECE = 10.0
"""Seconds. An ambience is cut into clips of about this length, so that it counts for more than a knock."""


def material() -> list[Clip]:
    """The corpus's `train` rows, and what is gathered or made up."""
    path = FOLDER / "material.pickle"
    if not path.exists():
        rng = np.random.default_rng(0)
        path.write_bytes(pickle.dumps([_at_times_coded(clip, rng) for clip in _further_material(rng)]))
    own = [replace(clip, kind="singing") if is_solo(clip) else clip for clip in corpus.clips("train")]
    return [piece for clip in own if clip.kind != "room" for piece in _pieces(clip)] + pickle.loads(path.read_bytes())


def _pieces(clip: Clip) -> list[Clip]:
    if clip.kind != "environment" or (count := round(clip.seconds / PIECE)) < 2:
        return [clip]
    parts = np.array_split(clip.samples(), count)
    return [Loose.of(part, clip.corpus, clip.kind, clip.label, clip.group) for part in parts]


def identity(clip: Clip) -> str:
    """Its group, and then what tells it from the group's other clips."""
    return f"{clip.group}/{zlib.crc32(clip.samples().tobytes()):x}"


def _further_material(rng: np.random.Generator) -> Iterator[Clip]:
    yield from (piece for clip in gathered() for piece in _pieces(clip))
    recorded = islice(notes.notes(rng), sum(count for *_, count in notes.RECORDED))
    yield from (Loose.of(samples, "sampled", "instrument", "", source) for _, source, samples in recorded)
    yield from players(600, rng)
    readers = [clip for clip in corpus.clips("train", kind="speech") if not clip.emotion and clip.seconds > 2.5]
    yield from voices.singers(readers, 350, rng)
    yield from voices.talkers(readers, 160, rng)


def _at_times_coded(clip: Clip, rng: np.random.Generator) -> Clip:
    """Through the corpus's codec, whose traces would otherwise come to mean "no instrument"."""
    if clip.seconds > 15 or rng.random() < 0.4:
        return clip
    coded = augment.transcode(clip.samples(), "libopus", 24_000)
    return Loose.of(coded, clip.corpus, clip.kind, clip.label, clip.group)


def is_solo(clip: Clip) -> bool:
    return bool(clip.file) and clip.label in ("singing", "stem_male_singer")


def held_out(clip: Clip) -> bool:
    """Whether a `train` clip is for tuning: fold 0, and all of the corpus's few solo singers."""
    return clip.fold() == 0 or is_solo(clip)
