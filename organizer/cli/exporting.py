"""Commands that write files."""

from argparse import Namespace

from organizer.cli.arguments import Commands, path
from organizer.cli.output import counted, tell
from organizer.library import BadRequest, Library


def declare(commands: Commands) -> None:
    actions = Commands(commands.add("edits", edits))
    writing, reading = actions.add("export", export_edits), actions.add("import", import_edits)
    for parser in (writing, reading):
        parser.add_argument("file", type=path, metavar="FILE")
    writing.add_argument("--overwrite", action="store_true")


def edits(library: Library, arguments: Namespace) -> None:
    """carry all that you said to another library, in one JSON file"""
    raise BadRequest("Say `edits export FILE` or `edits import FILE`.")


def export_edits(library: Library, arguments: Namespace) -> None:
    """write names, corrections, taught sounds, stars, tags, notes, dates and saved searches"""
    library.export_edits(arguments.file, overwrite=arguments.overwrite)


def import_edits(library: Library, arguments: Namespace) -> None:
    """take them in; one `undo` takes them out again"""
    done = library.import_edits(arguments.file)
    waiting = f", of which {done.absent:,} are still to be added here" if done.absent else ""
    tell(f"Imported what was said of {counted(done.recordings, 'recording')}{waiting}.")
