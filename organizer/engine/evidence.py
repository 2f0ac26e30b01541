"""All that measuring keeps of a recording: enough to decide, and to decide again, without the audio."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

Arrays: TypeAlias = dict[str, np.ndarray]
"""Named arrays with one row for each cell. What is finer than a cell goes on the second axis."""


@dataclass(frozen=True)
class Evidence:
    """The library stores these arrays as they are, so stages measure straight into compact types."""

    duration: float
    arrays: Mapping[str, np.ndarray]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]


class Growing:
    """The measurements of consecutive blocks, joined as they come, so that a day's are never in memory twice."""

    def __init__(self) -> None:
        self._early: dict[int, Arrays] = {}
        self._data: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._last: Arrays = {}
        self._due = 0

    def add(self, number: int, part: Arrays) -> None:
        """Blocks are numbered from 0, and may come in any order."""
        self._early[number] = part
        while self._due in self._early:
            self._last = self._early.pop(self._due)
            self._due += 1
            for name, array in self._last.items():
                self._data[name] += array.tobytes()

    def arrays(self) -> Arrays:
        return {
            name: np.frombuffer(self._data[name], like.dtype).reshape(-1, *like.shape[1:])
            for name, like in self._last.items()
        }
