"""Comparing a voice with many people at once gives what comparing it with each of them does."""

import numpy as np
import pytest

from organizer.engine.speakers import campplus, comparison, embeddings, recognition
from organizer.library import Library
from organizer.library.people.gallery import Gallery, pooled
from organizer.library.results import identity, persons
from organizer.library.timeline import voices

SIZES = {campplus.KIND: campplus.SIZE, embeddings.NETWORK: embeddings.SIZE}


def test_each_person_gets_the_odds_of_their_strongest_voiceprints_as_they_now_are(tmp_path):
    chance, known = np.random.default_rng(0), {}
    centres = {kind: chance.normal(size=size) for kind, size in SIZES.items()}

    def hear(voice, kinds):
        notes = chance.uniform(3, 30), np.float32(0.4), np.float32(0)
        vectors = {kind: centres[kind] + chance.normal(0, 0.4, SIZES[kind]) for kind in kinds}
        prints = {kind: comparison.voiceprint(vector, *notes) for kind, vector in vectors.items()}
        voices.put_prints(store, voice, prints, replacing=SIZES)
        return prints

    def expected(own):
        kind = next(kind for kind in SIZES if any(kind in prints for prints in own.values()))
        theirs = np.array([prints[kind] for prints in own.values() if kind in prints])
        [brief] = recognition.brevity(kind, sought[kind][None], [theirs])
        return pooled(recognition.same_person(kind, sought[kind][None], theirs), brief)

    with Library(tmp_path, offline=True) as library, (store := library.store).write():
        gallery = Gallery(store)
        for count in (3, 1, 4, 2, 9, 1):
            own = known[person := persons.new(store)] = {}
            for _ in range(count):
                recording = identity.recording_for(store, str(chance.random()), 9)
                insert = "INSERT INTO voices (recording, person, seconds, turns) VALUES (?, ?, 9, '')"
                voice = store.run(insert, [recording, person])
                own[voice] = hear(voice, [embeddings.NETWORK] if count == 2 else SIZES)
            gallery.catch_up()
        known[1][1] = hear(1, SIZES)  # which the gallery has not taken in
        sought = hear(voice, SIZES)
        del known[person]
        found = gallery.odds(gallery.of_voice(voice), [gallery.of_person(one, None) for one in known])
        assert found == pytest.approx([expected(own) for own in known.values()], abs=1e-3)
        likest = {other: odds for odds, other in gallery.like_person(person)}
        assert likest and likest == pytest.approx({one: expected(known[one]) for one in likest}, abs=1e-3)
