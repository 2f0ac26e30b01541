"""Run work on pool threads and hand its result, or its error, back to the window's thread."""

import os
import sys
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThreadPool
from shiboken6 import isValid

from organizer.ui.core.signals import Signal

T = TypeVar("T")

_NICENESS = 10


def nothing(*_: object) -> None:
    """For a step that has nothing to do."""


def _giving_way(work: Callable[[], T]) -> T:
    """Only Linux has a niceness for each thread. Those that the work starts inherit it."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, 0, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
    return work()


@dataclass(eq=False)
class _Task:
    work: Callable[[], Any]
    then: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None
    key: Hashable
    result: Any = None
    error: Exception | None = None
    seconds: float = 0.0


class Tasks(QObject):
    """Reads run side by side. Writes run one at a time, in the order asked, and jobs never hold up either."""

    failed = Signal[Exception]()
    """The error of a task that has no handler of its own."""

    _finished = Signal[_Task]()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        pools = (QThreadPool(self, maxThreadCount=count) for count in (4, 1, 1024, 1024))
        self._reads, self._writes, self._jobs, self._background = pools
        self._latest: dict[Hashable, _Task] = {}
        self._pending: set[_Task] = set()
        self._closed = False
        self.read_seconds = 0.0
        """The processor time that reads have taken, since it was last set to 0."""
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def pending(self) -> int:
        return len(self._pending)

    @property
    def reading(self) -> bool:
        return self._reads.activeThreadCount() > 0

    def read(
        self,
        key: Hashable,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """A new read replaces the one with the same key, which is skipped or has its result dropped."""
        self._latest[key] = task = _Task(work, then, failed, key)
        self._start(self._reads, task)

    def cancel(self, key: Hashable) -> None:
        self._latest.pop(key, None)

    def waiting(self, key: Hashable) -> bool:
        return key in self._latest

    def write(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        self._start(self._writes, _Task(work, then, failed, None))

    def job(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        *,
        key: Hashable = None,
    ) -> None:
        """Long work, such as an import or an export. With a key, it is replaced as a read is."""
        task = _Task(work, then, failed, key)
        if key is not None:
            self._latest[key] = task
        self._start(self._jobs, task)

    def background(
        self, work: Callable[[], T], then: Callable[[T], object], failed: Callable[[Exception], object]
    ) -> None:
        """A job that fills every core, and so gives way. A thread cannot regain its priority, so these have a pool."""
        self._start(self._background, _Task(partial(_giving_way, work), then, failed, None))

    def close(self, seconds: float) -> bool:
        """Finish every write, and give the rest so many seconds. Says whether all threads have stopped."""
        deadline = time.monotonic() + seconds
        self._closed = True
        self._latest.clear()
        self._writes.waitForDone()
        pools = (self._reads, self._jobs, self._background)
        return all(pool.waitForDone(max(0, round(1000 * (deadline - time.monotonic())))) for pool in pools)

    def _start(self, pool: QThreadPool, task: _Task) -> None:
        if not self._closed:
            self._pending.add(task)
            pool.start(lambda: self._run(task))

    def _wanted(self, task: _Task) -> bool:
        return task.key is None or self._latest.get(task.key) is task

    def _run(self, task: _Task) -> None:
        if self._wanted(task):
            began = time.thread_time()
            try:
                task.result = task.work()
            except Exception as error:
                task.error = error
            task.seconds = time.thread_time() - began
        self._finished.emit(task)

    def _deliver(self, task: _Task) -> None:
        self._pending.discard(task)
        self.read_seconds += task.seconds if task.key is not None else 0.0
        if self._closed or not self._wanted(task):
            return
        self._latest.pop(task.key, None)
        if isinstance(task.key, QObject) and not isValid(task.key):
            return  # it was for a dialog that has closed
        if task.error:
            (task.failed or self.failed.emit)(task.error)
        elif task.then:
            task.then(task.result)
