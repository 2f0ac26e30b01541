import os
import re

import pytest
from hypothesis import settings

from organizer.engine import downloads
from organizer.engine.errors import ModelError
from organizer.engine.words import models
from training import corpus as corpus_module

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

pytest_plugins = ["tests.capture"]
settings.register_profile("seeded and untimed", derandomize=True, deadline=None)
settings.load_profile("seeded and untimed")

CI = bool(os.environ.get("CI"))


def pytest_sessionstart():
    """In CI, a model that the hub serves is there before any test looks for it."""
    if CI:
        downloads.fetch_missing(retry=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that skips because it "needs the ... model" or "needs the corpus" fails."""
    report = yield
    if CI and report.skipped and re.search(r"needs the (.*model|corpus)", str(report.longrepr)):
        report.outcome, report.longrepr = "failed", "\n".join([report.longrepr[-1], *downloads.missing()])
    return report


@pytest.fixture(scope="session", autouse=True)
def seek_tables(tmp_path_factory):
    """Keeps the decoder's cache out of the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("organizer.engine.audio.timing.seek_table.FOLDER", tmp_path_factory.mktemp("landmarks"))
        yield


@pytest.fixture(scope="session")
def corpus():
    """The `training.corpus` module, for tests that need real recordings."""
    if not (corpus_module.CORPUS / "index.csv").exists():
        pytest.skip("needs the corpus: set ORGANIZER_CORPUS to its folder")
    return corpus_module


@pytest.fixture(scope="session")
def whisper():
    downloads.fetch_missing([downloads.WHISPER])
    if not downloads.WHISPER.present:
        pytest.skip("needs the sound model")


def _prepared(model, title):
    try:
        return models.prepare(model)
    except ModelError as error:
        pytest.skip(f"needs the {title} model: {error}")


@pytest.fixture(scope="session")
def speech_model():
    """The folder of Whisper base."""
    return _prepared(models.speech_model("base"), "speech")


@pytest.fixture(scope="session")
def sentence_model():
    return _prepared(models.SENTENCES, "sentence")


@pytest.fixture(scope="session")
def overlap_model():
    return _prepared(downloads.SEGMENTATION, "overlap")
