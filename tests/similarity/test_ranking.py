import numpy as np
import pytest

from organizer.engine.similarity import ranking
from organizer.engine.similarity.ranking import Ranking


def spans(clips, count=None, within=None, *, every_span=False):
    answer = Ranking(count, within, every_span=every_span)
    answer.consider(np.array([(*clip, 3) for clip in clips], ranking.CANDIDATE))
    return [(hit.recording, hit.start, hit.end, hit.distance) for hit in answer.hits()]


RAIN = [(1, 0, 5, 0.8), (1, 4, 9, 0.22), (1, 8, 13, 0.2), (1, 12, 17, 0.25), (1, 16, 21, 0.7), (1, 40, 45, 0.3)]


def test_each_recording_gives_its_best_span_with_its_close_neighbours():
    assert spans([*RAIN, (2, 0, 5, 0.1)]) == [(2, 0, 5, 0.1), (1, 4, 17, 0.2)]


def test_every_span_gives_the_other_hits_too_and_none_overlap():
    assert spans(RAIN, every_span=True) == [(1, 4, 17, 0.2), (1, 40, 45, 0.3)]


def test_a_short_sound_keeps_its_own_edges():
    assert spans([(1, 10, 15, 0.25), (1, 12, 13, 0.2)], every_span=True) == [(1, 12, 13, 0.2)]


def test_count_and_range_both_limit_the_answer():
    clips = [(recording, 0, 5, recording / 10) for recording in range(1, 9)]
    assert [hit[0] for hit in spans(clips, count=2, within=0.55)] == [1, 2]
    assert [hit[0] for hit in spans(clips, count=7, within=0.35)] == [1, 2, 3]


def test_an_answer_is_stable_only_when_it_is_full_and_unchanged():
    answer = Ranking(2, None, every_span=False)
    rounds = [[(1, 0.3)], [], [(2, 0.5)], [(3, 0.4)], [(4, 0.9)]]
    batches = [np.array([(r, 0, 5, far, 3) for r, far in each], ranking.CANDIDATE) for each in rounds]
    assert [answer.consider(batch) for batch in batches] == [False, False, False, False, True]


def test_a_counter_example_pushes_back_only_what_is_nearer_to_it():
    distances = ranking.refined(np.array([[0.3, 0.4]]), np.array([[0.1, 0.9]]))
    assert distances[0] > distances[1] == pytest.approx(0.4)


def test_expansion_draws_in_the_neighbours_of_a_match_and_leaves_a_copy_first():
    copy, like_both, like_query_alone = ranking.expanded(
        np.array([0.0, 0.5, 0.5]), np.array([[0.3, 0.1, 0.9]]), np.array([0.3])
    )
    assert copy == 0 < like_both < 0.5 < like_query_alone
