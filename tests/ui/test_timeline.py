import numpy as np
import pytest
from PySide6.QtCore import QPoint

from organizer.engine.timeline import Segment
from organizer.ui.timeline.overview import Overview
from organizer.ui.timeline.sheet import Lane, Outline
from organizer.ui.widgets.theme import colours
from tests.library import tones
from tests.ui.observing import pitches, turns


def test_columns_agree_with_counting_samples():
    rng = np.random.default_rng(0)
    times = np.sort(rng.choice(10_000, 200, replace=False)) / 100
    segments = [Segment(a, b, rng.choice(["x", "y"])) for a, b in zip(times[::2], times[1::2], strict=True)]
    lane = Lane("class", "Class", segments)
    leading, share = lane.columns(np.linspace(0, 100, 51))
    counted = np.zeros((2, 10_000))
    for segment in segments:
        counted[lane.labels.index(segment.label), round(segment.start * 100) : round(segment.end * 100)] = 1
    counted = counted.reshape(2, 50, -1).mean(axis=2)
    assert np.allclose(share, counted.max(axis=0))
    assert np.allclose(counted[leading, np.arange(50)], share)


@pytest.mark.parametrize("length", [8 * 3600, 600, 3])
def test_a_click_shows_in_its_place_at_any_zoom(length):
    amplitudes = np.full(8 * 3600 * 50, 0.01, np.float32)
    amplitudes[round(9067 / 0.02)] = 1
    start = max(0, 9067 - length / 3)
    edges = np.linspace(start, start + length, 801)
    highest, _ = Outline(amplitudes).columns(edges)
    assert abs(edges[highest.argmax()] - 9067) <= max(length / 800, 0.03)


def test_the_waveform_is_coloured_by_class_in_both_themes(user):
    user.open("two.wav")
    for theme in ("Dark theme", "Light theme"):
        user.menu("View", theme)
        picture = user.timeline.waveform.grab().toImage()
        assert picture.pixelColor(user.at(1)) == colours().class_colour("music")
        assert picture.pixelColor(user.at(8.5)) == colours().class_colour("speech")


def test_the_outline_is_kept_while_the_playhead_moves_and_never_stale(user, monkeypatch):
    overview, view = user.timeline.overview, user.timeline.view
    for change in (
        lambda: user.open("one.wav"),
        lambda: user.window.set_theme("dark"),
        lambda: user.window.resize(1100, 720),
        lambda: user.window.space.edit(lambda: user.library.corrections.relabel(user.timeline.selected, "music")),
        lambda: user.open("two.wav"),
    ):
        user.click(user.timeline.lanes, user.at(1, user.lanes("class")[0]))
        user.playback.stop()
        change()
        user.settle()
        fresh = Overview(view)
        fresh.resize(overview.size())
        wave = overview.area().adjusted(4, 3, -4, -3)
        kept, anew = (strip.grab(wave).toImage() for strip in (overview, fresh))
        assert kept.convertedTo(anew.format()) == anew
    monkeypatch.setattr(Outline, "columns", lambda *_: pytest.fail("the outline was drawn afresh"))
    view.move_playhead(2)
    user.timeline.grab()


def test_the_wheel_zooms_at_the_pointer_down_to_samples(user):
    user.open("one.wav")
    waveform, point = user.timeline.waveform, user.at(6)
    under = waveform.time_at(point.x())
    user.wheel(waveform, point, 30)
    assert user.timeline.view.length < 0.05
    assert waveform.time_at(point.x()) == pytest.approx(under)
    picture, ink = waveform.grab().toImage(), colours().class_colour("speech")
    line = [
        np.mean([y for y in range(24, picture.height()) if picture.pixelColor(x, y) == ink]) for x in range(240, 640)
    ]
    crossings = np.sum(np.diff(np.array(line) > np.mean(line)))
    assert crossings == pytest.approx(2 * tones.BERT * (waveform.time_at(600) - waveform.time_at(200)), abs=1)
    user.keys("Ctrl+0")
    assert user.timeline.view.length == 10


def test_the_spectrogram_shows_each_pitch_at_its_height(user):
    user.open("two.wav")
    user.keys("Ctrl+G")
    picture = user.timeline.waveform.grab().toImage()
    rows = range(23, picture.height() - 3)
    for seconds, pitch in ((1.5, tones.MUSIC), (8.5, tones.CARA)):
        brightest = max(rows, key=lambda y: picture.pixelColor(user.at(seconds).x(), y).lightness())
        assert (rows[-1] - brightest) / len(rows) == pytest.approx(pitch / 8000, abs=0.04)


def test_corrections_are_made_undone_and_redone(user):
    user.open("one.wav")
    lanes, found = user.timeline.lanes, [[(0, 4), (7, 9)], [(4, 7)]]
    assert turns(user) == found

    anna = user.lanes("speaker")[0]
    user.drag(lanes, user.at(4, anna) - QPoint(1, 0), user.at(5, anna))
    assert turns(user) == [[(0, 5), (7, 9)], [(5, 7)]]

    user.click(user.timeline.waveform, user.at(2))
    user.keys("Ctrl+T")
    assert turns(user)[0] == [(0, 2), (2, 5), (7, 9)]
    user.click(user.timeline.waveform, user.at(1))
    user.keys("Ctrl+J")
    assert turns(user)[0] == [(0, 5), (7, 9)]

    anna, bert = user.lanes("speaker")
    user.right_click(lanes, user.at(8, anna), "Who speaks", bert.title)
    corrected = turns(user)
    assert corrected == [[(0, 5)], [(5, 7), (7, 9)]]

    user.keys(*["Ctrl+Z"] * 4)
    assert turns(user) == found
    user.keys(*["Ctrl+Shift+Z"] * 4)
    assert turns(user) == corrected


def test_the_number_of_speakers_is_set_afterwards(user):
    user.open("one.wav")
    user.menu("Edit", "Number of speakers…")
    user.answer("1")
    assert turns(user) == [[(0, 9)]]


def test_an_emotion_is_corrected_by_keyboard_alone(user):
    user.keys("Ctrl+1", "Down", "Down", "F6", "F6", "Down", "Down", "Down", "Right", "Ctrl+R")
    user.pick("Emotion", "sad")
    [emotions] = user.lanes("emotion")
    assert [(s.label, s.confirmed) for s in emotions.segments] == [("sad", True), ("angry", False)]
    assert user.window.tree.item("Emotions", "sad")


def test_solo_mute_and_skip_silence_choose_what_is_heard(user, capture):
    user.open("one.wav")

    def heard():
        user.click(user.timeline.waveform, QPoint(user.at(0).x(), 8))
        capture.clear()
        user.keys("Space")
        user.hear_out()
        return pitches(capture), len(np.trim_zeros(capture.mono())) / 16_000

    assert heard() == ([tones.ANNA, tones.BERT, tones.ANNA], pytest.approx(10, abs=0.2))
    user.keys("Ctrl+K")
    assert heard()[1] == pytest.approx(9.3, abs=0.2)
    user.keys("F6", "Down", "Down", "M")
    assert heard()[0] == [tones.ANNA]
    user.keys("F6", "S")
    assert heard()[0] == [tones.BERT]


def test_the_playhead_follows_and_steps_by_turns(user, capture):
    capture.hold()
    user.open("one.wav")
    user.keys("Ctrl+=", "Ctrl+=", "Space")
    capture.advance(0.5)
    view = user.timeline.view
    user.wait(lambda: view.playhead > 0.05)
    user.keys("Ctrl+Right")
    capture.advance(0.5)
    user.wait(lambda: view.playhead >= 4)
    assert view.start <= view.playhead <= view.end
    user.keys("Space")
    assert user.playback.span and not user.playback.playing


def test_five_seconds_back_and_forward(user, capture):
    capture.hold()
    user.open("one.wav")
    user.keys(".")
    assert user.timeline.view.playhead == 5
    user.keys("Space", "Space", ",")
    assert user.timeline.view.playhead == user.playback.player.position.seconds < 4


def test_a_queue_takes_the_timeline_along_across_recordings(user, capture):
    capture.hold()
    user.choose("People", user.library.people.all()[0].label)
    capture.advance(6)
    user.wait(lambda: user.timeline.opened.entry.path == user.playback.queue.spans[-1].path)
    capture.release()
    user.hear_out()
    assert pitches(capture) == [tones.ANNA]
    assert user.timeline.opened.entry.path == user.playback.queue.spans[-1].path


@pytest.mark.parametrize("in_lane", [False, True])
def test_i_and_o_mark_a_span_and_correct_nothing(user, in_lane):
    user.open("one.wav")
    user.window.space.preferences.play_on_click = False
    lane, view = user.lanes("speaker")[0] if in_lane else None, user.timeline.view
    user.click(user.timeline.lanes if in_lane else user.timeline.waveform, user.at(0.5, lane))
    for time, key in ((1, "I"), (5, "O")):
        view.move_playhead(time)
        user.keys(key)
    assert (user.timeline.selected.start, user.timeline.selected.end) == (1, 5)
    assert user.library.history.next_undo() is None


def test_with_shift_they_move_a_segments_edges(user):
    user.open("one.wav")
    user.click(user.timeline.waveform, user.at(3))
    user.keys("Shift+O")
    assert turns(user) == [[(0, 3), (7, 9)], [(3, 7)]]


def test_someone_is_said_to_speak_at_the_same_time(user):
    user.open("one.wav")
    user.mark(5, 6)
    user.right_click(
        user.timeline.waveform, user.at(5.5), "Who speaks", "At the same time", user.lanes("speaker")[0].title
    )
    assert turns(user) == [[(0, 4), (5, 6), (7, 9)], [(4, 7)]]


def test_a_change_reloads_only_what_it_touches(user, monkeypatch):
    user.open("one.wav")
    read, other = [], user.library.show()[0].recording
    real = user.library.recordings.timeline
    monkeypatch.setattr(user.library.recordings, "timeline", lambda number: read.append(number) or real(number))
    for recording in (other, user.timeline.opened.entry.recording):
        user.window.space.edit(lambda recording=recording: user.library.marks.star(recording))
        user.settle()
    assert read == [recording] and user.window.tree.item("Starred")


def test_bangs_do_not_flatten_an_hour_of_talk_nor_does_noise_fill_a_quiet_night():
    random, edges = np.random.default_rng(0), np.linspace(0, 3600, 1001)
    talk, night = random.uniform(0, 0.1, 180_000), np.full(180_000, 0.002)
    talk[::2000] = night[::2000] = 0.9
    assert np.median(Outline(talk).columns(edges)[0]) > 0.6
    assert np.median(Outline(night).columns(edges)[0]) < 0.1
