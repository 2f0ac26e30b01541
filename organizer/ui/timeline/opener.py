"""Which recording is on the timeline, kept true to the library."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from organizer.library import Change, Entry, Span
from organizer.ui.core.signals import Signal
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace
from organizer.ui.timeline.opened import Opened, read


class Opener(QObject):
    replaced = Signal[Opened | None]()
    """With what was open before, which may be the same."""

    def __init__(self, space: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._space, self._recordings = space, space.library.recordings
        self.opened: Opened | None = None
        self.busy = False
        """Another recording is being read."""
        self._missed = Change()
        space.changed.connect(self._reload)

    def shows(self, span: Span) -> bool:
        entry = self.opened.entry if self.opened else None
        return entry is not None and (span.path == entry.path or span.recording == entry.recording)

    def open(self, find: Callable[[], Entry | None], then: Callable[[], object] = nothing) -> None:
        """`find` runs on a pool thread."""

        def show(opened: Opened | None) -> None:
            self.busy = False
            self._replace(opened)
            then()
            self._reload(Change())

        def failed(error: Exception) -> None:
            self.busy = False
            self._space.report(error)

        self.busy, self._missed, before = True, Change(), self.opened
        self._space.tasks.read(self, lambda: read(self._space.library, find(), before), show, failed)

    def _reload(self, change: Change) -> None:
        self._missed |= change
        before = self.opened
        own = before.entry.recording if before else None
        if before and not self.busy and (self._missed.touches(own) or own in self._missed.worded):  # a private name
            self._missed, entry = Change(), before.entry

            def again() -> Opened | None:
                found = next(iter(self._recordings.entries([entry.id])), None)
                return read(self._space.library, found or self._recordings.entry_of(entry.recording or 0), before)

            self._space.tasks.read(self, again, self._replace)

    def _replace(self, opened: Opened | None) -> None:
        before, self.opened = self.opened, opened
        self._space.open_cast = (opened.entry.recording, opened.sheet.cast) if opened else (None, {})
        self.replaced.emit(before)
