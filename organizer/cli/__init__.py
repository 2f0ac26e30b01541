"""The `organizer` command: thin commands over the library, or with no command, the window."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from organizer import __version__
from organizer.cli import (
    adding,
    collecting,
    editing,
    exporting,
    keeping,
    labels,
    people,
    privacy,
    reading,
    similar,
    words,
)
from organizer.cli.arguments import DONE, INTERRUPTED, PROBLEMS, WRONG_USAGE, Commands, shared_options
from organizer.cli.output import tell
from organizer.library import LOG, BadRequest, DamagedLibrary, Library, LibraryError, default_folder, logging_to

USAGE = """%(prog)s [--library DIR] [--method {full,classic}] [--offline] [PATH ...]
       %(prog)s [the same options] COMMAND ..."""
DESCRIPTION = "A photo library, for recordings. With no command it opens the window, and imports each PATH."
EPILOG = "Exit status: 0 done, 1 some files had problems (the rest were done), 2 wrong usage."
SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    if "run" not in arguments:
        return _open_window(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # or Python spends a tenth of a second on freeing what the system is about to
    with logging_to(arguments.library):
        return _run(arguments)


def _open_window(arguments: argparse.Namespace) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, SCREENS)):  # Qt would abort
        tell("organizer: there is no display to open the window on. `organizer --help` lists the commands.")
        return WRONG_USAGE
    from organizer.ui.shell import app

    return app.run(arguments.library, arguments.paths, method=arguments.method, offline=arguments.offline)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("organizer", USAGE, DESCRIPTION, EPILOG, parents=[shared_options()])
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = Commands(parser, title="commands")
    for group in (adding, reading, words, similar, people, editing, labels, collecting, privacy, exporting, keeping):
        group.declare(commands)
    window = argparse.ArgumentParser("organizer", USAGE, parents=[shared_options()], add_help=False)
    window.add_argument("paths", nargs="*")
    first, unknown = window.parse_known_args(argv)
    if (first.paths[:1] and first.paths[0] in commands.names) or any(word.startswith("-") for word in unknown):
        arguments = parser.parse_args(argv)
    else:
        arguments = window.parse_intermixed_args(argv)
        for path in arguments.paths:
            if not os.path.lexists(path):
                parser.error(f"{path!r} is neither a command nor a file or folder")
        arguments.paths = list(map(Path, arguments.paths))
    defaults = {"method": "full", "offline": False} | ({} if "library" in arguments else {"library": default_folder()})
    return argparse.Namespace(**defaults | vars(arguments))


def _run(arguments: argparse.Namespace) -> int:
    try:
        status = arguments.run(arguments) if arguments.unopened else _run_on_library(arguments)
        sys.stdout.flush()
        return status or DONE
    except BadRequest as error:
        tell(f"organizer: {error}")
        return WRONG_USAGE
    except DamagedLibrary as error:
        tell(f"organizer: {error} `organizer restore` sets it aside and goes back to the newest sound backup.")
    except LibraryError as error:
        tell(f"organizer: {error}")
    except KeyboardInterrupt:
        tell("Stopped. What was finished is kept, and the same command goes on from there.")
        return INTERRUPTED
    except BrokenPipeError:  # as in `organizer show | head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except Exception as error:
        tell(f"organizer: unexpected error: {type(error).__name__}: {error}")
        with suppress(OSError):
            logging.getLogger(__name__).exception("Unexpected error")
            tell(f"The details are in {arguments.library / LOG}.")
    return PROBLEMS


def _run_on_library(arguments: argparse.Namespace) -> int | None:
    with Library(arguments.library, method=arguments.method, offline=arguments.offline) as library:
        status = arguments.run(library, arguments)
        if library.has_written:
            keeping.back_up_daily(library)
        return status
