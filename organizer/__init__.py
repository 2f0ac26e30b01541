"""Audio Organizer: a photo library, for recordings."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from organizer.engine.analysis import Analysis, analyze
    from organizer.library import Library

__all__ = ["Analysis", "Library", "analyze"]
__version__ = "0.1.0"

_HOMES = {"Analysis": "engine.analysis", "analyze": "engine.analysis", "Library": "library"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `organizer --help` does not wait for numpy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
