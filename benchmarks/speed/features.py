"""How long each feature takes, through the command line and from Python, on a small library and a large one.

    python -m benchmarks.speed.features [--recordings N] [--processor] [small] [large]

The small library holds the talk. The large one holds it among the made-up recordings of `benchmarks.library.large`,
which have timelines and people but no voiceprints, clips or words. Each feature runs once, in the order of the table:
as a command in a new process, and as a call on a copy of the library that stays open. Analysis is timed by `analysis`,
transcripts and meaning by `benchmarks.words`, and teaching a large library by `benchmarks.library.large`.
"""

import argparse
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pysubs2

from benchmarks.library import large, timing
from benchmarks.speed import inputs
from benchmarks.speed.analysis import TALK
from organizer.library import FORMATS, Clip, Filter, Library, Query, backups_of, restore

FILE = "talks/talk.wav"
_OF_A_YEAR = "--sound speech --date 2024", Filter(sounds=("speech",), dates=("2024",))
_COPY = Path("by command")
_WORDS = "the harbour was quiet that morning and we waited for a boat from Anna"


class Feature(NamedTuple):
    command: str
    call: Callable[[], object]
    before: Callable[[], object] = bool
    """Changes files for both, and is not timed."""


def _reading(library: Library, talk: int, person: int) -> Iterator[Feature]:
    similar, example = library.similar, Query(Clip(talk, 5, 10))
    yield Feature("summary", library.tree)
    yield Feature("show --problems", partial(library.show, Filter(problems=True)))
    yield Feature(f"show {FILE} --json", partial(library.recordings.timeline, talk))
    yield Feature("find --emotion angry", partial(library.find, Filter(emotions=("angry",))))
    yield Feature("people", library.people.all)
    yield Feature("people suggest", library.suggestions.all)
    yield Feature(f"people likely {person}", partial(library.suggestions.likely, person))
    yield Feature(f"similar {FILE} --start 5 --end 10", partial(similar.find, example))
    yield Feature("groups", similar.groups)
    yield Feature("duplicates", similar.duplicates)
    yield Feature("folders", library.folders.all)
    yield Feature("searches", library.searches.all)
    yield Feature("review", partial(library.show, Filter(review=True)))
    yield Feature("models", library.models.missing)
    yield Feature("rescan", library.folders.rescan)


def _importing(library: Library, talk: int) -> Iterator[Feature]:
    def labelled(name: str) -> None:
        library.labels(name, talk).apply()

    words = library.words
    yield Feature("add talks/talk.srt", partial(library.add, "talks/talk.srt"), _write_subtitles)
    yield Feature(f"transcript {FILE}", partial(words.transcript, talk))
    yield Feature("find --said harbour", partial(library.find, Filter(said="harbour")))
    yield Feature(f"correct {FILE} Hello --start 3 --end 4", partial(words.correct, talk, 3, 4, "Hello"))
    yield Feature("replace boat ferry", partial(words.replace, "boat", "ferry"))
    yield Feature("word-list Nyhavn", partial(words.set_word_list, ["Nyhavn"]))
    yield Feature("language en talks", partial(words.set_language, "talks", "en"))
    yield Feature(f"use-subtitles {FILE}", partial(words.use_subtitles, talk))
    for name in ("marks.txt", "turns.rttm"):
        yield Feature(f"import-labels {name} {FILE}", partial(labelled, name), _write_labels)
    yield Feature(f"imported {FILE} --remove turns.rttm", partial(library.imported.remove, talk, "turns.rttm"))


def _editing(library: Library, talk: int, person: int, guest: int) -> Iterator[Feature]:
    people, marks, everything = library.people, library.marks, library.recordings.ids()
    yield Feature(f"speakers {FILE} 19", partial(library.corrections.set_speaker_count, talk, 19))
    yield Feature("undo", library.history.undo)
    yield Feature(f"people rename {person} Anna", partial(people.rename, person, "Anna"))
    yield Feature(f"people merge {person} {guest}", partial(people.merge, [person, guest]))
    label = partial(library.corrections.label, talk, "speaker", 60, 64, "Bert")
    yield Feature(f"label {FILE} speaker Bert --start 60 --end 64", label)
    yield Feature("undo", library.history.undo)
    yield Feature("redo", library.history.redo)
    yield Feature(f"star {FILE}", partial(marks.star, talk))
    yield Feature(f"note {FILE} Ask", partial(marks.note, talk, "Ask"))
    yield Feature("tag heard .", partial(marks.tag, everything, "heard"))
    yield Feature(f"date 2024-03-17 {FILE}", partial(marks.set_date, [talk], datetime(2024, 3, 17)))
    for start in (100, 900, 1800):
        add = partial(library.collections.add, "Quotes", talk, start, start + 20)
        yield Feature(f"collect Quotes {FILE} --start {start} --end {start + 20}", add)
    yield Feature("collections show Quotes", partial(library.collections.quotes, "Quotes"))
    if len(everything) == 1:
        teach = partial(library.teaching.teach, "cough", [Clip(talk, 5, 10)])
        yield Feature(f"teach cough {FILE} --start 5 --end 10", teach)


def _exporting(library: Library, talk: int) -> Iterator[Feature]:
    """A running order is that of three quotes. Labels and words are those of the whole talk."""
    for name, kind in FORMATS.items():
        if kind.running:
            yield _export(library, "--collection Quotes", Filter(collection="Quotes"), name)
        else:
            yield _export(library, FILE, Filter(recordings=(talk,)), name)
    yield _export(library, "--person Anna", Filter(people=(library.people.named("Anna")[0].id,)), "csv")
    yield _export(library, *_OF_A_YEAR, "csv")


def _export(library: Library, words: str, wanted: Filter, format: str) -> Feature:
    target = f"{format}{FORMATS[format].suffix}"
    return Feature(
        f"export {words} --format {format} -o commands/{target} --overwrite",
        lambda: library.export(library.find(wanted), f"calls/{target}", format, overwrite=True),
    )


def _withholding(library: Library, talk: int, person: int) -> Iterator[Feature]:
    privacy = library.privacy
    yield Feature(f"private {FILE} --start 8 --end 10", partial(privacy.set, talk, 8, 10))
    yield Feature("private talks", partial(privacy.set_path, "talks"))
    yield Feature("private talks --off", partial(privacy.set_path, "talks", False))
    yield Feature("people private Anna", partial(library.people.set_private, person))
    yield Feature("withheld", lambda: privacy.withheld_of(library.recordings.ids()))
    yield _export(library, *_OF_A_YEAR, "csv")
    yield _export(library, FILE, Filter(recordings=(talk,)), "docx")
    yield _export(library, FILE, Filter(recordings=(talk,)), "wav")
    yield Feature(f"clear {FILE}", partial(privacy.review, talk))


def _keeping(library: Library, person: int) -> Iterator[Feature]:
    yield Feature("edits export commands/said.json", partial(library.export_edits, "calls/said.json"))
    yield Feature("edits import commands/said.json", partial(library.import_edits, "calls/said.json"))
    yield Feature("backup", library.backups.make)
    yield Feature("people forget Anna --yes", partial(library.people.forget, person))
    if len(library.recordings.ids()) == 1:
        yield Feature("remake-index", library.similar.remake_index)
    yield Feature("locate talks moved", partial(library.folders.locate, "talks", "moved"), _move)
    yield Feature("folders remove moved", partial(library.folders.remove, "moved"))
    shutil.copy(backups_of(_COPY)[0], "backup.sqlite")
    yield Feature("restore backup.sqlite", partial(restore, library.folder, library.backups.all()[0]))


def _write_subtitles() -> None:
    chance, subtitles = np.random.default_rng(0), pysubs2.SSAFile()
    for start in range(0, 1000 * TALK, 3000):
        subtitles.append(pysubs2.SSAEvent(start, start + 2800, text=f"{' '.join(chance.choice(_WORDS.split(), 8))}."))
    subtitles.save("talks/talk.srt")


def _write_labels() -> None:
    starts = range(0, TALK, 5)
    Path("marks.txt").write_text("".join(f"{start}\t{start + 1}\tmark {start}\n" for start in starts))
    turns = (f"SPEAKER talk 1 {start} 4.5 <NA> <NA> voice{start // 15 % 20} <NA> <NA>\n" for start in starts)
    Path("turns.rttm").write_text("".join(turns))


def _move() -> None:
    Path("talks").rename("moved")


def _features(library: Library) -> Iterator[Feature]:
    """The guest is someone who is heard about as much as most."""
    talk = library.recordings.ids(Filter(folders=(Path(FILE).absolute(),)))[0]
    person = library.recordings.timeline(talk)["speaker"][0].person or 0
    others = [one.id for one in library.people.all() if one.id != person]
    yield from _reading(library, talk, person)
    yield from _importing(library, talk)
    yield from _editing(library, talk, person, others[len(others) // 2])
    yield from _exporting(library, talk)
    yield from _withholding(library, talk, person)
    yield from _keeping(library, person)


def _prepare(recordings: int) -> None:
    """In an empty working folder: `library`, and its copy. Today's backup is made, or the first edit would make it."""
    if recordings:
        large.make(Path.cwd(), recordings)
    for name in ("talks", "commands", "calls"):
        Path(name).mkdir()
    shutil.copy(inputs.talk(), FILE)
    with Library("library") as library:
        library.add("talks")
        library.folders.rescan()
        library.importer().run()  # reads the headers of the made-up files
        library.backups.make()
    shutil.copytree("library", _COPY)


def measure(recordings: int, clock: Callable[[], float]) -> None:
    """With so many `recordings` beside the talk."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _prepare(recordings)
        print(f"{f'ms, with {recordings + 1:,} in the library':<84}{'command':>8}{'Python':>8}")
        with Library("library", offline=True) as library:
            for command, call, before in _features(library):
                before()
                began = clock()
                timing.command(_COPY, *shlex.split(command))
                between = clock()
                call()
                title = command.partition(" -o ")[0]
                print(f"{title:<84}{1000 * (between - began):8.0f}{1000 * (clock() - between):8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=["small", "large"], metavar="small|large")
    parser.add_argument("--recordings", type=int, default=20_000, help="in the large library")
    parser.add_argument("--processor", action="store_true", help="give processor time, for a busy machine")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        recordings = {"small": 0, "large": arguments.recordings}[size]
        measure(recordings, timing.processor_time if arguments.processor else time.perf_counter)


if __name__ == "__main__":
    main()
