import numpy as np
import pytest
import soundfile

from organizer.engine.audio import views
from organizer.engine.features.waveform import PEAK_STEP
from tests.media import beeps


def saved(tmp_path, samples, rate):
    soundfile.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    return tmp_path / "a.wav"


def test_the_outline_peaks_where_the_sound_is(tmp_path):
    peaks = np.concatenate(list(views.outline(saved(tmp_path, beeps(9.01, [6]), 48_000))))
    assert len(peaks) == 451
    assert (peaks.argmax() * PEAK_STEP, peaks.max()) == pytest.approx((6.04, 0.5), abs=0.01)


def test_the_envelope_holds_the_extremes_and_at_last_the_samples(tmp_path):
    samples = beeps(12, [3, 5.95])
    path = saved(tmp_path, samples, 48_000)
    low, high = views.envelope(path, 2, 11, 30)
    columns = samples[96_000:528_000].reshape(30, -1)
    assert np.array_equal([low, high], [columns.min(axis=1), columns.max(axis=1)])
    assert np.array_equal(views.envelope(path, 3, 3.01, 1000)[0], samples[144_000:144_480])


@pytest.mark.parametrize("glimpses", [False, True])
def test_the_spectrogram_shows_the_full_band(tmp_path, monkeypatch, glimpses):
    if glimpses:
        monkeypatch.setattr(views, "_SEEK_COST", 0)
    time = np.arange(10 * 96_000) / 96_000
    path = saved(tmp_path, 0.1 * np.sin(2 * np.pi * 40_200 * time) * (time > 5), 96_000)
    decibels, top = views.spectrogram(path, 0, 10, 50, 100)
    assert (decibels.shape, top) == ((50, 100), 48_000)
    assert decibels[:24].max() < -139
    assert set(decibels[26:].argmax(axis=1)) == {83}
    assert decibels[26:, 83] == pytest.approx(-20, abs=1.5)
