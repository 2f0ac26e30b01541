"""The main window, which assembles the panels and connects them."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget, QWidget

from organizer.engine.audio.media import SUFFIXES
from organizer.library import Filter, Span, Tree
from organizer.ui import icons, theme
from organizer.ui.browse.browser import Browser
from organizer.ui.browse.navigator import Navigator
from organizer.ui.browse.tree import LibraryTree, Page
from organizer.ui.controls import column, holding, row
from organizer.ui.desktop import accept_as_copy, dropped_paths
from organizer.ui.dialogs import ask
from organizer.ui.duplicates import DuplicatesPage
from organizer.ui.import_status import ImportStatus
from organizer.ui.importing import Importing
from organizer.ui.map_page import MapPage
from organizer.ui.menus import Menus
from organizer.ui.moments import Moments, Subject
from organizer.ui.notices import NoticeBoard, Toast
from organizer.ui.people.commands import PeopleCommands
from organizer.ui.people.page import PeoplePage
from organizer.ui.similar import SimilarPanel
from organizer.ui.timeline.menus import TimelineMenus
from organizer.ui.timeline.panel import TimelinePanel
from organizer.ui.transport import Transport
from organizer.ui.welcome import Welcome
from organizer.ui.workspace import Workspace

TITLE = "Audio Organizer"


class Window(QMainWindow):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setAcceptDrops(True)
        self.space = space
        self.page: Page = "recordings"
        self.importing = Importing(space)
        self.moments = Moments(space, self)
        self.people_commands = PeopleCommands(space, self, self.moments)
        self.tree, self.browser = LibraryTree(space.preferences), Browser(space, self.moments)
        self.navigator = Navigator(space, self.tree, self.browser, self.moments, self.people_commands)
        self.timeline = TimelinePanel(space, self.moments)
        self.timeline_menus = TimelineMenus(space, self.timeline, self.moments, self.people_commands)
        self.similar = SimilarPanel(space, self.moments)
        self.people, self.map, self.duplicates = (
            PeoplePage(space, self.people_commands),
            MapPage(space),
            DuplicatesPage(space),
        )
        self.welcome = Welcome(space.library, self.add_folder, self.add_files)
        self.transport, self.status = Transport(space), ImportStatus(self.importing)
        self.notices = NoticeBoard()
        self._assemble()
        self.toast = Toast(self)
        self.menus = Menus(self)
        self._connect()
        self.show_page("recordings")
        self.navigator.reload()
        self.browser.show_filter(Filter())
        self.timeline.open_entry(space.preferences.entry)
        QTimer.singleShot(500, self, self._look_around)

    def _assemble(self) -> None:
        kept = self.space.preferences
        self._pages = _stack(self.browser, self.map, self.duplicates)
        self._rows = _split(Qt.Orientation.Vertical, {self._pages: 275, self.timeline: 370})
        self._centre = _stack(self._rows, self.people)
        self._columns = _split(Qt.Orientation.Horizontal, {self.tree: 225, self._centre: 780, self.similar: 275})
        self._columns.setStretchFactor(1, 1)
        foot = holding(row(self.transport, self.status, gap=0), "bar")
        foot.setFixedHeight(self.transport.sizeHint().height())
        self._library = holding(column(self._columns, foot, gap=0))
        self._whole = _stack(self._library, self.welcome)
        self.setCentralWidget(holding(column(self.notices, self._whole, gap=0)))
        self.resize(1280, 720)
        self.restoreGeometry(kept.geometry)
        self._columns.restoreState(kept.columns)
        self._rows.restoreState(kept.rows)

    def _connect(self) -> None:
        space = self.space
        space.noticed.connect(self.notices.post)
        space.done.connect(self.toast.say)
        space.show_asked.connect(self.timeline.show_span)
        space.similar_asked.connect(self._find_similar)
        space.filter_asked.connect(self.browser.show_filter)
        space.list_asked.connect(self.browser.show_spans)
        for asked in (space.filter_asked, space.list_asked):
            asked.connect(lambda *_: self.show_page("recordings"))
        space.listening.cue = self._play
        space.page_asked.connect(self.show_page)
        self.navigator.loaded.connect(self._library_loaded)
        self.browser.filtered.connect(self._filtered)
        self.browser.entry_chosen.connect(self.timeline.open_entry)
        self.timeline.picked.connect(self._picked)
        self.timeline.time_changed.connect(self.transport.show_time)
        self.timeline.wanted_first.connect(self.importing.first)
        self.similar.found.connect(self.timeline.view.show_matches)
        self.similar.upgrade_asked.connect(self.importing.analyse_outdated)
        self.transport.skipping_changed.connect(self.timeline.remix)
        self.importing.changed.connect(self._importing_changed)
        QApplication.styleHints().colorSchemeChanged.connect(self._retheme)

    def show_page(self, page: Page) -> None:
        self.page = page
        self._centre.setCurrentWidget(self.people if page == "people" else self._rows)
        self._pages.setCurrentWidget({"map": self.map, "duplicates": self.duplicates}.get(page, self.browser))
        self.similar.setVisible(self.space.preferences.show_similar and page != "people")
        self.timeline.setVisible(page != "map")
        self.tree.show_place(self.browser.filter, page)
        self._reload_page()

    def show_similar(self, shown: bool) -> None:
        self.space.preferences.show_similar = shown
        self.menus.similar_panel.setChecked(shown)
        self.similar.setVisible(shown and self.page != "people")

    def set_theme(self, name: str) -> None:
        self.space.preferences.theme = name
        self._retheme()

    def add_folder(self) -> None:
        ask.folder(self, "Add a folder of recordings", lambda folder: self.importing.add([folder]))

    def add_files(self) -> None:
        kinds = f"Audio and video ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))});;All files (*)"
        ask.files(self, "Add recordings", kinds, self.importing.add, many=True)

    def subject(self) -> Subject:
        """What commands act on: the selection of the panel that has the focus, else the timeline's."""
        if self.page == "people":
            return self.people.subject()
        for panel, table in ((self.browser, self.browser.shown), (self.similar, self.similar.matches)):
            if self.focusWidget() is table and table.selectionModel().hasSelection():
                return panel.subject()
        return self.timeline.subject()

    def panels(self) -> list[QWidget]:
        """Where F6 stops."""
        stops = [self.tree, self.browser.shown, self.duplicates.pairs, self.people.cards]
        return [w for w in (*stops, self.timeline.waveform, self.timeline.lanes, self.similar.matches) if w.isVisible()]

    def _play(self) -> None:
        if self.page == "people":
            self.people.play()
        elif self.timeline.opened:
            self.timeline.play()
        else:
            self.browser.play_all()

    def _picked(self, span: Span) -> None:
        if self.similar.isVisible() and span.recording:
            self.similar.find_like(span)

    def _find_similar(self, span: Span) -> None:
        self.show_page("recordings" if self.page == "people" else self.page)
        self.show_similar(True)
        self.similar.find_like(span)

    def _filtered(self, wanted: Filter) -> None:
        self.tree.show_place(wanted, self.page)
        self.similar.set_filter(wanted)

    def _library_loaded(self, contents: Tree) -> None:
        empty = not (contents.everything.count or contents.folders or self.importing.busy)
        self._whole.setCurrentWidget(self.welcome if empty else self._library)
        self.timeline.open_any()

    def _importing_changed(self) -> None:
        if self.importing.busy:
            self._whole.setCurrentWidget(self._library)
        else:
            self.navigator.reload()
            self.navigator.regroup()
            self._reload_page()

    def _reload_page(self) -> None:
        if self.page == "map":
            self.map.reload(self.browser.filter, self.browser.title)
        elif self.page == "duplicates":
            self.duplicates.reload()

    def _look_around(self) -> None:
        if not self.space.library.store.writable:
            self.space.notice(
                "This library is read-only. You can listen, search and export, but not change it.", "read-only"
            )
        else:
            self.importing.rescan()
            self.importing.offer_upgrade()

    def _retheme(self) -> None:
        theme.apply(self.space.preferences.theme)
        icons.retint(self)
        if self.map.map:
            self.map.map.recolour()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event) and event.source() is None:
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.importing.add(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        kept = self.space.preferences
        kept.geometry, kept.columns, kept.rows = self.saveGeometry(), self._columns.saveState(), self._rows.saveState()
        kept.entry = self.timeline.opened.entry.id if self.timeline.opened else 0
        kept.settings.sync()
        self.importing.close()
        self.space.listening.stop()


class _Stack(QStackedWidget):
    """A page that is not shown asks for no room. Qt would widen the window for it."""

    def minimumSizeHint(self) -> QSize:
        return page.minimumSizeHint() if (page := self.currentWidget()) else QSize()


def _stack(*widgets: QWidget) -> QStackedWidget:
    stack = _Stack()
    for widget in widgets:
        stack.addWidget(widget)
    return stack


def _split(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter
