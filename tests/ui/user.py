"""Someone at the real window, who has only a mouse and a keyboard."""

import os
import re
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QLineEdit, QMenu

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier
SHOTS = os.environ.get("ORGANIZER_SHOTS")
"""A folder for a picture of each step of the journeys, in both themes."""


class User:
    def __init__(self, window):
        self.window, self.library = window, window.space.library
        self.playback, self.timeline, self.browser = window.space.playback, window.timeline, window.browser
        self._debouncers = [t for t in window.findChildren(QTimer) if t.isSingleShot() and t.interval() < 200]
        self.settle()

    def wait(self, condition, timeout=120):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0.004)

    def settle(self):
        """Wait until the window has nothing left to do. Work that is paused is left as it is."""
        works, rounds = (self.window.importing, self.window.transcribing), []

        def calm():
            paused = sum(work.job is not None and work.job.progress().paused for work in works)
            idle = self.window.space.tasks.pending <= paused
            rounds.append(idle and not any(timer.isActive() for timer in self._debouncers))
            return rounds[-3:] == [True] * 3

        self.wait(calm)
        if not (self.dialog or self.window.isActiveWindow()) and self.window.isVisible():
            self.window.activateWindow()  # as a window manager does when a dialog closes
            self.wait(self.window.isActiveWindow)

    def hear_out(self):
        self.wait(lambda: self.playback.span is None)
        self.settle()

    @property
    def dialog(self):
        dialogs = [w for w in QApplication.topLevelWidgets() if isinstance(w, QDialog) and w.isVisible()]
        return next((one for one in dialogs if not any(other.parent() is one for other in dialogs)), None)

    def sees(self, text):
        """Whether a label in the dialog, or else in the window, has the text."""
        return any(text in one.text() for one in (self.dialog or self.window).findChildren(QLabel) if one.isVisible())

    def drop(self, *paths, on=None, settle=True):
        data, target = QMimeData(), on or self.window
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        either = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        entered = QDragEnterEvent(QPointF(5, 5), either, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(target, entered)
        assert entered.isAccepted()
        dropped = QDropEvent(QPointF(5, 5), either, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(target, dropped)
        assert dropped.dropAction() == Qt.DropAction.CopyAction, "the file manager would delete a moved file"
        if settle:
            self.settle()

    def click(self, widget, point=None, modifier=NONE):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifier, point or widget.rect().center())
        self.settle()

    def double_click(self, widget, point):
        QTest.mouseDClick(widget, LEFT, NONE, point)
        self.settle()

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, NONE, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, NONE, end)
        self.settle()

    def wheel(self, widget, point, notches):
        at, turn = QPointF(point), QPoint(0, 120 * notches)
        event = QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, NONE, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, event)
        self.settle()

    def press(self, text, within=None):
        """The button with this text or accessible name."""
        buttons = (within or self.dialog or self.window).findChildren(QAbstractButton)
        [button] = [one for one in buttons if one.isVisible() and text in (one.text(), one.accessibleName())]
        self.click(button, QPoint(8, button.height() // 2))

    def keys(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focus(), combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        QTest.keyClicks(self._focus(), text)
        self.settle()

    def answer(self, text):
        """Type into the dialog's field, and press Enter."""
        self.keys("Ctrl+A")
        self.type(text)
        if QApplication.activePopupWidget():
            self.keys("Esc")
        self.keys("Return")

    def choose_path(self, path):
        """In a file dialog."""
        self.dialog.findChild(QLineEdit, "fileNameEdit").setFocus()
        self.answer(str(path))

    def export_to(self, path):
        """In the export dialog."""
        self.click(self.dialog.target)
        self.answer(str(path))

    def _focus(self):
        return QApplication.activePopupWidget() or (self.dialog or self.window).focusWidget() or self.window

    def right_click(self, widget, point, *path):
        QTest.mouseClick(widget, Qt.MouseButton.RightButton, NONE, point)
        QApplication.sendEvent(
            widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        )
        self.settle()
        self.pick(*path)

    def pick(self, *path):
        """Follow entries through the open menu and its submenus."""
        for text in path:
            menu = QApplication.activePopupWidget()
            assert isinstance(menu, QMenu)
            [entry] = [one for one in menu.actions() if re.sub(r"^&\d  ", "", one.text()).replace("&&", "&") == text]
            assert entry.isEnabled()
            menu.setActiveAction(entry)
            self.keys("Return") if QApplication.activePopupWidget() is menu else self.settle()

    def menu(self, title, *path):
        bar = self.window.menuBar()
        [entry] = [one for one in bar.actions() if one.text() == f"&{title}"]
        self.click(bar, bar.actionGeometry(entry).center())
        self.pick(*path)

    def branch(self, *titles):
        """Where a branch of the tree is, after unfolding what lies above it."""
        tree = self.window.tree
        if len(titles) > 1 and not tree.item(*titles[:-1]).isExpanded():
            above = self.branch(*titles[:-1])
            self.click(tree.viewport(), QPoint(tree.visualItemRect(tree.item(*titles[:-1])).left() - 6, above.y()))
        item = tree.item(*titles)
        assert item, f"no {titles} in the tree"
        tree.scrollToItem(item)
        return tree.visualItemRect(item).center()

    def choose(self, *titles, modifier=NONE):
        self.click(self.window.tree.viewport(), self.branch(*titles), modifier)

    def cell(self, table, row, column=1):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.settle()
        return table.visualRect(index).center()

    def click_cell(self, table, row, column=1, modifier=NONE):
        self.click(table.viewport(), self.cell(table, row, column), modifier)

    def column(self, table, column=1):
        """The first line of each cell, as a screen reader would say it."""
        texts = [table.model().index(row, column).data() for row in range(len(table.items))]
        return [text and text.split("\n")[0] for text in texts]

    def open(self, name):
        recordings = self.browser.recordings
        self.click_cell(recordings, self.column(recordings).index(name))

    def lanes(self, track):
        return [lane for lane in self.timeline.lanes.rows if lane.track == track]

    def at(self, seconds, lane=None):
        """A point on the waveform, or on a lane."""
        strip = self.timeline.lanes if lane else self.timeline.waveform
        return QPoint(round(strip.x_of(seconds)), strip.centre_of(lane).y() if lane else strip.height() // 2 + 10)

    def mark(self, start, end):
        self.drag(self.timeline.waveform, self.at(start), self.at(end))

    def shot(self, name):
        if SHOTS:
            for theme in ("dark", "light"):
                self.window.set_theme(theme)
                self.settle()
                (self.dialog or self.window).grab().save(str(Path(SHOTS, f"{name}-{theme}.png")))
