"""A leaf, a branch or no name, through the real models."""

import numpy as np
import pytest

from organizer.engine.grid import RATE
from organizer.engine.sounds import network, taxonomy
from organizer.engine.timeline import total
from tests.sounds.hearing import labels, noise, sound, tracks
from training import augment

pytestmark = pytest.mark.usefixtures("whisper")


def test_the_models_know_the_names_of_the_tree():
    assert network.names() == list(taxonomy.NAMES)


@pytest.mark.parametrize(("label", "name"), [("coffee-shop", "chatter"), ("stream", "stream"), ("heavy-rain", "rain")])
def test_a_steady_sound_has_one_name_over_its_length(corpus, label, name):
    samples = np.resize(sound(corpus, 60, corpus="ambiences", label=label), 70 * RATE)
    classes, sounds = tracks(samples)
    assert (labels(classes), labels(sounds)) == (["environment"], [name])
    assert total(sounds) > 69


def test_the_name_changes_where_the_ambience_does(corpus):
    parts = [sound(corpus, 20, corpus="ambiences", label=label) for label in ("stream", "summer-night")]
    _, sounds = tracks(np.concatenate(parts))
    assert labels(sounds) == ["stream", "crickets"]
    assert (sounds[0].end, sounds[1].start) == pytest.approx((20, 20), abs=2)


def test_a_sound_between_two_leaves_gets_their_branch(corpus):
    stream, waves = (sound(corpus, 20, corpus="ambiences", label=label) for label in ("stream", "waves"))
    heard = [set(labels(tracks(augment.mix(stream, waves, snr))[1])) for snr in range(-18, 7, 3)]
    assert {"water"} in heard
    assert set().union(*heard) <= {"water", "stream", "sea waves"}


def test_plain_noise_gets_no_name():
    classes, sounds = tracks(noise(20, -20))
    assert (labels(classes), sounds) == (["environment"], [])
