"""What the user sees and hears, in a form that a test can compare."""

import numpy as np
from PySide6.QtWidgets import QApplication


def search(user, typed):
    user.keys("Ctrl+F")
    user.type(typed)
    return [span.text for span in user.browser.moments.items]


def shown(user):
    return user.window.transcript.text.toPlainText()


def turns(user):
    return [[(round(s.start, 1), round(s.end, 1)) for s in lane.segments] for lane in user.lanes("speaker")]


def pitches(capture):
    """The people and the music heard, in order."""
    heard = capture.mono()
    tenths = heard[: len(heard) // 1600 * 1600].reshape(-1, 1600)
    found = [int(np.abs(np.fft.rfft(tenth)).argmax()) * 10 for tenth in tenths if tenth.std() > 0.03]
    steady = [pitch for pitch, *later in zip(found, found[1:], found[2:], strict=False) if later == [pitch] * 2]
    return [pitch for index, pitch in enumerate(steady) if index == 0 or pitch != steady[index - 1]]


def menu_entries():
    """The entries of the open menu, which is then closed."""
    menu = QApplication.activePopupWidget()
    entries = [entry.text() for entry in menu.actions() if entry.isVisible() and entry.text()]
    menu.close()
    return entries


def is_audible(capture):
    return capture.mono().std() > 0.03
