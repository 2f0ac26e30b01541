import threading

import pytest

from organizer.engine import downloads
from organizer.library import Library
from organizer.ui.shell import app
from tests.library import tones
from tests.library.conftest import learner, talks, tone_methods, whisperer  # noqa: F401
from tests.ui.user import User


@pytest.fixture(autouse=True)
def recent_libraries(tmp_path, monkeypatch):
    """Keeps the list out of the user's."""
    monkeypatch.setattr("organizer.ui.shell.libraries.FILE", tmp_path / "libraries.ini")


@pytest.fixture(autouse=True)
def no_abrupt_exit(monkeypatch):
    """A window that gives up on its work ends the process, which would end the tests as if all had passed."""
    monkeypatch.setattr(app, "PATIENCE", 30)
    monkeypatch.setattr(app.os, "_exit", lambda status: pytest.fail("the window gave up on its work"))


@pytest.fixture
def sit_down(qtbot, tmp_path):
    """Opens the window on a library. Any unexpected error in it fails the test."""
    users, crashes = [], []

    def leave(user):
        user.window.close()
        assert user.window.space.close(30)
        user.library.close()
        user.window.deleteLater()

    def sit_down(**options):
        while users:
            leave(users.pop())
        window = app.open_window(Library(tmp_path / "library", **{"offline": True} | options))
        window.space.crashed.connect(crashes.append)
        window.resize(1280, 720)
        users.append(User(window))
        return users[-1]

    yield sit_down
    for user in users:
        leave(user)
    for error in crashes:
        raise error


@pytest.fixture
def user(tone_methods, sit_down, talks):  # noqa: F811
    """At a library of made-up voices, whose right answers are known: see `talks`."""
    user = sit_down()
    user.drop(talks)
    return user


@pytest.fixture
def collector(whisperer, user):  # noqa: F811
    """With transcripts, one.wav on the timeline, and the collection in sight."""
    user.window.transport.on_click.trigger()
    user.open("one.wav")
    user.menu("Library", "Transcribe…")
    user.press("Transcribe")
    user.keys("Ctrl+6")
    return user


@pytest.fixture
def gate(monkeypatch):
    """While it is cleared, an import stands still in its first file."""
    gate, measure = threading.Event(), tones.Tones.measure
    gate.set()
    monkeypatch.setattr(tones.Tones, "measure", lambda self, block: gate.wait(60) and measure(self, block))
    monkeypatch.setattr("organizer.library.ingest.steering.available_cores", lambda: 1)
    return gate


@pytest.fixture(scope="session")
def sound_model():
    downloads.fetch_missing([downloads.WHISPER])
    if not downloads.WHISPER.present:
        pytest.skip("needs the sound model, which could not be downloaded")
