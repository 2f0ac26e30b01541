"""Saying who speaks: by number, by dragging and by answering N, and what the window then shows."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from organizer.ui.core import hues
from organizer.ui.widgets.theme import DARK, LIGHT, use_hues
from tests.library import crosstalk, tones
from tests.ui.observing import pitches, turns

FOUND = [[(0, 2), (3, 5), (6, 8), (9, 11), (12, 14), (15, 17), (21, 23)], [(18, 20)]]
TAUGHT = [[(0, 2), (6, 8), (12, 14), (21, 23)], [(18, 20)], [(3, 5), (9, 11), (15, 17)]]


@pytest.fixture
def user(learner, sit_down, tmp_path):
    user = sit_down()
    user.window.space.preferences.play_on_click = False
    crosstalk.interruptions(tmp_path / "talks" / "interruptions.wav")
    user.drop(crosstalk.family(tmp_path / "talks" / "family.wav").parent)
    user.open("family.wav")
    return user


def pick(user, seconds, lane=0, track="speaker"):
    user.click(user.timeline.lanes, user.at(seconds, user.lanes(track)[lane]))


def followers(user):
    view = user.timeline.view
    return [one.start for lane in user.lanes("speaker") for one in view.followers(lane, 0, 99)]


def looks(user):
    """Each speaker's lane: whose it is, and the colour behind its number."""
    lanes = user.timeline.lanes
    picture = lanes.grab().toImage()
    return [(lane.person, picture.pixelColor(13, lanes.centre_of(lane).y()).name()) for lane in user.lanes("speaker")]


def test_a_key_gives_a_turn_to_someone_new_and_the_window_shows_what_followed(user):
    place = user.timeline.lanes.mapTo(user.window, QPoint())
    pick(user, 4)
    user.keys("0")
    assert turns(user) == TAUGHT and followers(user) == [9, 15] and user.sees("2 other turns (4 s) moved")
    assert user.timeline.lanes.mapTo(user.window, QPoint()) == place
    user.shot("turns-moved")
    user.press("List them")
    assert [span.start for span in user.browser.moments.items] == [9, 15]
    user.keys("Ctrl+Z")
    assert turns(user) == FOUND and not followers(user)


@pytest.mark.parametrize("by_key", [False, True])
def test_only_this_turn_puts_the_others_back(user, by_key):
    pick(user, 4)
    user.keys("0")
    user.keys("T") if by_key else user.press("Only this turn")
    assert turns(user)[2] == [(3, 5)] and not followers(user) and user.sees("2 turns went back")


def test_a_roughly_marked_span_is_not_reported_as_moved_and_the_report_hides_no_lane(user):
    for start in (0.2, 3.2, 6.2, 9.2, 12.2):
        user.mark(start, start + 1.1)
        user.keys("0", "T", "Esc")
    user.mark(17.9, 20.1)
    user.keys("0")
    lanes, toast = user.timeline.lanes, user.window.toast
    assert user.sees("Given to someone new.") and not user.sees("moved")
    for width in (1366, 900):
        user.window.resize(width, 720)
        user.window.space.say("Given to someone new, with a good many other turns that sound like it.")
        user.settle()
        in_sight = lanes.visibleRegion().translated(lanes.mapTo(user.window, QPoint()))
        assert toast.isVisible() and not in_sight.intersects(toast.geometry())
        assert (toast.y() > in_sight.boundingRect().bottom()) == (width == 1366)


def test_the_arrows_go_on_along_the_lane_that_is_being_checked(user):
    pick(user, 4)
    user.keys("2", "Right")
    assert user.timeline.selected.start == 6 and turns(user)[1] == [(3, 5), (9, 11), (15, 17), (18, 20)]
    user.keys("7")
    assert user.sees("No speaker here has the number 7")


def test_a_number_takes_a_marked_span_or_else_the_turn_at_the_playhead(user):
    user.mark(18.5, 19.5)
    user.keys("1", "T", "Esc")
    assert user.sees("2 turns went back")
    assert (18.5, 19.5) in turns(user)[0] and user.library.store.rows("SELECT * FROM apart")
    user.timeline.view.move_playhead(22)
    user.keys("2")
    assert (21, 23) in turns(user)[1]


def test_a_turn_is_dragged_into_another_lane_and_nowhere_else(user):
    lanes, (anna, bert), [emotion] = user.timeline.lanes, user.lanes("speaker"), user.lanes("emotion")
    user.drag(lanes, user.at(4, anna), user.at(4, emotion))
    user.drag(lanes, user.at(4, anna), user.at(10, anna))
    assert turns(user) == FOUND and not user.library.history.next_undo()
    user.drag(lanes, user.at(3, anna) + QPoint(2, 0), user.at(3, bert) + QPoint(4, 0))
    assert turns(user)[1] == [(3, 5), (9, 11), (15, 17), (18, 20)]


def test_lanes_keep_their_order_and_colours_even_when_one_is_emptied(user):
    before = looks(user)
    pick(user, 1)
    user.keys("0")
    assert looks(user)[:2] == before and turns(user)[2][0] == (0, 2)
    three = looks(user)
    pick(user, 19, 1)
    user.keys("3")
    assert looks(user) == three and turns(user)[1] == []
    user.keys("2")
    assert looks(user) == three and turns(user)[1] == [(18, 20)]


def test_two_whose_own_colours_are_alike_differ_and_are_the_same_in_the_tree(user):
    for _ in range(hues.USUAL):
        pick(user, 19, -1)
        user.keys("0")
        if len({lane.person % hues.USUAL for lane in user.lanes("speaker")}) < len(user.lanes("speaker")):
            break
    else:
        pytest.fail("no two had the same colour")
    for theme in ("dark", "light"):
        user.window.set_theme(theme)
        assert len({colour for _, colour in looks(user)}) == len(looks(user))
    for lane, (_, colour) in zip(user.lanes("speaker"), looks(user), strict=True):
        if item := lane.segments and user.window.tree.item("People", lane.title):
            dot = QPoint(user.window.tree.visualItemRect(item).left() + 14, user.branch("People", lane.title).y())
            assert user.window.tree.viewport().grab().toImage().pixelColor(dot).name() == colour


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_twenty_speakers_have_twenty_colours(theme):
    use_hues(hues.told_apart(combinations(range(20, 0, -1), 2), {}))
    inks = [theme.person(person).getRgb() for person in range(1, 21)]
    assert min(sum(abs(a - b) for a, b in zip(*pair, strict=True)) for pair in combinations(inks, 2)) > 50


def test_someone_who_is_heard_with_every_colour_differs_from_those_in_the_open_recording():
    everywhere = hues.told_apart(combinations(range(21, 0, -1), 2), {})
    for other in range(1, 21):
        use_hues(hues.told_apart([(21, other)], everywhere))
        assert LIGHT.person(21) != LIGHT.person(other)
    assert hues.told_apart(combinations(range(21, 0, -1), 2), everywhere) == everywhere


def test_n_asks_who_it_is(user):
    pick(user, 4)
    user.keys("N")
    offered = [one.text() for one in QApplication.activePopupWidget().actions()]
    assert offered[:3] == ["Who is it?", f"&2  {user.lanes('speaker')[1].title}", "&0  Someone new"]
    user.keys("Esc")
    assert not user.library.history.next_undo()
    user.keys("N", "2")
    assert (3, 5) in turns(user)[1]
    user.keys("Ctrl+Z", "N")
    user.pick("Someone else, by name…")
    user.answer("Cara")
    assert turns(user) == TAUGHT and user.lanes("speaker")[2].title == "Cara"


def test_in_a_list_n_waits_for_the_answer_before_it_goes_on(user):
    user.choose("People", user.lanes("speaker")[0].title)
    user.click_cell(user.browser.moments, 1)
    user.keys("N")
    assert user.browser.moments.currentIndex().row() == 1
    user.keys("0")
    assert turns(user) == TAUGHT
    assert [span.start for span in user.browser.moments.selected()] == [6]


def test_one_of_two_who_talk_at_once_is_selected_and_moved(user):
    user.open("interruptions.wav")
    found = turns(user)
    anna = found.index([(0, 8)])
    user.click(user.timeline.waveform, user.at(3.5))
    assert (user.timeline.selected.start, user.timeline.selected.end) == (3, 4)
    user.keys("0", "T")
    assert turns(user)[anna] == [(0, 8)] and turns(user)[2] == [(3, 4)]
    assert user.timeline.view.selection.lane is user.lanes("speaker")[2]
    user.shot("overlap")


def test_each_of_two_emotions_at_once_is_reached_and_corrected(user):
    user.open("interruptions.wav")
    [lane] = user.lanes("emotion")
    pick(user, 2, track="emotion")
    seen = [user.timeline.selected]
    for _ in lane.segments[1:]:
        user.keys("Right")
        seen.append(user.timeline.selected)
    assert seen == list(lane.segments) and lane.overlaps
    pick(user, 0.5, track="emotion")
    user.keys("Ctrl+R")
    user.pick("Emotion", "happy")
    assert [(s.start, s.end) for s in user.lanes("emotion")[0].segments if s.label == "happy"] == [(0, 1)]
    assert user.timeline.selected.label == "happy"


def test_muting_one_does_not_cut_into_the_other(user, capture):
    user.open("interruptions.wav")
    pick(user, 10, 1 - turns(user).index([(0, 8)]))
    user.keys("M", "Esc")
    user.timeline.view.move_playhead(0)
    user.keys("Space")
    user.hear_out()
    assert pitches(capture) == [crosstalk.ANNA_AND_BERT, tones.ANNA] * 2 + [crosstalk.ANNA_AND_BERT]
