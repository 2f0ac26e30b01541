"""The main window, which connects the panels."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from organizer.library import Filter, Span, Tree
from organizer.ui.commands.folders import locate
from organizer.ui.core.workspace import Workspace
from organizer.ui.shell.menus import Menus
from organizer.ui.shell.panels import Panels
from organizer.ui.widgets.desktop import accept_as_copy, dropped_paths


class Window(Panels):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self.menus = Menus(self)
        self._connect()
        self.show_page("recordings")
        self.navigator.reload()
        self.browser.show_filter(Filter())
        if space.preferences.entry:
            self.timeline.open_entry(space.preferences.entry)
        QTimer.singleShot(500, self, self._look_around)

    def _connect(self) -> None:
        space = self.space
        space.noticed.connect(self.notices.post)
        space.done.connect(self.toast.say)
        space.edited.connect(self.toast.withdraw_undo)
        space.show_asked.connect(self.timeline.show_span)
        space.similar_asked.connect(self._find_similar)
        space.filter_asked.connect(self.browser.show_filter)
        space.list_asked.connect(self.browser.show_spans)
        space.filter_asked.connect(lambda: self.show_page("recordings"))
        space.list_asked.connect(lambda: self.show_page("recordings"))
        space.playback.cue = self._play
        space.page_asked.connect(self.show_page)
        self.navigator.loaded.connect(self._library_loaded)
        self.browser.filtered.connect(self._filtered)
        self.browser.entry_chosen.connect(self.timeline.open_entry)
        self.timeline.picked.connect(self._picked)
        self.timeline.listening.time_changed.connect(self.transport.show_time)
        self.timeline.shown.connect(self.people_colours.part_lanes)
        self.timeline.shown.connect(self.video.show_entry)
        self.timeline.view.playhead_moved.connect(lambda: self.video.show_time(self.timeline.view.playhead))
        self.timeline.wanted_first.connect(self.importing.first)
        self._connect_transcript()
        self.timeline.view.selected.connect(lambda: self.collection.mark(self.timeline.selected))
        self.moments.collecting.added.connect(self._collected)
        self.similar.found.connect(self.timeline.view.show_matches)
        self.similar.upgrade_asked.connect(self.importing.analyse_outdated)
        self.transport.skipping_changed.connect(self.timeline.listening.remix)
        self.importing.changed.connect(self._importing_changed)
        self.importing.locate_asked.connect(lambda folder: locate(space, self, folder))
        self.importing.labels_added.connect(self.browser.commands.labels.bring_in)
        QApplication.styleHints().colorSchemeChanged.connect(self.retheme)

    def _connect_transcript(self) -> None:
        timeline, transcript, view = self.timeline, self.transcript, self.timeline.view
        timeline.shown.connect(transcript.show_entry)
        timeline.shown.connect(self.transcribing.first)
        view.playhead_moved.connect(lambda: transcript.text.follow(view.playhead))
        view.selected.connect(lambda: transcript.text.mark(timeline.selected))
        transcript.text.clicked.connect(timeline.listening.go_to)
        transcript.menu_opening.connect(timeline.editing.fill_speakers)
        self.transcribing.offered.connect(self.words.transcribe)
        self.space.transcript_asked.connect(lambda paths, model: self.show_side(transcript) if model else None)

    def _play(self) -> None:
        if self.page == "people":
            self.people.play()
        elif self.timeline.opened:
            self.timeline.listening.play()
        else:
            self.browser.play_all()

    def _picked(self, span: Span) -> None:
        if self.similar.isVisible() and span.recording:
            self.similar.find_like(span)

    def _find_similar(self, span: Span) -> None:
        self.bring_up(self.similar)
        self.similar.find_like(span)

    def _collected(self) -> None:
        """Someone who is reading along keeps their transcript."""
        if not self.transcript.text.isVisible():
            self.show_side(self.collection)

    def _filtered(self, wanted: Filter) -> None:
        self.tree.show_place(wanted, self.page)
        self.similar.set_filter(wanted)

    def _library_loaded(self, contents: Tree) -> None:
        empty = not (contents.everything.count or contents.folders or self.importing.busy)
        self.show_welcome(empty)
        self.timeline.open_any()

    def _importing_changed(self) -> None:
        if self.importing.busy:
            self.show_welcome(False)
        else:
            self.navigator.reload()
            self.navigator.regroup()
            self.reload_page()

    def _look_around(self) -> None:
        if not self.space.library.writable:
            self.space.notice(
                "This library is read-only. You can listen, search and export, but not change it.", "read-only"
            )
        else:
            self.importing.rescan()
            self.importing.offer_upgrade()
            self.models.reload()
            self.transcribing.go_on()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event) and event.source() is None:
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.importing.add(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.importing.close()
        self.transcribing.close()
        self.space.playback.stop()
        self.timeline.listening.keep_place()
        self.keep_layout()
        self.video.projector.close()
