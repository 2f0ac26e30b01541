"""Analysing short files in other processes. Their time goes on small steps in Python, which threads cannot share.

`multiprocessing` would run the user's script again in each process, unless the script guards against it.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from organizer.engine import methods
from organizer.engine.analysis import Analysis, Known, analyze_source
from organizer.engine.audio.source import Source
from organizer.engine.cores import single_threaded_blas
from organizer.engine.methods import Method
from organizer.engine.plan import Plan

MOST = 8
"""Each takes about 150 MB, and more would only wait for their turn to be stored."""
NICENESS = 10
"""So that the window, and the thread that stores their answers, get a core first."""


class Processes:
    """Started as they are needed. Each ends when its input does, so none outlives this process."""

    def __init__(self, count: int) -> None:
        self._lock = threading.Lock()
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._turns = threading.Semaphore(min(count, MOST))
        self._usable = bool(sys.executable)

    def analyse(self, path: Path, plan: Plan, known: Known) -> tuple[Analysis, str] | None:
        """The analysis and the hash of the audio. None if anything went wrong, so that the caller does it itself."""
        with self._turns:
            try:
                if not (process := self._take()):
                    return None
                assert process.stdin and process.stdout
                models = {stage: model.name for stage, model in plan.method.items()}
                pickle.dump((path, models, replace(plan, method=Method()), known), process.stdin)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._usable = False
                return None
            self._idle.append(process)
            return answer

    def _take(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            if self._usable and not self._idle:
                self._all.append(_start())
                return self._all[-1]
            return self._idle.pop() if self._usable else None

    def interrupt(self) -> None:
        """Make every call return at once, and start no more processes."""
        with self._lock:
            self._usable = False
            for process in self._all:
                process.kill()

    def close(self) -> None:
        """End the processes, which must be idle or interrupted."""
        with self._lock:
            for process in self._all:
                with suppress(OSError), process:
                    process.kill()
            self._all, self._idle = [], []


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        creationflags=sum(getattr(subprocess, flag, 0) for flag in ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")),
    )


def _serve() -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not land among the answers
    with suppress(EOFError), single_threaded_blas():
        while True:
            pickle.dump(_analysed(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _analysed(path: Path, models: dict[str, str], plan: Plan, known: Known) -> tuple[Analysis, str] | None:
    with suppress(Exception):
        if (method := methods.behind(models)).keys() == models.keys():
            source = Source(path)
            return analyze_source(source, replace(plan, method=method), known), source.digest
    return None


if __name__ == "__main__":
    _serve()
