"""What every panel shares: the library, the way to change it, and the requests that panels make of each other."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from organizer.engine.audio.errors import UnreadableAudio
from organizer.engine.downloads import ModelError
from organizer.library.errors import BadRequest, DamagedLibrary, LibraryError
from organizer.ui.listening import Listening
from organizer.ui.notices import Notice
from organizer.ui.preferences import Preferences
from organizer.ui.tasks import Tasks

if TYPE_CHECKING:
    from organizer.library import Library

T = TypeVar("T")
POLL_MS = 500
REFRESH_SHARE, LONGEST_REST = 0.05, 5.0  # of one core; seconds


class Workspace(QObject):
    changed = Signal()
    """The library has changed, by whatever hand."""
    noticed = Signal(object)
    done = Signal(object)
    """A `Notice` of something finished, which need not stay."""
    crashed = Signal(object)
    damaged = Signal(object)

    show_asked = Signal(object)
    """A `Span` to open on the timeline."""
    page_asked = Signal(str)
    similar_asked = Signal(object)
    filter_asked = Signal(object)
    list_asked = Signal(str, object)
    """A title, and a function that gives the spans to list under it."""
    import_asked = Signal(object)
    """A function that queues files in the library."""

    def __init__(self, library: "Library", preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.library = library
        self.preferences = preferences
        self.tasks = Tasks(self)
        self.listening = Listening(self.preferences, self)
        self._revision: int | None = None
        self._rested = 0.0
        self.tasks.failed.connect(self.report)
        self.listening.failed.connect(lambda problem: self.notice(problem, "playback"))
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._look_for_changes)
        self._poll.start()
        self.tasks.read(self, library.revision, self._seen)

    def edit(
        self,
        change: Callable[[], T],
        said: str = "",
        then: Callable[[T], object] | None = None,
        otherwise: Callable[[], object] = bool,
    ) -> None:
        """Change the library. `said` tells the user what was done, beside an offer to undo it."""

        def finished(outcome: tuple[T, int]) -> None:
            self._revision = outcome[1]
            if then:
                then(outcome[0])
            if said:
                self.done.emit(Notice(said, offer="Undo", accepted=self.undo))
            self.changed.emit()

        def failed(error: Exception) -> None:
            otherwise()
            self.report(error)
            self.changed.emit()

        self.tasks.write(lambda: (change(), self.library.revision()), finished, failed)

    def undo(self) -> None:
        self.edit(self.library.history.undo, then=lambda title: self.say(f"Undone: {title or 'nothing'}"))

    def redo(self) -> None:
        self.edit(self.library.history.redo, then=lambda title: self.say(f"Redone: {title or 'nothing'}"))

    def say(self, text: str) -> None:
        self.done.emit(Notice(text))

    def notice(self, text: str, topic: str = "", offer: str = "", accepted: Callable[[], object] | None = None) -> None:
        self.noticed.emit(Notice(text, topic, offer, accepted))

    def report(self, error: Exception) -> None:
        """An error that the user can act on is a notice. Any other is a fault of ours."""
        if isinstance(error, DamagedLibrary):
            self.damaged.emit(error)
        elif isinstance(error, BadRequest):
            self.say(str(error))
        elif isinstance(error, UnreadableAudio):
            self.notice(f"The file {error}.", "error")
        elif isinstance(error, LibraryError | ModelError | OSError):
            self.notice(str(error), "error")
        else:
            self.crashed.emit(error)

    def _look_for_changes(self) -> None:
        """Showing a change of a large library is work that an import would rather have, so it comes less often."""
        self._rested += POLL_MS / 1000
        if not self.tasks.reading and self._rested >= min(self.tasks.read_seconds / REFRESH_SHARE, LONGEST_REST):
            self._rested = self.tasks.read_seconds = 0.0
            self.tasks.read(self, self.library.revision, self._seen)

    def _seen(self, revision: int) -> None:
        known, self._revision = self._revision, revision
        if known is not None and revision != known:
            self.changed.emit()

    def close(self, seconds: float) -> bool:
        """Says whether all work stopped in time."""
        self._poll.stop()
        self.listening.close()
        return self.tasks.close(seconds)
