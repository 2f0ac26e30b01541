"""Sums and means over sliding windows, in time linear in the number of rows."""

from collections.abc import Callable

import numpy as np

_STRETCH = 4096  # rows


def moving_sum(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """The sum along the first axis from `before` rows back to `after` rows on, as far as there are rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, dtype=np.float64, out=sums[1:])
    rows = np.arange(len(values))
    return (sums[np.minimum(rows + after + 1, len(values))] - sums[np.maximum(rows - before, 0)]).astype(np.float32)


def by_stretches(local: Callable[[np.ndarray], np.ndarray], values: np.ndarray, reach: int) -> np.ndarray:
    """`local(values)`, in the memory of one stretch. Each row of its result may depend on `reach` rows each side."""
    return np.concatenate(
        [
            local(values[max(first - reach, 0) : first + _STRETCH + reach])[min(first, reach) :][:_STRETCH]
            for first in range(0, len(values), _STRETCH)
        ]
    )


def moving_mean(values: np.ndarray, before: int, after: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The mean over the same windows as `moving_sum`, with a positive weight (rows,) for each row."""
    column = (np.ones(len(values), np.float32) if weights is None else weights).reshape(-1, *[1] * (values.ndim - 1))
    return moving_sum(values * column, before, after) / moving_sum(column, before, after)
