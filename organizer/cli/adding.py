"""Commands that bring files into the library and take them out."""

import os
import time
from argparse import Namespace

from organizer.cli.arguments import DONE, PROBLEMS, Commands, count, path
from organizer.cli.keeping import back_up_daily
from organizer.cli.output import counted, meter, print_json, print_table, tell
from organizer.library import Entry, Filter, Library, Progress


def declare(commands: Commands) -> None:
    adding = commands.add("add", add)
    adding.add_argument("paths", type=path, nargs="+", metavar="PATH")
    adding.add_argument("--speakers", type=count, metavar="N", help="how many people speak in each recording")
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
    if any(map(os.path.lexists, arguments.paths)):
        _fetch_models(library)
    with meter() as watch:
        problems = library.add(*arguments.paths, speakers=arguments.speakers, jobs=arguments.jobs, watch=watch)
    _report(library, watch.last, problems)
    return PROBLEMS if problems else DONE


def rescan(library: Library, arguments: Namespace) -> int:
    """look through the watched folders, and finish any import that was broken off"""
    while True:
        status = _finish(library, arguments) if library.folders.rescan() or not arguments.every else DONE
        if not arguments.every:
            return status
        back_up_daily(library)
        time.sleep(arguments.every)


def analyse_again(library: Library, arguments: Namespace) -> int:
    """redo what other models analysed, keeping all that you said"""
    _fetch_models(library, retry=True)
    library.folders.analyse_again(arguments.paths)
    return _finish(library, arguments)


def _fetch_models(library: Library, *, retry: bool = False) -> None:
    with meter() as watch:
        notices = library.fetch_models(watch.download, retry=retry)
    for notice in notices:
        tell(notice)


def _finish(library: Library, arguments: Namespace) -> int:
    waiting = library.recordings.search(Filter(waiting=True), sort="path")
    if waiting:
        _fetch_models(library)
    with meter() as watch:
        library.importer(arguments.jobs).run(watch)
    problems = [entry for entry in library.recordings.entries(waiting) if entry.problem]
    _report(library, watch.last, problems)
    return PROBLEMS if problems else DONE


def _report(library: Library, progress: Progress, problems: list[Entry]) -> None:
    done = progress.done - progress.problems
    for file, warning in progress.warnings:
        tell(f"warning: {file} {warning}")
    for entry in problems:
        tell(f"{entry.path} {entry.problem}")
    tell(f"{counted(done, 'file')} read, {counted(len(problems), 'problem')}." if done or problems else "Nothing new.")
    if aside := library.recordings.ids(Filter(review=True)):
        tell(f"The audio of {counted(len(aside), 'recording')} changed after you marked it: see `organizer review`.")
    if library.method_name == "full" and (outdated := library.folders.outdated()):
        tell(f"Other models analysed {counted(outdated, 'recording')}: `organizer analyse-again` keeps all you said.")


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
