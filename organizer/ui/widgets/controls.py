"""Labels, buttons and layouts as the whole window makes them: plain text, accessible names, one look."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from organizer.ui.core import wording
from organizer.ui.widgets import icons

STRETCH = None
Keys = str | QKeySequence.StandardKey
Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)


def styled(widget: Widget, role: str) -> Widget:
    """Give a widget one of the roles of the style sheet."""
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


def named(widget: Widget, name: str) -> Widget:
    widget.setAccessibleName(name)
    return widget


def having(widget: Widget, **properties: object) -> Widget:
    """Set properties that a widget inherits, which PySide's type stubs leave out of its constructor."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def by_tab(widget: Widget) -> Widget:
    """A click on it leaves the focus where it was, so that Space goes on meaning play."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(text, wordWrap=wrap), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


class Line(QLabel):
    """A label that gives way with an ellipsis, so that a long name cannot widen the window. Its tooltip has it all."""

    def __init__(self, text: str = "", role: str = "", *, name: bool = False) -> None:
        """A file's `name` loses its middle."""
        super().__init__(text)
        self._cut = Qt.TextElideMode.ElideMiddle if name else Qt.TextElideMode.ElideRight
        self.setTextFormat(Qt.TextFormat.PlainText)
        styled(self, role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), wording.tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), self._cut, self.width() + 1)
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, clicked: Callable[[], object], *, icon: str = "", role: str = "") -> QPushButton:
    made = by_tab(styled(QPushButton(wording.literal(text), autoDefault=False), role))
    if icon:
        icons.put(made, icon, "on_accent" if role == "primary" else "text")
    made.clicked.connect(lambda: clicked())
    return made


def in_turn(*steps: Callable[[], object]) -> Callable[[], None]:
    def run() -> None:
        for step in steps:
            step()

    return run


def action(
    owner: QWidget,
    text: str,
    triggered: Callable[[], object],
    *keys: Keys,
    icon: str = "",
    checked: bool | None = None,
    local: bool = False,
) -> QAction:
    """A command. Its keys work throughout the window or, if `local`, while `owner` has the focus."""
    made = QAction(text, owner, checkable=checked is not None, checked=bool(checked))
    made.setShortcuts(
        [s for key in keys for s in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))]
    )
    if local:
        made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    if icon:
        icons.put(made, icon)
        made.setIconVisibleInMenu(False)
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{made.toolTip()} ({shortcut})" if shortcut else made.toolTip())
    made.triggered.connect(lambda: triggered())
    owner.addAction(made)
    return made


def tool(command: QAction) -> QToolButton:
    """A flat button for a command."""
    made = by_tab(named(QToolButton(), command.iconText()))
    made.setDefaultAction(command)
    made.setIconSize(QSize(18, 18))
    return made


def popup(owner: QWidget) -> QMenu:
    """A menu for one use."""
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def below(widget: QWidget) -> QPoint:
    """Where its menu belongs, on the screen."""
    return widget.mapToGlobal(widget.rect().bottomLeft())


def offer(
    menu: QMenu, text: str, chosen: Callable[..., object], *values: object, checked: bool | None = None
) -> QAction:
    """Add an entry that calls `chosen(*values)`. Its text may be a user's."""
    return action(menu, wording.literal(text), lambda: chosen(*values), checked=checked)


def row(
    *parts: QWidget | QLayout | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), gap: int = 6
) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, gap)


def column(
    *parts: QWidget | QLayout | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), gap: int = 6
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, gap)


def holding(layout: QLayout, role: str = "") -> QWidget:
    widget = styled(QWidget(), role)
    widget.setLayout(layout)
    return widget


def _filled(box: Box, parts: tuple[QWidget | QLayout | None, ...], margins: tuple[int, ...], gap: int) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(gap)
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
