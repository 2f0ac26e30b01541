"""Classes, sounds and names on `test` clips and on programmes stitched from them, clean and degraded.

python -m benchmarks.sounds.tracks [--method classic] [--tuning]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from organizer.engine import methods
from organizer.engine.blocks import blocks_of
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.methods import Method
from organizer.engine.sounds import taxonomy
from organizer.engine.sounds.network import SOUNDS
from organizer.engine.timeline import Segment, crop, gaps, labelled, subtract, total, union
from organizer.engine.tracks import CLASSES
from training import augment, corpus
from training.corpus import Clip
from training.sounds import programmes, studio, surroundings
from training.sounds.material import held_out
from training.sounds.programmes import LEVEL, UNNAMED, Programme

PROGRAMMES = 30
SPEECH_CLIPS = 700
REACTIONS = ("applause", "laughter")
COLLAR = 0.5  # seconds
QUIET = -60.0  # dBFS


@dataclass(frozen=True)
class Result:
    truth: Programme
    classes: list[Segment]
    sounds: list[Segment]

    def given(self, true_class: str) -> Counter[str]:
        """The seconds that each class was given, of those whose true class is this."""
        spans = crop(self.classes, labelled(self.truth.classes(), true_class))
        return Counter({label: total(labelled(spans, label)) for label in CLASSES})

    def names(self) -> list[str]:
        """The one that lasts longest comes first."""
        found = {span.label for span in self.sounds} - set(SOUNDS)
        return sorted(found, key=lambda name: -total(labelled(self.sounds, name)))


def analyse(truth: Programme, method: Method) -> Result:
    evidence = measure(blocks_of(truth.samples), [method.classes, method.sounds])
    classes = method.classes.classify(evidence)
    return Result(truth, classes, method.sounds.detect(evidence, classes))


def family(clip: Clip) -> tuple[str, str]:
    """A clip's true class, and the row of the table that it counts in."""
    if clip.kind == "speech":
        return "speech", "acted emotion" if clip.emotion else "children" if clip.label else "reading"
    if clip.kind != "music":
        return "environment", "all"
    if "sing" in clip.label:
        return "music", "solo singing"
    if clip.corpus == "fsd_instruments":
        return "music", "single notes and hits"
    return "music", "songs" if clip.label.startswith("vocal") else "instrumental and drums"


def lone(clips: Sequence[Clip], split: str, *, degraded: bool) -> Iterator[tuple[Clip, Programme]]:
    rng = np.random.default_rng(0)
    speech = [clip for clip in clips if clip.kind == "speech"]
    sample = [speech[index] for index in rng.permutation(len(speech))[:SPEECH_CLIPS]]
    for clip in [*sample, *(clip for clip in clips if clip.kind not in ("speech", "room"))]:
        truth = programmes.take(clip)
        yield clip, replace(truth, samples=augment.degrade(truth.samples, rng, split)) if degraded else truth


def recall(results: Iterable[Result], true_class: str) -> str:
    given = sum((result.given(true_class) for result in results), Counter[str]())
    shares = {label: seconds / given.total() for label, seconds in given.most_common()}
    others = ", ".join(f"{label} {share:.1%}" for label, share in shares.items() if label != true_class)
    return f"{shares.get(true_class, 0):6.1%} of {given.total():5.0f} s  ({others})"


def false_alarms(results: Sequence[Result], labels: Sequence[str]) -> int:
    return sum(
        not crop(result.truth.sound(span.label), [span])
        for result in results
        for span in result.sounds
        if span.label in labels
    )


def report_clips(results: Sequence[tuple[Clip, Result]]) -> None:
    families = defaultdict(list)
    for clip, result in results:
        true_class, row = family(clip)
        for key in {(true_class, row), (true_class, "all")}:
            families[key].append(result)
    for (true_class, row), members in sorted(families.items()):
        print(f"  {true_class:12}{row:24}{recall(members, true_class)}")

    talk = families["speech", "all"]
    minutes = sum(result.truth.duration for result in talk) / 60
    alarms = [false_alarms(talk, labels) for labels in (REACTIONS, ["music"], taxonomy.NAMES)]
    print(
        f"  in {minutes:.0f} min of talk, false: {alarms[0]} laughs or applauses, {alarms[1]} music, {alarms[2]} names"
    )

    songs = [labelled(result.classes, "speech") for result in families["music", "songs"]]
    print(f"  speech, and so a speaker, in {sum(map(bool, songs))} of {len(songs)} songs")

    everyday = [(programmes.name_of(clip), result) for clip, result in results if clip.corpus == "esc50"]
    named = [(name, result.names()) for name, result in everyday if name not in SOUNDS]
    longest = [(taxonomy.above(name), found[0]) for name, found in named if found]
    leaf, fitting = np.sum([(given == right[0], given in right) for right, given in longest], axis=0) / len(named)
    print(f"  the longest name of {len(named)} clips: the leaf {leaf:.1%}, or its branch {fitting:.1%}", end="; ")
    print(f"none {1 - len(longest) / len(named):.1%}")
    for kind in REACTIONS:
        heard = [bool(labelled(result.sounds, kind)) for name, result in everyday if name == kind]
        wrongly = sum(bool(labelled(result.sounds, kind)) for name, result in everyday if name != kind)
        print(f"  {kind} in {sum(heard)} of its {len(heard)} clips, and in {wrongly} other ESC-50 clips")
    nameless = [result for clip, result in results if programmes.name_of(clip) in (UNNAMED, "music")]
    print(f"  a name on {sum(bool(result.names()) for result in nameless)} of {len(nameless)} clips that have none")


def edge_errors(result: Result) -> Iterator[tuple[float, float]]:
    """For each true change of class: how far off the nearest edge is, and how long the shorter side lasts."""
    edges = np.array([span.start for span in result.classes])
    for before, after in pairwise(result.truth.classes()):
        if before.label != after.label:
            error = np.maximum(before.end - edges, edges - after.start).clip(0).min()
            yield error, min(before.duration, after.duration)


def report_programmes(results: Sequence[Result]) -> None:
    for true_class in CLASSES:
        print(f"  {true_class:12}{recall(results, true_class)}")
    errors = np.array([error for result in results for error in edge_errors(result)])
    long = errors[errors[:, 1] >= 2, 0]
    given = sum(len(result.classes) - 1 for result in results)
    print(f"  edges within 0.5 s: {np.mean(errors[:, 0] <= 0.5):.1%} of {len(errors)} ({given} were given)", end="; ")
    print(f"{np.mean(long <= 0.5):.1%} of the {len(long)} between segments of 2 s or more")
    for label in SOUNDS:
        strict, lenient = (detection(results, label, collar) for collar in (0.0, COLLAR))
        print(f"  sound {label:9} {strict}; away from edges, {lenient}")


def detection(results: Sequence[Result], label: str, collar: float) -> str:
    """Accuracy and F1 by time, leaving out `collar` seconds each side of every true edge."""
    scored = hit = wrong = 0.0
    for result in results:
        true, found = result.truth.sound(label), union(labelled(result.sounds, label))
        edges = [Segment(time - collar, time + collar) for span in true for time in (span.start, span.end)]
        kept = gaps(edges, 0, result.truth.duration)
        scored += total(kept)
        hit += total(crop(crop(true, found), kept))
        wrong += total(crop([*subtract(true, found), *subtract(found, true)], kept))
    return f"accuracy {1 - wrong / scored:.1%}, F1 {2 * hit / (2 * hit + wrong):.3f}"


def quiet(clips: Sequence[Clip]) -> Iterator[tuple[str, str, Programme]]:
    """Recordings with nothing loud in them, each with its row of the table and its true class."""
    rng = np.random.default_rng(0)
    for clip in [clip for clip in clips if clip.kind == "speech"][::15]:
        yield "talk", "speech", programmes.take(clip).louder(QUIET - LEVEL)
        if (room := surroundings.room_of(clip, 8 * RATE, rng)) is not None:
            yield "the talkers' rooms", "silence", Programme(augment.at_level(room, QUIET), [])
    for clip in clips:
        if clip.kind == "environment" and programmes.name_of(clip) in ("rain", "wind", "sea waves", "crickets"):
            yield "weather, crickets", "environment", programmes.take(clip).louder(QUIET - LEVEL)


def report_quiet(results: Sequence[tuple[str, str, Result]]) -> None:
    for row, true_class in dict.fromkeys(entry[:2] for entry in results):
        print(f"  {true_class:12}{row:24}{recall((result for own, _, result in results if own == row), true_class)}")


def conversations(*, tuning: bool) -> Iterator[Programme]:
    for path, turns in corpus.conversations(tuning=tuning).items():
        yield Programme(corpus.read(path), [replace(turn, label="speech") for turn in turns])


def report_conversations(results: Sequence[Result]) -> None:
    for true_class in ("speech", "silence"):
        print(f"  {'in turns' if true_class == 'speech' else 'between':12}{recall(results, true_class)}")
    heard = Counter(span.label for result in results for span in result.sounds if span.label != "speech")
    print(f"  other sounds in {sum(result.truth.duration for result in results) / 60:.0f} min: {dict(heard)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=("full", "classic"), default="full")
    parser.add_argument("--tuning", action="store_true", help="on held-out `train`, after `training.sounds --tuning`")
    arguments = parser.parse_args()
    method, split = methods.choose(arguments.method), "train" if arguments.tuning else "test"
    clips = [clip for clip in corpus.clips(split) if not arguments.tuning or held_out(clip)]
    print(method.classes.name, method.sounds.name, sep="; ")
    for condition in ("clean", "degraded"):
        degraded = condition == "degraded"
        print(f"Clips, {condition}")
        report_clips([(clip, analyse(truth, method)) for clip, truth in lone(clips, split, degraded=degraded)])
        print(f"Programmes, {condition}")
        stitched = studio.stitched(split, PROGRAMMES, degraded=degraded, clips=clips)
        report_programmes([analyse(truth, method) for truth in stitched])
    print(f"Clips at {QUIET:.0f} dBFS")
    report_quiet([(row, true_class, analyse(truth, method)) for row, true_class, truth in quiet(clips)])
    print("Real conversations")
    report_conversations([analyse(truth, method) for truth in conversations(tuning=arguments.tuning)])


if __name__ == "__main__":
    main()
