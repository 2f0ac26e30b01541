"""How fast the analysis is, through the command line, Python and the window, beside peers.

    python -m benchmarks.speed.analysis [--senko PYTHON] [--pyaudioanalysis PYTHON] [--repeats N] [PART...]

Each PYTHON is that of an environment which has the peer. Every run is a new process with a new library, timed from
its start to its exit. It needs the ffmpeg command.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.speed import inputs as inputs
from organizer.engine import methods
from organizer.engine.audio.source import Source
from organizer.engine.blocks import blocks
from organizer.engine.cores import available_cores, single_threaded_blas
from organizer.engine.decide import decide, voices
from organizer.engine.evidence import Evidence
from organizer.engine.features import encoder
from organizer.engine.features.waveform import measure_peaks
from organizer.engine.measure import revisited
from organizer.engine.timeline import labelled
from training.arrays import concatenate

PEERS = Path(__file__).parents[1] / "peers"
ORGANIZER = (sys.executable, "-m", "organizer")
TALK = inputs.TALK_MINUTES * 60
_ADD = "import sys, organizer; organizer.Library(sys.argv[1]).add(sys.argv[2])"
_ANALYZE = "import sys, organizer; organizer.analyze(sys.argv[2])"
_DROP = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from organizer.ui.shell import app
def look():
    for window in app.application().topLevelWidgets():
        if isinstance(window, app.Window) and not window.importing.busy:
            window.close()
timer = QTimer(app.application(), interval=20)
timer.timeout.connect(look)
timer.start()
app.run(Path(sys.argv[1]), [Path(sys.argv[2])])
"""
# Started by a small process, since a child's peak memory begins at that of its parent.
_WATCH = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def run(*command: str | Path) -> Run:
    environment = {"QT_QPA_PLATFORM": "offscreen"} | os.environ
    done = subprocess.run([sys.executable, "-c", _WATCH, *command], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return Run(*map(float, done.stdout.split()))


def adding(path: Path, *options: str) -> Callable[[Path], Run]:
    return lambda library: run(*ORGANIZER, "--library", library, "add", path, *options)


def in_python(script: str, path: Path) -> Callable[[Path], Run]:
    return lambda library: run(sys.executable, "-c", script, library, path)


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.senko_speed = 0.0

    def row(self, title: str, audio: float, job: Callable[[Path], Run], repeats: int | None = None) -> float:
        runs = []
        for _ in range(repeats or self.arguments.repeats):
            with tempfile.TemporaryDirectory() as scratch:
                runs.append(job(Path(scratch, "library")))
                stored = sum(f.stat().st_size for f in Path(scratch).rglob("*") if "backups" not in f.parts)
        seconds = median(one.seconds for one in runs)
        beside = f"{audio / seconds / self.senko_speed:5.1f} x senko" if self.senko_speed else ""
        print(
            f"{title:<42}{seconds:7.1f} s {audio / seconds:6.0f} x real time {max(r.megabytes for r in runs):6.0f} MB"
            f"{stored / 1e6 / (audio / 3600):7.1f} MB stored/h {beside}",
            flush=True,
        )
        return audio / seconds

    def peers(self) -> None:
        if python := self.arguments.senko:

            def senko(output: Path) -> Run:
                return run(python, PEERS / "run_senko.py", output, inputs.talk())

            self.row("senko, filling its caches", TALK, senko, 1)  # it compiles code on its first long recording
            self.senko_speed = self.row("senko, speakers alone", TALK, senko, 1)
        if other := self.arguments.pyaudioanalysis:
            start = inputs.talk(5)  # it holds a matrix of all pairs of windows
            self.row(
                "pyAudioAnalysis, 5 minutes", 300, lambda _: run(other, PEERS / "run_pyaudioanalysis.py", start), 1
            )

    def talk(self) -> None:
        talk = inputs.talk()
        self.row("talk, command line", TALK, adding(talk))
        self.row("talk, Library.add", TALK, in_python(_ADD, talk))
        self.row("talk, analyze", TALK, in_python(_ANALYZE, talk))
        self.row("talk, window", TALK, in_python(_DROP, talk))
        self.row("talk, one worker", TALK, adding(talk, "--jobs", "1"))
        self.row("talk, classic", TALK, adding(talk, "--method", "classic"))
        self.row("talk, classic, one worker", TALK, adding(talk, "--method", "classic", "--jobs", "1"), 1)
        self.row("one memo (start-up)", inputs.MEMO_SECONDS, adding(inputs.memos(1)))

    def formats(self) -> None:
        for suffix in ("mp3", "m4a", "mp4"):
            self.row(f"talk as {suffix}", TALK, adding(inputs.talk(suffix=suffix)))

    def memos(self) -> None:
        folder, audio = inputs.memos(), inputs.MEMOS * inputs.MEMO_SECONDS
        self.row("memos, command line", audio, adding(folder), 1)
        self.row("memos, Library.add", audio, in_python(_ADD, folder), 1)
        self.row("memos, window", audio, in_python(_DROP, folder), 1)
        self.row("memos, one worker", audio, adding(folder, "--jobs", "1"), 1)
        self.row("memos, classic", audio, adding(folder, "--method", "classic"), 1)

    def scale(self) -> None:
        for hours in (1, 10):
            self.row(f"{hours} h of talk", hours * 3600, adding(inputs.talk(hours * 60)), 1)
        many = 10 * inputs.MEMOS
        self.row(f"{many} memos", many * inputs.MEMO_SECONDS, adding(inputs.memos(many)), 1)

    def stages(self) -> None:
        for name in ("full", "classic"):
            with single_threaded_blas():
                spent = _stage_times(methods.choose(name), inputs.talk())
            costs = ", ".join(f"{stage} {1000 * seconds / TALK:.2f}" for stage, seconds in spent.items())
            print(f"{name}, processor ms for a second of audio: {costs}")


def _stage_times(method: methods.Method, path: Path) -> dict[str, float]:
    """A feature that several stages share counts for the first of them, but for the spectra and the encoder."""
    spent: dict[str, float] = Counter()  # type: ignore[assignment]

    @contextmanager
    def timing(name: str) -> Iterator[None]:
        began = time.process_time()
        yield
        spent[name] += time.process_time() - began

    source, parts = blocks(Source(path).pieces()), []
    while True:
        with timing("decoding"):
            if (block := next(source, None)) is None:
                break
        with timing("spectra"):
            _ = block.log_mel
        if method != methods.classic():
            with timing("encoder"):
                block.once(encoder.pooled)
        parts.append(arrays := measure_peaks(block))
        for name, model in method.items():
            with timing(name):
                arrays |= model.measure(block)
    evidence = Evidence(TALK, concatenate(parts))
    with timing("excerpts"):
        speech = labelled(method.classes.classify(evidence), "speech")
        evidence = revisited(evidence, method.speakers, speech, Source(path).mono)
    with timing("deciding"):
        voices(evidence, method, decide(evidence, method)["speaker"])
    return spent


def main() -> None:
    usual = ["peers", "talk", "formats", "memos", "stages"]
    parser = argparse.ArgumentParser(description="How fast the analysis is.")
    parser.add_argument("parts", nargs="*", default=usual, metavar="PART", help=f"{', '.join(usual)} or, slow, scale")
    parser.add_argument("--senko", type=Path)
    parser.add_argument("--pyaudioanalysis", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{available_cores()} cores; models: {', '.join(model.name for model in methods.choose().values())}")
    benchmark = Benchmark(arguments)
    for part in arguments.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
