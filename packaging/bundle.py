"""Build the bundle for this system into dist/, try it, and pack it.

pip install . pyinstaller pillow      # in a new environment, so that nothing else is swept in
python packaging/bundle.py
"""

import ast
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import numpy as np
import PyInstaller.__main__
import soundfile
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import organizer

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
ICON = HERE.parent / "resources" / "icons" / "app.svg"
FOLDER = DIST / "audio-organizer"
NOTICES = ("licen", "copying", "notice", "thirdpartynotices")
WINDOW_SECONDS = 20


def draw_icon() -> None:
    """PyInstaller makes the .ico and the .icns from it."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(1024, 1024))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(BUILD / "icon.png")):
        raise SystemExit(f"{ICON}: {reader.errorString()}")


def bundled_files() -> set[Path]:
    """Where everything in the bundle came from, by PyInstaller's own lists."""
    tables = (
        ast.literal_eval((BUILD / "organizer" / f"{name}-00.toc").read_text("utf-8")) for name in ("PYZ", "COLLECT")
    )
    return {Path(source) for table in tables for _, source, _ in table[-1]}


def add_licences(folder: Path) -> None:
    """The notices of every package that has a file in the bundle, and a list of them."""
    shutil.copytree(HERE / "licences", folder)
    files, listed = bundled_files(), []
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        own = {file: Path(str(file.locate())) for file in package.files or ()}
        if not files.isdisjoint(own.values()):
            listed.append(f"{package.name} {package.version}: {licence_of(package)}")
            for file, path in own.items():
                if any(word in file.name.lower() for word in NOTICES) and not file.suffix.startswith(".py"):
                    copy(path, folder / package.name / "-".join(file.parts[1:] or file.parts))
    for name in debian_packages(files):
        listed.append(f"{name} (system library): see system/{name}")
        copy(Path("/usr/share/doc", name, "copyright"), folder / "system" / name)
    (folder / "Python.txt").write_text(python_licence(), "utf-8")
    (folder / "CONTENTS.txt").write_text("\n".join(listed) + "\n", "utf-8")


def licence_of(package: metadata.Distribution) -> str:
    """Its name. The oldest of the three fields may hold the whole text."""
    about = package.metadata.json
    classified = [name.split(" :: ")[-1] for name in about.get("classifier", ()) if name.startswith("License")]
    return str(about.get("license_expression") or ", ".join(classified) or about.get("license", "")).split("\n")[0]


def debian_packages(files: set[Path]) -> list[str]:
    if not shutil.which("dpkg-query"):
        return []
    patterns = [
        f"*/{file.resolve().name}" for file in files if file.parts[1:2] == ("lib",) or file.match("/usr/lib/*/*.so*")
    ]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    return sorted({line.split(":")[0] for line in found.splitlines()})


def python_licence() -> str:
    places = Path(os.__file__).with_name("LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    return next(place for place in places if place.exists()).read_text("utf-8")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def add_desktop_files(share: Path) -> None:
    copy(ICON, share / "icons/hicolor/scalable/apps/audio-organizer.svg")
    for pattern, place in (("*.desktop", "applications"), ("*.metainfo.xml", "metainfo")):
        for file in (HERE / "linux").glob(pattern):
            copy(file, share / place / file.name)


def try_out(program: Path) -> None:
    """Away from the checkout: analyse a file, export a clip of it, and keep the window open for a while."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        place, command = Path(name), [str(program), "--offline", "--library", "library"]
        soundfile.write(place / "noise.mp3", np.random.default_rng(0).normal(0, 0.1, 5 * 44_100), 44_100)

        def run(*arguments: str) -> bytes:
            return subprocess.check_output([*command, *arguments], cwd=place)

        run("add", "noise.mp3")
        [shown] = json.loads(run("show", "--json"))
        run("export", "noise.mp3", "--end", "2", "-o", "clip.flac")
        if not shown["segments"] or soundfile.info(place / "clip.flac").duration != 2:
            raise SystemExit(f"The bundle gave a wrong result: {shown}")
        with suppress(subprocess.TimeoutExpired):
            offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
            subprocess.run(command, cwd=place, env=offscreen, timeout=WINDOW_SECONDS)
            raise SystemExit("The bundle's window closed by itself.")
        if errors := "".join(log.read_text("utf-8") for log in place.glob("library/*.log")):
            raise SystemExit(errors)


def main() -> None:
    draw_icon()
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "organizer.spec"), "--noconfirm", "--log-level", "WARN", *places])
    program = FOLDER / "organizer"
    if sys.platform == "darwin":  # the app holds a copy of the folder
        shutil.rmtree(FOLDER)
        FOLDER.mkdir()
        app = (DIST / "Audio Organizer.app").rename(FOLDER / "Audio Organizer.app")
        program = app / "Contents" / "MacOS" / "organizer"
    elif sys.platform == "linux":
        add_desktop_files(FOLDER / "share")
    add_licences(FOLDER / "licences")
    try_out(program)
    name = f"audio-organizer-{organizer.__version__}-{platform.system()}-{platform.machine()}".lower()
    print(shutil.make_archive(str(DIST / name), "zip" if sys.platform == "win32" else "gztar", DIST, FOLDER.name))


if __name__ == "__main__":
    main()
