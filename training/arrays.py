"""Joining the named arrays of many clips or blocks."""

from collections.abc import Iterable

import numpy as np

from organizer.engine.evidence import Arrays


def concatenate(parts: Iterable[Arrays]) -> Arrays:
    """Lets go of each part as it is copied."""
    held = list(parts)
    return {name: np.concatenate([part.pop(name) for part in held]) for name in list(held[0])}
