"""The costly phase: stream a recording through every model's `measure`, a block at a time."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import cast

from organizer.engine import heap
from organizer.engine.blocks import Block
from organizer.engine.evidence import Evidence, Growing
from organizer.engine.features.waveform import measure_peaks
from organizer.engine.grid import CELL_SAMPLES, HOP, RATE
from organizer.engine.stages import Model, Read, Revisits
from organizer.engine.timeline import Segment


def measure(
    blocks: Iterable[Block],
    models: Iterable[Model],
    *,
    workers: int = 1,
    progress: Callable[[float], None] = lambda seconds: None,
) -> Evidence:
    """Measure blocks on `workers` threads, which take turns to decode the next one.

    `progress` is told the seconds in each finished block, from any of the threads. It may wait, to pause the
    work, or raise, to end it.
    """
    heap.recycle_arrays()
    numbered, chosen = enumerate(blocks), list(models)
    decoding, keeping, failed = threading.Lock(), threading.Lock(), threading.Event()
    measured = Growing()
    lengths: list[int] = []

    def take() -> tuple[int, Block] | None:
        with decoding:
            return None if failed.is_set() else next(numbered, None)

    def work() -> None:
        try:
            for number, block in iter(take, None):
                part = measure_peaks(block)
                for model in chosen:
                    part |= model.measure(block)
                with keeping:
                    measured.add(number, part)
                length = min(block.cells * CELL_SAMPLES, block.filled - block.core.start * HOP)
                lengths.append(length)
                progress(length / RATE)
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(max(1, workers - 1)) as pool:
        others = [pool.submit(work) for _ in range(workers - 1)]
        work()
        for other in others:
            other.result()
    return Evidence(sum(lengths) / RATE, measured.arrays())


def revisited(evidence: Evidence, model: Model, speech: Sequence[Segment], read: Read, workers: int = 1) -> Evidence:
    """With what the model measures in a second look at the speech, if it takes one."""
    if not hasattr(model, "revisit"):  # in Python 3.11, asking a protocol costs a fiftieth of a memo's analysis
        return evidence
    more = cast(Revisits, model).revisit(evidence, speech, read, workers)
    return replace(evidence, arrays={**evidence.arrays, **more})
