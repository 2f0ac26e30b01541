"""What the window counts, names and offers is what the user would expect."""

import subprocess
import sys

from PySide6.QtCore import QPoint

from organizer.library import SpeechModel
from organizer.ui.dialogs import ticking
from organizer.ui.dialogs.transcribing import choose_model
from tests.ui.observing import search


def test_the_rows_of_an_export_name_their_files_under_their_words(collector, monkeypatch):
    drawn = []
    monkeypatch.setattr(ticking, "draw_text", lambda painter, cell, text, *_, **__: drawn.append(text))
    said = search(
        collector, collector.library.words.transcript(collector.timeline.opened.entry.recording).words[0].text
    )
    collector.keys("Ctrl+Shift+E")
    collector.dialog.grab()
    assert said[0] in drawn and "one.wav" in drawn


def test_export_offers_the_words_in_the_transcript_and_the_audio_elsewhere(collector):
    collector.keys("Ctrl+5", "Ctrl+E")
    assert collector.dialog.target.text().endswith("one.docx")
    collector.keys("Esc")
    collector.open("one.wav")
    collector.keys("Ctrl+E")
    assert collector.dialog.target.text().endswith("one.wav")


def test_a_long_name_is_whole_in_the_tooltips_of_its_lane_and_of_the_tree(user):
    user.open("one.wav")
    name = "Professor Maria-Magdalena Oppenheimer"
    user.window.space.edit(lambda: user.library.people.rename(user.lanes("speaker")[0].person, name))
    user.settle()
    lanes = user.timeline.lanes
    assert name in lanes.describe(lanes.centre_of(user.lanes("speaker")[0]))
    assert name in user.window.tree.item("People", name).toolTip(0)


def test_a_large_screen_widens_the_transcript_until_an_edge_is_dragged(user):
    window = user.window
    user.keys("Ctrl+5")
    narrow = window.transcript.width()
    window.resize(2560, 1440)
    user.settle()
    assert window.transcript.width() > 1.5 * narrow
    handle = window.tree.parent().handle(1)
    user.drag(handle, QPoint(2, 50), QPoint(62, 50))
    dragged = window.tree.width()
    window.resize(2000, 1200)
    user.settle()
    assert window.tree.width() == dragged > 2560 // 8


def test_the_window_starts_without_scipys_filters():
    code = "import sys, organizer.ui.shell.app; sys.exit('scipy.ndimage' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_export_offers_the_audio_where_there_is_no_transcript_yet(user):
    user.open("one.wav")
    user.keys("Ctrl+5", "Ctrl+E")
    assert user.dialog.target.text().endswith("one.wav")


def test_a_speech_model_that_needs_no_download_says_so(user):
    sizes = [SpeechModel("tiny", 0, 5, False), SpeechModel("small", 969_000_000, 60, True)]
    choose_model(user.window, "2 recordings", "", sizes, print)
    assert user.sees("Already here") and user.sees("969 MB")
    user.keys("Esc")
