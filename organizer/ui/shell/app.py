"""Opens the library and its window, and closes them again."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from organizer.library import DamagedLibrary, Library, LibraryError, backups_of, made_at, readable, restore
from organizer.ui.core import wording
from organizer.ui.core.preferences import Preferences
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs.ask import Question
from organizer.ui.shell import libraries
from organizer.ui.shell.faults import Faults
from organizer.ui.shell.panels import TITLE
from organizer.ui.shell.window import Window
from organizer.ui.widgets import icons, theme
from organizer.ui.widgets.controls import label

PATIENCE = 1.2
"""Seconds that background work has to stop when the window closes. The library is safe if it is cut short."""
SWITCH_INTERVAL = 0.001
"""Python's 5 ms would be paid many times a frame while an import holds the interpreter's lock."""
COLLECTING = (5000, 1, 2000)
"""The garbage collector's thresholds. A collection stops every thread, so young ones are small and full ones rare."""


def application() -> QApplication:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName(TITLE)
    app.setDesktopFileName("audio-organizer")
    app.setWindowIcon(icons.app_icon())
    if not app.styleSheet():
        app.setStyle("Fusion")
    sys.setswitchinterval(SWITCH_INTERVAL)
    gc.set_threshold(*COLLECTING)
    return app


def open_window(library: Library) -> Window:
    application()
    space = Workspace(library, _preferences(library.folder))
    theme.apply(space.preferences.theme)
    window = Window(space)
    window.show()
    return window


def run(folder: Path, paths: Sequence[Path] = (), *, method: str = "full", offline: bool = False) -> int:
    """Show the library in a folder, importing `paths`, and any that the user goes on to. Gives the exit status."""
    app = application()
    signal.signal(signal.SIGINT, lambda *_: app.quit())
    left: Path | None = None  # it is gone back to if the next cannot be opened
    while True:
        faults = Faults(folder)
        with faults.caught():
            try:
                with Library(folder, method=method, offline=offline) as library:
                    if left:
                        _arrive(library.folder, left)
                    following = _live(library, paths, faults)
                if following is None:
                    return 0
                folder, left, paths = following, library.folder, ()
            except LibraryError as error:
                if not _recovered(folder, error):
                    if left is None:
                        return 1
                    folder, left = left, None
            except Exception as error:
                faults.report(error)
                app.exec()
                return 1


def _arrive(folder: Path, left: Path) -> None:
    """A library that has had no window yet gets one like the last."""
    libraries.remember(folder, left)
    new, old = _preferences(folder), _preferences(left)
    if new.geometry.isEmpty():
        new.theme, new.geometry, new.device = old.theme, old.geometry, old.device


def _live(library: Library, paths: Sequence[Path], faults: Faults) -> Path | None:
    """Gives the library to open next. Raises `DamagedLibrary` if that came to light while the window was open."""
    window = open_window(library)
    damage: list[DamagedLibrary] = []
    window.space.crashed.connect(faults.report)
    window.space.damaged.connect(lambda error: damage.append(error))
    window.space.damaged.connect(lambda: QApplication.exit())
    if paths:
        window.importing.add(paths)
    gc.freeze()  # so that a full collection does not walk all that was imported
    QApplication.exec()
    window.close()
    following = window.next_library
    if not (window.space.close(30 if damage else PATIENCE) or (following and _finished(window.space))):
        os._exit(1 if damage else 0)
    if following or damage:
        gc.unfreeze()
        window.deleteLater()
        window.space.deleteLater()
    if damage:
        raise damage[0]
    return following


def _finished(space: Workspace) -> bool:
    """Wait for work that cannot be stopped, such as an export. False if the user would rather quit."""
    text = label("Work in this library is being finished. The other one opens after that.", wrap=True)
    question, timer = Question(None, "One moment", "Quit now", text, cancel=False), QTimer(interval=100)
    timer.timeout.connect(lambda: question.reject() if space.close(0) else None)
    timer.start()
    question.exec()
    timer.stop()
    return space.close(0)


def _preferences(folder: Path) -> Preferences:
    return Preferences(QSettings(os.fspath(folder / "window.ini"), QSettings.Format.IniFormat))


def _recovered(folder: Path, error: LibraryError) -> bool:
    """Say why the library cannot be opened and, if it is damaged, offer its backup."""
    theme.apply(_preferences(folder).theme)
    if not isinstance(error, DamagedLibrary):
        Question(
            None, "The library cannot be opened", "Close", label(readable(str(error)), wrap=True), cancel=False
        ).exec()
        return False
    if saved := backups_of(folder):
        day = wording.day(made_at(saved[0]), time=True)
        verb, offer = "Use the backup", f"The newest backup is of {day}. What you have said since then would be lost."
    else:
        verb, offer = "Start a new library", "There is no backup."
    text = f"{error}\n\n{offer} The damaged database is set aside, not deleted, and your recordings are not touched."
    if not Question(None, "The library is damaged", verb, label(readable(text), wrap=True)).exec():
        return False
    try:
        restore(folder)
    except LibraryError as failure:
        return _recovered(folder, failure)
    return True
