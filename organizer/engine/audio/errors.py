"""Why a file gives no audio."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnreadableAudio(Exception):
    """Nothing of a file can be used. The text is the cause, in words that follow the file's name."""


@contextmanager
def reading() -> Iterator[None]:
    """A fault of the disk ends the reading. Unlike damage, it may be gone next time, so no part is passed as all."""
    try:
        yield
    except FileNotFoundError as error:
        raise UnreadableAudio("is missing") from error
    except OSError as error:
        raise UnreadableAudio(f"cannot be read: {(error.strerror or str(error)).lower()}") from error
