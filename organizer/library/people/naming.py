"""Whether a text names someone. What does is erased or withheld, so a doubtful case counts."""

import re

from organizer.library.query.terms import spellings
from organizer.library.text import fold

_RUN_TOGETHER = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])")  # as in `callWithAnna2`
_SHORT_ENDING = 3  # letters that any name may gain. A longer name may gain as many as it has


def holds_name(text: str, name: str) -> bool:
    """As whole words, however a search would let them be spelt.

    A name with letters beyond ASCII may have an ending, since many of their languages decline names. In a script
    without capitals it counts anywhere, since those join particles to both ends, or have no spaces.
    """
    names, folded = _spaced(name), fold(name)
    is_uncased = not folded.isascii() and name.lower() == name.upper()
    if (is_uncased or not names) and folded in fold(text):
        return True
    ending = 0 if folded.isascii() else max(_SHORT_ENDING, len(folded))
    lines = _spaced(text) + _spaced(_RUN_TOGETHER.sub(" ", text))
    return any(re.search(rf"{re.escape(one[:-1])}\S{{0,{ending}}} ", line) for one in names for line in lines)


def _spaced(text: str) -> list[str]:
    """Each spelling, with a space on both sides of every word."""
    return [f" {' '.join(words)} " for words in spellings(text) if words]
