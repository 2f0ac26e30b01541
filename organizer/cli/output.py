"""Results go to standard output; progress and messages to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from organizer.library import Progress

FIRST_LINE, LINE_EVERY = 1.0, 10.0
"""Seconds before and between lines of progress, where there is no terminal to redraw a bar on."""

_TENTHS = [f"{tenths / 10:04.1f}" for tenths in range(600)]
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}


def plain(text: object) -> str:
    """A name or a tag cannot break a line or steer the terminal."""
    return spelt if (spelt := str(text)).isprintable() else spelt.translate(_CONTROLS)


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr)


def print_json(items: Iterable[Any]) -> None:
    """A list, with an item a line, written as it comes."""
    opening = "["
    for item in items:
        sys.stdout.write(opening + json.dumps(item))
        opening = ",\n "
    print("[]" if opening == "[" else "]")


def print_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    cells = [list(map(plain, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sys.stdout.write("".join(f"{indent}{'  '.join(map(str.ljust, row, widths)).rstrip()}\n" for row in cells))


def clock(seconds: float) -> str:
    """Such as 0:07.5 or 2:31:07.0, which --start and --end take back."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{_TENTHS[tenths]}" if hours else f"{minute}:{_TENTHS[tenths]}"


def length(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} h"
        if seconds >= 5400
        else f"{seconds / 60:.0f} min"
        if seconds >= 90
        else f"{seconds:.0f} s"
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Meter:
    """Progress as a bar on a terminal, and elsewhere as a line now and then."""

    def __init__(self, stack: ExitStack, doing: str) -> None:
        self._stack, self._due = stack, time.monotonic() + FIRST_LINE
        self._doing = doing
        self._bar: Any = None

    def __call__(self, progress: Progress) -> None:
        left = "" if progress.seconds_left is None else f", {length(progress.seconds_left)} left"
        if progress.download:
            self.download(*progress.download)
        elif progress.done < progress.total:
            self.show(progress.fraction, f"{self._doing}: {progress.done:,} of {counted(progress.total, 'file')}{left}")

    def download(self, title: str, done: int, size: int) -> None:
        self.show(done / size, f"Downloading {title}, {size / 1e6:.0f} MB")

    def show(self, fraction: float, text: str) -> None:
        if sys.stderr.isatty():
            if self._bar is None:
                from tqdm import tqdm

                self._bar = self._stack.enter_context(tqdm(total=1, leave=False, bar_format="{l_bar}{bar}|"))
            self._bar.n = min(fraction, 1)
            self._bar.set_description_str(text)
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + LINE_EVERY
            tell(f"{text} ({fraction:.0%})")


@contextmanager
def meter(doing: str = "Analysing") -> Iterator[Meter]:
    with ExitStack() as stack:
        yield Meter(stack, doing)
