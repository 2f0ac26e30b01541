import numpy as np
import pytest

from organizer.engine.grid import RATE
from tests.media import encode


@pytest.fixture(scope="module")
def talk(corpus):
    return np.concatenate([clip.samples() for clip in corpus.clips("test", corpus="librispeech")[:8]])[: 45 * RATE]


def test_another_format_another_level_and_a_trim_are_shown_as_such(empty, talk, write, tmp_path):
    trim = write("trim.wav", talk[round(7.33 * RATE) : 20 * RATE])
    paths = [
        trim,
        write("whole.wav", talk[: 25 * RATE]),
        encode(tmp_path / "quiet.mp3", talk[: 25 * RATE] / 4, rate=RATE),
    ]
    for path in paths:
        empty.add(path, jobs=1)
    trimmed, whole, quiet = (empty.recordings.at(path).recording for path in paths)

    copies = {copy.other: copy for copy in empty.similar.duplicates(whole)}
    assert (copies[quiet].trimmed, copies[quiet].decibels) == (False, pytest.approx(-12, abs=0.8))
    assert (copies[trimmed].trimmed, copies[trimmed].start) == (True, pytest.approx(7.33, abs=0.02))
    assert len(empty.similar.duplicates()) == 3
    assert all(path.exists() for path in paths)

    empty.folders.remove(trim)
    assert [(copy.recording, copy.other) for copy in empty.similar.duplicates()] == [(whole, quiet)]


def test_a_shared_opening_or_a_shared_rhythm_is_not_a_copy(empty, talk, write):
    opening, one, other = talk[: 8 * RATE], talk[8 * RATE : 26 * RATE], talk[26 * RATE :]
    time = np.arange(8 * RATE) / RATE
    rhythm = np.random.default_rng(0).uniform(0.02, 0.5, 80).repeat(RATE // 10)
    alarms = [write(f"{pitch}.wav", rhythm * np.sin(2 * np.pi * pitch * time)) for pitch in (400, 2500)]
    empty.add(write("one.wav", opening, one), write("other.wav", opening, other), *alarms, jobs=1)
    assert empty.similar.duplicates() == []
