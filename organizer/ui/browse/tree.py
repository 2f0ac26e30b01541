"""The library tree: every way into the library, each with its hours."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from organizer.library import Branch, Filter, Tree
from organizer.ui.browse.facets import includes
from organizer.ui.core import wording
from organizer.ui.core.preferences import Preferences
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Page
from organizer.ui.widgets import icons
from organizer.ui.widgets.controls import having, styled
from organizer.ui.widgets.painting import draw_dot, draw_pill, draw_titled
from organizer.ui.widgets.table import Index
from organizer.ui.widgets.theme import colours, faded

PEOPLE_SHOWN = 5
"""Unnamed people listed in the tree, after those with names. A last row leads to the rest, on the People page."""
_HINTS = {
    "Emotions": "How speech sounds, not what someone feels. The surest come first.",
    "Groups": "Sounds that resemble each other. Name a group to teach that sound.",
}


@dataclass(frozen=True)
class Node:
    title: str
    glyph: str = ""
    amount: str = ""
    filter: Filter | None = None
    whole: bool = False
    """Its filter replaces all others, where most are combined with them."""
    page: Page | None = None
    branches: Sequence[Branch] = field(default=(), compare=False)
    count: int = 0


def _sections(tree: Tree, groups: Sequence[Branch]) -> list[Node]:
    def whole(branch: Branch, glyph: str, amount: str) -> list[Node]:
        return [Node(branch.label, glyph, amount, branch.filter, True, count=branch.count)] * bool(branch.count)

    def section(title: str, glyph: str, branches: Sequence[Branch], page: Page | None = None) -> list[Node]:
        return [Node(title, glyph, page=page, branches=branches)] * bool(branches)

    everything = tree.everything
    return [
        Node(
            everything.label,
            "list",
            wording.amount(everything.seconds) if everything.seconds else "",
            Filter(),
            True,
            count=everything.count,
        ),
        *whole(tree.starred, "star", wording.amount(tree.starred.seconds)),
        Node("Sound map", "map", page="map"),
        Node("Duplicates", "copies", page="duplicates"),
        *whole(tree.problems, "problem", f"{tree.problems.count:,}"),
        *whole(tree.review, "review", f"{tree.review.count:,}"),
        *whole(tree.private, "private", f"{tree.private.count:,}"),
        *section("Collections", "quote", tree.collections),
        *section("Folders", "folder", tree.folders),
        Node("People", "people", f"{len(tree.people):,}", page="people", branches=tree.people),
        *section("Emotions", "happy", sorted(tree.emotions, key=lambda branch: branch.label == "neutral")),
        *section("Sounds", "device", tree.sounds),
        *section("Classes", "wave", tree.classes),
        *(node for track in tree.tracks for node in section(track.label, "wave", track.children)),
        Node("Groups", "group", branches=groups),
        *section("Dates", "date", tree.dates),
        *section("Tags", "tag", tree.tags),
        *section("Saved searches", "saved", tree.searches),
    ]


def _leaf(branch: Branch, saved: bool) -> Node:
    glyph = "private" if branch.private else "" if saved else next(iter(branch.filter.emotions), "")
    amount = wording.amount(branch.seconds) if branch.seconds else ""
    return Node(branch.label, glyph, amount, branch.filter, saved, branches=branch.children, count=branch.count)


def _below(node: Node) -> list[Node]:
    branches, rest = node.branches, []
    if node.page == "people":
        shown = PEOPLE_SHOWN + sum(not branch.label.removeprefix("Speaker ").isdigit() for branch in branches)
        if len(branches) > shown + 1:
            branches, rest = branches[:shown], [Node(f"{len(branches) - shown:,} more…", "more", page="people")]
    return [_leaf(branch, node.glyph in ("saved", "quote")) for branch in branches] + rest


class _Item(QTreeWidgetItem):
    node = Node("")


class LibraryTree(QTreeWidget):
    chosen = Signal[Node, bool]()
    """With whether Ctrl was held to add it to others of its kind."""
    menu_asked = Signal[Node, QPoint]()
    groups_opened = Signal[()]()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._kept = preferences
        having(self, accessibleName="Library", headerHidden=True, indentation=16, uniformRowHeights=True)
        styled(self, "side")
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setExpandsOnDoubleClick(False)
        self.setItemDelegate(_Delegate(self))
        self.setMinimumWidth(205)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._filter, self._page = Filter(), "recordings"
        self.keyed = False
        self.itemClicked.connect(self._choose)
        self.itemExpanded.connect(self._opened)
        self.itemCollapsed.connect(self._remember)

    def show_library(self, tree: Tree, groups: Sequence[Branch]) -> None:
        self._fill(self.invisibleRootItem(), _sections(tree, groups))

    def show_place(self, wanted: Filter, page: Page) -> None:
        self._filter, self._page = wanted, page
        self.viewport().update()

    def item(self, *titles: str) -> QTreeWidgetItem | None:
        """The item at a path of titles, among those that have been unfolded."""
        item = self.invisibleRootItem()
        for title in titles:
            if (found := next((child for child in _children(item) if child.node.title == title), None)) is None:
                return None
            item = found
        return item

    def active(self, node: Node) -> bool:
        if node.filter is None or self._page != "recordings":
            return node.page == self._page and node.glyph != "more"
        return node.filter == self._filter if node.whole else includes(self._filter, node.filter)

    def _fill(self, parent: QTreeWidgetItem, nodes: Sequence[Node]) -> None:
        """Bring a level up to date in place, so that what is unfolded and the keyboard's row stay."""
        old = {(child.node.filter, child.node.filter or child.node.title): child for child in _children(parent)}
        for gone in old.keys() - {(node.filter, node.filter or node.title) for node in nodes}:
            parent.takeChild(parent.indexOfChild(old.pop(gone)))
        for row, node in enumerate(nodes):
            item = old.pop((node.filter, node.filter or node.title), None)
            new = item is None
            item = item or _Item()
            if parent.child(row) is not item:
                unfolded = item.isExpanded()
                if not new:
                    parent.takeChild(parent.indexOfChild(item))
                parent.insertChild(row, item)
                item.setExpanded(unfolded)
            changed, regrown = item.node != node, item.node.branches != node.branches
            item.node = node
            if changed:
                item.setText(0, node.title)
                size = wording.dotted(wording.count(node.count, "recording") if node.count else "", node.amount)
                item.setToolTip(0, wording.tip(node.title, size) if node.filter else _HINTS.get(node.title, ""))
                item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, size)
            policy = QTreeWidgetItem.ChildIndicatorPolicy
            folds = node.branches or (node.filter is None and node.page is None)
            item.setChildIndicatorPolicy(policy.ShowIndicator if folds else policy.DontShowIndicator)
            lone_folder = len(nodes) == 1 and node.filter and node.filter.folders and node.branches
            if new and (lone_folder or (node.filter is None and node.title in self._kept.unfolded)):
                item.setExpanded(True)
            if regrown and item.isExpanded():
                self._fill(item, _below(node))
        self.viewport().update()

    def _opened(self, item: _Item) -> None:
        self._fill(item, _below(item.node))
        self._remember(item)
        if item.node.glyph == "group":
            self.groups_opened.emit()

    def _remember(self, item: _Item) -> None:
        """Which sections are unfolded. Groups always start folded, since making them takes seconds."""
        if item.node.filter is None and item.node.glyph != "group":
            others = [title for title in self._kept.unfolded if title != item.node.title]
            self._kept.unfolded = others + [item.node.title] * item.isExpanded()

    def _choose(self, item: _Item) -> None:
        if item.node.filter is None and item.node.page is None:
            item.setExpanded(not item.isExpanded())
        else:
            self.chosen.emit(item.node, bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.keyed = True
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(item := self.currentItem(), _Item):
            self._choose(item)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        item = self.itemAt(event.pos()) if event.reason() == event.Reason.Mouse else self.currentItem()
        if isinstance(item, _Item):
            self.menu_asked.emit(item.node, event.globalPos())


def _children(item: QTreeWidgetItem) -> list[_Item]:
    return [child for row in range(item.childCount()) if isinstance(child := item.child(row), _Item)]


class _Delegate(QStyledItemDelegate):
    def __init__(self, tree: LibraryTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, tree, c = self._tree.itemFromIndex(index), self._tree, colours()
        assert isinstance(item, _Item)
        node, rect, active = item.node, option.rect.adjusted(0, 1, 0, -1), tree.active(item.node)
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        focused = option.state & QStyle.StateFlag.State_HasFocus and (tree.keyed or not active)
        painter.save()
        fill = c.chosen if active else faded(c.raised, 1 if hovered else 0)
        draw_pill(painter, rect, fill, 6, c.accent if focused else None)
        mark, wanted = QRect(rect.left() + 3, rect.top(), 22, rect.height()), node.filter or Filter()
        if node.glyph:
            icons.draw(
                painter, node.glyph, mark, c.warning if node.glyph == "problem" else c.accent if active else c.muted
            )
        elif node.whole or not (labels := wanted.people + wanted.groups + wanted.sounds + wanted.classes):
            mark.setWidth(4)
        else:
            numbered = c.person if wanted.people else c.series
            draw_dot(painter, mark, numbered(labels[0]) if isinstance(labels[0], int) else c.of("sound", labels[0]))
        line = rect.adjusted(mark.width() + 7, 0, -8, 0)
        draw_titled(painter, line, node.title, node.amount, bold=active, phrase=bool(wanted.groups))
        painter.restore()
