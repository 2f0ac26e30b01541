"""Names, applause, laughter and solo singing, on sources that no model has heard.

python -m benchmarks.sounds.unseen [--list]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.sounds.ambiences import Ambience, ambiences
from benchmarks.sounds.tracks import REACTIONS, Result, analyse
from organizer.engine import methods
from organizer.engine.methods import Method
from organizer.engine.sounds import taxonomy
from organizer.engine.timeline import labelled, total
from training import augment, corpus
from training.sounds import programmes, sources
from training.sounds.gathered import UNSEEN_SINGERS
from training.sounds.programmes import Programme


def named_time(ambience: Ambience, result: Result) -> Counter[str]:
    """The seconds of each name. Laughter in under a fifth of a crowd may be real, so it is not scored."""
    seconds = Counter({name: total(labelled(result.sounds, name)) for name in (*result.names(), *REACTIONS)})
    if "chatter" in ambience.names and seconds["laughter"] < result.truth.duration / 5:
        del seconds["laughter"]
    return +seconds


def report_names(title: str, results: Sequence[tuple[Ambience, Result]]) -> None:
    named = right = leaves = 0.0
    for ambience, result in results:
        fitting = {branch for name in ambience.names for branch in taxonomy.above(name)}
        for name, seconds in named_time(ambience, result).items():
            named += seconds
            right += seconds * (name in fitting)
            leaves += seconds * (name not in taxonomy.BRANCHES)
    whole = sum(result.truth.duration for _, result in results)
    print(f"{title}, {len(results)} files: {named / whole:.1%} of the time is named,", end=" ")
    print(f"{right / named:.1%} of that rightly and {leaves / named:.1%} by a leaf")


def report_ambiences(method: Method, *, listed: bool) -> None:
    results = [(one, analyse(Programme(augment.at_level(one.samples, -26), []), method)) for one in ambiences()]
    for ambience, result in results if listed else ():
        print(f"  {ambience.title:26}", {name: round(time) for name, time in named_time(ambience, result).items()})
    report_names("Ambiences", results)
    report_names("  of kinds with a leaf", [pair for pair in results if pair[0].has_leaf])
    report_names("  of other kinds", [pair for pair in results if not pair[0].has_leaf])
    whole = sum(result.truth.duration for _, result in results)
    for label in ("environment", "speech", "music"):
        print(f"  as {label}: {sum(total(labelled(result.classes, label)) for _, result in results) / whole:.1%}")
    crowds = [result for ambience, result in results if ambience.names[:1] == ("chatter",)]
    laughter = sum(total(labelled(result.sounds, "laughter")) for result in crowds)
    print(f"  laughter in {len(crowds)} crowds: {laughter / sum(one.truth.duration for one in crowds):.1%} of the time")


def report_reactions(method: Method) -> None:
    """Each clip of applause or laughter is heard in each `test` room through each codec."""
    for kind in REACTIONS:
        found = []
        for truth in map(programmes.take, corpus.clips("test", kind=kind)):
            for codec, room in product(augment.CODECS, augment.rooms("test")):
                samples = augment.transcode(augment.reverberate(truth.samples, room), codec, 24_000)
                found.append(bool(labelled(analyse(replace(truth, samples=samples), method).sounds, kind)))
        print(f"{kind.capitalize()} in rooms and through codecs: found in {sum(found)} of {len(found)}")


def singers() -> Iterator[tuple[str, list[np.ndarray]]]:
    exercises = sources.excerpts("anistopera/Passaggio", rf"/datos/\w+/{UNSEEN_SINGERS}_", 20)
    yield "arpeggios", [samples for _, samples in exercises]
    songs = defaultdict(list)
    for path, samples in sources.excerpts("chitralekha18/PESnQ_APSIPA2017", r"/WavfileDataset/", 20):
        songs[path.parent].append(samples)
    yield "songs", [np.concatenate(lines) for lines in songs.values()]
    yield "single lines", [line for lines in songs.values() for line in lines]


def report_singers(method: Method) -> None:
    rng = np.random.default_rng(0)
    for title, takes in singers():
        for condition, heard in (("clean", takes), ("degraded", [augment.degrade(one, rng, "test") for one in takes])):
            spoken = [bool(labelled(analyse(Programme(take, []), method).classes, "speech")) for take in heard]
            print(f"Solo {title}, {condition}: speech, and so a speaker, in {sum(spoken)} of {len(spoken)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="show the names that each ambience gets")
    listed, method = parser.parse_args().list, methods.choose("full")
    report_ambiences(method, listed=listed)
    report_reactions(method)
    report_singers(method)


if __name__ == "__main__":
    main()
