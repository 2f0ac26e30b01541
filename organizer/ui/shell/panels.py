"""The panels of the main window, and where each of them goes."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from organizer.engine.audio.media import SUFFIXES
from organizer.library import readable
from organizer.ui.browse.browser import Browser
from organizer.ui.browse.navigator import Navigator
from organizer.ui.browse.tree import LibraryTree
from organizer.ui.collections.panel import CollectionPanel
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.commands.people import PeopleCommands
from organizer.ui.commands.words import WordCommands
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Page, Workspace
from organizer.ui.dialogs import ask
from organizer.ui.ingest.importing import Importing
from organizer.ui.ingest.models_line import ModelsLine
from organizer.ui.ingest.status import Status
from organizer.ui.ingest.transcribing import Transcribing
from organizer.ui.people.page import PeoplePage
from organizer.ui.people.palette import Palette
from organizer.ui.playback.transport import Transport
from organizer.ui.shell.libraries import is_default
from organizer.ui.shell.side import Side
from organizer.ui.shell.welcome import Welcome
from organizer.ui.similar.duplicates import DuplicatesPage
from organizer.ui.similar.map_page import MapPage
from organizer.ui.similar.panel import SimilarPanel
from organizer.ui.timeline.menus import TimelineMenus
from organizer.ui.timeline.panel import TimelinePanel
from organizer.ui.transcript.panel import TranscriptPanel
from organizer.ui.video.pane import VideoPane
from organizer.ui.widgets import icons, theme
from organizer.ui.widgets.containers import split, stack
from organizer.ui.widgets.controls import action, column, holding, row
from organizer.ui.widgets.notices import NoticeBoard, Toast

TITLE = "Audio Organizer"
_TREE, _SIDE = 235, 315  # pixels, on a laptop


class Panels(QMainWindow):
    page_shown = Signal[()]()

    def __init__(self, space: Workspace) -> None:
        super().__init__()
        folder = space.library.folder
        self.setWindowTitle(TITLE if is_default(folder) else f"{readable(folder.name)} \N{EN DASH} {TITLE}")
        self.next_library: Path | None = None
        """The one to open once this window has closed."""
        self.setAcceptDrops(True)
        self.space = space
        self.page: Page = "recordings"
        self.importing = Importing(space)
        self.transcribing = Transcribing(space, self.importing)
        self.moments, self.words = Moments(space, self), WordCommands(space, self)
        self.people_commands = PeopleCommands(space, self, self.moments)
        self.tree, self.browser = LibraryTree(space.preferences), Browser(space, self.moments)
        self.navigator = Navigator(space, self.tree, self.browser, self.moments, self.people_commands)
        self.timeline = TimelinePanel(space, self.moments)
        self.timeline_menus = TimelineMenus(space, self.timeline, self.moments, self.people_commands)
        self.similar = SimilarPanel(space, self.moments)
        self.transcript = TranscriptPanel(space, self.moments, self.words)
        self.collection = CollectionPanel(space, self.moments)
        self.video = VideoPane(space, self)
        self.people, self.map, self.duplicates = (
            PeoplePage(space, self.people_commands),
            MapPage(space),
            DuplicatesPage(space),
        )
        self.welcome = Welcome(space.library, self.add_folder, self.add_files)
        self.transport, self.status = Transport(space), Status(self.importing, "import", "Analysed")
        self.words_status = Status(self.transcribing, "transcription", "Transcribed")
        self.notices, self.models = NoticeBoard(), ModelsLine(space, self.importing)
        kept = space.preferences
        self.side_panel = action(
            self,
            "Side panel",
            lambda: self.show_side(None if kept.show_similar else self.side.currentWidget()),
            checked=kept.show_similar,
        )
        self._assemble()
        self.people_colours = Palette(space, self)
        self.people_colours.changed.connect(self._recolour)
        self.toast = Toast(self.transport.caption, self._whole, self.timeline.in_use)

    def _assemble(self) -> None:
        kept = self.space.preferences
        self._pages = stack(self.browser, self.map, self.duplicates)
        self._top = split(Qt.Orientation.Horizontal, {self._pages: 750})
        self._rows = split(Qt.Orientation.Vertical, {self._top: 275, self.timeline: 370})
        self._centre = stack(self._rows, self.people)
        tabs = {"Find similar": self.similar, "Transcript": self.transcript, "Collection": self.collection}
        self.side = Side(tabs, kept.side, lambda: self.show_side(None))
        self._right = split(Qt.Orientation.Vertical, {self.side: 450})
        self._columns = split(Qt.Orientation.Horizontal, {self.tree: _TREE, self._centre: 730, self._right: _SIDE})
        self._columns.setStretchFactor(1, 1)
        self._columns.splitterMoved.connect(self._keep_columns)
        self._foot = holding(row(self.transport, self.status, self.words_status, gap=0), "bar")
        self._foot.setFixedHeight(self.transport.sizeHint().height())
        self._whole = stack(self._columns, self.welcome)
        self.setCentralWidget(holding(column(self._whole, self.notices, self.models, self._foot, gap=0)))
        self._offer_panels()
        self.resize(1280, 720)
        self.restoreGeometry(kept.geometry)
        self._columns.restoreState(kept.columns)
        self._rows.restoreState(kept.rows)

    def _offer_panels(self) -> None:
        """The side panel is closed until it is asked for, so the timeline has a button for each thing in it."""

        def toggle(tab: QWidget) -> None:
            self.show_side(None if tab.isVisible() else tab)
            if self.similar.isVisible() and (span := self.timeline.selected) and span.recording:
                self.similar.find_like(span)

        self.timeline.heading.offer(self.video.wanted)
        self.timeline.heading.offer(action(self, "Transcript", lambda: toggle(self.transcript), icon="words"))
        self.timeline.heading.offer(action(self, "Collection", lambda: toggle(self.collection), icon="quote"))
        self.timeline.heading.offer(action(self, "Find similar", lambda: toggle(self.similar), icon="similar"))

    def _show_right(self) -> None:
        """The video goes over the side panel if that is open, and else beside the list."""
        shown = self.space.preferences.show_similar and self.page != "people"
        if self.side.holds_focus and not shown:  # Qt would give it to a button, which Space would then press
            self.timeline.waveform.setFocus()
        self._right.setVisible(shown)
        self._share_width()
        if shown and self.video.parent() is not self._right:
            self._right.insertWidget(0, self.video)
            self._right.setSizes([200, 450])
        elif not shown and self.video.parent() is not self._top:
            self._top.addWidget(self.video)
            self._top.setSizes([750, 400])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _share_width(self) -> None:
        """A large screen gives names and the transcript more room, until the user has dragged an edge."""
        if self.space.preferences.columns.isEmpty():
            tree, side = max(_TREE, self.width() // 8), max(_SIDE, self.width() // 5)
            self._columns.setSizes([tree, self.width() - tree - side * (not self._right.isHidden()), side])

    def _keep_columns(self) -> None:
        self.space.preferences.columns = self._columns.saveState()

    def leave_for(self, library: Path) -> None:
        self.next_library = library
        self.close()

    def show_page(self, page: Page) -> None:
        self.page = page
        self._centre.setCurrentWidget(self.people if page == "people" else self._rows)
        self._pages.setCurrentWidget({"map": self.map, "duplicates": self.duplicates}.get(page, self.browser))
        self._show_right()
        self.timeline.setVisible(page != "map")
        self.tree.show_place(self.browser.filter, page)
        self.reload_page()
        self.page_shown.emit()

    def show_side(self, tab: QWidget | None) -> None:
        self.space.preferences.show_similar = shown = tab is not None
        self.side_panel.setChecked(shown)
        self._show_right()
        if tab:
            self.side.setCurrentWidget(tab)

    def bring_up(self, tab: QWidget) -> None:
        """The People page has no side panel, and so gives way."""
        self.show_page("recordings" if self.page == "people" else self.page)
        self.show_side(tab)

    def set_theme(self, name: str) -> None:
        self.space.preferences.theme = name
        self.retheme()

    def add_folder(self) -> None:
        ask.folder(self, "Add a folder of recordings", lambda folder: self.importing.add([folder]))

    def add_files(self) -> None:
        patterns = (f"*{suffix} *{suffix.upper()}" for suffix in sorted(SUFFIXES))  # GTK's dialog tells case apart
        kinds = f"Audio and video ({' '.join(patterns)});;All files (*)"
        ask.files(self, "Add recordings", kinds, self.importing.add, many=True)

    def subject(self) -> Subject:
        """What commands act on: the selection of the panel that has the focus, else the timeline's."""
        if self.page == "people":
            return self.people.subject()
        lists = (self.browser, self.browser.shown), (self.similar, self.similar.matches)
        for panel, table in (*lists, (self.collection, self.collection.quotes)):
            if self.focusWidget() is table and table.selectionModel().hasSelection():
                return panel.subject()
        return self.timeline.subject()

    def export(self) -> None:
        """Someone who is in the transcript wants the words."""
        text = self.transcript.text
        self.moments.export(self.subject(), "docx" if self.focusWidget() is text and text.isVisible() else "")

    def panels(self) -> list[QWidget]:
        """Where F6 stops."""
        stops = [self.tree, self.browser.shown, self.duplicates.pairs, self.people.cards]
        side = self.similar.matches, self.transcript.text, self.collection.quotes
        return [w for w in (*stops, self.timeline.waveform, self.timeline.lanes, *side) if w.isVisible()]

    def reload_page(self) -> None:
        if self.page == "map":
            self.map.reload(self.browser.filter, self.browser.title)
        elif self.page == "duplicates":
            self.duplicates.reload()

    def retheme(self) -> None:
        theme.apply(self.space.preferences.theme)
        icons.retint(self)
        self._recolour()
        if self.map.map:
            self.map.map.recolour()

    def _recolour(self) -> None:
        self.transcript.text.repaint_words()
        self.update()

    def show_welcome(self, shown: bool) -> None:
        self._whole.setCurrentWidget(self.welcome if shown else self._columns)
        self._foot.setVisible(not shown)

    def keep_layout(self) -> None:
        kept = self.space.preferences
        kept.geometry, kept.rows = self.saveGeometry(), self._rows.saveState()
        kept.side = self.side.currentIndex()
        kept.show_similar &= self.side.currentWidget() is not self.similar  # it would come back empty
        kept.entry = self.timeline.opened.entry.id if self.timeline.opened else 0
        kept.settings.sync()
