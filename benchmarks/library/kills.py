"""Kill the process at random moments, and check the library that it leaves.

    python -m benchmarks.library.kills [--kills 240] [--method full]

Each job is first run to its end, which gives its duration and the right results. It is then run again in a forked
process that gets SIGKILL at a random time within that duration. Runs that finish first are not counted.
"""

import argparse
import multiprocessing
import random
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import soundfile

from organizer.engine.audio.source import Source
from organizer.engine.grid import RATE
from organizer.engine.words import models
from organizer.library import Filter, Library
from training.corpus import CORPUS

NAME = "Wilhelmina Quill"
FORMAT_1 = Path(__file__).parents[2] / "tests" / "library" / "format_1" / "voices" / "library"
JOBS = 6
"""How many `trials` there are."""
UNTIL_MERGED = 7
"""The steps of `editing` before it undoes and forgets."""

Steps = Callable[[Library], Iterator[None]]
"""A job, which yields each time that the user has been told that something is saved."""


def state(library: Library) -> object:
    entries = library.show()
    recordings = [entry.recording for entry in entries if entry.recording]
    timelines = [(library.recordings.timeline(one), library.marks.of(one)) for one in recordings]
    words = [library.words.transcript(one) for one in recordings], library.find(Filter(said="the"))
    return entries, timelines, words, library.people.all(hidden=True), library.history.next_undo()


def editing(library: Library) -> Iterator[None]:
    people, corrections = library.people, library.corrections
    edits: list[Callable[[], object]] = [
        lambda: corrections.label(1, "speaker", 1, 3, NAME),
        lambda: corrections.label(2, "speaker", 0, 2, "Bert"),
        lambda: corrections.set_speaker_count(3, 2),
        lambda: corrections.label(2, "class", 4, 5, "music"),
        lambda: corrections.label(1, "emotion", 1, 2, "angry"),
        lambda: library.marks.note(1, "Ask about the harbour"),
        lambda: people.merge([people.named(NAME)[0].id, people.all()[-1].id]),
        library.history.undo,
        library.history.redo,
        lambda: people.forget(people.named(NAME)[0].id),
        lambda: library.marks.star(2),
    ]
    for edit in edits:
        edit()
        yield


@dataclass
class Trial:
    """One kind of job, on copies of the library in `start`."""

    start: Path
    method: str
    steps: Steps
    resumable: bool = True
    """Running it again finishes it. Otherwise the library must be as it was after the last step, or the next."""

    def __post_init__(self) -> None:
        with self._open(self._fresh()) as library:
            self.states = [state(library), *(state(library) for _ in self.steps(library))]
        self.seconds = min(self._run(self._fresh(), 60)[2] for _ in range(2))

    def _fresh(self) -> Path:
        folder = self.start.with_name("trial")
        shutil.rmtree(folder, ignore_errors=True)
        return shutil.copytree(self.start, folder)

    def _open(self, folder: Path) -> Library:
        return Library(folder, method=self.method, offline=True)

    def _run(self, folder: Path, seconds: float) -> tuple[bool, int, float]:
        """Whether it was killed, the steps that it confirmed, and how long it ran."""
        forking = multiprocessing.get_context("fork")
        confirmed = forking.RawValue("i", 0)

        def job() -> None:
            with self._open(folder) as library:
                for _ in self.steps(library):
                    confirmed.value += 1

        process, began = forking.Process(target=job), time.perf_counter()
        process.start()
        process.join(seconds)
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL), "the job failed by itself"
        return process.exitcode != 0, confirmed.value, time.perf_counter() - began

    def kill(self, chance: random.Random) -> str | None:
        """Gives what was wrong afterwards, if anything."""
        killed = False
        while not killed:
            killed, confirmed, _ = self._run(folder := self._fresh(), chance.uniform(0, self.seconds))
        with self._open(folder) as library:
            if library.store.value("PRAGMA integrity_check") != "ok" or library.store.rows("PRAGMA foreign_key_check"):
                return "the database is damaged"
            if self.resumable:
                list(self.steps(library))
            library.catch_up()
            if state(library) not in (self.states[-1:] if self.resumable else self.states[confirmed : confirmed + 2]):
                return f"the library differs, after {confirmed} confirmed steps"
            gone = confirmed > 1 and not library.people.named(NAME)
        if gone and any(NAME.encode() in path.read_bytes() for path in folder.rglob("*.sqlite*")):
            return "a forgotten name is still on the disk"
        return None


def _write_talks(folder: Path) -> Path:
    folder.mkdir()
    speech = Source(CORPUS / "conversations" / "pyaudioanalysis_example.flac").mono()
    for number in range(5):
        soundfile.write(folder / f"{number}.wav", speech[number * 8 * RATE :][: 8 * RATE], RATE)
    shutil.copy2(folder / "0.wav", folder / "copy.wav")
    (folder / "empty.wav").touch()
    return folder


def trials(top: Path, method: str) -> Iterator[tuple[str, Trial]]:
    talks, start = _write_talks(top / "talks"), top / "library"

    def importing(library: Library) -> Iterator[None]:
        library.add(talks, jobs=1)
        yield

    def analysing_again(library: Library) -> Iterator[None]:
        library.folders.analyse_again()
        library.importer(1).run()
        yield

    def transcribing(library: Library) -> Iterator[None]:
        library.transcribe(model="base", jobs=1)
        yield

    def migrating(library: Library) -> Iterator[None]:
        yield

    start.mkdir()
    yield "import into a new library", Trial(start, method, importing)
    with Library(start, method=method, offline=True) as library:
        library.add(talks, jobs=1)
    yield "transcribing", Trial(start, method, transcribing)
    with Library(start, method=method, offline=True) as library:
        list(transcribing(library))
    yield "corrections, undo and forgetting", Trial(start, method, editing, resumable=False)
    with Library(start, method=method, offline=True) as library:
        list(islice(editing(library), UNTIL_MERGED))
    other = "classic" if method == "full" else "full"
    yield "analysing again by the other method", Trial(start, other, analysing_again)
    speech, rate = soundfile.read(talks / "1.wav")
    soundfile.write(talks / "1.wav", speech[rate:], rate)
    with Library(start, method=method, offline=True) as library, library.deferring():
        library.corrections.label(3, "emotion", 1, 3, "sad")
        library.people.merge([person.id for person in library.people.all()])
    yield "an edited file, and jobs in the queue", Trial(start, method, importing)
    yield "the migration from format 1", Trial(shutil.copytree(FORMAT_1, top / "old"), method, migrating)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=240, help="in all, shared between the jobs")
    parser.add_argument("--method", choices=("full", "classic"), default="full")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    models.prepare(models.speech_model("base"))
    chance, failures = random.Random(arguments.seed), 0
    with tempfile.TemporaryDirectory() as top:
        for name, trial in trials(Path(top).resolve(), arguments.method):
            faults = [trial.kill(chance) for _ in range(arguments.kills // JOBS)]
            print(f"{name:<40}{len(faults):>4} kills{faults.count(None):>5} sound", *sorted(set(filter(None, faults))))
            failures += len(faults) - faults.count(None)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
