"""Who spoke when, with the count unknown, for both voice networks and for senko.

    python -m benchmarks.speakers.diarization [--senko PYTHON] [--tuning]

PYTHON is the interpreter of an environment that has senko. CAM++ is measured if it is in the model cache.
"""

import argparse
import hashlib
import json
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.speakers.corrections import corrected
from benchmarks.speakers.scoring import score
from organizer.engine.grid import RATE
from organizer.engine.sounds.classes import EncoderClasses
from organizer.engine.timeline import Segment
from training import corpus
from training.speakers import conversations
from training.speakers.conversations import Conversation
from training.speakers.hearing import diarizers, hear
from training.speakers.lifelike import lifelike

CORRECTIONS = 5
HOURS = ("an hour", "an hour, with a child")
"""senko is spared these."""
LIFELIKE = {"GSM": 20, "adult and child": 8, "lively": 40, "one says little": 16, "monologue": 6}
LIFELIKE |= {"whispers": 3, "clipped": 4, "distant": 4, "laughter": 4} | dict.fromkeys(HOURS, 1)


def conditions(*, tuning: bool) -> dict[str, list[Conversation]]:
    stitched = partial(conversations.stitched, tuning=tuning)
    return {
        "real": conversations.real(tuning=tuning),
        "real talks, which are for tuning": conversations.talks(),
        "long turns": stitched() + stitched(seed=1),
        "quick turns": stitched(pace="quick") + stitched(pace="quick", seed=1),
        "a talker 18 dB quieter": stitched(counts=(2, 3, 4), quieter=18, one_session=True, seed=3),
        "over music": stitched(counts=(2, 3, 4), music=True, one_session=True, seed=4),
        "20 speakers": stitched(counts=(20,), one_session=True),
        **{kind: [lifelike(kind, n, tuning=tuning) for n in range(count)] for kind, count in LIFELIKE.items()},
    }


def senko_turns(python: str, talks: Sequence[Conversation]) -> list[list[Segment]]:
    """senko takes minutes, so its answers to this very audio are kept."""
    digest = hashlib.sha256(b"".join(talk.samples.tobytes() for talk in talks)).hexdigest()
    answers = corpus.WORK / f"senko-{digest[:16]}.json"
    if not answers.exists():
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.wav") for number in range(len(talks))]
            for file, talk in zip(files, talks, strict=True):
                soundfile.write(file, talk.samples / max(1, np.abs(talk.samples).max()), RATE, "PCM_16")
            subprocess.run([python, Path(__file__).parents[1] / "peers" / "run_senko.py", answers, *files], check=True)
    return [[Segment(*turn) for turn in turns] for turns in json.loads(answers.read_text("utf-8"))]


def report(talks: Sequence[Conversation], senko: Sequence[list[Segment]]) -> None:
    for network, diarizer in diarizers(segmented=True).items():
        heard = [hear(diarizer, talk.samples, EncoderClasses()) for talk in talks]
        found = [diarizer.diarize(*one) for one in heard]
        print(f"  {network:9}", score(talks, found))
        confused = []
        for teaching in False, True:
            after = [
                corrected(turns, talk.reference, CORRECTIONS, partial(diarizer.moves, evidence) if teaching else None)
                for talk, turns, (evidence, _) in zip(talks, found, heard, strict=True)
            ]
            confused.append(score(talks, after).confusion)
        print(f"{'':12}confused after {CORRECTIONS} corrections: {confused[0]:.1%}; if they teach: {confused[1]:.1%}")
    if senko:
        print(f"  {'senko':9}", score(talks, senko), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--senko", metavar="PYTHON")
    parser.add_argument("--tuning", action="store_true", help="use the tuning speakers and conversations")
    options = parser.parse_args()
    sets = conditions(tuning=options.tuning)
    compared = [talk for name, talks in sets.items() if name not in HOURS for talk in talks]
    theirs = iter(senko_turns(options.senko, compared) if options.senko else [])
    for name, talks in sets.items():
        print(f"{name}: {len(talks)} conversations, {sum(talk.duration for talk in talks) / 60:.0f} minutes")
        report(talks, [] if name in HOURS else list(islice(theirs, len(talks))))


if __name__ == "__main__":
    main()
