"""Whether importing takes linear time: 2,000 against 20,000 files of two seconds.

    python -m benchmarks.large_library_import [--files 20000] [--method full]

The audio is the corpus's `test` clips, cut at random. Each size goes into a new library by `organizer add`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from organizer.engine.grid import RATE
from training import corpus

MEMO = 2 * RATE


def _excerpts(clips: list[np.ndarray]) -> Iterator[np.ndarray]:
    chance = np.random.default_rng(0)
    while True:
        clip = clips[chance.integers(len(clips))]
        start = chance.integers(max(1, len(clip) - MEMO))
        yield clip[start : start + MEMO] * chance.uniform(0.3, 0.9)


def _write_memos(folder: Path, clips: list[np.ndarray], count: int) -> None:
    for number, samples in zip(range(count), _excerpts(clips), strict=False):
        (folder / str(number // 500)).mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / str(number // 500) / f"{number}.wav", samples, RATE)


def _add(name: str, folder: Path, method: str) -> None:
    library = folder.with_name("library")
    command = [sys.executable, "-m", "organizer", "--library", str(library), "--method", method, "--offline"]
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([*command, "add", str(folder)], stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0, "the import had problems"
    figures = time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
    sizes = [sum(path.stat().st_size for path in library.glob(part)) / 1e6 for part in ("evidence/*", "library.*")]
    print(f"{name:<14}" + "".join(f"{figure:>13.1f}" for figure in (*figures, *sizes)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--method", choices=("full", "classic"), default="full")
    arguments = parser.parse_args()
    clips = [clip.samples() for clip in corpus.clips(split="test")[::5] if clip.kind != "room"]
    print(
        f"{'':<14}"
        + "".join(f"{title:>13}" for title in ("wall s", "CPU s", "memory MB", "evidence MB", "database MB"))
    )
    for count in (arguments.files // 10, arguments.files):
        with tempfile.TemporaryDirectory() as top:
            _write_memos(Path(top, "audio"), clips, count)
            _add(f"{count:,} files", Path(top, "audio"), arguments.method)


if __name__ == "__main__":
    main()
