"""Whether a text names someone. What does is erased or withheld, so a doubtful case counts."""

import re

from organizer.library.query.terms import spellings
from organizer.library.text import fold

_RUN_TOGETHER = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])")  # as in `callWithAnna2`


def holds_name(text: str, name: str) -> bool:
    """As whole words, however a search would let them be spelt.

    A name with letters beyond ASCII counts inside a word too, since many of their languages add to a name's ends.
    """
    names = [f" {' '.join(words)} " for words in spellings(name) if words]
    if not (names and fold(name).isascii()) and fold(name) in fold(text):
        return True
    lines = [f" {' '.join(words)} " for one in (text, _RUN_TOGETHER.sub(" ", text)) for words in spellings(one)]
    return any(one in line for one in names for line in lines)
