"""The class and sound tracks of the full method, through the real encoder."""

import numpy as np
import pytest
import soundfile

from organizer.engine.analysis import analyze
from organizer.engine.blocks import blocks_of
from organizer.engine.features import encoder
from organizer.engine.grid import RATE
from organizer.engine.timeline import Segment, crop, labelled, total
from tests.sounds.hearing import labels, noise, sound, tracks
from training import augment

pytestmark = pytest.mark.usefixtures("whisper")


@pytest.fixture(scope="module")
def talk(corpus):
    """Six seconds with no pause."""
    return augment.at_level(corpus.read(corpus.CORPUS / "conversations" / "ami_trn03.flac")[9 * RATE : 15 * RATE], -25)


def test_the_encoder_hears_no_gain_and_little_of_the_place_in_its_window():
    beat = np.tile(noise(0.5, -20) * np.hanning(RATE // 2), 10)
    loud, quiet = (next(blocks_of(beat * gain)).once(encoder.pooled) for gain in (30, 0.01))
    other = next(blocks_of(np.sin(np.arange(5 * RATE) / 9))).once(encoder.pooled)
    apart = np.linalg.norm(loud - other)
    assert np.linalg.norm(loud - quiet) < 0.05 * apart
    assert np.linalg.norm(loud - loud.mean(axis=0)) < 0.4 * apart


@pytest.mark.parametrize("seconds", [0.001, 0.05, 0.6, 6])
def test_digital_silence_is_silence(seconds):
    classes, sounds = tracks(np.zeros(round(seconds * RATE)))
    assert (labels(classes), sounds) == (["silence"], [])


@pytest.mark.parametrize(("decibels", "label"), [(-70, "silence"), (-20, "environment")])
def test_hiss_alone_is_judged_by_its_level(decibels, label):
    assert labels(tracks(noise(12, decibels))[0]) == [label]


@pytest.mark.parametrize("gain", [-50, 0, 45])
def test_talk_is_speech_and_room_tone_is_silence_at_any_gain(talk, gain):
    samples = np.concatenate([talk, np.zeros(round(3.2 * RATE)), talk]) + noise(15.2, -60)
    classes, _ = tracks(samples * 10 ** (gain / 20))
    assert labels(classes) == ["speech", "silence", "speech"]
    assert (classes[1].start, classes[1].end) == pytest.approx((6, 9.2), abs=0.3)


@pytest.mark.parametrize("start", [5.0, 5.2, 5.4])
def test_a_pause_under_a_second_is_not_silence(talk, start):
    samples = np.concatenate([talk[: round(start * RATE)], np.zeros(round(0.8 * RATE)), talk])
    assert labels(tracks(samples)[0]) == ["speech"]


def test_neither_a_quiet_talker_nor_soft_rain_is_silence(corpus, talk):
    rain = sound(corpus, 8, -58, label="heavy-rain")
    classes, sounds = tracks(np.concatenate([talk, talk / 40, rain]))
    assert labels(classes) == ["speech", "environment"]
    assert classes[1].start == pytest.approx(12, abs=0.5)
    assert "applause" not in labels(sounds)


def test_sound_above_8_khz_is_not_silence_but_hiss_there_is():
    treble = np.repeat([1e-9, 1e-3, 1e-9], 400)
    classes, _ = tracks(noise(12, -80), treble)
    assert labels(classes) == ["silence", "environment", "silence"]
    white = np.random.default_rng(0).normal(0, 1e-3, 6 * RATE)
    assert labels(tracks(white, 2e-6)[0]) == ["silence"]


def test_a_bat_in_a_file_sampled_at_96_khz_is_environment(tmp_path):
    time = np.arange(9 * 96_000) / 96_000
    calls = 0.05 * np.sin(2 * np.pi * 40_000 * time) * np.sin(np.pi * 8 * time) ** 2 * ((time > 3) & (time < 6))
    soundfile.write(tmp_path / "bat.wav", calls + np.random.default_rng(0).normal(0, 1e-4, len(time)), 96_000)
    classes = analyze(tmp_path / "bat.wav", offline=True).timeline["class"]
    assert labels(classes) == ["silence", "environment", "silence"]
    assert (classes[1].start, classes[1].end) == pytest.approx((3, 6), abs=0.5)


def test_clipped_talk_is_speech(talk):
    assert labels(tracks((talk * 30).clip(-1, 1))[0]) == ["speech"]


def test_a_song_gets_no_speaker(corpus):
    timeline = analyze(corpus.clips("train", label="vocal_folk")[0].path, offline=True).timeline
    assert "music" in labels(timeline["class"])
    assert timeline["speaker"] == []


def test_speech_over_music_is_speech_with_both_sounds(corpus, talk):
    music = sound(corpus, 16, -33, label="instrumental_pop_rock")
    classes, sounds = tracks(music + np.pad(talk, 5 * RATE))
    assert labels(classes) == ["music", "speech", "music"]
    assert (classes[1].start, classes[1].end) == pytest.approx((5, 11), abs=0.5)
    assert total(labelled(sounds, "music")) > 15


@pytest.mark.parametrize(("label", "name"), [("clapping", "applause"), ("laughing", "laughter"), ("rooster",) * 2])
def test_a_sound_between_talk_is_found_where_it_is(corpus, talk, label, name):
    _, sounds = tracks(np.concatenate([talk, sound(corpus, 5, corpus="esc50", label=label), talk]))
    assert set(labels(sounds)) == {"speech", name}
    assert total(crop(labelled(sounds, name), [Segment(5.5, 11.5)])) == total(labelled(sounds, name))
