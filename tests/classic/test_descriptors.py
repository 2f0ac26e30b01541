"""Each descriptor against its definition, worked out by other means, or against a signal whose value is known."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

from organizer.engine.blocks import blocks_of
from organizer.engine.features import cepstra, descriptors, spectrum, texture
from organizer.engine.features.windows import moving_mean
from organizer.engine.grid import HOP, RATE

TIME = np.arange(4 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(0, 0.1, len(TIME))
FRAME = 200


def block_of(samples):
    [block] = blocks_of(samples)
    return block


def column(samples, name):
    """Away from the ends."""
    return descriptors.descriptors(block_of(samples))[120:-120, descriptors.NAMES.index(name)]


def tone(hertz):
    return np.sin(2 * np.pi * hertz * TIME)


def voice(hertz):
    return sum(tone(hertz * k) / k for k in range(1, 8))


def frame_power(samples):
    frame = samples[(FRAME - 1) * HOP : (FRAME + 2) * HOP]
    return np.abs(np.fft.rfft(frame * scipy.signal.get_window("hann", len(frame)), 512)) ** 2


def test_mfccs_are_the_cosine_transform_of_log_mel_power():
    logs = np.log(frame_power(NOISE) @ spectrum.mel_filters(40))
    expected = [np.sqrt(2 / 40) * logs @ np.cos(np.pi * k * (np.arange(40) + 0.5) / 40) for k in range(1, 24)]
    assert cepstra.mfcc(block_of(NOISE))[FRAME, 1:] == pytest.approx(expected, abs=1e-3)


def test_derivatives_are_savitzky_golay_slopes():
    values = NOISE[:300].reshape(100, 3)
    expected = scipy.signal.savgol_filter(values, 5, 1, deriv=1, axis=0, mode="nearest")
    assert cepstra.derivative(values) == pytest.approx(expected)


def test_a_moving_mean_is_the_weighted_average_of_what_is_in_reach():
    values, weights = NOISE[:20].reshape(10, 2), np.arange(1.0, 11)
    spans = [slice(max(0, row - 1), row + 3) for row in range(10)]
    expected = np.array([np.average(values[span], axis=0, weights=weights[span]) for span in spans])
    assert moving_mean(values, 1, 2, weights) == pytest.approx(expected, abs=1e-6)


def test_energy_and_crest_factor_of_a_sine():
    assert column(0.1 * tone(1000), "energy") == pytest.approx(10 * np.log10(0.005), abs=0.05)
    assert column(tone(1000), "crest_factor") == pytest.approx(np.sqrt(2), abs=0.01)


def test_rumble_and_a_constant_offset_are_not_energy():
    assert column(0.1 * tone(1000) + 0.1 * tone(25) + 0.1, "energy") == pytest.approx(-23.0, abs=0.3)


@pytest.mark.parametrize("hertz", [90, 137, 220, 440, 700])
def test_lag_is_the_period(hertz):
    assert column(voice(hertz), "lag") == pytest.approx(1000 / hertz, rel=0.02)


@pytest.mark.parametrize("share", [0.6, 0.8, 1.0])
def test_harmonic_ratio_is_the_share_of_power_that_is_periodic(share):
    samples = voice(250) / voice(250).std() * np.sqrt(share) + NOISE / NOISE.std() * np.sqrt(1 - share)
    assert column(samples, "harmonic_ratio").mean() == pytest.approx(share, abs=0.06)


def test_two_equal_tones_two_octaves_apart_spread_one_octave():
    assert column(tone(750) + tone(3000), "spectral_spread") == pytest.approx(1, abs=0.01)


def test_noise_likeness_is_the_correlation_with_the_smoothed_spectrum():
    magnitude = np.sqrt(frame_power(voice(200) + NOISE))
    smooth, reach = (scipy.ndimage.gaussian_filter1d(x, 3, mode="constant") for x in (magnitude, np.ones(257)))
    found = column(voice(200) + NOISE, "noise_likeness")[FRAME - 120]
    assert found == pytest.approx(np.corrcoef(magnitude, smooth / reach)[0, 1], abs=1e-3)


def test_power_variance_and_low_energy_ratio_of_a_tone_that_drops_20_db_for_half_of_each_second():
    samples = tone(1000) * np.where(TIME % 1 < 0.5, 1, 0.1)
    assert column(samples, "power_variance") == pytest.approx(100, rel=0.05)
    assert column(samples, "low_energy_ratio") == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("rate", [2, 4, 8])
def test_fluctuation_gravity_is_the_rate_of_a_tremolo(rate):
    samples = voice(200) * (1 + 0.5 * tone(rate)) ** (1 / 0.6)  # so that loudness, not amplitude, is a sine
    assert column(samples, "fluctuation_gravity") == pytest.approx(rate, abs=0.3)


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_texture_does_not_depend_on_level(gain):
    samples = voice(150) * (1.1 + tone(3)) / 10 + NOISE / 10
    assert texture.texture(block_of(samples * gain)) == pytest.approx(texture.texture(block_of(samples)), abs=0.05)


@pytest.mark.parametrize("samples", [np.zeros(1), np.zeros(RATE), np.ones(800), NOISE[:800] * 300])
def test_texture_is_finite_for_scraps_and_silence(samples):
    assert np.isfinite(texture.texture(block_of(samples)).astype(np.float16)).all()
