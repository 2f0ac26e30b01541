from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from organizer.engine.blocks import blocks_of
from organizer.engine.decide import emotions
from organizer.engine.emotion import utterances
from organizer.engine.emotion.classic import ProsodicEmotion, ProsodicGender
from organizer.engine.emotion.knn import squared_distances, votes
from organizer.engine.emotion.relative import RelativeEmotion
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.stages import Baseline
from organizer.engine.timeline import Segment, total
from organizer.engine.tracks import EMOTIONS
from training import augment
from training.emotion.selection import floating_search, select


@pytest.fixture(scope="module")
def full(whisper):
    return RelativeEmotion()


@pytest.fixture(params=["classic", "full"])
def judge(request):
    return ProsodicEmotion() if request.param == "classic" else request.getfixturevalue("full")


def described(judge, recordings):
    """One row for each recording."""
    heard = [measure(blocks_of(samples), [judge]) for samples in recordings]
    return np.vstack([judge.describe(evidence, [Segment(0, evidence.duration)]) for evidence in heard])


def labels(judge, features, **baseline):
    return np.array([emotion for emotion, _ in judge.judge(features, Baseline(**baseline))])


def talk(*seconds):
    """Noise and pauses, in turn."""
    rng = np.random.default_rng(0)
    parts = [rng.normal(0, 0.001 if n % 2 else 0.1, round(length * RATE)) for n, length in enumerate(seconds)]
    return measure(blocks_of(np.concatenate(parts)), [])


def test_turns_are_cut_in_their_pauses_but_not_between_words():
    cut = utterances.cut(talk(2, 0.1, 1, 0.6, 2.5, 0.4, 2), [Segment(0, 8.6, "Anna")])
    assert [one.end for one in cut] == pytest.approx([3.4, 6.4, 8.6], abs=0.05)


def test_speech_that_runs_on_is_cut_in_a_gap_between_words():
    cut = utterances.cut(talk(3, 0.08, 6, 0.2, 2, 0.08, 5), [Segment(0, 16.36, "Anna")])
    assert [one.end for one in cut] == pytest.approx([9.18, 16.36], abs=0.03)


@settings(max_examples=25)
@given(st.lists(st.floats(0.05, 12), min_size=1, max_size=7), st.floats(0, 0.9))
def test_utterances_cover_the_turn_and_are_of_a_length_to_judge(seconds, skipped):
    evidence = talk(*seconds)
    turn = Segment(skipped * evidence.duration, evidence.duration, "Anna")
    cut = utterances.cut(evidence, [turn])
    assert (cut[0].start, cut[-1].end, {one.label for one in cut}) == (turn.start, turn.end, {"Anna"})
    assert all(one.end == following.start for one, following in pairwise(cut))
    assert all(min(utterances.SHORTEST, turn.duration) <= one.duration <= utterances.LONGEST for one in cut)


def test_the_vote_is_scikit_learns():
    rng = np.random.default_rng(0)
    known, classes, asked = rng.normal(size=(80, 3)), rng.integers(4, size=80), rng.normal(size=(30, 3))
    expected = KNeighborsClassifier(5).fit(known, classes).predict_proba(asked)
    assert votes(squared_distances(asked, known), classes, 5, 4) == pytest.approx(expected, abs=0.003)


def test_the_search_floats_back_from_a_feature_that_was_best_alone():
    scores = {(0,): 5, (0, 1): 6, (1, 2): 8, (0, 1, 2): 7, (1, 2, 3): 9}
    assert floating_search(lambda chosen: scores.get(tuple(sorted(chosen)), 0), range(5), 4) == [1, 2, 3]


def test_selection_finds_the_features_that_matter():
    features = np.random.default_rng(0).normal(size=(200, 8))
    classes = (features[:, 2] > 0) + 2 * (features[:, 5] > 0)
    assert select(features, classes, np.arange(200), k=3, most=4) == [2, 5]


@pytest.mark.parametrize("samples", [np.zeros(800), np.zeros(3 * RATE), np.full(1, 30.0)])
def test_what_holds_no_voice_is_neutral(judge, samples):
    [(emotion, confidence)] = judge.judge(described(judge, [samples]), Baseline())
    assert emotion == "neutral" and 0 <= confidence <= 1
    assert judge.judge(described(judge, [samples])[:0], Baseline()) == []


def test_ordinary_reading_stays_neutral(judge, corpus):
    clips = corpus.clips("test", corpus="librispeech")[::12]
    features = described(judge, [clip.samples()[: 4 * RATE] for clip in clips])
    assert np.mean([labels(judge, features[[row]]) != "neutral" for row in range(len(clips))]) <= 0.1


def test_gain_changes_no_verdict(judge, corpus):
    clips = corpus.clips("test", corpus="cremad")[:8]
    loud, faint = (described(judge, [clip.samples() * gain for clip in clips]) for gain in (10, 0.03))
    assert list(labels(judge, loud)) == list(labels(judge, faint))


def test_a_correction_relabels_its_like_and_little_else(judge, corpus):
    clips = corpus.clips("test", corpus="librispeech")[:12]
    features = described(judge, [clip.samples()[: 4 * RATE] for clip in clips])
    angry = next(clip for clip in corpus.clips("test", corpus="cremad") if clip.emotion == "angry").samples()
    example, alike = described(judge, [angry]), described(judge, [angry[800:]])
    found = labels(judge, np.vstack([alike, features]), prototypes={"happy": example})
    assert found[0] == "happy" and np.mean(found[1:] == "happy") <= 0.1


@pytest.fixture(scope="module")
def actors(full, corpus):
    """The features and true emotions of five actors whom no model has heard."""
    clips = corpus.clips("test", corpus="cremad")
    own = [[clip for clip in clips if clip.group == name] for name in sorted({clip.group for clip in clips})[:5]]
    return [(described(full, [c.samples() for c in some]), np.array([c.emotion for c in some])) for some in own]


def test_knowing_the_person_helps(full, actors):
    alone = [
        labels(full, row[None]) == true for features, truth in actors for row, true in zip(features, truth, strict=True)
    ]
    known = [labels(full, features) == truth for features, truth in actors]
    assert np.mean(known) > max(0.7, np.mean(alone))


def test_labels_do_not_depend_on_who_else_is_in_the_recording_or_on_its_length(full, corpus):
    clips = corpus.clips("test", corpus="cremad")
    hers, his = ([c.samples() for c in clips if c.group == name][::3] for name in sorted({c.group for c in clips})[:2])
    parts = [augment.at_level(part, -28) for part in hers + his]
    edges = pairwise(np.cumsum([0, *map(len, parts)]) / RATE)
    turns = [Segment(start, end, "Anna" if n < len(hers) else "Bert") for n, (start, end) in enumerate(edges)]
    evidence, own = measure(blocks_of(np.concatenate(parts)), [full]), turns[: len(hers)]
    alone, in_company = emotions(evidence, full, own), emotions(evidence, full, turns)[: len(own)]
    assert len({one.label for one in alone}) > 1 and alone == in_company
    cropped = measure(blocks_of(np.concatenate(parts[: len(hers)])), [full])
    assert np.mean([a.label == b.label for a, b in zip(emotions(cropped, full, own), alone, strict=True)]) >= 0.75


def test_a_sentence_is_judged_alike_as_a_recording_of_its_own_and_among_its_speakers_others(full, actors):
    features = actors[0][0]
    for row, (emotion, confidence) in enumerate(full.judge(features, Baseline())):
        rest = Baseline(np.delete(features, row, axis=0))
        assert full.judge(features[[row]], rest) == [(emotion, pytest.approx(confidence, abs=1e-4))]


def test_an_emotion_is_seldom_likely_in_ordinary_talk(full, corpus):
    track = []
    for path, turns in corpus.conversations(tuning=False).items():
        track += emotions(measure(blocks_of(corpus.read(path)), [full]), full, turns)
    marked = [one for one in track if one.label != "neutral"]
    assert total(marked) <= 0.05 * total(track)
    assert total(one for one in marked if one.confidence >= 0.5) <= 0.01 * total(track)


def test_the_surest_hits_are_the_right_ones(full, actors):
    verdicts = [
        pair for features, truth in actors for pair in zip(full.judge(features, Baseline()), truth, strict=True)
    ]
    for wanted in EMOTIONS[1:]:
        best = sorted((-confidence, true) for (emotion, confidence), true in verdicts if emotion == wanted)[:10]
        assert sum(true == wanted for _, true in best) >= 8


def test_classic_gender(corpus):
    stage, right = ProsodicGender(), []
    for clip in corpus.clips("test", corpus="librispeech")[::24]:
        evidence = measure(blocks_of(clip.samples()), [stage])
        right.append((stage.female_odds(evidence, [Segment(0, evidence.duration)]) > 0) == (clip.gender == "female"))
    assert np.mean(right) >= 0.85
    assert stage.female_odds(measure(blocks_of(np.zeros(RATE)), [stage]), [Segment(0, 1)]) == 0
