"""How quickly the window answers, with 20,000 recordings in the library and an import running on every core.

    python -m benchmarks.window.timings [--library DIR] [--no-import | --words]

With --words, DIR is from `benchmarks.words.search`, and a transcription runs in place of the import.
It draws off the screen unless QT_QPA_PLATFORM says otherwise, and on Linux it plays to a silent device.
Beside each wall-clock figure is the time that the window's own thread worked, which other load changes little.
"""

import argparse
import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from benchmarks.library import large
from benchmarks.window import samples
from organizer.engine.cores import available_cores
from organizer.engine.words import models
from organizer.library import Filter, Library
from organizer.playback.player import Player
from organizer.ui.shell import app
from organizer.ui.shell.window import Window
from organizer.ui.transcript.page import Page
from organizer.ui.transcript.text import Text

TARGETS = {
    "open, to the first rows": 1500,
    "filter, to its rows": 100,
    "show an 8-hour timeline": 200,
    "redraw it": 16,
    "click, to sound": 100,
    "search words, to the hits": 100,
    "show an 8-hour transcript": 200,
    "read the rest of it": 1000,
    "correct a word in it": 200,
    "event loop held": 50,
    "close in mid-import": 2000,
}
FILTERS = (
    Filter(people=(large.HOST,)),
    Filter(emotions=("angry",)),
    Filter(sounds=("laughter",)),
    Filter(text="interview"),
    Filter(dates=("2020",)),
    Filter(without_people=(large.HOST,)),
    Filter(people=(large.HOST,), emotions=("happy",), dates=("2019",)),
    Filter(starred=True),
    Filter(),
)
_OPEN = """
import os, sys, time
from pathlib import Path
from PySide6.QtCore import QTimer
from organizer.ui.shell import app
def look():
    for window in app.application().topLevelWidgets():
        if isinstance(window, app.Window) and window.browser.recordings.details:
            window.repaint()
            print(time.thread_time(), flush=True)
            os._exit(0)
timer = QTimer(app.application(), interval=5)
timer.timeout.connect(look)
timer.start()
app.run(Path(sys.argv[1]), offline=True)
"""


class Stopwatch:
    """Times steps inside a running event loop, and the gaps between turns of that loop."""

    def __init__(self) -> None:
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def until(self, done: Callable[[], object], *, held: bool = True) -> None:
        loop, ticks = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        last = _now()

        def tick() -> None:
            nonlocal last
            if held:
                self.times["event loop held"].append(_since(last))
            last = _now()
            if done():
                loop.quit()

        ticks.timeout.connect(tick)
        ticks.start()
        loop.exec()
        ticks.stop()

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def time(self, name: str, start: Callable[[], object], done: Callable[[], object]) -> None:
        began = _now()
        start()
        self.times["event loop held"].append(_since(began))
        if not done():
            self.until(done)
        self.times[name].append(_since(began))


def _now() -> tuple[float, float]:
    return time.perf_counter(), time.thread_time()


def _since(then: tuple[float, float]) -> tuple[float, float]:
    return time.perf_counter() - then[0], time.thread_time() - then[1]


def _opening(watch: Stopwatch, folder: Path) -> None:
    for _ in range(3):
        began = time.perf_counter()
        with subprocess.Popen([sys.executable, "-c", _OPEN, folder], stdout=subprocess.PIPE) as child:
            assert child.stdout
            worked = float(child.stdout.readline())
            watch.times["open, to the first rows"].append((time.perf_counter() - began, worked))


def _filtering(watch: Stopwatch, window: Window) -> None:
    browser, tasks = window.browser, window.space.tasks

    def listed() -> bool:
        return not tasks.waiting(browser) and all(item in browser.shown.details for item in browser.shown.items[:5])

    for wanted in FILTERS * 2:
        watch.time("filter, to its rows", partial(browser.show_filter, wanted), listed)
        watch.rest(0.15)


def _timeline(watch: Stopwatch, window: Window) -> None:
    timeline, search = window.timeline, window.space.library.recordings.search
    [long], short = search(Filter(text=large.LONG_NAME)), search(Filter(text="memo"))

    def shown(entry: int) -> bool:
        if opened := bool(timeline.opened and timeline.opened.entry.id == entry):
            timeline.repaint()
        return opened

    for entry in short[:4]:
        timeline.open_entry(entry)
        watch.until(partial(shown, entry))
        lane = max(timeline.view.sheet.on("speaker"), key=lambda lane: lane.seconds)
        turn, player = max(lane.segments, key=lambda turn: turn.duration), window.space.playback.player
        point = timeline.lanes.centre_of(lane, turn)
        click = partial(
            QTest.mouseClick, timeline.lanes, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, point
        )
        watch.time("click, to sound", click, partial(_past, player, turn.start))
        watch.rest(0.2)
        watch.time("show an 8-hour timeline", partial(timeline.open_entry, long), partial(shown, long))
    for factor in (1.25,) * 40 + (0.8,) * 40:
        timeline.view.zoom(factor, large.LONG / 3)
        watch.time("redraw it", timeline.repaint, lambda: True)
        watch.rest(0.01)


def _past(player: Player, start: float) -> bool:
    position = player.position
    return position is None or position.seconds > start


def _long_list(watch: Stopwatch, window: Window) -> None:
    recordings = window.browser.recordings
    for step in (recordings.selectAll, recordings.scrollToBottom, window.tree.expandAll, window.subject):
        watch.time("other", step, lambda: True)
        watch.rest(0.3)


def _people(watch: Stopwatch, window: Window) -> None:
    window.show_page("people")
    watch.until(lambda: window.people.cards.people)
    watch.rest(1)


def _words(watch: Stopwatch, window: Window) -> None:
    browser, text, library = window.browser, window.transcript.text, window.space.library
    window.show_page("recordings")
    for phrase in ("the", "water", "a little", "old man", "beautif", "said the king", "and the"):
        search = partial(browser.show_filter, Filter(said=phrase))
        watch.time("search words, to the hits", search, lambda: not window.space.tasks.waiting(browser))
        watch.rest(0.15)
    [long], short = (library.recordings.search(Filter(text=name)) for name in (large.LONG_NAME, "memo"))
    window.show_side(window.transcript)

    def is_readable() -> bool:
        return bool(window.timeline.opened and window.timeline.opened.entry.id == long and text.page.words)

    for entry in short[:3]:
        window.timeline.open_entry(entry)
        watch.rest(0.5)
        watch.time("show an 8-hour transcript", partial(window.timeline.open_entry, long), is_readable)
        watch.time("read the rest of it", lambda: None, lambda: len(text.page.words) > 9000)
    for at in (100, 20_000, 40_000):
        word, before = text.page.words[at], text.page
        window.timeline.view.move_playhead(word.start)
        correct = partial(library.words.correct, len(large.LENGTHS) + 1, word.start, word.end, str(time.time_ns()))
        watch.time("correct a word in it", partial(window.space.edit, correct), partial(_differs, text, before, at))
        watch.rest(0.5)


def _differs(text: Text, before: Page, at: int) -> bool:
    return text.page.words[at] != before.words[at]


def measure(folder: Path, arrivals: Path | None, *, words: bool) -> None:
    watch = Stopwatch()
    _opening(watch, folder)
    with Library(folder, offline=True) as library:
        window = app.open_window(library)
        gc.freeze()
        watch.until(lambda: window.browser.recordings.details, held=False)
        work = window.transcribing if words else window.importing
        if arrivals:
            window.importing.add([arrivals])
            if words:
                watch.until(lambda: not window.importing.busy, held=False)
                window.transcribing.ask([arrivals], models.DEFAULT)
            watch.until(lambda: work.job and work.job.progress().done)
        for part in (_filtering, _timeline, _long_list, _people, *[_words] * words):
            part(watch, window)
        progress = work.job.progress() if work.job else None
        began = _now()
        window.close()
        window.space.close(app.PATIENCE)
        watch.times["close in mid-import"].append(_since(began))
        window.space.close(60)
        if arrivals:
            library.folders.remove(arrivals)
    print(
        f"The work had done {progress.done} of {progress.total} files."
        if progress
        else "No work was running at the end."
    )
    print(f"{'milliseconds':<28}{'target':>8}{'median':>8}{'worst':>8}   own thread: median, worst")
    for name, target in TARGETS.items():
        if name not in watch.times:
            continue
        wall, own = ([1000 * value for value in column] for column in zip(*watch.times[name], strict=True))
        print(
            f"{name:<28}{target:>8}{statistics.median(wall):>8.0f}{max(wall):>8.0f}{statistics.median(own):>20.0f}{max(own):>8.0f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="How quickly the window answers.")
    parser.add_argument("--library", type=Path, help="one that benchmarks.library.large has made")
    parser.add_argument("--no-import", action="store_true")
    parser.add_argument("--words", action="store_true")
    arguments = parser.parse_args()
    if arguments.words:
        models.prepare(models.speech_model())
    with tempfile.TemporaryDirectory() as scratch:
        (silent := Path(scratch, "alsa.conf")).write_text("pcm.!default { type null }")
        os.environ["ALSA_CONFIG_PATH"] = str(silent)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        arrivals = None if arguments.no_import else Path(scratch, "arrivals")
        if arrivals:
            samples.interviews(arrivals, (25 if arguments.words else 100) * available_cores(), questions=2)
        measure(arguments.library or large.make(Path(scratch)), arrivals, words=arguments.words)


if __name__ == "__main__":
    main()
