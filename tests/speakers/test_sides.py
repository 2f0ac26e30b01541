"""Channels and tracks as evidence of who speaks. One reader plays every part, so that voices tell nothing."""

import numpy as np
import pytest
import soundfile

from organizer.engine.audio.source import Source
from organizer.engine.blocks import blocks
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.speakers.voiceprint import VoiceDiarizer
from organizer.engine.timeline import Segment, crop, total
from tests.audio.talk import ffmpeg
from training.speakers.lifelike import lifelike

SECONDS, TURN = 48, 6
TIME = np.arange(SECONDS * RATE) / RATE


@pytest.fixture(scope="module")
def reading(corpus):
    return lifelike("monologue", 0, tuning=True).samples[: len(TIME)]


def turns_in(path):
    evidence = measure(blocks(Source(path).pieces()), [diarizer := VoiceDiarizer()])
    return diarizer.diarize(evidence, [Segment(0, evidence.duration)])


def saved(path, channels):
    soundfile.write(path, np.transpose(channels), RATE)
    return path


def in_turn(reading, people, bleed):
    return [reading * np.where(TIME // TURN % people == own, 1, bleed) for own in range(people)]


def assert_take_turns(turns, people):
    for start in range(0, SECONDS, TURN):
        own = crop(turns, [Segment(start + 0.3, start + TURN - 0.3)])
        assert total(t for t in own if t.label == f"Speaker {start // TURN % people + 1}") > 0.9 * total(own) > 0


@pytest.mark.parametrize(("people", "bleed"), [(2, 0), (2, 0.25), (4, 0.1)])
def test_each_microphone_is_a_speaker(reading, tmp_path, people, bleed):
    assert_take_turns(turns_in(saved(tmp_path / "a.wav", in_turn(reading, people, bleed))), people)


def test_a_microphone_may_be_so_much_louder_that_it_is_always_the_loudest(reading, tmp_path):
    left, right = in_turn(reading, 2, 0.3)
    assert_take_turns(turns_in(saved(tmp_path / "a.wav", [left, 0.2 * right])), 2)


def test_a_mono_part_at_the_start_is_no_side(reading, tmp_path):
    channels = [np.where(TIME < 12, reading, own) for own in in_turn(reading, 2, 0)]
    assert len({turn.label for turn in turns_in(saved(tmp_path / "a.wav", channels))}) == 2


def test_each_stereo_track_is_a_speaker(reading, tmp_path):
    sides = [[own, own] for own in in_turn(reading, 2, 0)]
    assert_take_turns(turns_in(ffmpeg(tmp_path / "a.mka", "-ar 44100 -c:a flac", *sides)), 2)


@pytest.mark.parametrize(
    "balance",
    [0 * TIME, 0 * TIME + 12, np.where(TIME < 20, 40, -40), np.abs(TIME % 16 - 8) * 2.5 - 10],
    ids=["the same on both", "a safety copy", "plugged in elsewhere", "walking about"],
)
def test_one_person_stays_one(reading, tmp_path, balance):
    gains = 10 ** (np.minimum([balance, -balance], 0) / 20)
    assert {turn.label for turn in turns_in(saved(tmp_path / "a.wav", reading * gains))} == {"Speaker 1"}
