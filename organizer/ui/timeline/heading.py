"""The line above the timeline: the recording's name, date, tags and note, and anything that is wrong with it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from organizer.library import readable
from organizer.ui.core import wording
from organizer.ui.timeline.opened import Opened
from organizer.ui.widgets import cells, icons
from organizer.ui.widgets.controls import Line, button, column, holding, row, tool


class Heading(QWidget):
    def __init__(
        self, star: QAction, tools: Sequence[QAction], review: Callable[[], object], locate: Callable[[], object]
    ) -> None:
        super().__init__()
        self._star = star
        self._worded: list[QToolButton] = []
        self.title, self.facts, self.trouble = Line("", "title", name=True), Line("", "muted"), Line("", "warning")
        self.review, self.locate = button("Review…", review, role="link"), button("Locate…", locate, role="link")
        self._panels = row(gap=4)
        self._second = holding(row(self.trouble, self.locate, self.review, None, margins=(34, 0, 0, 0)))
        first = row(tool(star), self.title, self.facts, self._panels, *map(tool, tools), gap=4)
        first.insertSpacing(2, 8)
        first.setStretch(3, 1)
        self.setLayout(column(first, self._second, margins=(8, 6, 8, 2), gap=0))

    def offer(self, panel: QAction) -> None:
        """A button that opens another view of the recording. It is there while its command is enabled."""
        self._panels.addWidget(made := tool(panel))
        self._worded.append(made)
        made.setVisible(panel.isEnabled())
        panel.enabledChanged.connect(made.setVisible)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The buttons give up their words before the recording's name has to."""
        roomy, style = self.width() > 60 * self.fontMetrics().height(), Qt.ToolButtonStyle
        for made in self._worded:
            made.setToolButtonStyle(style.ToolButtonTextBesideIcon if roomy else style.ToolButtonIconOnly)

    def show_recording(self, opened: Opened) -> None:
        entry, marks = opened.entry, opened.marks
        tags = ", ".join(mark.text for mark in marks if mark.kind == "tag")
        note = next((mark.text for mark in marks if mark.kind == "note" and mark.start is None), "")
        self.title.setText(readable(entry.path.name))
        self.title.setToolTip(wording.tip(readable(entry.path)))
        self.facts.setText(wording.dotted(wording.day(entry.date, time=True), tags, " ".join(note.split())[:300]))
        self.facts.setToolTip(wording.tip(tags, note[:2000]))
        icons.put(self._star, *(("starred", "warning") if entry.starred else ("star",)))
        aside = (
            f"The audio has changed. Set aside: {wording.count(len(opened.aside), 'correction')}."
            if opened.aside
            else ""
        )
        troubles = [text for text in (cells.trouble(entry), aside, *entry.warnings) if text]
        self.trouble.setText(wording.dotted(*(text[0].upper() + text[1:] for text in troubles)))
        self.trouble.setToolTip(wording.tip(*troubles))
        self.locate.setVisible(entry.state in ("offline", "missing"))
        self.review.setVisible(bool(opened.aside))
        self._second.setVisible(bool(troubles))
