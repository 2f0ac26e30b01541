"""The lessons that the sound network learns from: each drill's cues and answers, measured once and kept."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import Arrays
from organizer.engine.sounds.cues import cues, standing
from organizer.engine.sounds.grain import grain
from organizer.engine.sounds.network import standardised
from training.arrays import concatenate
from training.sounds.answers import answers
from training.sounds.drills import Drills, Recordings
from training.sounds.material import FOLDER, held_out, material


class Part(NamedTuple):
    name: str
    recordings: Callable[[Drills], Recordings]
    seed: int = 0
    held_out: bool = False
    """Made of the clips that are `held_out`, and not of the others."""


PARTS = (
    Part("plain", Drills.plain),
    Part("soloists", Drills.soloists),
    Part("empty rooms", Drills.empty_rooms),
    Part("lone sounds", Drills.lone_sounds),
    Part("reactions", Drills.reactions),
    Part("distant sounds", Drills.distant_sounds),
    Part("ovations", Drills.ovations),
    Part("lively talk", Drills.lively_talk),
    Part("quick singers", Drills.quick_singers),
    Part("real singers", Drills.real_singers),
    Part("meetings", Drills.meetings),
    Part("sing-song", Drills.sing_song),
    Part("bared voices", Drills.bared_voices),
    Part("mixed", partial(Drills.recordings, rounds=800), seed=1),
    Part("plain tuning", Drills.plain, held_out=True),
    Part("soloists tuning", Drills.soloists, held_out=True),
    Part("lone sounds tuning", Drills.lone_sounds, held_out=True),
    Part("reactions tuning", Drills.reactions, held_out=True),
    Part("distant sounds tuning", Drills.distant_sounds, held_out=True),
    Part("lively talk tuning", Drills.lively_talk, held_out=True),
    Part("mixed tuning", partial(Drills.recordings, rounds=150), held_out=True),
)


def _measured(part: Part) -> Arrays:
    """Cues and answers, a row a cell, measured as the product does. Kept under `FOLDER`."""
    path = FOLDER / f"{part.name}.npz"
    if not path.exists():
        clips = [clip for clip in material() if held_out(clip) == part.held_out]
        rows: list[Arrays] = []
        for recording, identity in part.recordings(Drills(clips, np.random.default_rng(part.seed))):
            [block] = blocks_of(recording.samples)
            measured = {
                "cues": cues(block).astype("f2"),
                "grain": grain(block).astype("f2"),
                "standing": standing(block),
            }
            origin = {"recording": np.full(block.cells, len(rows)), "clip": np.full(block.cells, identity, "S72")}
            rows.append(measured | origin | answers(recording, block.cells))
        np.savez(path, allow_pickle=False, **concatenate(rows))
    with np.load(path) as stored:
        return dict(stored)


def load(parts: Sequence[Part], scales: Arrays | None = None) -> tuple[Arrays, Arrays]:
    """The lessons, with their cues standardised, and the scales that did so: those given, or else their own."""
    lessons = concatenate(map(_measured, parts))
    lessons["recording"] = np.cumsum(np.diff(lessons["recording"], prepend=-1) != 0)
    sample = lessons["cues"][::8].astype(np.float32)
    scales = scales or {"centre": sample.mean(axis=0), "spread": sample.std(axis=0)}
    for rows in np.array_split(lessons["cues"], 200):
        rows[:] = standardised(scales, rows)
    return lessons, scales
