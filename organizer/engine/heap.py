"""Two hints to glibc's allocator, which other systems do without."""

import ctypes
import sys

import numpy as np

_RECYCLED_BYTES = 12 << 20


def recycle_arrays() -> None:
    """Once glibc has freed so large an array, it reuses the memory of smaller ones. That saves most page faults."""
    np.empty(_RECYCLED_BYTES, np.uint8)


def trim() -> None:
    """Give free memory back to the system. Each thread has a heap of its own, whose gaps no other can fill."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
