import shutil

import numpy as np
import pytest
import soundfile

from benchmarks.window import samples
from tests.library import tones


@pytest.fixture
def similar(user):
    user.press("Find similar")
    return user.window.similar


def test_a_file_from_outside_is_searched_for_and_not_imported(user, similar, tmp_path):
    user.drop(tones.write(tmp_path / "outside.wav", (tones.MUSIC, 2)), on=similar)
    best = similar.matches.items[0]
    assert (best.path.name, round(best.start)) == ("two.wav", 0)
    assert len(user.browser.recordings.items) == 2
    user.click_cell(similar.matches, 0, column=0)
    assert user.timeline.opened.entry.path == best.path
    assert user.playback.queue.spans == [best]


def test_a_file_that_is_not_audio_says_so_in_the_panel(user, similar, tmp_path):
    (tmp_path / "empty.mp3").touch()
    user.drop(tmp_path / "empty.mp3", on=similar)
    assert similar.matches.placeholder == "The file is empty."


def test_the_class_and_the_filters_narrow_the_matches(user, similar):
    user.open("one.wav")
    user.mark(0.5, 3.5)
    assert all(span.confidence >= 0.5 for span in similar.matches.items)
    user.click(similar.more)
    assert {span.label for span in similar.matches.items} >= {"speech", "music"}
    user.press("Same class")
    assert {span.label for span in similar.matches.items} == {"speech"}
    user.choose("Folders", "talks", "later")
    user.press("Only where the filters match")
    assert {span.path.name for span in similar.matches.items} == {"two.wav"}


def test_when_nothing_is_close_it_says_so_and_the_nearest_are_a_click_away(user, similar, tmp_path):
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, 32_000), 16_000)
    user.drop(tmp_path / "hiss.wav", on=similar)
    assert (similar.matches.items, similar.export.isEnabled()) == ([], False)
    assert similar.matches.placeholder.startswith("Nothing is close")
    user.press("Show the nearest anyway")
    assert 0 < max(span.confidence for span in similar.matches.items) < 0.5
    user.press("Show only close ones")
    assert similar.matches.items == []


def test_a_match_says_who_speaks_and_follows_a_new_name(user, similar):
    user.open("one.wav")
    user.mark(0.5, 3.5)
    person = user.library.recordings.timeline(similar.example.recording)["speaker"][0].person
    user.window.space.edit(lambda: user.library.people.rename(person, "<b>Anna"))
    user.settle()
    assert user.column(similar.matches, 0)[0] == "<b>Anna"


def test_not_like_this_one_sends_a_match_down(user, similar):
    user.open("one.wav")
    user.mark(0.5, 3.5)
    first = similar.matches.items[0]
    user.click_cell(similar.matches, 0, column=2)
    assert not any(span.recording == first.recording and span.overlap(first) for span in similar.matches.items[:1])
    user.press("Take back 1 answer")
    assert similar.matches.items[0] == first


def test_duplicates_groups_and_the_map_lead_to_the_audio(corpus, sit_down, tmp_path):
    [path] = samples.field(tmp_path / "Field", 3)
    audio, rate = soundfile.read(path)
    soundfile.write(path.with_name("quieter.wav"), audio[5 * rate :] / 2, rate)
    shutil.copy(path, path.with_name("copy.flac"))
    user = sit_down()
    user.drop(path.parent)

    user.choose("Duplicates")
    copy, other = user.column(user.window.duplicates.pairs, 2)
    assert copy == "an exact copy"
    assert "another format, 6 dB" in other
    user.click_cell(user.window.duplicates.pairs, 0)
    assert user.timeline.opened
    user.shot("duplicates")

    user.choose("Sound map")
    assert user.window.map.map.isVisible()
    user.shot("map")
    circled = user.library.similar.map()[:3]
    user.window.map.map.lassoed.emit(circled)
    user.settle()
    assert [span.start for span in user.browser.moments.items] == [point.clip.start for point in circled]
    user.press("Remove the filter From the map")

    user.choose("Groups")
    user.choose("Groups", user.window.tree.item("Groups").child(0).text(0))
    assert user.browser.moments.items
    assert "Typical" in user.playback.queue.title


def test_a_match_that_has_no_name_says_so(corpus, sit_down, tmp_path):
    user = sit_down()
    user.drop(*samples.field(tmp_path / "Field", 3))
    user.mark(1, 4)
    user.press("Find similar")
    user.click(user.window.similar.more)
    assert "Unnamed sound" in user.column(user.window.similar.matches, 0)


def test_a_voices_many_turns_in_one_recording_do_not_crowd_out_its_other_recordings(
    corpus, sit_down, tmp_path, monkeypatch
):
    monkeypatch.setattr("organizer.ui.similar.panel.MATCHES", 4)
    truth = samples.interviews(tmp_path / "talks", 3, questions=6)
    user = sit_down()
    user.drop(tmp_path / "talks")
    user.click(user.timeline.lanes, user.timeline.lanes.centre_of(host := user.lanes("speaker")[0], host.segments[0]))
    user.press("Find similar")
    matches = user.window.similar.matches.items
    assert len({(span.path, span.start) for span in matches}) == 4 and {span.path for span in matches[:3]} == set(truth)
