import shutil
import subprocess
from pathlib import Path

import pytest

import organizer

LINUX = Path(__file__).parent.parent / "packaging" / "linux"
[METAINFO] = LINUX.glob("*.metainfo.xml")


@pytest.mark.parametrize(
    "command",
    [["desktop-file-validate", LINUX / "audio-organizer.desktop"], ["appstreamcli", "validate", "--no-net", METAINFO]],
    ids=lambda command: command[0],
)
def test_the_desktop_files_are_valid(command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_appstream_data_lists_this_version():
    assert f'<release version="{organizer.__version__}"' in METAINFO.read_text()
