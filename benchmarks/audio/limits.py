"""That `organizer add` refuses quickly beyond its limits, and takes linear time and bounded memory within them.

    python -m benchmarks.audio.limits [refusals] [hours] [files] [--files 20000] [--method full]

Each input goes into a new library. Memory is the peak of the largest process. Linux only.
"""

import argparse
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.speed import inputs
from organizer.engine.audio import limits
from organizer.engine.grid import RATE
from training import corpus

MEMO = 2 * RATE
CAPS = {resource.RLIMIT_DATA: 1_000_000_000, resource.RLIMIT_CPU: 10}
"""Bytes and seconds that a refusal may take."""
COLUMNS = ("wall s", "CPU s", "memory MB", "library MB")


def write_blank(folder: Path, *, hours: float = 1, channels: int = 1, rate: int = 48_000) -> None:
    """A 16-bit RF64 file of silence, which is sparse and so takes no room."""
    size = round(hours * 3600 * rate) * channels * 2
    with (folder / "blank.wav").open("wb") as file:
        file.write(struct.pack("<4sI4s4sIQQQI", b"RF64", 2**32 - 1, b"WAVE", b"ds64", 28, size + 72, size, 0, 0))
        file.write(struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, channels, rate, rate * channels * 2, channels * 2, 16))
        file.write(struct.pack("<4sI", b"data", 2**32 - 1))
        file.truncate(file.tell() + size)


def write_talk(folder: Path, hours: int) -> None:
    """The same hour of twenty readers each time, at another level."""
    hour, _ = soundfile.read(inputs.talk(60), dtype="float32")
    with soundfile.SoundFile(folder / "talk.wav", "w", RATE, 1) as file:
        for gain in np.linspace(1, 0.5, hours, dtype=np.float32):
            file.write(hour * gain)


def write_memos(folder: Path, count: int) -> None:
    """Two seconds each of `test` clips of every kind, cut and sped up at random so that they are not duplicates."""
    chance = np.random.default_rng(0)
    clips = [clip.samples() for clip in corpus.clips(split="test")[::2] if clip.kind != "room"]
    for number in range(count):
        clip, path = clips[chance.integers(len(clips))], folder / str(number // 500) / f"{number}.wav"
        times = chance.integers(len(clip)) + np.arange(MEMO) * chance.uniform(0.8, 1.25)
        path.parent.mkdir(exist_ok=True)
        soundfile.write(path, 0.7 * np.interp(times % len(clip), np.arange(len(clip)), clip), RATE)


def _cap() -> None:
    for kind, most in CAPS.items():
        resource.setrlimit(kind, (most, most))


def add(name: str, write: Callable[[Path], None], method: str, *, refused: bool = False) -> None:
    with tempfile.TemporaryDirectory() as top:
        audio, library = Path(top, "audio"), Path(top, "library")
        audio.mkdir()
        with ProcessPoolExecutor(1) as elsewhere:  # a child's peak memory starts from its parent's
            elsewhere.submit(write, audio).result()
        command = [sys.executable, "-m", "organizer", "--library", str(library), "--method", method, "--offline"]
        began = time.perf_counter()
        with subprocess.Popen(
            [*command, "add", str(audio)], stderr=subprocess.PIPE, text=True, preexec_fn=_cap if refused else None
        ) as child:
            assert child.stderr
            said = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        assert os.waitstatus_to_exitcode(status) == refused and ("limit" in said) == refused, said
        size = sum(path.stat().st_size for path in library.rglob("*") if path.is_file())
    figures = wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, size / 1e6
    print(f"{name:<24}" + "".join(f"{figure:>12.1f}" for figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["refusals", "hours", "files"])
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--method", choices=("full", "classic"), default="full")
    arguments = parser.parse_args()
    measure = partial(add, method=arguments.method)
    print(f"{'':<24}" + "".join(f"{title:>12}" for title in COLUMNS))
    if "refusals" in arguments.parts:
        measure("refuse 101 hours", partial(write_blank, hours=limits.MOST_HOURS + 1), refused=True)
        measure("refuse 65 channels", partial(write_blank, channels=limits.MOST_CHANNELS + 1), refused=True)
        measure("refuse 1,536 kHz", partial(write_blank, rate=2 * limits.HIGHEST_RATE), refused=True)
    for hours in (1, 20) if "hours" in arguments.parts else ():
        measure(f"{hours} h of talk", partial(write_talk, hours=hours))
    for count in (arguments.files // 10, arguments.files) if "files" in arguments.parts else ():
        measure(f"{count:,} files", partial(write_memos, count=count))


if __name__ == "__main__":
    main()
