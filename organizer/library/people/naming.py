"""Whether a text names someone. What does is erased or withheld, so a doubtful case counts."""

import re

from organizer.library.query.terms import spellings
from organizer.library.text import fold

_RUN_TOGETHER = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])")  # as in `callWithAnna2`


def holds_name(text: str, name: str) -> bool:
    """As whole words, however a search would let them be spelt.

    A name with letters beyond ASCII counts inside a word too, since many of their languages add to a name's ends.
    """
    names = _spaced(name)
    counts_inside = not (names and fold(name).isascii())
    if counts_inside and fold(name) in fold(text):
        return True
    lines = _spaced(text) + _spaced(_RUN_TOGETHER.sub(" ", text))
    return any(one in line for one in names for line in lines)


def _spaced(text: str) -> list[str]:
    """Each spelling, with a space on both sides of every word."""
    return [f" {' '.join(words)} " for words in spellings(text) if words]
