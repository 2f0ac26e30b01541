from datetime import datetime
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication

from organizer.library.people import linking
from organizer.ui.people import cards as card_layout
from organizer.ui.people import page
from tests.library import tones
from tests.ui.observing import is_audible
from tests.ui.user import CTRL


@pytest.fixture
def people(user):
    user.choose("People")
    return user.window.people


def card(people, row, part=lambda cell: cell.adjusted(0, 140, 0, 0)):
    return part(people.cards.visualRect(people.cards.model().index(row))).center()


def name(user, people, row, text):
    user.click(people.cards.viewport(), card(people, row, card_layout.name_in))
    user.answer(text)


def test_a_name_reaches_every_recording(user, people):
    name(user, people, 0, "Host")
    user.keys("Ctrl+1")
    speakers = [[one.label for one in entry.speakers] for entry in user.browser.recordings.details.values()]
    assert [labels.count("Host") for labels in speakers] == [1, 1]


def test_a_voice_can_be_heard_while_it_is_named(user, people, capture):
    user.click(people.cards.viewport(), card(people, 1, card_layout.name_in))
    user.press("Listen")
    assert user.playback.queue.spans[0].person == people.cards.people[1].id
    user.answer("Guest")
    assert people.cards.people[0].name == "Guest"


def test_typing_a_name_that_exists_offers_the_merge(user, people):
    name(user, people, 1, "Guest")
    name(user, people, 2, "guest")
    assert user.sees("Is this the same Guest?")
    user.press("Merge")
    assert [(person.name, person.recordings) for person in people.cards.people] == [("Guest", 2), (None, 2)]


def test_many_are_merged_at_once_and_that_is_undone(user, people):
    for row in range(3):
        user.click(people.cards.viewport(), card(people, row), CTRL)
    user.press("Merge 3 people")
    assert len(people.cards.people) == 1
    user.keys("Ctrl+Z")
    assert len(people.cards.people) == 3


def test_a_picture_plays_the_voice(user, people, capture):
    user.click(people.cards.viewport(), card(people, 0, card_layout.avatar_in))
    user.hear_out()
    assert [span.person for span in user.playback.queue.spans] == [people.cards.people[0].id]
    assert is_audible(capture)


def test_passers_by_are_folded_away(user, monkeypatch):
    monkeypatch.setattr(page, "FEWEST", 1)
    user.choose("People")
    assert [person.recordings for person in user.window.people.cards.people] == [2]
    user.press("Show 2 more, heard in only one recording")
    assert len(user.window.people.cards.people) == 3


def test_someone_else_is_split_off_by_ear(user, people):
    user.right_click(people.cards.viewport(), card(people, 0), "Some of this is someone else…")
    user.keys("Down", "Space")
    user.press("Split off")
    assert [person.recordings for person in people.cards.people] == [1] * 4


def test_hiding_is_undone_but_forgetting_needs_more_than_enter(user, people):
    user.right_click(people.cards.viewport(), card(people, 0), "Hide")
    assert len(people.cards.people) == 2
    user.press("Show hidden people")
    user.right_click(people.cards.viewport(), card(people, 0), "Forget this voice…")
    user.keys("Return")
    assert len(people.cards.people) == 3
    user.right_click(people.cards.viewport(), card(people, 0), "Forget this voice…")
    user.press("Forget")
    assert len(people.cards.people) == 2


@pytest.mark.parametrize(("key", "left"), [("Y", 1), ("N", 2)])
def test_a_suggestion_is_answered_with_one_key(tone_methods, sit_down, tmp_path, monkeypatch, key, left):
    sure = tones.Tones.same_person
    monkeypatch.setattr(tones.Tones, "same_person", lambda *voices: sure(*voices).clip(2.5, None))
    user = sit_down()
    user.drop(*(tones.write(tmp_path / f"{pitch}.wav", (pitch, 6)) for pitch in (tones.ANNA, tones.CARA)))
    user.keys("Ctrl+2")
    assert user.sees("Same person?")
    user.shot("people-question")
    user.keys("H")
    assert len({span.person for span in user.playback.queue.spans}) == 2
    user.keys(key)
    assert not user.sees("Same person?")
    assert len(user.window.people.cards.people) == left


def test_forgetting_says_what_goes_and_offers_the_dragged_clips(user):
    person = user.library.people.all()[0]
    [clip] = user.library.cut_for_dragging([user.library.people.sample(person.id)])
    user.right_click(user.window.tree.viewport(), user.branch("People", person.label), "Forget this voice…")
    assert user.sees("older backups and the undo history") and user.sees("1 clip that you dragged out")
    user.press("Delete these clips too")
    user.press("Forget")
    assert not clip.exists() and person not in user.library.people.all()


def test_a_drag_that_is_abandoned_leaves_no_clip(user, monkeypatch):
    monkeypatch.setattr(QApplication, "mouseButtons", lambda: Qt.MouseButton.LeftButton)
    monkeypatch.setattr(QDrag, "exec", lambda *_: Qt.DropAction.IgnoreAction)
    user.window.moments.drag(user.window, [user.library.people.sample(user.library.people.all()[0].id)])
    user.settle()
    assert list((user.library.folder / "dragged clips").iterdir()) == []


@pytest.fixture
def doubting(tone_methods, sit_down, tmp_path, monkeypatch):
    """Three recordings whose voices are all likely, but not sure, to be one. The first has just been named."""
    sure = tones.Tones.same_person
    monkeypatch.setattr(tones.Tones, "same_person", lambda *voices: sure(*voices).clip(linking.SETTLED - 1, None))
    user = sit_down()
    user.drop(*(tones.write(tmp_path / f"{pitch}.wav", (pitch, 9 - pitch / 200)) for pitch in (300, 500, 700)))
    user.keys("Ctrl+2")
    name(user, user.window.people, 0, "Anna")
    return user


def test_naming_offers_the_likely_recordings_to_confirm_at_once(doubting):
    user, cards = doubting, doubting.window.people.cards
    assert user.sees("Anna may be in 2 more recordings.")
    user.press("Review…")
    user.keys("Down")
    [refused] = user.playback.queue.spans
    user.keys("Space")
    user.shot("people-batch")
    user.press("Confirm 1 recording")
    assert [(one.id == refused.person, one.recordings) for one in cards.people] == [(False, 2), (True, 1)]
    assert not user.sees("Anna may be in") and not user.sees("Same person?")
    user.right_click(cards.viewport(), card(user.window.people, 0), "Find them in more recordings…")
    assert user.dialog is None and user.sees("No other voice is likely to be Anna.")
    user.keys("Ctrl+Z")
    assert [(one.name, one.recordings) for one in cards.people] == [("Anna", 1), (None, 1), (None, 1)]


def test_a_batch_plays_in_turn_and_cancelling_it_says_nothing(doubting):
    doubting.press("Review…")
    doubting.press("Play all")
    assert {span.path.name for span in doubting.playback.queue.spans} == {"500.wav", "700.wav"}
    doubting.press("Hear Anna")
    assert [span.label for span in doubting.playback.queue.spans] == ["Anna"]
    doubting.press("Cancel")
    assert not doubting.playback.playing and doubting.library.history.next_undo() == "Rename"


def test_a_card_says_where_and_when_the_voice_was_heard(user, people):
    for entry, day in zip(user.library.show(), (datetime(2021, 3, 4), datetime(2023, 5, 6)), strict=False):
        user.window.space.edit(partial(user.library.marks.set_date, [entry.recording], day))
    user.settle()
    said = people.cards.model().index(0).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    assert ".wav +1" in said and "Mar 2021 \N{EN DASH} May 2023" in said
