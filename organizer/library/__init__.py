"""The library: a folder that holds what was found in some recordings, and what the user said of them. Knows no Qt.

Importing this package, opening a library and reading from it load neither numpy nor the decoder.
"""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from organizer.library.backups import Backups
from organizer.library.corrections import Corrections, check_speaker_count
from organizer.library.errors import BadRequest, DamagedLibrary, LibraryError, NewerLibrary
from organizer.library.filters import Filter
from organizer.library.folders import Folders
from organizer.library.history import History
from organizer.library.marks import Marks
from organizer.library.opening import open_store
from organizer.library.paths import AnyPath, absolute, default_folder
from organizer.library.people import People
from organizer.library.recordings import Recordings
from organizer.library.records import Entry, Folder, Mark, Person, Progress, Span, Speaker
from organizer.library.searches import Searches
from organizer.library.teaching import Teaching
from organizer.library.tree import Branch, Tree, tree

if TYPE_CHECKING:
    from organizer.engine.methods import Method
    from organizer.library.importing import Import
    from organizer.library.search import Search
    from organizer.library.suggestions import Suggestions
    from organizer.library.transfer import Imported

__all__ = [
    "BadRequest",
    "Branch",
    "DamagedLibrary",
    "Entry",
    "Filter",
    "Folder",
    "Library",
    "LibraryError",
    "Mark",
    "NewerLibrary",
    "Person",
    "Progress",
    "Span",
    "Speaker",
    "Tree",
]


class Library:
    """Made if it is not there. It may be used from any thread, and beside other programs that have it open."""

    def __init__(self, folder: AnyPath | None = None, *, method: str = "full", offline: bool = False) -> None:
        if method not in ("full", "classic"):
            raise BadRequest("The method is full or classic.")
        self.folder = absolute(default_folder() if folder is None else folder)
        self.method_name, self.offline = method, offline
        self.store = open_store(self.folder)
        self.recordings = Recordings(self.store)
        self.folders = Folders(self.store, lambda: self.method().models)
        self.people = People(self.store)
        self.corrections = Corrections(self.store)
        self.marks = Marks(self.store)
        self.searches = Searches(self.store)
        self.teaching = Teaching(self.store, self.recordings)
        self.history = History(self.store)
        self.backups = Backups(self.store)

    @cached_property
    def similar(self) -> "Search":
        """Query by example, groups of sounds, the map and duplicates."""
        from organizer.library.search import Search

        return Search(self.store, self.recordings, self.method)

    @cached_property
    def suggestions(self) -> "Suggestions":
        """People who may be one person."""
        from organizer.library.suggestions import Suggestions

        return Suggestions(self.store)

    def method(self) -> "Method":
        """The best stages that the models at hand allow. Downloads nothing."""
        from organizer.engine import methods

        return methods.choose(self.method_name, offline=True)

    def fetch_models(
        self, progress: Callable[[str, int, int], None] = lambda title, done, size: None, *, retry: bool = False
    ) -> list[str]:
        """Download what the method lacks, unless offline. Gives what the user should be told of any failure.

        A download that failed is left alone for a while, unless the user has asked to `retry`.
        """
        if self.offline or self.method_name == "classic":
            return []
        from organizer.engine import downloads

        return downloads.fetch_missing(retry=retry, progress=progress)

    def importer(self, jobs: int | None = None, within: Sequence[Path] = ()) -> "Import":
        """A job for the files that are waiting; all of them, or those at or below some absolute paths."""
        from organizer.library.importing import Import

        return Import(self.store, self.method, jobs, within)

    def add(
        self,
        *paths: AnyPath,
        speakers: int | None = None,
        jobs: int | None = None,
        watch: Callable[[Progress], object] = bool,
    ) -> list[Entry]:
        """Analyse what is new or changed in these files and folders. Gives the entries there that have a problem."""
        check_speaker_count(speakers)
        roots = self.folders.add(paths)
        there = Filter(folders=tuple(roots))
        if speakers and roots:
            self.corrections.expect_speakers(there, speakers)
        if roots and self.folders.waiting():
            self.fetch_models()
            self.importer(jobs, roots).run(watch)
        problems = [entry for entry in self.show(there & Filter(problems=True)) if entry.problem] if roots else []
        absent = [root for root in roots if not os.path.lexists(root)]
        return problems + [Entry(0, root, "missing", datetime.now(), problem="is not there") for root in absent]

    def show(self, wanted: Filter | None = None) -> list[Entry]:
        """The entries that match, by path."""
        return self.recordings.entries(self.recordings.search(wanted or Filter(), sort="path"))

    def find(self, wanted: Filter, *, limit: int | None = None) -> list[Span]:
        """See `Recordings.find`."""
        return self.recordings.find(wanted, limit=limit)

    def export(self, spans: Sequence[Span], target: AnyPath, format: str | None = None, **options: Any) -> list[Path]:
        """Write spans as audio or labels, and give the files. The options are `notes` and those of `exports.export`.

        As labels, a span that is on no track, such as a whole recording, stands for the timeline inside it.
        """
        from organizer.library import excerpts

        return excerpts.export(self.store, spans, Path(target), format, **options)

    def export_edits(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write all that the user has said to one JSON file."""
        from organizer.library import transfer

        transfer.export_edits(self.store, Path(path), overwrite=overwrite)

    def import_edits(self, path: AnyPath) -> "Imported":
        from organizer.library import transfer

        return transfer.import_edits(self.store, Path(path))

    def tree(self) -> Tree:
        return tree(self.store)

    def revision(self) -> int:
        """A number that grows whenever any program changes the library."""
        return self.store.revision()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
