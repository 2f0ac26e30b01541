"""Commands in new processes, and a clock that counts their work too."""

import os
import subprocess
import sys
import time
from pathlib import Path


def command(library: Path, *words: str) -> None:
    """Ends the benchmark, with the command's message, if it fails."""
    line = [sys.executable, "-m", "organizer", "--library", str(library), "--offline", *words]
    done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"organizer {' '.join(words)}: {done.stderr}")


def processor_time() -> float:
    """Seconds, of this process and of its children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
