"""The play controls along the foot of the window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu, QToolButton, QWidget

from organizer.library import readable
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import icons
from organizer.ui.widgets.controls import (
    Line,
    action,
    by_tab,
    column,
    having,
    holding,
    label,
    named,
    offer,
    row,
    styled,
    tool,
)

_NARROWEST = 520
SPEEDS = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)


class Transport(QWidget):
    skipping_changed = Signal[()]()

    def __init__(self, space: Workspace) -> None:
        super().__init__(accessibleName="Playback")
        self._space, self._playback = space, space.playback
        playback, kept = space.playback, space.preferences
        self.play = action(self, "Play or pause\tSpace", playback.toggle, icon="play")
        self.play.setIconText("Play or pause")
        self.play.setToolTip("Play or pause (Space)")
        self.stop = action(self, "Stop", playback.stop, "Ctrl+.")
        self.previous = action(
            self, "Previous segment", lambda: playback.step(forward=False), "Ctrl+Left", icon="previous"
        )
        self.next = action(self, "Next segment", lambda: playback.step(forward=True), "Ctrl+Right", icon="next")
        self.slower = action(self, "Slower", lambda: self._step_speed(-1), "[")
        self.faster = action(self, "Faster", lambda: self._step_speed(+1), "]")
        self.loop = action(self, "Loop", self._apply, "Ctrl+L", icon="loop", checked=False)
        self.skip = action(self, "Skip silence", self._skip, "Ctrl+K", icon="skip", checked=kept.skip_silence)
        self.even = action(self, "Even loudness", self._apply, icon="level", checked=kept.even_loudness)
        self.on_click = action(self, "Play what is clicked", self._apply, checked=kept.play_on_click)
        self.speed = named(having(by_tab(QComboBox()), toolTip="Speed ([ and ])"), "Speed")
        self.speed.addItems([f"{speed:g}\N{MULTIPLICATION SIGN}" for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(1.0))
        self.speed.currentIndexChanged.connect(self._apply)
        self.devices = QMenu("Output device", self)
        self.devices.aboutToShow.connect(self._ask_for_devices)
        self._list_devices([])
        device = tool(action(self, "Output device", nothing, icon="device"))
        device.setMenu(self.devices)
        device.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.time, self.title, self.detail = label("0:00"), Line(), Line("", "muted")
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("0:00:00 / 0:00:00"))
        self.time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = tool(self.previous), styled(tool(self.play), "play"), tool(self.next)
        layout = row(*buttons, self.time, margins=(12, 6, 8, 6))
        self.caption = holding(column(self.title, self.detail, gap=0))
        layout.addWidget(self.caption, 1)
        self._switches = [tool(command) for command in (self.loop, self.skip, self.even)]
        layout.addLayout(row(self.speed, *self._switches, device, gap=4))
        self.setMinimumWidth(_NARROWEST)
        self.setLayout(layout)
        QShortcut(QKeySequence(Qt.Key.Key_Space), self, self._space_pressed, autoRepeat=False)
        playback.changed.connect(self._show_state)
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The switches give up their words before the name of what is playing has to."""
        roomy, style = self.width() > 66 * self.fontMetrics().height(), Qt.ToolButtonStyle
        for switch in self._switches:
            switch.setToolButtonStyle(style.ToolButtonTextBesideIcon if roomy else style.ToolButtonIconOnly)

    def _space_pressed(self) -> None:
        """Space still presses a button that was reached with Tab."""
        focus = QApplication.focusWidget()
        if isinstance(focus, QAbstractButton):
            focus.click()
        else:
            self._playback.toggle()

    def _step_speed(self, step: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + step, 0), len(SPEEDS) - 1))

    def _apply(self) -> None:
        player, kept = self._playback.player, self._space.preferences
        player.loop, player.speed = self.loop.isChecked(), SPEEDS[self.speed.currentIndex()]
        player.even_loudness = kept.even_loudness = self.even.isChecked()
        kept.play_on_click = self.on_click.isChecked()

    def _skip(self) -> None:
        self._space.preferences.skip_silence = self.skip.isChecked()
        self.skipping_changed.emit()

    def _ask_for_devices(self) -> None:
        self._space.tasks.read(self, self._playback.player.devices, self._list_devices)

    def _list_devices(self, names: list[str]) -> None:
        self.devices.clear()
        for name in ("", *names):
            chosen = name == self._space.preferences.device
            offer(self.devices, name or "System default", self._use_device, name, checked=chosen)

    def _use_device(self, name: str) -> None:
        self._space.preferences.device = name
        self._playback.player.device = name or None

    def _show_state(self) -> None:
        playback = self._playback
        icons.put(self.play, "pause" if playback.playing else "play", "on_accent")
        span, queue = playback.span, playback.queue
        if span is None:
            self.title.setText("")
            self.detail.setText("")
            return
        name = readable(span.path.name)
        place = f"{(playback.index or 0) + 1:,} of {len(queue.spans):,}" if queue.is_list else ""
        self.title.setText(queue.title or name)
        self.detail.setText(wording.dotted(place, name if queue.title else readable(span.path.parent.name)))

    def show_time(self, seconds: float, length: float) -> None:
        self.time.setText(f"{wording.clock(seconds)} / {wording.clock(length)}" if length else wording.clock(seconds))
