"""Programmes stitched at random from clips: talk, music and other sounds, one after another and over each other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from organizer.engine.grid import RATE
from training import augment, corpus
from training.corpus import Clip
from training.sounds.programmes import LEVEL, Programme, silence, take


class Studio:
    """Draws scenes at random from some clips. `vary` may change each clip's samples before they are labelled."""

    def __init__(
        self,
        clips: Iterable[Clip],
        rng: np.random.Generator,
        vary: Callable[[Clip, np.ndarray], np.ndarray] = lambda clip, samples: samples,
    ) -> None:
        self.rng, self.vary = rng, vary
        self._pools: dict[str, list[Clip]] = {}
        for clip in clips:
            self._pools.setdefault(clip.kind, []).append(clip)
        self._chances = {kind: _evened(pool) for kind, pool in self._pools.items()}
        self.scenes: dict[Callable[[], Programme], float] = {  # with how often each is drawn
            self.talk: 0.28,
            self.music: 0.16,
            self.everyday: 0.2,
            self.reaction: 0.06,
            self.talk_with_reaction: 0.1,
            self.talk_over_music: 0.08,
            self.talk_over_everyday: 0.04,
            self.pause: 0.08,
        }

    def pick(self, kind: str) -> Clip:
        return self._pools[kind][self.rng.choice(len(self._pools[kind]), p=self._chances[kind])]

    def draw(self, kind: str, longest: float = 15.0) -> Programme:
        return self.excerpt(self.pick(kind), longest)

    def excerpt(self, clip: Clip, longest: float = 15.0) -> Programme:
        samples, length = clip.samples(), round(longest * RATE)
        first = self.rng.integers(max(1, len(samples) - length))
        return take(clip, self.vary(clip, samples[first : first + length]))

    def talk(self) -> Programme:
        scene, seconds = self.draw("speech"), self.rng.uniform(2, 12)
        while scene.duration < seconds:
            scene = scene.then(self.draw("speech").louder(self.rng.uniform(-6, 3)), self.rng.uniform(-0.3, 0.6))
        return scene

    def music(self) -> Programme:
        return self.draw("music", self.rng.uniform(4, 16))

    def everyday(self) -> Programme:
        return self.draw("environment", self.rng.uniform(5, 12))

    def reaction(self) -> Programme:
        return self.draw("applause" if self.rng.random() < 0.45 else "laughter")

    def pause(self) -> Programme:
        return silence(self.rng.uniform(1.5, 5))

    def talk_with_reaction(self) -> Programme:
        scene = self.talk().then(self.reaction().louder(self.rng.uniform(-6, 4)), self.rng.uniform(-1.5, 0.3))
        return scene.then(self.talk(), self.rng.uniform(-1.5, 0.3))

    def talk_over_music(self) -> Programme:
        return self._talk_over("music", self.rng.uniform(5, 16))

    def talk_over_everyday(self) -> Programme:
        return self._talk_over("environment", self.rng.uniform(3, 12))

    def _talk_over(self, kind: str, lead: float) -> Programme:
        talk, start = self.talk(), self.rng.uniform(0, 2)
        return self.draw(kind, start + talk.duration + self.rng.uniform(0, 2)).louder(-lead).plus(talk, start)

    def programme(self, seconds: float, *, spread: float = 8.0) -> Programme:
        """Scenes whose levels differ by up to `spread` dB, with nothing but zeros between them."""
        scenes, shares = list(self.scenes), np.array(list(self.scenes.values()))
        made = silence()
        while made.duration < seconds:
            scene = scenes[self.rng.choice(len(scenes), p=shares / shares.sum())]()
            made = made.then(scene.louder(-spread * self.rng.random() ** 2), max(0, self.rng.uniform(-0.5, 0.5)))
        return made.cut(seconds)


def _evened(clips: Sequence[Clip]) -> np.ndarray:
    """Chances that let no corpus of speech and no artist drown the others, and give short sounds their turn."""
    families = [clip.group if clip.kind == "music" else clip.corpus for clip in clips]
    sizes = [1.0 if clip.kind == "environment" else clip.seconds for clip in clips]
    totals: dict[str, float] = {}
    for family, size in zip(families, sizes, strict=True):
        totals[family] = totals.get(family, 0) + size
    evenness = 0.0 if clips[0].kind == "environment" else 0.5
    chances = np.array([size / totals[family] ** evenness for family, size in zip(families, sizes, strict=True)])
    return chances / chances.sum()


def _recorded(programme: Programme, rng: np.random.Generator, split: str, *, degraded: bool) -> Programme:
    """Through a random recording chain, or else only in a quiet room."""
    samples = programme.samples + augment.at_level(
        augment.coloured_noise(len(programme.samples), rng), LEVEL - rng.uniform(35, 55)
    )
    return replace(programme, samples=augment.degrade(samples, rng, split) if degraded else samples)


def stitched(
    split: str, count: int, *, seconds: float = 120.0, degraded: bool = False, seed: int = 0, clips: Iterable[Clip] = ()
) -> Iterator[Programme]:
    """From `clips`, or all of the split's. One seed gives the same programmes, clean or degraded."""
    studio, chain = Studio(clips or corpus.clips(split), np.random.default_rng(seed)), np.random.default_rng(seed + 1)
    for _ in range(count):
        yield _recorded(studio.programme(seconds), chain, split, degraded=degraded)
