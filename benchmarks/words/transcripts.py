"""How right and how fast transcripts are, beside faster-whisper with the same model and word times.

    python -m benchmarks.words.transcripts LIBRISPEECH COMMON_VOICE --peer PYTHON [--parts PART...] [--sizes SIZE...]

LIBRISPEECH is the folder test-clean. COMMON_VOICE has a folder for each language, with `validated.tsv` and `clips`.
PYTHON is that of an environment with faster-whisper, transformers and torch. Every run is a new process, timed from its
start to its exit. Ours is given the speaker track, which a library already has; the analysis is timed apart.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.speed.analysis import PEERS, Run, run
from benchmarks.words.scores import LOST_RUN, Errors, errors, matches, units
from benchmarks.words.takes import FOLDER, LANGUAGES, Take, Takes, meeting
from organizer import analyze
from organizer.engine.cores import available_cores
from organizer.engine.timeline import Segment, total
from organizer.engine.words import models
from organizer.engine.words.attribution import attribute
from organizer.engine.words.word import Word, text_of

TOLERANCE = 0.15
"""Seconds by which the start of a word may be out."""
PARTS = ("read", "meeting", "languages", "memos", "bilingual", "names", "times", "silence", "memory")


@dataclass(frozen=True)
class Result:
    run: Run
    words: list[list[Word]]
    """Of each take, without the marks for what is unclear."""
    unclear: int

    def errors(self, takes: Sequence[Take]) -> list[Errors]:
        return [errors(take, text_of(words)) for take, words in zip(takes, self.words, strict=True)]


@cache
def _analysed(path: Path) -> tuple[list[Segment], float]:
    began = time.perf_counter()
    return analyze(path).timeline["speaker"], time.perf_counter() - began


def _result(stem: Path, command: Sequence[str | Path], arguments: Sequence[str | Path], *, reuse: bool) -> Result:
    output, timing = stem.with_suffix(".json"), stem.with_suffix(".run")
    if not (reuse and timing.exists()):
        timing.write_text(json.dumps(astuple(run(*command, output, *arguments))), "utf-8")
    transcripts = [
        [Word(start, end, text.strip(), spaced=text.startswith(" ")) for start, end, text in words]
        for words in json.loads(output.read_bytes())
    ]
    clear = [[word for word in words if not word.unclear] for words in transcripts]
    return Result(Run(*json.loads(timing.read_bytes())), clear, sum(map(len, transcripts)) - sum(map(len, clear)))


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.threads = arguments, str(arguments.threads)
        self.takes = Takes(arguments.librispeech, arguments.common_voice, arguments.tuning)
        for size in arguments.sizes:
            models.prepare(models.speech_model(size))

    def ours(self, size: str, takes: Sequence[Take], hints: Sequence[str] = ()) -> Result:
        turns = {str(take.path): list(map(astuple, _analysed(take.path)[0])) for take in takes}
        with tempfile.TemporaryDirectory() as scratch:
            (job := Path(scratch, "job.json")).write_text(json.dumps({"hints": hints, "turns": turns}), "utf-8")
            command = sys.executable, "-m", "benchmarks.words.run_organizer"
            return _result(Path(scratch, "words"), command, [size, self.threads, job], reuse=False)

    def peer(self, script: Path, name: str, takes: Sequence[Take], *arguments: str | Path) -> Result:
        stem = takes[0].path.with_name(f"{takes[0].path.stem}-{len(takes)}-{name}")
        files = [take.path for take in takes]
        return _result(stem, [self.arguments.peer, script], [*arguments, *files], reuse=self.arguments.reuse)

    def faster_whisper(self, size: str, mode: str, takes: Sequence[Take]) -> Result:
        if not (folder := FOLDER / f"ctranslate2-{size}").exists():
            options = f"--model openai/whisper-{size} --quantization int8 --copy_files tokenizer.json".split()
            converter = self.arguments.peer.with_name("ct2-transformers-converter")
            run(converter, *options, "preprocessor_config.json", "--output_dir", folder)
        script = PEERS / "run_faster_whisper.py"
        return self.peer(script, f"{size}-{mode}-{self.threads}", takes, folder, mode, self.threads)

    def compare(self, title: str, takes: Sequence[Take], modes: Sequence[str] = ("defaults", "batched")) -> None:
        audio, analysis = sum(take.duration for take in takes), sum(_analysed(take.path)[1] for take in takes)
        print(f"\n{title}: {len(takes)} files, {audio:.0f} s, analysed in {analysis:.1f} s")
        print(f"{'':<16}seconds  x real time  ours is     MB  word error  runs of {LOST_RUN} lost  unclear")
        for size in self.arguments.sizes:
            ours = self.ours(size, takes)
            for mode in ("ours", *modes):
                result = ours if mode == "ours" else self.faster_whisper(size, mode, takes)
                seconds, each = result.run.seconds, result.errors(takes)
                pooled = sum(each, Errors())
                apart = [f"{take.path.stem} {one.rate:.1%}" for take, one in zip(takes, each, strict=True)]
                print(
                    f"{f'{size} {mode}':<16}{seconds:7.1f}{audio / seconds:13.1f}{seconds / ours.run.seconds:8.1f}x"
                    f"{result.run.megabytes:7.0f}{pooled.rate:12.1%}{pooled.lost_runs:16}{result.unclear:9}  ",
                    ", ".join(apart) if len(takes) == len(LANGUAGES) else "",
                    flush=True,
                )

    def read(self) -> None:
        self.compare("Read speech", self.takes.read())

    def meeting(self) -> None:
        self.compare("A meeting", meeting())

    def languages(self) -> None:
        self.compare("Other languages", self.takes.languages())

    def memos(self) -> None:
        self.compare("Memos", memos := self.takes.memos())
        self.compare("One memo", memos[:1])

    def bilingual(self) -> None:
        self.compare("Two languages in turn", self.takes.bilingual(), ["defaults"])

    def names(self) -> None:
        """A name is a capitalised word inside a sentence, but for German. The list has unsaid ones too."""
        takes = [take for take in self.takes.languages() if take.lines[0].language not in ("de", "ja")]
        names = {name for take in takes for line in take.lines for name in _names(line.text)}
        unsaid = {name for line in self.takes.spare_lines() for name in _names(line.text)} - names
        listed = {name.casefold() for name in names | unsaid}

        def counted(texts: Sequence[str]) -> Counter[tuple[int, str]]:
            return Counter((at, unit) for at, text in enumerate(texts) for unit in units(text, "") if unit in listed)

        said = counted([" ".join(line.text for line in take.lines) for take in takes])
        print(f"\nNames: {len(listed)} listed, said {said.total()} times")
        for size in self.arguments.sizes:
            for title, hints in (("without", []), ("with", sorted(names | unsaid))):
                result = self.ours(size, takes, hints)
                found = counted(list(map(text_of, result.words)))
                print(
                    f"{size} {title} the list: {(found & said).total()} right, {(found - said).total()} not said, "
                    f"word error {sum(result.errors(takes), Errors()).rate:.1%}, {result.run.seconds:.1f} s"
                )

    def times(self) -> None:
        takes = self.takes.stitched()
        labelled = self.peer(Path(__file__).with_name("run_wav2vec2.py"), "wav2vec2", takes)
        print(f"\nStitched talks: {sum(take.duration for take in takes):.0f} s. Times are model-labelled, by wav2vec2")
        for size in self.arguments.sizes:
            ours = self.ours(size, takes)
            for title, result in (("ours", ours), ("defaults", self.faster_whisper(size, "defaults", takes))):
                late = np.array([*_lateness(result, labelled)])
                pooled, within = sum(result.errors(takes), Errors()), np.mean(np.abs(late) <= TOLERANCE)
                print(
                    f"{size} {title}: {within:.1%} of {len(late)} starts within {TOLERANCE} s, median "
                    f"{np.median(late):+.2f} s; word error {pooled.rate:.1%}, {pooled.lost_runs} runs lost"
                )
            right, words = np.sum(list(map(_right_speakers, takes, ours.words)), axis=0)
            print(f"{size} ours: {right / words:.1%} of {words} words have the right speaker")

    def silence(self) -> None:
        takes = self.takes.no_speech()
        speech = sum(total(_analysed(take.path)[0]) for take in takes)
        print(f"\nMusic and ambience: {sum(take.duration for take in takes):.0f} s, {speech:.1f} s taken for speech")
        for size in self.arguments.sizes:
            result = self.ours(size, takes)
            texts = {take.path.stem: text_of(words) for take, words in zip(takes, result.words, strict=True) if words}
            print(f"{size}: {sum(map(len, result.words))} words, {result.unclear} marks for unclear", texts or "")

    def memory(self) -> None:
        size = self.arguments.sizes[-1]
        print(f"\nOne recording, with {size}")
        for minutes in (5, 60):
            done = self.ours(size, [self.takes.long(minutes)]).run
            print(f"{minutes} minutes: {done.megabytes:.0f} MB, {minutes * 60 / done.seconds:.1f} x real time")


def _names(text: str) -> list[str]:
    return [word for word in re.findall(r"(?<=[\w,] )[^\W\d]{3,}", text) if word.istitle()]


def _lateness(result: Result, labelled: Result) -> Iterator[float]:
    for words, others in zip(result.words, labelled.words, strict=True):
        for own, other in matches([word.text for word in words], [word.text for word in others]):
            yield round(words[own].start - others[other].start, 3)


def _right_speakers(take: Take, words: Sequence[Word]) -> tuple[int, int]:
    """Of the words that are right, how many the real speaker track gives to the right speaker, and their number."""
    said = [replace(line, text=word) for line in take.lines for word in line.text.split()]
    turns = attribute(words, _analysed(take.path)[0])
    pairs = matches([word.text for word in words], [word.text for word in said])
    counts = Counter((turn.label, said[other].speaker) for own, other in pairs if (turn := turns[own]))
    found, true = map(set, zip(*counts, strict=True))
    table = np.array([[counts[label, speaker] for speaker in true] for label in found])
    return table[linear_sum_assignment(table, maximize=True)].sum(), len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description="How right and how fast transcripts are, beside faster-whisper.")
    parser.add_argument("librispeech", type=Path)
    parser.add_argument("common_voice", type=Path)
    parser.add_argument("--peer", type=Path, required=True, metavar="PYTHON")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", choices=models.SIZES, default=["base", "small"])
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--tuning", action="store_true", help="use the takes for tuning, with LibriSpeech's dev-other")
    parser.add_argument("--reuse", action="store_true", help="take the peer's results, and times, from its last run")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments)
    print(f"{arguments.threads} threads on {available_cores()} cores")
    for part in arguments.parts:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
