from dataclasses import replace

import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLabel, QLineEdit, QSlider, QWidget

from organizer.library import Branch, Filter
from organizer.ui.browse import listing
from tests.library import tones
from tests.ui.observing import search
from tests.ui.user import CTRL


def listed(user):
    return [(span.path.name, round(span.start), round(span.end)) for span in user.browser.moments.items]


def test_a_new_library_opens_a_recording_by_itself(user):
    assert user.lanes("speaker") and not user.playback.playing


def test_filters_combine_as_chips_that_can_be_removed(user):
    anna = user.library.people.all()[0].label
    user.choose("People", anna)
    assert listed(user) == [("two.wav", 2, 7), ("one.wav", 0, 4), ("one.wav", 7, 9)]
    user.choose("Folders", "talks", "later")
    assert listed(user) == [("two.wav", 2, 7)]
    user.choose("Emotions", "angry")
    assert listed(user) == []
    user.press(f"Remove the filter {anna}")
    assert listed(user) == [("two.wav", 7, 10)]
    user.press("Clear all")
    assert user.column(user.browser.shown) == ["one.wav", "two.wav"]


def test_ctrl_adds_to_a_filter_and_the_search_can_be_saved(user):
    _, *guests = user.library.people.all()
    for guest in guests:
        user.choose("People", guest.label, modifier=CTRL)
    both = listed(user)
    assert both == [("two.wav", 7, 10), ("one.wav", 4, 7)]
    user.press("Filter")
    user.pick("Save this search…")
    user.answer("Guests")
    user.choose("All recordings")
    user.choose("Saved searches", "Guests")
    assert listed(user) == both


def test_the_list_sorts_and_keeps_its_selection_as_recordings_arrive(user, talks):
    recordings = user.browser.recordings
    user.open("two.wav")
    user.drop(tones.write(talks / "a.wav", (tones.DIRK, 3)))
    assert user.column(recordings) == ["a.wav", "one.wav", "two.wav"]
    assert [recordings.details[entry].path.name for entry in recordings.selected()] == ["two.wav"]
    header = recordings.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionPosition(3) + 20, 8))
    assert user.column(recordings)[-1] == "a.wav"


def test_the_number_of_speakers_is_given_for_a_whole_folder(user):
    user.right_click(user.window.tree.viewport(), user.branch("Folders", "talks"), "Number of speakers…")
    assert user.sees("each of 2 recordings")
    user.answer("1")
    assert [len(entry.speakers) for entry in user.library.show()] == [1, 1]


def test_tags_and_notes_are_searched(user):
    recordings = user.browser.recordings
    user.right_click(recordings.viewport(), user.cell(recordings, 0), "Add a tag…")
    user.answer("harbour")
    user.open("two.wav")
    user.keys("Ctrl+N")
    user.type("about the ferry")
    user.keys("Ctrl+Return")
    for word, name in (("HARB", "one.wav"), ("the ferry", "two.wav")):
        user.keys("Ctrl+F")
        user.type(word)
        assert user.column(recordings) == [name]


def test_a_long_list_of_moments_plays_past_what_was_first_fetched(user, monkeypatch, capture):
    monkeypatch.setattr(listing, "FIRST_MOMENTS", 2)
    user.choose("Classes", "speech")
    user.choose("Emotions", "neutral")
    user.hear_out()
    user.hear_out()
    assert len(user.playback.queue.spans) == 4


def test_no_to_an_emotion_takes_it_off_the_list(user):
    user.choose("Emotions", "angry")
    user.click_cell(user.browser.moments, 0)
    user.keys("N")
    assert listed(user) == []
    user.press("Undo")
    assert listed(user) == [("two.wav", 7, 10)]


def test_a_supercut_leaves_out_what_is_unticked_and_replaces_nothing_unasked(user, tmp_path):
    target = tmp_path / "cut.wav"
    target.write_bytes(b"precious")
    user.choose("People", user.library.people.all()[0].label)
    user.press("Export…", user.browser)
    user.click_cell(user.dialog.ticks, 1, column=0)
    user.export_to(target)
    assert user.sees("Replace 1 file?")
    user.keys("Return")
    assert target.read_bytes() == b"precious"
    user.press("Export")
    user.press("Replace")
    assert soundfile.info(target).duration == pytest.approx(5 + 2, abs=0.5)
    assert user.dialog is None


def test_an_export_never_replaces_a_recording(user, talks):
    original = (talks / "one.wav").read_bytes()
    user.open("two.wav")
    user.keys("Ctrl+E")
    user.export_to(talks / "one.wav")
    assert user.dialog.error.isVisible()
    assert (talks / "one.wav").read_bytes() == original


def test_a_dragged_segment_becomes_a_file(user, monkeypatch):
    user.open("one.wav")
    start = user.at(5.5, user.lanes("speaker")[1])
    for still_held, lengths in ((False, []), (True, [3])):
        monkeypatch.setattr("organizer.ui.commands.moments.carry", lambda source, paths, held=still_held: held)
        user.drag(user.timeline.lanes, start, start + QPoint(0, -200))
        assert [soundfile.info(path).duration for path in user.library.folder.rglob("*.wav")] == lengths


def test_a_typed_suffix_chooses_the_format(user, tmp_path):
    user.open("one.wav")
    user.keys("Ctrl+E")
    user.export_to(tmp_path / "turns.rttm")
    assert (tmp_path / "turns.rttm").read_text().startswith("SPEAKER one")


def test_a_drop_that_adds_nothing_says_why(user, talks, tmp_path):
    user.drop(talks)
    assert user.sees("in the library already")
    (tmp_path / "letters").mkdir()
    user.drop(tmp_path / "letters")
    assert user.sees("No audio or video")


def test_users_text_stays_text(user, talks):
    text = "<b>x</b> &amp; y"
    name = text.replace("/", "") + ".wav"
    user.drop(tones.write(talks / name, (tones.DIRK, 3)))
    user.open(name)
    user.double_click(user.timeline.lanes, user.timeline.lanes.centre_of(user.lanes("speaker")[0]))
    user.answer(text)
    user.choose("People", text)

    def shown(tip):
        document = QTextDocument()
        document.setHtml(tip)
        return document.toPlainText().split("\n")[0]

    assert shown(user.window.tree.item("People", text).toolTip(0)) == text
    assert shown(user.browser.moments.model().index(0, 2).data(Qt.ItemDataRole.ToolTipRole)) == name
    chips = user.browser.bar.chips.findChildren(QAbstractButton)
    assert [chip.text() for chip in chips] == [text.replace("&", "&&")]
    user.keys("Ctrl+Shift+E")
    labels = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert len(labels) >= 3
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_every_control_has_a_name_and_the_window_fits_a_small_screen(user):
    user.open("one.wav")
    kinds = QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider
    controls = [
        w
        for w in user.window.findChildren(QWidget)
        if isinstance(w, kinds) and w.focusPolicy() != Qt.FocusPolicy.NoFocus
    ]
    nameless = [w for w in controls if w.isVisible() and not (w.accessibleName() or getattr(w, "text", str)())]
    assert len(controls) > 20
    assert nameless == []
    smallest = user.window.minimumSizeHint()
    assert smallest.width() <= 1100 and smallest.height() <= 600


def test_a_wide_page_does_not_widen_the_window_after_it_is_left(user):
    user.window.people.setMinimumWidth(1000)  # as when it asks a question
    user.keys("Ctrl+2", "Ctrl+1")
    assert user.window.width() == 1280


def test_the_theme_and_layout_are_remembered(user, sit_down):
    user.menu("View", "Dark theme")
    user.keys("Ctrl+5")
    user.choose("Emotions")
    user.choose("Dates")
    again = sit_down()
    assert [again.window.tree.item(title).isExpanded() for title in ("Emotions", "Dates")] == [False, True]
    assert again.window.palette().window().color().lightness() < 60
    assert again.window.transcript.isVisible()


def test_a_search_before_any_transcript_says_what_is_lacking(user):
    search(user, "harbour")
    assert "transcribe the recordings first" in user.browser.shown.placeholder


def test_the_tree_leads_to_the_people_whom_it_does_not_list(user):
    people = [Branch("Anna" if n == 1 else f"Speaker {n}", Filter(people=(n,)), 9, 1) for n in range(1, 15)]
    user.window.tree.show_library(replace(user.library.tree(), people=people), [])
    assert user.window.tree.item("People").childCount() == 7
    user.choose("People", "8 more…")
    assert user.window.page == "people" and user.sees("3 people")
