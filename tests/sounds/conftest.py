import os

import pytest

from organizer.engine import downloads


@pytest.fixture(scope="session")
def whisper():
    notices = downloads.fetch_missing([downloads.WHISPER])
    if not downloads.WHISPER.present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the sound model. {' '.join(notices)}")
