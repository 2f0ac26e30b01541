"""A made-up library of 20,000 recordings, and how fast it is to read and to edit.

    python -m benchmarks.library.large [--recordings N] [--keep DIR]

A few dozen random timelines go in as analyses do, and the rest are copies of their rows with other people in them.
Every file is a link to one minute of tone, so that it can be rescanned and played.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

from benchmarks.library.timing import command, processor_time
from organizer.engine import methods
from organizer.engine.analysis import Analysis, analyze_samples
from organizer.engine.decide import Voice
from organizer.engine.evidence import Evidence
from organizer.engine.features.waveform import PEAKS_PER_CELL
from organizer.engine.grid import CELL, RATE
from organizer.engine.methods import STAGES, Method
from organizer.engine.plan import Made
from organizer.engine.timeline import Segment, Timeline, crop, labelled, merge, total
from organizer.engine.tracks import CLASSES, EMOTIONS, Track
from organizer.library import Clip, Filter, Library
from organizer.library.db.store import Store
from organizer.library.ingest import intake
from organizer.library.results import evidence, identity

LENGTHS = (60,) * 28 + (600,) * 10 + (3600,) * 2
"""Seconds: seven in ten are memos, and one in twenty is an interview of an hour."""
LONG, LONG_NAME = 8 * 3600, "eight hours.wav"
SOUNDS = ("laughter", "applause", "dog", "rain", "sea waves", "church bells")
HOST, PEOPLE = 1, 3000
"""The host speaks in a quarter of the recordings."""
LINKS = 1000
"""To one file, which is as many as NTFS allows."""

_COMMANDS = (
    *("--help", "find --person 500", "find --sound applause", "find --emotion angry --limit 100"),
    *("find --emotion angry", "find --person Host", "people", "rescan"),
)


def _track(chance: np.random.Generator, seconds: float, step: float, labels: dict[str, float]) -> list[Segment]:
    edges = np.unique(np.r_[0, np.round(chance.uniform(0, seconds, round(seconds / step)), 1), seconds]).tolist()
    drawn = chance.choice(list(labels), len(edges), p=np.divide(list(labels.values()), sum(labels.values())))
    return [Segment(*span, str(label), chance.random()) for span, label in zip(pairwise(edges), drawn, strict=False)]


@cache
def _heard() -> Analysis:
    """Ten minutes of noise with a beep in the first, whose evidence every recording repeats, to teach a sound from."""
    samples = np.random.default_rng(0).normal(0, 0.01, 600 * RATE)
    samples[20 * RATE : 22 * RATE] += 0.3 * np.sin(np.arange(2 * RATE) / 3)
    best = methods.choose()
    return analyze_samples(samples, Method(classes=best.classes, sounds=best.sounds))


def _analysis(chance: np.random.Generator, seconds: float) -> Analysis:
    classes = merge(_track(chance, seconds, 10, dict(zip(CLASSES, (15, 70, 5, 10), strict=True))))
    speakers = {f"Speaker {number}": 1.0 for number in range(chance.integers(1, 4))}
    turns = crop(merge(_track(chance, seconds, 6, speakers)), labelled(classes, "speech"))
    sounds = [one for one in _track(chance, seconds, 6, {"": 100} | dict.fromkeys(SOUNDS, 1)) if one.label]
    timeline: Timeline = {
        "class": classes,
        "sound": sorted(sounds + labelled(classes, "speech") + labelled(classes, "music")),
        "speaker": turns,
        "emotion": crop(_track(chance, seconds, 8, dict(zip(EMOTIONS, (95, 2, 1, 2), strict=True))), turns),
    }
    voices = [Voice(label, total(labelled(turns, label)), chance.normal(0, 4), {}) for label in speakers]
    peaks = chance.integers(120, 185, (round(seconds / CELL), PEAKS_PER_CELL), np.uint8)
    arrays = {name: np.resize(own, (len(peaks), *own.shape[1:])) for name, own in _heard().evidence.arrays.items()}
    stages = dict.fromkeys(STAGES, Made("made up", 2)) | {"sounds": _heard().stages["sounds"]}
    return Analysis(timeline, voices, Evidence(seconds, arrays | {"peaks": peaks}), stages)


def _keep(store: Store, audio: str, analysis: Analysis) -> None:
    recording = identity.recording_for(store, audio, analysis.evidence.duration)
    intake.keep(store, recording, analysis, None, analysis.evidence, evidence.packed(analysis.evidence))


def _copy_rows(store: Store, recordings: int) -> None:
    """Recording `n` is a copy of pattern `n % len(LENGTHS)`, and its voices are numbered from `n * 1000`."""
    store.run("CREATE TEMP TABLE copies (copy INTEGER PRIMARY KEY, pattern INTEGER)")
    numbers = range(len(LENGTHS) + 2, recordings + 1)
    store.run_many("INSERT INTO copies VALUES (?, ?)", [(number, number % len(LENGTHS) + 1) for number in numbers])
    store.run("INSERT INTO recordings SELECT copy, copy, duration, NULL FROM copies JOIN recordings ON id = pattern")
    store.run_many(
        "INSERT OR IGNORE INTO people VALUES (?, ?)", [(n, ("male", "female")[n % 2]) for n in range(1, PEOPLE)]
    )
    first = "id = (SELECT min(id) FROM voices WHERE recording = pattern)"
    person = f"iif({first} AND copy / {len(LENGTHS)} % 4 = 0, {HOST}, 2 + (copy * 7 + id * 131) % {PEOPLE - 2})"
    voice = "iif(voice, copy * 1000 + voice, 0)"
    for table, columns in {
        "analyses": "copy, warnings, evidence",
        "results": "copy, stage, model, downloads",
        "strips": "copy, strip",
        "found": "copy, track, source, segments",
        "voices": f"copy * 1000 + id, copy, {person}, confirmed, seconds, female_odds, turns, spans, yielded",
        "segments": f"copy, track, label, start, {voice}, end, confidence, corrected",
        "totals": f"copy, track, label, {voice}, seconds, confidence",
    }.items():
        store.run(f"INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN {table} ON recording = pattern")
    store.run("INSERT INTO guesses SELECT NULL, recording, person, spans FROM voices JOIN copies ON copy = recording")
    store.run("DROP TABLE copies")


def _write_files(folder: Path, recordings: int) -> list[Path]:
    paths = []
    for number in range(1, recordings + 1):
        day = date(2015, 1, 1) + timedelta(days=number * 3650 // recordings)
        kind = ("memo", "interview", "walk")[number % 3]
        name = LONG_NAME if number == len(LENGTHS) + 1 else f"{day} {kind} {number}.wav"
        paths.append(folder / f"{day:%Y}" / f"{day:%m}" / name)
    tone = 0.1 * np.sin(np.arange(60 * RATE) * (2 * np.pi * 220 / RATE))
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % LINKS:
            path.hardlink_to(paths[number - number % LINKS])
        else:
            soundfile.write(path, tone, RATE)
    return paths


def make(folder: Path, recordings: int = 20_000) -> Path:
    """Fill an empty folder with `audio` and `library`, and give the library's path."""
    chance, paths = np.random.default_rng(0), _write_files(folder.resolve() / "audio", recordings)
    with Library(folder / "library", offline=True) as library:
        library.folders.add([folder / "audio"])
        with library.store.write():
            for number, seconds in enumerate((*LENGTHS, LONG), 1):
                _keep(library.store, str(number), _analysis(chance, seconds))
            library.catch_up()
            _copy_rows(library.store, recordings)
            tie = "UPDATE files SET recording = ? WHERE path = ?"
            library.store.run_many(tie, enumerate(map(os.fsencode, paths), 1))
            library.store.run("DELETE FROM jobs")
        with library.history.together("Fill"):
            library.people.rename(HOST, "Host")
            library.marks.tag(range(1, recordings, 50), "keep")
            for recording in range(1, recordings, 100):
                library.marks.star(recording)
                library.marks.note(recording + 1, f"Ask about the harbour, take {recording}")
        library.backups.daily()
    return folder / "library"


def _time(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    """The best of a few runs. Processor time is given too, as the fairer figure on a busy machine."""
    runs = []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), processor_time()
        work()
        runs.append((time.perf_counter() - wall, processor_time() - processor))
    wall, processor = map(min, zip(*runs, strict=True))
    print(f"{name:<58}{wall * 1000:>8.0f}{processor * 1000:>8.0f}")


def measure(folder: Path) -> None:
    with Library(folder, offline=True) as library:
        segments, everything = library.store.value("SELECT count(*) FROM segments"), library.tree().everything
        print(f"{everything.count:,} recordings, {everything.seconds / 3600:,.0f} hours, {segments:,} segments")
        print(f"{'milliseconds':<58}{'wall':>8}{'CPU':>8}")
        for words in _COMMANDS:
            _time(f"organizer {words}", partial(command, folder, *words.split()))
        _time("organizer add, with nothing new", partial(command, folder, "add", str(folder.parent / "audio")))
        for name, wanted in {
            "everything": Filter(),
            "the host": Filter(people=(HOST,)),
            "all but the host": Filter(without_people=(HOST,)),
            "women": Filter(genders=("female",)),
            "speech": Filter(classes=("speech",)),
            "anger": Filter(emotions=("angry",)),
            "the host, angry, in 2020": Filter(people=(HOST,), emotions=("angry",), dates=("2020",)),
            "the host, laughing": Filter(people=(HOST,), sounds=("laughter",)),
            "two words": Filter(text="harbour memo"),
        }.items():
            _time(f"filter, recordings: {name}", partial(library.recordings.search, wanted, sort="date"))
            _time(f"filter, first 500 spans: {name}", partial(library.find, wanted, limit=500))
        _time("the tree", library.tree)
        _time("the timeline of 8 hours", partial(library.recordings.timeline, len(LENGTHS) + 1))
        _edits(library)


def _edits(library: Library) -> None:
    """As the window makes them: the edit, and then all that follows from it."""
    held: list[float] = []
    lock = library.store.lock

    @contextmanager
    def timed(*, durable: bool = True) -> Iterator[object]:
        with lock(durable=durable) as db:
            began = time.perf_counter()
            yield db
        held.append(time.perf_counter() - began)

    def label_many(track: Track, seconds: float, labels: Sequence[str | int]) -> None:
        with library.history.together("Labels"):
            for number in range(1000):
                corrections.label(hour, track, 3.5 * number, 3.5 * number + seconds, labels[number % len(labels)])

    hour, corrections, people, teaching = len(LENGTHS), library.corrections, library.people, library.teaching
    edits: dict[str, Callable[[], object]] = {
        "correct a speaker in 1 hour": partial(corrections.label, hour, "speaker", 5, 9, HOST),
        "correct a speaker in 8 hours": partial(corrections.label, hour + 1, "speaker", 5, 9, HOST),
        "name someone": partial(people.rename, 600, "Guest"),
        "rename the host": partial(people.rename, HOST, "Presenter"),
        "merge someone into the host": partial(people.merge, [HOST, 500]),
        "merge the host into someone": partial(people.merge, [600, HOST]),
        "1,000 sound labels in one edit": partial(label_many, "sound", 1, SOUNDS[:3]),
        "1,000 turns in one edit": partial(label_many, "speaker", 2, (2, 3, 4)),
        "teach a sound": partial(teaching.teach, "beep", [Clip(1, 20, 22)]),
        "a yes on it": lambda: teaching.answer(teaching.doubtful("beep", 1)[0], True),
    }
    print(f"{'milliseconds':<58}{'shown':>8}{'all':>8}{'longest lock':>14}")
    with patch.object(library.store, "lock", timed):
        for name, edit in [*edits.items(), *((f"undo: {name}", library.history.undo) for name in reversed(edits))]:
            held.clear()
            began = time.perf_counter()
            with library.deferring():
                edit()
            shown = time.perf_counter()
            library.catch_up()
            times = shown - began, time.perf_counter() - began, max(held)
            print("{:<58}{:>8.0f}{:>8.0f}{:>14.0f}".format(name, *(1000 * seconds for seconds in times)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--recordings", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make it here, or use the one that is here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        measure(folder / "library" if (folder / "library").exists() else make(folder, arguments.recordings))


if __name__ == "__main__":
    main()
