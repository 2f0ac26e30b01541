"""Sounds that training never heard, each taught with five examples and then looked for among `test` clips.

python -m benchmarks.sounds.teaching

The instruments are found with the shipped model. For ESC-50's sounds, the traits are fitted anew without a quarter of
them at a time, which needs the lessons that `training.sounds` caches.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import average_precision_score

from organizer.engine import downloads, weights
from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.grid import RATE
from organizer.engine.sounds import levels, taught, taxonomy, traits
from organizer.engine.sounds.cues import cues
from organizer.engine.sounds.network import standardised
from organizer.engine.timeline import Segment
from training import corpus
from training.arrays import concatenate
from training.corpus import Clip
from training.sounds import lessons, programmes
from training.sounds.traits import fit_traits

EXAMPLES = ANSWERS = 5
QUARTERS = 4
OTHER_CLIPS = 120


def measured(clip: Clip) -> Arrays:
    blocks = blocks_of(clip.samples()[: 10 * RATE])
    return concatenate(levels.measure(block) | {"cues": cues(block)} for block in blocks)


def described(arrays: Mapping[Clip, Arrays], scales: Arrays, model: Arrays) -> dict[Clip, Evidence]:
    return {
        clip: Evidence(clip.seconds, own | {traits.KEY: traits.projected(standardised(scales, own["cues"]), model)})
        for clip, own in arrays.items()
    }


def trial(
    examples: Sequence[Clip], pool: Sequence[Clip], evidence: Mapping[Clip, Evidence], background: np.ndarray
) -> Iterator[float]:
    """Average precision, precision and recall; then the first again, after answers about the best few hits."""
    right = np.array([clip.label == examples[0].label for clip in pool])

    def margins(said: Sequence[Clip]) -> np.ndarray:
        told = [taught.Example(evidence[c], Segment(0, c.seconds), c.label == examples[0].label) for c in said]
        detector = taught.learn(told, background)
        assert detector
        return np.array([detector.margins(evidence[clip]).max() for clip in pool])

    first = margins(examples)
    hits = first > 0
    yield from (average_precision_score(right, first), right[hits].sum() / max(hits.sum(), 1), hits[right].mean())
    asked = np.argsort(-first)[:ANSWERS]
    second = margins([*examples, *(pool[index] for index in asked)])
    yield from (average_precision_score(np.delete(right, asked), np.delete(one, asked)) for one in (first, second))


def report(title: str, trials: Sequence[Sequence[float]]) -> None:
    print(
        "{}: average precision {:.2f}; hits have precision {:.2f} and recall {:.2f}; "
        "five answers take the rest from {:.2f} to {:.2f}".format(title, *np.mean(trials, axis=0))
    )


def main() -> None:
    downloads.fetch_missing([downloads.WHISPER], retry=True)
    rng = np.random.default_rng(0)

    def some(clips: Sequence[Clip], count: int) -> list[Clip]:
        return [clips[index] for index in rng.permutation(len(clips))[:count]]

    everyday, instruments = corpus.clips("test", corpus="esc50"), corpus.clips("test", corpus="fsd_instruments")
    others = some(corpus.clips("test", kind="speech"), OTHER_CLIPS) + corpus.clips("test", corpus="cc_songs")
    known = corpus.clips("train", corpus="esc50")
    sounds = sorted({programmes.name_of(clip) for clip in known if clip.kind == "environment"})
    examples = [some([clip for clip in known if programmes.name_of(clip) == name], EXAMPLES) for name in sounds]
    arrays = {clip: measured(clip) for clips in (everyday, instruments, others, *examples) for clip in clips}

    evidence, trials = described(arrays, weights.load("traits"), weights.load("traits")), []
    for label in sorted({clip.label for clip in instruments}):
        given = some([clip for clip in instruments if clip.label == label], EXAMPLES)
        pool = [clip for clip in (*instruments, *everyday, *others) if clip not in given]
        trials.append(list(trial(given, pool, evidence, weights.load("traits")["background"])))
    report(f"{len(trials)} instruments among {len(pool)} clips", trials)

    heard, scales = lessons.load(lessons.PARTS)
    trials, pool = [], [*everyday, *others]
    for quarter in range(QUARTERS):
        model = fit_traits(heard, tuple(1 + taxonomy.NAMES.index(name) for name in sounds[quarter::QUARTERS]))
        evidence = described(arrays, scales, model)
        trials += [list(trial(given, pool, evidence, model["background"])) for given in examples[quarter::QUARTERS]]
    report(f"{len(examples)} everyday sounds among {len(pool)} clips", trials)


if __name__ == "__main__":
    main()
