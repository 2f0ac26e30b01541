# The PyInstaller recipe for every system. `python packaging/bundle.py` runs it, and adds the licences.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

import organizer

TITLE = "Audio Organizer"
icon = None if sys.platform == "linux" else str(Path(workpath).parent / "icon.png")

found = Analysis(
    [str(Path(SPECPATH) / "start.py")],
    # These are imported only on first use, where PyInstaller cannot see it.
    hiddenimports=[*collect_submodules("organizer"), *collect_submodules("chardet"), "scipy.signal"],
    datas=collect_data_files("organizer.resources") + collect_data_files("chardet") + copy_metadata("huggingface-hub"),
    excludes=["tkinter", "readline", "setuptools", "PIL", "PySide6.QtNetwork", "PySide6.QtTest", "onnx.reference"],
)
if sys.platform == "linux":
    # A desktop's own libraries must be used, to find its sound server, fonts and theme. These it may well lack.
    pythons = ["bz2", "crypto", "expat", "ffi", "lzma", "sqlite3", "ssl", "uuid"]
    qts = [f"xcb-{name}" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "shape", "util", "xkb")]
    found.exclude_system_libraries([f"lib{name}.so*" for name in [*pythons, *qts, "xkbcommon", "xkbcommon-x11"]])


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
