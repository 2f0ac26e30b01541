"""The menu bar, which holds every command and its keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from organizer import __version__
from organizer.library import Change, Import, readable
from organizer.ui.commands.folders import show_folders
from organizer.ui.commands.moments import Subject
from organizer.ui.commands.privacy import OFF
from organizer.ui.commands.safekeeping import Safekeeping
from organizer.ui.core import wording
from organizer.ui.core.workspace import Page
from organizer.ui.dialogs import ask
from organizer.ui.dialogs.keys import show_keys
from organizer.ui.shell.focus import Focus
from organizer.ui.shell.libraries import Libraries
from organizer.ui.shell.panels import Panels
from organizer.ui.widgets.controls import Keys, action, in_turn, label

Key = QKeySequence.StandardKey
JUMP = 5  # seconds: about a phrase
PAGES: dict[Page, str] = {
    "recordings": "Recordings",
    "people": "People",
    "map": "Sound map",
    "duplicates": "Duplicates",
}


class Menus:
    def __init__(self, window: Panels) -> None:
        self._window, self._space, self._focus = window, window.space, Focus(window)
        for title, fill in {
            "&File": self._file,
            "&Edit": self._edit,
            "&View": self._view,
            "&Playback": self._playback,
            "&Library": self._library,
            "&Help": self._help,
        }.items():
            fill(window.menuBar().addMenu(title))
        self._space.changed.connect(self._read_history)
        self._read_history(Change(history=True))

    def _add(
        self, menu: QMenu, text: str, run: Callable[[], object], *keys: Keys, checked: bool | None = None
    ) -> QAction:
        menu.addAction(made := action(self._window, text, run, *keys, checked=checked))
        return made

    def _on_subject(self, menu: QMenu, text: str, command: Callable[[Subject], object], *keys: Keys) -> None:
        self._add(menu, text, lambda: command(self._window.subject()), *keys)

    def _file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "Add a folder…", window.add_folder, Key.Open)
        self._add(menu, "Add files…", window.add_files, "Ctrl+Shift+O")
        menu.addSeparator()
        self._add(menu, "Export the selection…", window.export, "Ctrl+E")
        everything = window.browser.everything
        self._add(menu, "Export all that is listed…", lambda: window.moments.export(everything()), "Ctrl+Shift+E")
        menu.addSeparator()
        libraries = Libraries(self._space, window, window.leave_for)
        self._add(menu, "New library…", libraries.make)
        self._add(menu, "Open a library…", libraries.choose)
        recent = menu.addMenu("Recent libraries")
        recent.aboutToShow.connect(lambda: libraries.fill(recent))
        menu.addSeparator()
        self._add(menu, "Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        window, moments, timeline = self._window, self._window.moments, self._window.timeline_menus
        self.undo = self._add(menu, "Undo", self._space.undo, Key.Undo)
        self.redo = self._add(menu, "Redo", self._space.redo, Key.Redo)
        self._add(menu, "Copy the words", self._focus.copy, Key.Copy)
        menu.addSeparator()
        self._add(menu, "Search", self._focus.search, Key.Find)
        self._on_subject(menu, "Find similar", moments.find_similar, "Ctrl+Shift+F")
        menu.addMenu(window.browser.bar.menu)
        menu.addSeparator()
        self._add(menu, "Collect the sentence just heard", self._focus.collect, "C")
        self._on_subject(menu, "Collect the selection", moments.collect, "Shift+C")
        menu.addAction(window.collection.trim)
        self._add(menu, OFF, self._focus.take_off_the_record, "Ctrl+P")
        menu.addSeparator()
        self._on_subject(menu, "Star, or remove star", moments.star, "Ctrl+D", "*")
        self._on_subject(menu, "Note…", moments.note, "Ctrl+N")
        self._on_subject(menu, "Teach as a sound…", moments.teach, "Ctrl+Shift+T")
        self._add(menu, "Yes, that is right", lambda: self._focus.answer(True), "Y")
        self._add(menu, "No, that is wrong", lambda: self._focus.answer(False), "N")
        menu.addSeparator()
        self._timeline_submenus(menu)
        menu.addActions([window.transcript.correct, window.transcript.replace])
        menu.addSeparator()
        menu.addActions([timeline.name, timeline.count])
        recording = menu.addMenu("This recording")
        recording.aboutToShow.connect(in_turn(recording.clear, lambda: timeline.fill_recording(recording)))

    def _timeline_submenus(self, menu: QMenu) -> None:
        """They, and so their keys, are off while the timeline is out of sight."""
        timeline = self._window.timeline_menus
        selection, speakers, segment = map(menu.addMenu, ("Selection", "Give the turn to", "Segment"))
        selection.addActions([timeline.start_here, timeline.end_here, timeline.deselect, timeline.relabel])
        speakers.addActions(timeline.give)
        speakers.addSeparator()
        speakers.addAction(timeline.confine)
        speakers.aboutToShow.connect(timeline.title_speakers)
        segment.addActions([timeline.split, timeline.join, timeline.remove, timeline.move_start, timeline.move_end])

        def follow_page() -> None:
            for submenu in (selection, speakers, segment):
                submenu.menuAction().setEnabled(self._window.page not in ("people", "map"))

        self._window.page_shown.connect(follow_page)

    def _view(self, menu: QMenu) -> None:
        window, timeline, kept = self._window, self._window.timeline, self._space.preferences
        for number, (page, title) in enumerate(PAGES.items(), 1):
            self._add(menu, title, partial(self._focus.go_to, page), f"Ctrl+{number}")
        self._add(menu, "Next panel", partial(self._focus.next_panel, +1), "F6")
        self._add(menu, "Previous panel", partial(self._focus.next_panel, -1), "Shift+F6")
        menu.addSeparator()
        sorts = menu.addMenu("Sort recordings by")
        for key, title in {"name": "Name", "date": "Date recorded", "duration": "Length"}.items():
            self._add(sorts, title, partial(window.browser.recordings.sort_by, key))
        menu.addAction(window.side_panel)
        self._add(menu, "Transcript", partial(self._focus.go_to_tab, window.transcript), "Ctrl+5")
        self._add(menu, "Collection", partial(self._focus.go_to_tab, window.collection), "Ctrl+6")
        menu.addAction(window.video.wanted)
        menu.addSeparator()
        menu.addActions(
            [timeline.zoom_in, timeline.zoom_out, window.timeline_menus.frame, timeline.fit, timeline.spectrogram]
        )
        menu.addSeparator()
        themes = QActionGroup(menu)
        for name in ("system", "light", "dark"):
            text = f"{name.capitalize()} theme"
            themes.addAction(self._add(menu, text, partial(window.set_theme, name), checked=name == kept.theme))

    def _playback(self, menu: QMenu) -> None:
        window, transport = self._window, self._window.transport
        menu.addActions([transport.play, transport.stop, transport.previous, transport.next])
        self._add(menu, f"Back {JUMP} seconds", partial(window.timeline.listening.jump, -JUMP), ",")
        self._add(menu, f"Forward {JUMP} seconds", partial(window.timeline.listening.jump, JUMP), ".")
        self._add(menu, "Play all that is listed", window.browser.play_all, "Ctrl+Return")
        menu.addSeparator()
        menu.addActions([window.timeline_menus.solo, window.timeline_menus.mute])
        menu.addActions([transport.loop, transport.skip, transport.even, transport.slower, transport.faster])
        menu.addSeparator()
        menu.addAction(transport.on_click)
        menu.addMenu(transport.devices)

    def _library(self, menu: QMenu) -> None:
        window, importing, keeping = self._window, self._window.importing, Safekeeping(self._space, self._window)
        self._add(menu, "Folders…", lambda: show_folders(self._space, window))
        self._add(menu, "Look for changes now", lambda: importing.ask(Import.rescan), "F5")
        menu.addActions([window.status.pause, window.status.cancel])
        menu.addSeparator()
        self._add(menu, "Transcribe…", window.words.transcribe)
        self._add(menu, "Word list…", window.words.edit_list)
        menu.addActions([window.words_status.pause, window.words_status.cancel])
        menu.addSeparator()
        self._add(menu, "Download the models", importing.download).setEnabled(not self._space.library.models.offline)
        self._add(menu, "Take the models from a folder…", window.models.choose_folder)
        self._add(menu, "Analyse again with the newest models", importing.analyse_outdated)
        self._add(menu, "Remake the search index", keeping.remake_index)
        menu.addSeparator()
        self._add(menu, "Export names, corrections and notes…", keeping.export_edits)
        self._add(menu, "Import names, corrections and notes…", keeping.import_edits)
        self._add(menu, "Back up now", keeping.back_up)
        self._add(menu, "Keep backups in…", keeping.choose_backup_folder)

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "Keys and mouse", lambda: show_keys(self._window), "F1")
        self._add(menu, "About Audio Organizer", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def _about(self) -> None:
        text = (
            f"The library is in {readable(self._space.library.folder)}.\n\n"
            "Speakers, sounds, gender and emotion are estimates. Emotion is how speech sounds, not what someone feels."
        )
        ask.Question(
            self._window, f"Audio Organizer {__version__}", "Close", label(text, wrap=True), cancel=False
        ).open()

    def _read_history(self, change: Change) -> None:
        def show(titles: tuple[str | None, str | None]) -> None:
            for command, verb, title in zip((self.undo, self.redo), ("Undo", "Redo"), titles, strict=True):
                command.setText(wording.literal(f"{verb}: {title}" if title else verb))
                command.setEnabled(title is not None)

        history = self._space.library.history
        if change.history or change.unknown:
            self._space.tasks.read(self, lambda: (history.next_undo(), history.next_redo()), show)
