"""Keeps the tree true to the library, and acts on what is chosen in it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu

from organizer.library import Branch, Change, Filter, Import, Span, Tree, readable
from organizer.ui.browse.browser import Browser
from organizer.ui.browse.facets import narrowed, widened
from organizer.ui.browse.tree import LibraryTree, Node
from organizer.ui.commands.folders import locate
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.commands.people import PeopleCommands
from organizer.ui.core.signals import Signal
from organizer.ui.core.spans import span_of
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs import ask
from organizer.ui.widgets.controls import offer, popup
from organizer.ui.widgets.desktop import reveal

_MOST_LOST = 10  # folders that the menu of Problems offers to locate


class Navigator(QObject):
    loaded = Signal[Tree]()

    def __init__(
        self, space: Workspace, tree: LibraryTree, browser: Browser, moments: Moments, people: PeopleCommands
    ) -> None:
        super().__init__(tree)
        self._space, self._library = space, space.library
        self._tree, self._browser, self._moments, self._people = tree, browser, moments, people
        self._contents: Tree | None = None
        self._groups: list[Branch] = []
        self._typical: dict[int, Span] = {}
        self._taught: list[str] = []
        self._lost: list[Path] = []
        space.changed.connect(self._library_changed)
        tree.chosen.connect(self._choose)
        tree.menu_asked.connect(self._menu)
        tree.groups_opened.connect(self.regroup)

    def _library_changed(self, change: Change) -> None:
        """Words count only in a saved search, and change all the time while recordings are transcribed."""
        if not (self._contents and self._contents.searches):
            change = replace(change, transcribed=set(), worded=set())
        if change.of_lists or change.searches:
            self.reload()

    def reload(self) -> None:
        self._space.tasks.read(self, self._library.tree, self._show)

    def _show(self, contents: Tree) -> None:
        self._contents = contents
        self._browser.bar.people = contents.people
        self._tree.show_library(contents, self._groups)
        self.loaded.emit(contents)

    def regroup(self) -> None:
        """Grouping takes seconds, so it is done only while the groups are unfolded."""

        def groups() -> list[tuple[Branch, Span]]:
            return [
                (
                    Branch(group.name, Filter(groups=(group.id,)), group.seconds, group.recordings),
                    span_of(self._library, group.typical),
                )
                for group in self._library.similar.groups()
            ]

        def show(found: list[tuple[Branch, Span]]) -> None:
            self._groups = [branch for branch, _ in found]
            self._typical = {branch.filter.groups[0]: typical for branch, typical in found}
            if not found:
                self._space.say("There are too few sounds other than speech to sort into groups yet.")
            if self._contents:
                self._tree.show_library(self._contents, self._groups)

        if (section := self._tree.item("Groups")) and section.isExpanded():
            self._space.tasks.job(groups, show, key="groups")

    def _choose(self, node: Node, adding: bool) -> None:
        self._space.page_asked.emit(node.page or "recordings")
        if node.filter is None:
            return
        now, play = self._browser.filter, self._space.preferences.play_on_click and not node.whole
        wanted = node.filter if node.whole else widened(now, node.filter) if adding else narrowed(now, node.filter)
        self._browser.show_filter(wanted, play=play and node.filter.on_timeline)
        if node.filter.collection:
            self._moments.collecting.use(node.filter.collection)
        if play and node.filter.groups:
            self._space.playback.sample(self._typical[node.filter.groups[0]], f"Typical of {node.title}")

    def _menu(self, node: Node, point: QPoint) -> None:
        def show(known: tuple[list[str], list[Path]]) -> None:
            (self._taught, self._lost), menu = known, popup(self._tree)
            self._fill(menu, node, node.filter or Filter())
            menu.popup(point)

        if node.filter is not None:
            library = self._library
            self._space.tasks.read(self._tree, lambda: (library.teaching.names(), library.folders.lost()), show)

    def _fill(self, menu: QMenu, node: Node, wanted: Filter) -> None:
        space, library, commands = self._space, self._library, self._browser.commands
        subject = Subject(node.title, lambda: library.find(wanted))
        for lost in self._lost[:_MOST_LOST] if wanted.problems else self._lost:
            if wanted.problems or any(folder.is_relative_to(lost) for folder in wanted.folders):
                offer(menu, f"Locate “{readable(lost.name)}”…", locate, space, self._tree, lost)
        if wanted.problems:
            offer(menu, "Try the unreadable files again", space.import_asked.emit, self._retry)
            offer(menu, "Take missing files out of the library", space.edit, library.folders.clear_missing)
            return
        offer(menu, "Play", self._play, wanted)
        if node.whole or not wanted.people:
            offer(menu, "Export…", self._moments.export, subject)
        if node.whole:
            if wanted == Filter(collection=node.title):
                self._moments.collecting.fill_collection(menu, node.title)
            elif wanted == Filter(private=True):
                offer(menu, "Review all that is in doubt…", self._moments.privacy.review)
            elif self._contents and any(search.label == node.title for search in self._contents.searches):
                offer(menu, "Delete this search", space.edit, lambda: library.searches.delete(node.title), "Deleted.")
            return
        offer(menu, "Add to the filter", self._choose, node, True)
        menu.addSeparator()
        for person in wanted.people:
            self._people.fill(menu, person, node.title)
        for folder in wanted.folders:
            offer(menu, "Show in folder", reveal, folder)
            offer(menu, "Number of speakers…", commands.count_speakers, [folder])
            commands.words.fill(menu, [folder])
            self._moments.privacy.fill_paths(menu, [folder])
            offer(menu, "Analyse again", commands.analyse_again, [folder])
            offer(menu, "Take out of the library…", commands.remove, [folder], f"“{readable(folder.name)}”")
        for group in wanted.groups:
            offer(menu, "Play a typical clip", space.playback.sample, self._typical[group], node.title)
            examples = Subject(
                node.title, lambda: [span_of(library, c) for c in library.similar.group_examples(wanted.groups[0])]
            )
            offer(menu, "Name this sound…", self._moments.teach, examples)
        if wanted.sounds and node.title in self._taught:
            offer(menu, "Check the least sure hits", self._moments.check, node.title)
            offer(menu, "Forget this sound…", self._forget_sound, node.title)

    def _play(self, wanted: Filter) -> None:
        self._space.page_asked.emit("recordings")
        self._browser.show_filter(wanted, play=True)

    def _retry(self, job: Import) -> None:
        problems = self._library.show(Filter(problems=True))
        job.add([entry.path for entry in problems if entry.state == "problem"])

    def _forget_sound(self, name: str) -> None:
        def forget() -> None:
            self._space.edit(lambda: self._library.teaching.forget(name), f"Forgot “{name}”.")

        ask.confirm(self._tree, f"Forget “{name}”?", "Its examples and hits leave the timelines.", "Forget", forget)
