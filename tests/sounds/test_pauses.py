import numpy as np
import pytest

from organizer.engine.blocks import blocks_of
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.sounds.pauses import class_track


def track(cells, quiet_from, quiet_to):
    """Of five seconds of noise with one quiet stretch, whose cells have the classes that `cells` spells in digits."""
    samples = np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
    samples[round(quiet_from * RATE) : round(quiet_to * RATE)] /= 100
    segments = class_track(np.array(list(cells), int), np.ones(10), measure(blocks_of(samples), []))
    return [(segment.label, segment.start) for segment in segments]


@pytest.mark.parametrize("cells", ["1111002222", "1110000222", "1111000222"])
def test_the_edges_of_a_silence_follow_the_waveform_from_either_side(cells):
    assert track(cells, 1.7, 3.2) == [("speech", 0), ("silence", 1.7), ("music", 3.2)]


def test_a_pause_under_a_second_goes_to_what_it_follows_or_at_the_start_to_what_follows_it():
    assert track("1111002222", 2.1, 2.9) == [("speech", 0), ("music", 2.9)]
    assert track("0022222222", 0, 0.9) == [("music", 0)]


def test_silence_does_not_spread_into_a_sound_that_is_no_louder():
    assert track("0000333333", 0, 5) == [("silence", 0), ("environment", 2)]
