"""Training recordings, and what the network should say of each of their cells."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import soxr

from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import concatenate
from organizer.engine.grid import CELL, RATE
from organizer.engine.sounds.cues import cues, standing
from organizer.engine.timeline import CLASSES, Segment, labelled
from training import augment, corpus, programmes
from training.corpus import Clip
from training.programmes import FAINT, LEVEL, SOUNDS, UNNAMED, Programme, Studio
from training.sounds import synthesis
from training.sounds.gathered import gathered

FOLDER = corpus.WORK / "sounds"
HEARD = 0.3
"""The share of a cell that a sound must cover. With less, but not none, either answer is right."""
EITHER = -1


def material() -> list[Clip]:
    """The corpus's `train` rows, and what is gathered or made up."""
    path = FOLDER / "material.pickle"
    if not path.exists():
        rng = np.random.default_rng(0)
        readers = [clip for clip in corpus.clips("train", kind="speech") if not clip.emotion and clip.seconds > 2.5]
        path.write_bytes(
            pickle.dumps([*gathered(), *synthesis.players(700, rng), *synthesis.singers(readers, 450, rng)])
        )
    own = [replace(clip, kind="singing") if _is_solo(clip) else clip for clip in corpus.clips("train")]
    return [clip for clip in own if clip.kind != "room"] + pickle.loads(path.read_bytes())


def _is_solo(clip: Clip) -> bool:
    return clip.label in ("singing", "stem_male_singer")


class Workshop(Studio):
    """A studio with more kinds of scene, in which no clip sounds the same twice."""

    def __init__(self, clips: Sequence[Clip], rng: np.random.Generator) -> None:
        super().__init__(clips, rng, self._varied)
        self.scenes |= {self.singing: 0.05, self.song: 0.03, self.rap: 0.015, self.instrument: 0.03}
        self.scenes |= {self.hiss: 0.015, self.remark: 0.04, self.crosstalk: 0.02}

    def excerpt(self, clip: Clip, longest: float = 15.0) -> Programme:
        return super().excerpt(replace(clip, kind="music") if clip.kind in ("singing", "instrument") else clip, longest)

    def _varied(self, clip: Clip, samples: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.75:
            reach = {"speech": 0.12, "environment": 0.16}.get(clip.kind, 0.25)
            samples = soxr.resample(samples, RATE, round(RATE * np.exp(rng.uniform(-reach, reach)), -2), "LQ")
        if clip.kind == "environment" and rng.random() < 0.3:
            samples = np.roll(samples, rng.integers(len(samples)))
        if rng.random() < 0.12:  # overdriven, or limited for broadcast
            samples = np.tanh(samples * np.float32(rng.uniform(0.2, 1) / augment.rms(samples)))
        return augment.equalise(samples, rng, 4) if rng.random() < 0.4 else samples

    def reaction(self) -> Programme:
        """One clip, or a crowd made of several."""
        kind = "applause" if self.rng.random() < 0.4 else "laughter"
        scene = self.draw(kind)
        for _ in range(self.rng.integers(1, 7) if self.rng.random() < 0.35 else 0):
            scene = scene.plus(self.draw(kind).louder(self.rng.uniform(-8, 0)), self.rng.uniform(0, 0.7)).louder(-1)
        return scene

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
        seconds = self.rng.uniform(3, 10)
        noise = augment.at_level(synthesis.room_tone(round(seconds * RATE), self.rng), LEVEL)
        return Programme(noise, [Segment(0, seconds, UNNAMED)])

    def remark(self) -> Programme:
        """A word or two between pauses."""
        return self.pause().cut(2).then(self.draw("speech", self.rng.uniform(0.5, 1.5))).then(self.pause().cut(2))

    def crosstalk(self) -> Programme:
        return self.talk().plus(self.talk().louder(self.rng.uniform(-10, 0)), self.rng.uniform(0, 2))

    def talk_over_music(self) -> Programme:
        return self._talk_over("music", self.rng.uniform(3, 20))

    def recorded(self, scene: Programme, degraded: float) -> Programme:
        """Through a recording chain with the chance `degraded`; otherwise bare or in a quiet room."""
        rng, samples = self.rng, scene.samples
        if (rough := rng.random() < degraded) or rng.random() < 0.5:
            lead = rng.uniform(4, 25) if rough and rng.random() < 0.25 else rng.uniform(35, 60)
            samples = samples + augment.at_level(synthesis.room_tone(len(samples), rng), LEVEL - lead)
        return replace(scene, samples=augment.degrade(samples, rng, "train", codecs=0.12) if rough else samples)

    def recordings(self, hours: float) -> Iterator[tuple[Programme, str]]:
        """Programmes, recordings of one thing, and lone everyday sounds, each of those with its clip's group."""
        rng = self.rng
        for _ in range(round(hours * 60)):
            rough = rng.random() < 0.6
            yield self.recorded(self.programme(rng.uniform(15, 36), spread=10 if rough else 30), rough), ""
            for scene in rng.choice(np.array(list(self.scenes)), 2):
                single = (
                    self.draw(rng.choice(["speech", "speech", "instrument"])) if scene == self.everyday else scene()
                )
                yield self.recorded(single.cut(30), 1 if scene == self.pause else 0.5), ""
            for _ in range(4):
                clip = self.pick("environment")
                sound = programmes.silence(rng.uniform(0, 0.5) * rng.integers(2)).then(self.excerpt(clip, 5))
                yield self.recorded(sound, 0.3), clip.file


def coverage(spans: Sequence[Segment], cells: int) -> np.ndarray:
    """The share of each cell that the spans cover."""
    starts = np.arange(cells) * CELL
    shares = [(np.minimum(span.end, starts + CELL) - np.maximum(span.start, starts)).clip(0) / CELL for span in spans]
    return sum(shares, np.zeros(cells))


def answers(recording: Programme, cells: int) -> dict[str, np.ndarray]:
    """Which classes and which names are right for each cell (often more than one), and each sound's presence."""
    track = recording.classes()
    classes = np.column_stack([coverage(labelled(track, label), cells) for label in CLASSES])
    faint = coverage(labelled(recording.heard, FAINT), cells) > 0
    unsure = classes.sum(axis=1) < HEARD
    allowed = classes > 0
    allowed[:, 0] &= classes[:, 1:].sum(axis=1) < HEARD
    allowed[unsure] |= (np.roll(allowed, 1, axis=0) | np.roll(allowed, -1, axis=0))[unsure]
    allowed[unsure, 0] = True
    allowed[unsure & faint, CLASSES.index("environment")] = True
    allowed[classes[:, 1] >= HEARD] = [label == "speech" for label in CLASSES]

    sounds = np.column_stack([coverage(recording.sound(label), cells) for label in SOUNDS])
    present = {span.label for span in recording.heard}
    names = np.zeros((cells, 1 + len(programmes.names())), bool)
    names[:, 0] = True
    for column, name in enumerate(programmes.names(), 1):
        if name in present:
            share = coverage(recording.sound(name), cells)
            names[:, column] = (share > 0) | faint
            names[share >= HEARD, 0] = False
    return {"classes": allowed, "names": names, "sounds": np.where(sounds >= HEARD, 1, (sounds > 0) * EITHER)}


def prepare(name: str, clips: Sequence[Clip], hours: float, seed: int) -> dict[str, np.ndarray]:
    """Cues and answers, a row a cell, measured as the product does. Kept under `FOLDER`."""
    path = FOLDER / f"{name}.npz"
    if not path.exists():
        rows = []
        for number, (recording, file) in enumerate(Workshop(clips, np.random.default_rng(seed)).recordings(hours)):
            [block] = blocks_of(recording.samples)
            measured = {"cues": cues(block).astype("f2"), "standing": standing(block)}
            origin = {"recording": np.full(block.cells, number), "clip": np.full(block.cells, file, "S48")}
            rows.append(measured | origin | answers(recording, block.cells))
        np.savez(path, **concatenate(rows))
    with np.load(path) as file:
        return dict(file)
