"""The search box, and where it looks: everywhere, only in what was said, or by meaning."""

from typing import Literal, TypeAlias

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from organizer.library import Change, Coverage, Filter
from organizer.ui.commands.words import WordCommands
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs.meaning import prepare_meaning
from organizer.ui.widgets import icons
from organizer.ui.widgets.controls import button, by_tab, named

Scope: TypeAlias = Literal["everywhere", "meaning", "said"]
_TITLES: dict[Scope, str] = {"everywhere": "Everywhere", "meaning": "By meaning", "said": "Only words said"}


class SearchBox(QObject):
    changed = Signal[str, str]()
    """The `text` and the `said` of a filter."""

    def __init__(self, space: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._space, self._parent = space, parent
        self._picked: Scope = "everywhere"
        self._sent, self._coverage = "", Coverage(0, 0, 0.0)
        self.field = named(QLineEdit(clearButtonEnabled=True), "Search")
        glass = self.field.addAction(icons.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        icons.put(glass, "search", "muted")
        self.field.setAcceptDrops(False)
        self._typing = QTimer(self, singleShot=True, interval=120)
        self._typing.timeout.connect(self._search)
        self.field.textEdited.connect(lambda: self._typing.start())
        self.scope = named(by_tab(QComboBox()), "Search in")
        for scope, title in _TITLES.items():
            self.scope.addItem(title, scope)
        self.scope.activated.connect(lambda: self._pick(self.scope.currentData()))
        self.lacking = button("", WordCommands(space, parent).transcribe, role="link")
        self.lacking.setToolTip("What is said in these cannot be found yet. Click to transcribe them.")
        space.changed.connect(self._count)
        self.scope.hide()
        self.lacking.hide()
        self._count(Change(unknown=True))

    @property
    def by_meaning(self) -> bool:
        return self._picked == "meaning"

    def advice(self) -> str:
        """For when a search has found nothing."""
        if self._coverage.transcribed:
            return "If the words may have been others, search by meaning."
        return "To search what was said, transcribe the recordings first." if self._coverage.left else ""

    def show_filter(self, wanted: Filter) -> None:
        if (text := wanted.said or wanted.text) != self._sent:
            self._typing.stop()
            self.field.setText(text)
            self._sent, self._picked = text, "said" if wanted.said else "everywhere"
        scope = "meaning" if self.by_meaning else "said" if wanted.said else "everywhere"
        self.scope.setCurrentIndex(self.scope.findData(scope))
        self._show_coverage(self._coverage)

    def _pick(self, scope: Scope) -> None:
        def search() -> None:
            self._picked = scope
            self._search()

        if scope == "meaning":
            prepare_meaning(self._space, self._parent, search, self._search)
        else:
            search()

    def _search(self) -> None:
        self._sent = text = self.field.text()
        self._picked = self._picked if text.strip() else "everywhere"
        self.changed.emit(*((text, "") if self._picked == "everywhere" else ("", text)))

    def _count(self, change: Change) -> None:
        if change.unknown or change.transcribed or change.analysed or change.files:
            self._space.tasks.read(self.scope, self._space.library.coverage, self._show_coverage)

    def _show_coverage(self, coverage: Coverage) -> None:
        self._coverage, total = coverage, coverage.transcribed + coverage.left
        words = "what was said, " if coverage.transcribed else ""
        self.field.setPlaceholderText(f"Search {words}names, sounds, markers and notes")
        searching = bool(self._sent.strip() and total)
        self.scope.setVisible(searching)
        self.lacking.setText(f"{coverage.left:,} of {total:,} not transcribed")
        self.lacking.setVisible(searching and coverage.left > 0)
