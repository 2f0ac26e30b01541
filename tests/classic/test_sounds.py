import numpy as np
import pytest
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

from organizer.engine.blocks import blocks_of
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.sounds import arias, hierarchy
from organizer.engine.sounds.gmm import Gmm
from organizer.engine.sounds.svm import Svm
from organizer.engine.timeline import Segment, crop, labelled, total

POINTS = np.random.default_rng(0).normal(size=(700, 4)) ** 3 / 3


def tracks(samples):
    classes, sounds = hierarchy.BayesianClassifier(), arias.AriasDetector()
    evidence = measure(blocks_of(samples), [classes, sounds])
    track = classes.classify(evidence)
    return track, sounds.detect(evidence, track)


def share(track, label, start, end):
    return total(crop(labelled(track, label), [Segment(start, end)])) / (end - start)


def hiss(seconds, decibels):
    return np.random.default_rng(0).normal(0, 10 ** (decibels / 20), round(seconds * RATE))


@pytest.fixture(scope="module")
def talk(corpus):
    """Ten seconds with no long pause, at -25 dBFS."""
    samples = np.concatenate(
        [clip.samples()[RATE : 3 * RATE] for clip in corpus.clips("test", corpus="librispeech")[:5]]
    )
    return np.resize(samples, 10 * RATE) / samples.std() * 10 ** (-25 / 20)


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_mixture_densities_equal_scikit_learns(covariance):
    fitted = GaussianMixture(3, covariance_type=covariance, random_state=0).fit(POINTS)
    ours = Gmm(fitted.weights_, fitted.means_, fitted.covariances_)
    assert ours.log_density(POINTS) == pytest.approx(fitted.score_samples(POINTS))


def test_the_decision_function_equals_libsvms():
    fitted = SVC(gamma=0.3).fit(POINTS, POINTS[:, 0] * POINTS[:, 1] > 0)
    ours = Svm(fitted.support_vectors_, fitted.dual_coef_[0], np.array(0.3), fitted.intercept_[0])
    assert ours.score(POINTS) == pytest.approx(fitted.decision_function(POINTS))


def test_a_class_is_reached_past_every_node_above_it():
    odds = np.log([[1 / 9, 1, 3, 1 / 4]])
    assert hierarchy.chain(odds)[0] == pytest.approx([0.1, 0.45, 0.3375, 0.0225, 0.09])


def test_smoothing_deletes_lone_frames_and_short_zones_and_keeps_long_ones_in_place():
    odds = np.full(500, -2.0)
    odds[50:100:3] = 100
    odds[150:175] = odds[300:400] = 2
    odds[350] = -100
    present, _ = arias.keep_zones(arias.drop_blips(odds), 1.0)
    assert np.flatnonzero(present).tolist() == list(range(60, 80))


@pytest.mark.parametrize(
    ("samples", "label"),
    [
        (np.zeros(6 * RATE), "silence"),
        (hiss(6, -70), "silence"),
        (hiss(6, -20), "environment"),
        (np.zeros(800), "silence"),
    ],
)
def test_hiss_and_silence_hold_no_speech(samples, label):
    classes, sounds = tracks(samples)
    assert [(span.start, span.end, span.label) for span in classes] == [(0, len(samples) / RATE, label)]
    assert sounds == []


@pytest.mark.parametrize("decibels", [-60, 0, 30])
def test_speech_is_speech_at_any_level(talk, decibels):
    classes, sounds = tracks(talk * 10 ** (decibels / 20))
    assert [span.label for span in classes] == ["speech"]
    assert {span.label for span in sounds} == {"speech"}


def test_a_speaker_25_db_under_another_is_speech(talk):
    classes, _ = tracks(np.concatenate([talk, talk * 10 ** (-25 / 20)]) + hiss(20, -80))
    assert share(classes, "speech", 10, 20) > 0.9


@pytest.mark.parametrize("background", [-200, -65])
@pytest.mark.parametrize(("pause", "silence"), [(0.5, 0), (0.9, 0), (1.6, 1.6), (4, 4)])
def test_only_a_pause_of_over_a_second_is_silence(talk, pause, silence, background):
    samples = np.insert(talk, 4 * RATE + np.abs(talk[4 * RATE : 6 * RATE]).argmax(), np.zeros(round(pause * RATE)))
    classes, _ = tracks(samples + hiss(len(samples) / RATE, background))
    assert total(labelled(classes, "silence")) == pytest.approx(silence, abs=0.3)
    assert total(classes) == pytest.approx(len(samples) / RATE)


def test_a_programme_of_unseen_clips_is_cut_where_its_sounds_change(corpus, talk):
    song = corpus.clips("test", corpus="cc_songs")[0].samples()[5 * RATE : 15 * RATE]
    clapping = corpus.clips("test", kind="applause")[0].samples()[: 5 * RATE]
    classes, sounds = tracks(np.concatenate([part / part.std() / 20 for part in (talk, song, clapping)]))
    for true_class, sound, start, end in [
        ("speech", "speech", 0, 10),
        ("music", "music", 10, 20),
        ("environment", "applause", 20, 25),
    ]:
        assert share(classes, true_class, start, end) > 0.7
        assert share(sounds, sound, start, end) > 0.6
        assert total(labelled(sounds, sound)) < end - start + 2
