# The PyInstaller recipe for every system. `python packaging/bundle.py` runs it, and adds the licences.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import organizer

TITLE = "Audio Organizer"
icon = None if sys.platform == "linux" else str(Path(workpath).parent / "icon.png")

found = Analysis(
    [str(Path(SPECPATH) / "start.py")],
    hiddenimports=collect_submodules("organizer"),
    datas=collect_data_files("organizer.resources") + copy_metadata("huggingface-hub"),
    excludes=["tkinter", "readline", "setuptools", "PIL", "PySide6.QtNetwork", "PySide6.QtTest", "onnx.reference"],
)
if sys.platform == "linux":
    # These must be the system's own, to find its sound server, its fonts and its graphics driver.
    systems = ("libportaudio", "libasound.so", "libjack", "libfontconfig", "libfreetype", "libstdc++", "libgcc_s.so")
    found.binaries = [entry for entry in found.binaries if not Path(entry[0]).name.startswith(systems)]


def executable(name, *, console):
    return EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


code = PYZ(found.pure)
windowed = [] if sys.platform == "linux" else [executable(TITLE, console=False)]
folder = COLLECT(*windowed, executable("organizer", console=True), found.binaries, found.datas, name="audio-organizer")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{TITLE}.app",
        icon=icon,
        version=organizer.__version__,
        bundle_identifier="org.audio-organizer.AudioOrganizer",
        # The second executable has a console, which would otherwise keep the app out of the Dock.
        info_plist={"CFBundleExecutable": TITLE, "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
