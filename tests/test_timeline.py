"""The timeline algebra agrees with sets of whole seconds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from organizer.engine.grid import rows
from organizer.engine.runs import to_segments
from organizer.engine.timeline import Segment, crop, gaps, merge, paint, subtract, total, union

segment = st.builds(lambda a, n, label: Segment(a, a + n, label), st.integers(0, 30), st.integers(1, 9), st.just("a"))
segments = st.lists(segment, max_size=8)
states = st.lists(st.integers(0, 2), min_size=1, max_size=40).map(np.array)


def seconds(track):
    return {second: s.label for s in track for second in range(int(s.start), int(s.end))}


def track_of(values):
    return to_segments(values, [None, "a", "b"], step=1, duration=len(values))


@given(segments)
def test_union_covers_the_same_time_once(these):
    assert seconds(union(these)).keys() == seconds(these).keys()
    assert total(union(these)) == len(seconds(these))


@given(segments, segments)
def test_crop_subtract_and_gaps_are_set_operations(these, those):
    assert seconds(crop(these, those)).keys() == seconds(these).keys() & seconds(those).keys()
    assert seconds(subtract(these, those)).keys() == seconds(these).keys() - seconds(those).keys()
    assert seconds(gaps(these, 5, 25)).keys() == set(range(5, 25)) - seconds(these).keys()


@given(states, states)
def test_paint_wins_and_leaves_no_overlap(under, over):
    painted = paint(track_of(under), track_of(over))
    assert seconds(painted) == seconds(track_of(under)) | seconds(track_of(over))
    assert total(painted) == len(seconds(painted))


@given(states)
def test_runs_become_segments(values):
    assert seconds(track_of(values)) == {i: " ab"[value] for i, value in enumerate(values) if value}
    assert merge(track_of(values)) == track_of(values)


def test_merge_bridges_a_short_pause_but_not_another_label():
    turns = [Segment(0, 3, "a", 1.0), Segment(3.5, 4.5, "a", 0.6), Segment(4.6, 4.8, "b"), Segment(4.9, 6, "a")]
    merged = merge(turns, gap=1)
    assert [(s.start, s.end, s.label) for s in merged] == [(0, 4.5, "a"), (4.6, 4.8, "b"), (4.9, 6, "a")]
    assert merged[0].confidence == pytest.approx(0.9)


def test_a_span_always_has_a_row():
    assert rows(1.0, 2.0) == slice(2, 4)
    assert rows(0.0, 0.05) == slice(0, 1)
