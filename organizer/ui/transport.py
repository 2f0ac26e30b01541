"""The play controls along the foot of the window."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu, QToolButton, QWidget

from organizer.library.text import readable
from organizer.ui import icons, words
from organizer.ui.controls import Line, action, by_tab, column, having, label, named, offer, row, styled, tool
from organizer.ui.workspace import Workspace

_NARROWEST = 520
SPEEDS = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)


class Transport(QWidget):
    skipping_changed = Signal()

    def __init__(self, space: Workspace) -> None:
        super().__init__(accessibleName="Playback")
        self._space, self._listening = space, space.listening
        listening, kept = space.listening, space.preferences
        self.play = action(self, "Play or pause\tSpace", listening.toggle, icon="play")
        self.play.setIconText("Play or pause")
        self.play.setToolTip("Play or pause (Space)")
        self.stop = action(self, "Stop", listening.stop, "Ctrl+.")
        self.previous = action(
            self, "Previous segment", lambda: listening.step(forward=False), "Ctrl+Left", icon="previous"
        )
        self.next = action(self, "Next segment", lambda: listening.step(forward=True), "Ctrl+Right", icon="next")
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
        device = tool(action(self, "Output device", lambda: None, icon="device"))
        device.setMenu(self.devices)
        device.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.time, self.title, self.detail = label("0:00"), Line(), Line("", "muted")
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("0:00:00 / 0:00:00"))
        self.time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = tool(self.previous), styled(tool(self.play), "play"), tool(self.next)
        layout = row(*buttons, self.time, margins=(12, 6, 8, 6))
        layout.addLayout(column(self.title, self.detail, gap=0), 1)
        self._switches = [tool(command) for command in (self.loop, self.skip, self.even)]
        layout.addLayout(row(self.speed, *self._switches, device, gap=4))
        self.setMinimumWidth(_NARROWEST)
        self.setLayout(layout)
        QShortcut(QKeySequence(Qt.Key.Key_Space), self, self._space_pressed, autoRepeat=False)
        listening.changed.connect(self._show_state)
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The switches give up their words before the name of what is playing has to."""
        roomy, style = self.width() > 66 * self.fontMetrics().height(), Qt.ToolButtonStyle
        for switch in self._switches:
            switch.setToolButtonStyle(style.ToolButtonTextBesideIcon if roomy else style.ToolButtonIconOnly)

    def _space_pressed(self) -> None:
        """Space still presses a button that was reached with Tab."""
        focus = QApplication.focusWidget()
        focus.click() if isinstance(focus, QAbstractButton) else self._listening.toggle()

    def _step_speed(self, step: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + step, 0), len(SPEEDS) - 1))

    def _apply(self) -> None:
        player, kept = self._listening.player, self._space.preferences
        player.loop, player.speed = self.loop.isChecked(), SPEEDS[self.speed.currentIndex()]
        player.even_loudness = kept.even_loudness = self.even.isChecked()
        kept.play_on_click = self.on_click.isChecked()

    def _skip(self) -> None:
        self._space.preferences.skip_silence = self.skip.isChecked()
        self.skipping_changed.emit()

    def _ask_for_devices(self) -> None:
        self._space.tasks.read(self, self._listening.player.devices, self._list_devices)

    def _list_devices(self, names: list[str]) -> None:
        self.devices.clear()
        for name in ("", *names):
            chosen = name == self._space.preferences.device
            offer(self.devices, name or "System default", self._use_device, name, checked=chosen)

    def _use_device(self, name: str) -> None:
        self._space.preferences.device = name
        self._listening.player.device = name or None

    def _show_state(self) -> None:
        listening = self._listening
        icons.put(self.play, "pause" if listening.playing else "play", "on_accent")
        span, queue = listening.span, listening.queue
        if span is None:
            self.title.setText("")
            self.detail.setText("")
            return
        name = readable(span.path.name)
        several = len(queue.spans) > 1 and not queue.stops
        place = f"{(listening.index or 0) + 1:,} of {len(queue.spans):,}" if several else ""
        self.title.setText(queue.title or name)
        self.detail.setText(words.dotted(place, name if queue.title else readable(span.path.parent.name)))

    def show_time(self, seconds: float, length: float) -> None:
        self.time.setText(f"{words.clock(seconds)} / {words.clock(length)}" if length else words.clock(seconds))
