from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.engine.grid import RATE
from organizer.engine.timeline import Segment, crop, subtract, total
from organizer.engine.words.windows import LONGEST, PAD, windows
from tests.words.speech import Talk

NOISE = np.random.default_rng(0).normal(0, 0.1, 150 * RATE).astype(np.float32)
SPANS = st.builds(
    lambda start, length, label: Segment(start / 1000, (start + length) / 1000, label),
    st.integers(0, 160_000),
    st.integers(1, 70_000),
    st.sampled_from("AB"),
)


@given(st.lists(SPANS, max_size=8), st.lists(SPANS, max_size=3))
@settings(max_examples=60)
def test_windows_hold_all_the_speech_once_and_nothing_that_is_excluded(turns, excluded):
    talk = Talk(NOISE, turns)
    found = list(windows(talk.read, turns, excluded))
    spans = [span for window in found for span in window.spans()]
    wanted = crop(subtract(turns, excluded), [Segment(0, 150)])
    allowed = [Segment(turn.start - PAD - 0.02, turn.end + PAD + 0.02) for turn in turns]
    assert all(0 < len(window) <= LONGEST for window in found) and all(a.end <= b.start for a, b in pairwise(spans))
    assert all(left.duration < 0.04 for left in subtract(wanted, spans))
    assert total(crop(talk.reads, excluded)) < 1e-6 and not subtract(talk.reads, allowed)
    for window in found:
        heard = [talk.read(span.start, span.end) for span in window.spans()]
        assert np.array_equal(window.samples.ravel(), np.concatenate(heard))


def test_a_long_turn_is_cut_in_its_pauses():
    samples = NOISE[: 70 * RATE].copy()
    for start in (10, 24, 50):
        samples[start * RATE : start * RATE + RATE // 2] /= 100
    first, second, _ = windows(Talk(samples, []).read, [Segment(0, 70)])
    assert 24.1 < first.spans()[-1].end < 24.4 and 50.1 < second.spans()[-1].end < 50.4
