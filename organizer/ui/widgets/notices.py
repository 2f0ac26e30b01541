"""Messages that do not interrupt: lines along the foot that stay, and a toast that passes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, QTimer
from PySide6.QtWidgets import QWidget

from organizer.ui.core.notice import Notice
from organizer.ui.core.tasks import nothing
from organizer.ui.widgets.controls import Line, action, button, column, holding, in_turn, label, row, styled, tool

TOAST_MS, MOST_OFFERS = 5000, 3


class NoticeBoard(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Notices")
        self.shown: dict[str, tuple[Notice, QWidget]] = {}
        self._dismissed: set[str] = set()
        self._lines = column(gap=1)
        self.setLayout(self._lines)

    def post(self, notice: Notice) -> None:
        if notice.topic in self.shown and self.shown[notice.topic][0].text == notice.text:
            return
        self._remove(notice.topic)
        if notice.text and not (notice.once and notice.topic in self._dismissed):
            parts = row(margins=(14, 4, 8, 4))
            line = holding(parts, "notice")
            parts.addWidget(label(notice.text, wrap=True), 1)
            if accepted := notice.accepted:
                parts.addWidget(button(notice.offer, in_turn(lambda: self._remove(notice.topic), accepted)))
            parts.addWidget(tool(action(line, "Dismiss", lambda: self._dismiss(notice.topic), icon="close")))
            self._lines.addWidget(line)
            self.shown[notice.topic] = notice, line

    def _dismiss(self, topic: str) -> None:
        self._remove(topic)
        self._dismissed.add(topic)

    def _remove(self, topic: str) -> None:
        if topic in self.shown:
            _, line = self.shown.pop(topic)
            line.hide()
            line.deleteLater()


class Toast(QWidget):
    """Says what has just been done, where it hides nothing to work with: in a `gap` of the window.

    If it is too long for that, it goes at the foot of the widget that it lies `over`, or above what is to be `spared`.
    """

    def __init__(self, gap: QWidget, over: QWidget, spared: Callable[[], QRect]) -> None:
        super().__init__(over.window())
        self._gap, self._over, self._spared = gap, over, spared
        gap.installEventFilter(self)
        over.installEventFilter(self)
        styled(self, "toast")
        self.text = Line()
        self._offers: list[tuple[str, Callable[[], object]]] = []
        self._buttons = [button("", partial(self._accept, place)) for place in range(MOST_OFFERS)]
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.setLayout(row(self.text, *self._buttons, margins=(14, 6, 10, 6), gap=10))
        self.setMinimumHeight(38)
        self.setMaximumWidth(760)
        self.hide()

    def say(self, notice: Notice) -> None:
        self._offers = [*notice.others, *([(notice.offer, notice.accepted or nothing)] if notice.offer else [])]
        self.text.setText(notice.text)
        for place, one in enumerate(self._buttons):
            one.setText(self._offers[place][0] if place < len(self._offers) else "")
            one.setVisible(place < len(self._offers))
        self.adjustSize()
        self._place()
        self.setVisible(bool(notice.text))
        self.raise_()
        self._timer.start(TOAST_MS * max(len(self._offers), 1))

    def withdraw_undo(self) -> None:
        """After a later edit, it would take that one back, and not the one that it names."""
        if "Undo" in dict(self._offers):
            self.hide()

    def _place(self) -> None:
        if self._gap.isVisible() and self._gap.width() >= self.width():
            self.move(self._gap.mapTo(self.window(), self._gap.rect().center()) - self.rect().center())
            return
        foot = self._over.mapTo(self.window(), self._over.rect().bottomLeft()).y()
        self.move((self.window().width() - self.width()) // 2, foot - self.height() - 14)
        if self.geometry().intersects(spared := self._spared()):
            self.move(self.x(), max(spared.top() - self.height() - 6, 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """It follows its gap, and makes way for a notice."""
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        return False

    def _accept(self, place: int) -> None:
        self.hide()
        self._offers[place][1]()
