"""Run by the Python of an environment that has senko: `python run_senko.py OUTPUT.json FILE.wav...`

The files are 16 kHz, mono and 16-bit. The output holds a list of [start, end, speaker] for each.
"""

import json
import sys
from pathlib import Path

import senko


def main(output: str, *files: str) -> None:
    diarizer = senko.Diarizer(device="cpu", warmup=False)
    results = [diarizer.diarize(file) or {"merged_segments": []} for file in files]
    turns = [[[one["start"], one["end"], one["speaker"]] for one in result["merged_segments"]] for result in results]
    Path(output).write_text(json.dumps(turns, default=float), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
