"""Transcribing, reading, correcting and searching, in the window."""

import docx
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from organizer.ui.transcript import reading
from organizer.ui.transcript.text import Text
from tests.library import tones
from tests.library.tones import ANNA, BERT, write
from tests.ui.observing import search, shown
from tests.ui.user import LEFT, NONE


@pytest.fixture
def offered(whisperer, user):
    user.open("one.wav")
    return user


@pytest.fixture
def reader(offered):
    offered.press("Transcribe…")
    offered.press("Transcribe")
    return offered


def word(user, wanted):
    text = user.window.transcript.text
    cursor = text.document().find(wanted)
    cursor.setPosition(cursor.selectionStart() + 1)
    return text.cursorRect(cursor).center()


def select(user, first, last):
    view, end = user.window.transcript.text.viewport(), QPointF(word(user, last))
    QTest.mousePress(view, LEFT, NONE, word(user, first))
    QApplication.sendEvent(view, QMouseEvent(QEvent.Type.MouseMove, end, end, Qt.MouseButton.NoButton, LEFT, NONE))
    QTest.mouseRelease(view, LEFT, NONE, end.toPoint())
    user.settle()


def test_it_is_offered_once_with_its_cost(offered, sit_down, whisperer):
    offered.window.transcribing.go_on()
    offered.settle()
    assert offered.sees("in the background") and not whisperer.heard
    user = sit_down()
    user.window.transcribing.go_on()
    user.settle()
    assert not user.sees("in the background") and not whisperer.heard


def test_the_open_recording_goes_first_and_new_ones_follow(reader, whisperer, tmp_path):
    assert whisperer.heard[0][0] == reader.timeline.opened.entry.recording
    assert shown(reader).startswith("Speaker") and "0:00\nWe sailed into the harbour. Zoë was waiting.\n" in shown(
        reader
    )
    reader.drop(tones.write(tmp_path / "new.wav", (tones.DIRK, 4)))
    reader.open("new.wav")
    assert "我们昨天去了北京。" in shown(reader)


def test_words_appear_as_they_come_and_a_pause_outlasts_the_window(offered, sit_down, whisperer):
    whisperer.before_window = lambda: len(whisperer.heard) == 1 and offered.window.transcribing.pause(True)
    offered.press("Transcribe…")
    offered.press("Transcribe")
    offered.wait(lambda: "Zoë" in shown(offered))
    assert "Zanzibar" not in shown(offered) and offered.sees("transcribing…")
    whisperer.before_window = bool
    user = sit_down()
    user.wait(lambda: "Nobody lit a" in shown(user) and not user.library.coverage().left)
    assert len(whisperer.heard) == len(set(whisperer.heard))


def test_cancelling_also_ends_the_transcribing_of_new_recordings(offered, whisperer, tmp_path):
    whisperer.before_window = lambda: offered.window.transcribing.pause(True)
    offered.press("Transcribe…")
    offered.press("Transcribe")
    offered.press("Cancel transcription")
    whisperer.before_window = bool
    offered.drop(tones.write(tmp_path / "new.wav", (tones.DIRK, 4)))
    assert not whisperer.heard and not offered.window.words_status.isVisible()


def test_one_recording_can_be_transcribed_alone(offered):
    offered.keys("Ctrl+5")
    offered.press("Only this recording…")
    offered.press("tiny")
    offered.press("Transcribe")
    assert "WE SAILED" in shown(offered) and offered.library.coverage()[:2] == (1, 1)
    search(offered, "sailed")
    assert offered.browser.bar.box.lacking.isVisible() and "1 of 2" in offered.browser.bar.box.lacking.text()


def test_a_click_plays_from_a_word_and_the_text_follows(reader, capture):
    capture.hold()
    text = reader.window.transcript.text
    reader.click(text.viewport(), word(reader, "Zoë"))
    assert reader.playback.playing and reader.timeline.view.playhead == pytest.approx(2.45, abs=0.1)
    capture.advance(1.3)
    reader.wait(lambda: any(one.cursor.selectedText() == "waiting." for one in text.extraSelections()))


def test_selected_words_are_a_span_to_star_and_to_copy(reader):
    select(reader, "into", "harbour")
    assert (reader.timeline.selected.start, reader.timeline.selected.end) == (0.95, 2.55)
    reader.keys("Ctrl+D")
    assert [(m.kind, m.start) for m in reader.library.marks.of(reader.timeline.selected.recording)] == [("star", 0.95)]
    reader.right_click(reader.window.transcript.text.viewport(), word(reader, "harbour"), "Copy with its source")
    assert QApplication.clipboard().text().startswith("“into the harbour.” (Speaker")


def test_words_and_their_speaker_are_corrected_and_undone(reader):
    before = shown(reader)
    select(reader, "sailed", "into")
    reader.keys("Return")
    reader.answer("<b>rowed to")
    assert "We <b>rowed to the harbour." in shown(reader)
    select(reader, "Zoë", "waiting")
    reader.right_click(reader.window.transcript.text.viewport(), word(reader, "Zoë"), "Who speaks", "Someone new")
    assert "harbour.\n\nSpeaker" in shown(reader)
    reader.keys("Ctrl+Z", "Ctrl+Z")
    assert shown(reader) == before


def test_a_word_is_replaced_everywhere(reader):
    reader.right_click(
        reader.window.transcript.text.viewport(), word(reader, "harbour"), "Replace in every transcript…"
    )
    reader.answer("Nyhavn")
    assert "the Nyhavn. Zoë" in shown(reader) and len(search(reader, "nyhavn")) == 3


def test_the_search_box_finds_words_or_else_names(reader):
    assert search(reader, "this har") == ["This harbour"]
    reader.click_cell(reader.browser.moments, 0)
    text = reader.window.transcript.text
    assert reader.playback.playing and text.page.words[text.chosen[0]].text == "This"
    assert len(search(reader, "harbour")) == 3
    reader.choose("Emotions", "angry")
    assert [span.text for span in reader.browser.moments.items] == ["This harbour"]
    reader.choose("All recordings")
    search(reader, "two.w")
    assert reader.column(reader.browser.shown) == ["two.wav"]


def test_the_search_box_and_find_similar_go_by_meaning(sentence_model, reader):
    assert search(reader, "our boat reached port") == []
    QTest.keyClick(reader.browser.bar.box.scope, Qt.Key.Key_Down)
    reader.settle()
    assert reader.browser.moments.items[0].text == "We sailed into the harbour."
    select(reader, "Zoë", "waiting")
    reader.keys("Ctrl+Shift+F")
    reader.window.similar.by.setCurrentText("By meaning")
    reader.settle()
    assert reader.window.similar.matches.items[0].text == "Zoë was waiting."


def test_cards_quote_people(reader):
    reader.keys("Ctrl+2")
    assert "We sailed into the harbour." in reader.window.people.cards.quotes.values()


def test_the_transcript_is_exported(reader, tmp_path):
    reader.press("More for the transcript")
    reader.pick("Export the transcript…")
    reader.dialog.target.setText(str(tmp_path / "talk"))
    reader.press("Export")
    assert "We sailed" in docx.Document(tmp_path / "talk.docx").paragraphs[1].text


def test_a_folder_is_given_a_language(reader):
    reader.right_click(reader.window.tree.viewport(), reader.branch("Folders", "talks"), "Language…")
    reader.type("German")
    reader.keys("Return")
    assert reader.sees("German")


def test_the_text_may_shrink_under_the_playhead(reader, tmp_path):
    reader.drop(tones.write(tmp_path / "long.wav", (tones.BERT, 2), (tones.ANNA, 300)))
    reader.open("long.wav")
    reader.timeline.view.move_playhead(290)
    assert reader.window.transcript.text.verticalScrollBar().value() > 0
    reader.window.space.edit(lambda: reader.library.people.forget(reader.lanes("speaker")[1].person))
    reader.settle()
    assert "Zanzibar" in shown(reader) and "sailed" not in shown(reader)


@pytest.fixture
def long_reader(collector, monkeypatch, tmp_path):
    """With a transcript that is long enough to be read in two steps, and is not in sight yet."""
    collector.drop(write(tmp_path / "more" / "long.wav", (0, 2), *[(ANNA, 14), (BERT, 6)] * 9))
    collector.library.transcribe()
    collector.open("long.wav")
    monkeypatch.setattr(reading, "AROUND", 40)
    return collector


def test_a_long_transcript_shows_around_the_playhead_first_and_then_stays_in_place(long_reader, monkeypatch):
    long_reader.click(long_reader.timeline.waveform, long_reader.at(103))
    long_reader.playback.stop()
    text, tops, widen = long_reader.window.transcript.text, [], Text.widen

    def top():
        return len(text.page.words), text.page.words[text.page.near(text.cursorForPosition(QPoint()).position())]

    monkeypatch.setattr(Text, "widen", lambda self, page: (tops.append(top()), widen(self, page)))
    long_reader.keys("Ctrl+5")
    [(count, word)] = tops
    assert top() == (360, word) and count < 200 and 62 < word.start < 102


def test_what_is_scrolled_to_and_selected_in_the_first_part_outlasts_the_rest(long_reader, monkeypatch):
    text, before, widen = long_reader.window.transcript.text, [], Text.widen

    def place():
        return text.cursorForPosition(QPoint()).position(), text.textCursor().selectedText()

    def read_on(self, page):
        self.verticalScrollBar().setValue(2)
        self.select_at(QPoint(60, 60))
        before.append(place())
        widen(self, page)

    long_reader.window.resize(1280, 400)
    monkeypatch.setattr(Text, "widen", read_on)
    long_reader.keys("Ctrl+5")
    assert before == [place()] and all(place()) and len(text.page.words) == 360
