import numpy as np
import pytest
import soundfile

from organizer.engine.grid import RATE
from organizer.library import Library


@pytest.fixture(scope="module", params=["classic", "full"])
def method(request):
    if request.param == "full":
        request.getfixturevalue("whisper")
    return request.param


@pytest.fixture
def empty(method, tmp_path):
    with Library(tmp_path / "library", method=method, offline=True) as library:
        yield library


@pytest.fixture
def write(tmp_path):
    def write(name, *parts):
        soundfile.write(tmp_path / name, np.concatenate(parts), RATE, "FLOAT")
        return tmp_path / name

    return write
