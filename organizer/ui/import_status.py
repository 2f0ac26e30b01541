"""How an import is going, with its pause and cancel buttons."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from organizer.library.text import readable
from organizer.ui import icons, words
from organizer.ui.controls import Line, action, column, named, row, tool
from organizer.ui.importing import Importing

_STEPS = 1000


class ImportStatus(QWidget):
    def __init__(self, importing: Importing) -> None:
        super().__init__(accessibleName="Import")
        self._importing = importing
        self.text = Line()
        self._bar = named(QProgressBar(textVisible=False), "Import progress")
        self.pause = action(self, "Pause import", self._pause, icon="pause", checked=False)
        self.cancel = action(self, "Cancel import", importing.cancel, icon="close")
        lines = column(None, self.text, self._bar, None, gap=4)
        self.setLayout(row(lines, tool(self.pause), tool(self.cancel), margins=(12, 0, 10, 0), gap=4))
        self.setFixedWidth(350)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._show)
        importing.changed.connect(self._show)
        self.hide()

    def _pause(self) -> None:
        self._importing.pause(self.pause.isChecked())

    def _show(self) -> None:
        importing = self._importing
        progress = importing.job.progress() if importing.job else None
        paused = bool(progress and progress.paused)
        self.setVisible(importing.busy)
        self._timer.start() if importing.busy else self._timer.stop()
        self.cancel.setEnabled(importing.busy)
        self.pause.setEnabled(progress is not None)
        self.pause.setChecked(paused)
        icons.put(self.pause, "play" if paused else "pause")
        if download := importing.downloading:
            title, done, size = download
            self._say(f"Downloading models, {done / 1e6:.0f} of {size / 1e6:.0f} MB", done / size, title)
        elif progress and progress.total:
            left = f"{words.amount(progress.seconds_left)} left" if progress.seconds_left else ""
            text = words.dotted(f"Analysed {progress.done:,} of {progress.total:,}", "paused" if paused else left)
            self._say(text, progress.fraction, *(readable(path.name) for path in progress.current))
        else:
            self._say("Looking for recordings…" if importing.scans else "Getting ready…", None)

    def _say(self, text: str, fraction: float | None, *details: str) -> None:
        self.text.setText(text)
        self.setToolTip(words.tip(*details))
        self._bar.setMaximum(0 if fraction is None else _STEPS)
        self._bar.setValue(round(_STEPS * (fraction or 0)))
