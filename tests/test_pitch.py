import numpy as np
import pytest
import scipy.signal

from organizer.engine.blocks import blocks_of
from organizer.engine.emotion.classic import ProsodicEmotion
from organizer.engine.features import pitch, prosody
from organizer.engine.grid import HOP, RATE
from organizer.engine.measure import measure
from organizer.engine.timeline import Segment
from training import augment


def vowel(f0, gain=1.0):
    """An /a/ whose pitch follows `f0`, which has a value for each sample."""
    phase = 2 * np.pi * np.cumsum(f0) / RATE
    samples = gain * sum(np.cos(n * phase) / n * (n * f0 < 4000) for n in range(1, int(4000 / f0.min()) + 1))
    for formant, width in ((700, 90), (1200, 110), (2600, 160)):
        radius = np.exp(-np.pi * width / RATE)
        samples = scipy.signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * formant / RATE), radius**2], samples)
    return (0.1 * samples / samples.std()).astype(np.float32)


def steady(hertz, seconds=1.0):
    return vowel(np.full(round(seconds * RATE), float(hertz)))


def described(samples):
    evidence = measure(blocks_of(samples), [ProsodicEmotion()])
    return dict(zip(prosody.NAMES, prosody.features(evidence, [Segment(0, evidence.duration)])[0], strict=True))


CHANNELS = {
    "clean": lambda samples: samples,
    "noisy": lambda samples: augment.mix(samples, np.random.default_rng(0).standard_normal(RATE, np.float32), 15),
    "telephone": augment.telephone,
    "faint": lambda samples: samples * np.float32(0.001),
    "offset": lambda samples: samples + np.float32(0.3),
}


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("hertz", [55, 82.4, 123, 220, 345, 590])
def test_finds_a_known_pitch(hertz, channel):
    contour = pitch.track(CHANNELS[channel](steady(hertz))).contour
    assert np.mean(np.abs(contour / hertz - 1) < 0.01) > 0.85
    assert np.median(contour) == pytest.approx(hertz, rel=0.002)


def test_follows_a_glide():
    f0 = np.geomspace(100, 300, RATE)
    contour = pitch.track(vowel(f0)).contour
    assert contour[5:-5] == pytest.approx(f0[HOP // 2 :: HOP][5:-5], rel=0.02)


def test_only_the_vowel_is_voiced():
    noise = 0.1 * np.random.default_rng(1).standard_normal(RATE, np.float32)
    voiced = np.flatnonzero(pitch.track(np.concatenate([noise, steady(140), np.zeros(RATE, np.float32)])).contour)
    assert (voiced[0], voiced[-1], len(voiced)) == pytest.approx((100, 200, 100), abs=5)


def test_jitter_and_shimmer_tell_their_own_perturbation():
    cycles = np.random.default_rng(2).standard_normal(130).repeat(128)[64 : RATE + 64]  # steps between the pulses
    plain = described(steady(125))
    jittery = described(vowel(125 * (1 + 0.02 * cycles)))
    shimmery = described(vowel(np.full(RATE, 125.0), 1 + 0.15 * cycles))
    assert plain["Jitter"] < 0.001 and plain["Shimmer"] < 0.01
    assert 0.004 < jittery["Jitter"] < 0.02
    assert shimmery["Shimmer"] > 0.03 and shimmery["Jitter"] < jittery["Jitter"] / 2


def test_features_of_a_rise_a_pause_and_a_fall():
    rise, fall = vowel(np.linspace(120, 180, RATE)), vowel(np.linspace(200, 160, RATE // 2))
    found = described(np.concatenate([rise, np.zeros(RATE // 2, np.float32), fall]))
    assert len(found) == 46
    expected = {"Mean": 160, "Max": 200, "Min": 120, "GDrisemax": 60, "GDfallmax": 40, "Vmax": 1, "Smax": 0.5}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.12)
    assert found["Sratio"] == pytest.approx(1 / 3, abs=0.04)
    assert found["GDmaxriseav"] == pytest.approx(60 / 150, rel=0.15)


def test_only_the_levels_depend_on_the_gain():
    samples = vowel(np.linspace(120, 180, RATE), np.linspace(0.3, 1, RATE))
    loud, quiet = described(samples), described(samples * np.float32(0.1))
    for name in prosody.NAMES:
        assert quiet[name] == pytest.approx(loud[name] - 20 * (name in prosody.LEVELS), rel=0.02, abs=0.01), name


@pytest.mark.parametrize("samples", [np.zeros(RATE), np.full(800, 0.5), np.zeros(1)])
def test_no_voice_gives_zeros(samples):
    assert not any(described(samples).values())
