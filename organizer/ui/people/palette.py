"""Keeps the people's colours true to who is heard with whom."""

from itertools import combinations

from PySide6.QtCore import QObject

from organizer.ui.core.hues import told_apart
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import theme


class Palette(QObject):
    changed = Signal[()]()

    def __init__(self, space: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._space = space
        self._moved: dict[int, int] = {}
        theme.use_hues(self._moved)
        space.changed.connect(lambda change: self._reload() if change.of_people else None)
        self._reload()

    def _reload(self) -> None:
        people, before = self._space.library.people, self._moved
        self._space.tasks.read(self, lambda: told_apart(people.heard_together(), before), self._use)

    def part_lanes(self) -> None:
        """At once, and even from someone whose lane a correction has emptied."""
        self._use(self._moved)

    def _use(self, moved: dict[int, int]) -> None:
        moved = told_apart(combinations(sorted(self._space.open_cast[1], reverse=True), 2), moved)
        if moved != self._moved:
            self._moved = moved
            theme.use_hues(moved)
            self.changed.emit()
