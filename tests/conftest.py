import os

import pytest

from training import corpus as corpus_module

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def corpus():
    """The `training.corpus` module, for tests that need real recordings."""
    if not (corpus_module.CORPUS / "index.csv").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the corpus: set ORGANIZER_CORPUS to its folder")
    return corpus_module
