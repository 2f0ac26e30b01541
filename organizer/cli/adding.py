"""Commands that bring files into the library and take them out."""

import time
from argparse import Namespace
from typing import TYPE_CHECKING

from organizer.cli import labels, words
from organizer.cli.arguments import DONE, PROBLEMS, Commands, count, path
from organizer.cli.keeping import back_up_daily
from organizer.cli.output import counted, meter, print_json, print_table, tell
from organizer.library import BadRequest, Library

if TYPE_CHECKING:
    from organizer.library import Import


def declare(commands: Commands) -> None:
    adding = commands.add("add", add)
    adding.add_argument("paths", type=path, nargs="+", metavar="PATH")
    adding.add_argument("--speakers", type=count, metavar="N", help="how many people speak in each recording")
    adding.add_argument("--transcribe", action="store_true", help="find the words too")
    words.add_choices(adding)
    rescanning = commands.add("rescan", rescan)
    rescanning.add_argument("--every", type=count, metavar="SECONDS", help="keep watching")
    again = commands.add("analyse-again", analyse_again)
    again.add_argument("paths", type=path, nargs="*", metavar="PATH", help="these, whatever analysed them")
    for parser in (adding, rescanning, again):
        parser.add_argument("--jobs", type=count, metavar="N", help="cores to use; default: all")
    actions = Commands(commands.add("folders", folders, json=True))
    for name, run in (("remove", remove), ("watch", watch), ("unwatch", unwatch)):
        actions.add(name, run).add_argument("path", type=path, metavar="PATH")
    actions.add("clear-missing", clear_missing)


def add(library: Library, arguments: Namespace) -> int:
    """analyse what is new or changed"""
    job = library.importer(arguments.jobs, only_added=True)
    if (arguments.model or arguments.language) and not arguments.transcribe:
        raise BadRequest("--model and --language go with --transcribe.")
    job.add(arguments.paths, arguments.speakers)
    status = _finish(library, job)
    return max(status, words.transcribe_paths(library, arguments, arguments.paths)) if arguments.transcribe else status


def rescan(library: Library, arguments: Namespace) -> int:
    """look through the watched folders, and finish any import that was broken off"""
    told: dict[str, int] = {}
    while True:
        due = library.folders.rescan() or not arguments.every
        status = _finish(library, library.importer(arguments.jobs)) if due else DONE
        absent = library.folders.absent()  # after the import, which recognises the files that have only moved
        for state, number in sorted(absent.items() - told.items()):
            tell(f"{counted(number, 'file')} {state}: see `organizer show --problems`.")
        if not arguments.every:
            return status
        told = absent
        back_up_daily(library)
        time.sleep(arguments.every)


def analyse_again(library: Library, arguments: Namespace) -> int:
    """redo what other models analysed, keeping your edits"""
    job = library.importer(arguments.jobs)
    job.analyse_again(arguments.paths)
    return _finish(library, job)


def _finish(library: Library, job: "Import") -> int:
    with meter() as watch:
        report = job.run(watch)
    done, problems = report.progress.done - report.progress.problems, report.problems
    for line in report.models:
        tell(line)
    for file, warning in report.progress.warnings:
        tell(f"warning: {file} {warning}")
    for entry in problems:
        tell(f"{entry.path} {entry.problem}")
    nothing = "No audio or video was found." if report.listed == 0 else "Nothing new."
    if done or problems or not report.labels:
        tell(f"{counted(done, 'file')} read, {counted(len(problems), 'problem')}." if done or problems else nothing)
    if aside := report.to_review:
        tell(f"The audio of {counted(aside, 'recording')} changed after you marked it: see `organizer review`.")
    if (old := report.outdated) and library.models.method_name == "full":
        tell(f"Other models analysed {counted(old, 'recording')}: `organizer analyse-again` keeps all you said.")
    return max(labels.import_each(library, report.labels), PROBLEMS if problems else DONE)


def folders(library: Library, arguments: Namespace) -> None:
    """list the library's folders, or take one out"""
    found = library.folders.all()
    if arguments.json:
        print_json({"path": str(one.path), "watched": one.watched, "online": one.online} for one in found)
    else:
        print_table(
            (one.path, "watched" if one.watched else "not watched", "" if one.online else "offline") for one in found
        )


def remove(library: Library, arguments: Namespace) -> None:
    """take a folder or file out; its names and notes come back if it is added again"""
    library.folders.remove(arguments.path)


def watch(library: Library, arguments: Namespace) -> None:
    """let rescans look through a folder"""
    library.folders.watch(arguments.path)


def unwatch(library: Library, arguments: Namespace) -> None:
    """let rescans pass a folder by"""
    library.folders.watch(arguments.path, False)


def clear_missing(library: Library, arguments: Namespace) -> None:
    """take out the files that have been deleted"""
    tell(f"{counted(library.folders.clear_missing(), 'file')} taken out.")
