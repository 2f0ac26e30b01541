"""The user's words: checking, comparing and showing them."""

import os
import re
import unicodedata

from organizer.library.errors import BadRequest

LONGEST_NAME = 200
LONGEST_NOTE = 100_000


def fold(text: str | None) -> str:
    """Text as it is searched: without case or accents."""
    if not text or text.isascii():
        return (text or "").lower()
    letters = unicodedata.normalize("NFKD", readable(text).casefold())
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def sort_key(text: str) -> str:
    """Puts "Recording 9" before "Recording 10"."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(12), fold(text))


def readable(text: str | os.PathLike[str]) -> str:
    """Text that can be shown and stored, even if it is a file name whose bytes are not UTF-8."""
    return os.fspath(text).encode(errors="replace").decode()


def name(text: str) -> str:
    """A name, tag or label: one line, with no stray spaces."""
    line = unicodedata.normalize("NFC", " ".join(readable(text).replace("\0", " ").split()))
    if not line:
        raise BadRequest("A name cannot be empty.")
    if len(line) > LONGEST_NAME:
        raise BadRequest(f"A name can have at most {LONGEST_NAME} characters.")
    return line


def note(text: str) -> str:
    if len(text) > LONGEST_NOTE:
        raise BadRequest(f"A note can have at most {LONGEST_NOTE:,} characters.")
    return readable(text).strip()
