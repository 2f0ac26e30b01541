"""Text as the full-text index holds it, and what is typed as a query of that index.

Both are cut into terms here, so nothing that is typed reaches FTS5 as syntax. In scripts without spaces each character
is a term, and a word is found as a phrase.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from organizer.library.errors import BadRequest
from organizer.library.text import fold

MOST_TERMS = 200
SEAM = 6
"""A sentence is indexed with so many terms of the next, marked, so that a phrase may run on into that one."""
SHORTEST_PREFIX = 3

_MARK = "§"
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
    | {"\u0629": "\u0647", "\u0649": "\u064a", "\u06cc": "\u064a", "\u06a9": "\u0643"}  # of Arabic and Persian
)
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")  # of Hebrew and Arabic
_APOSTROPHES = "'\u2019\u02bb\u02bc"
_INNER = re.compile(rf"(?<=[^\W\d_])[-.\u200c{_APOSTROPHES}](?=[^\W_])|(?<=\d)(-(?=[^\W\d_])|[.,'](?=\d{{3}}\b))")
_THAI_SYLLABLE = "[\u0e40-\u0e44]?[\u0e01-\u0e2e][\u0e30-\u0e3a\u0e45\u0e47-\u0e4e]*"
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
QUOTES = re.compile('["“”„«»「」]')


@cache
def is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED)


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC  # only Chinese needs it

    return OpenCC("t2s").convert


@cache
def _spelt(character: str) -> str:
    """Whisper writes Chinese in either script, even within one recording."""
    kind = unicodedata.category(character)
    if kind[0] not in "LMN" or character in _APOSTROPHES:
        return " "
    if kind == "Nd":
        return str(unicodedata.digit(character))
    if unicodedata.name(character, "").startswith("CJK"):
        character = _simplifier()(character)
    return character if kind[0] == "M" or not is_unspaced(character[0]) else f" {character}\0"


def pieces(text: str) -> list[str]:
    """Its words, each with the space before it. In scripts without spaces, those are characters or syllables."""
    found: list[str] = []
    for space, one in re.findall(rf"(\s*)({_THAI_SYLLABLE}|\S)", text):
        last = found[-1].lstrip() if found else ""
        parts = one[0].isalnum() and any(map(str.isalnum, last)) and any(map(is_unspaced, one[0] + last))
        if space or parts or not found:
            found.append(f" {one}" if space else one)
        else:
            found[-1] += one
    return found


def terms(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    if (folded := fold(text)).isascii():
        return re.findall("[a-z0-9]+", folded)
    spelt = "".join(map(_spelt, _VOWEL_POINTS.sub("", folded).translate(_PLAIN)))
    return re.sub(r"\0(?=\w)", " ", spelt).replace("\0", "").split()  # a mark stays with its character


def spellings(text: str) -> list[list[str]]:
    """Its terms and, if those differ, its terms when "didn't", "Wi-Fi" and "1,000" are one each."""
    return [terms(text), terms(joined)] if (joined := _INNER.sub("", text)) != text else [terms(text)]


def indexed(own: list[list[str]], following: Sequence[list[list[str]]]) -> str:
    """From the `spellings` of a sentence, and of those that it runs on into."""
    ways = (_with_seam(own[way], [term for one in following for term in one[way]]) for way in (0, -1))
    return f" {_MARK} ".join(dict.fromkeys(ways))


def _with_seam(own: list[str], following: list[str]) -> str:
    return " ".join([*own, *(_MARK + term for term in following[:SEAM])])


def _parts(typed: Iterable[str]) -> list[tuple[list[list[str]], bool]]:
    """The spellings of each phrase, and whether its last term may be only begun."""
    parts = [(spellings(part), not at % 2) for text in typed for at, part in enumerate(QUOTES.split(text))]
    return [(ways, begun) for ways, begun in parts if ways[0]]


def expression(*typed: str) -> str:
    """Each is a phrase, whose last word may be only begun. A part in quotation marks is a phrase of whole words."""
    either = (" OR ".join(f'"{phrase}"' + "*" * begun for phrase, begun in own) for own in _sought(typed))
    return " AND ".join(f"({one})" for one in either) or '""'


def substrings(*typed: str) -> list[list[str]]:
    """`expression` without the index: a sentence's terms, with a space at each end, hold one of each list."""
    return [[f" {phrase}" + " " * (not begun) for phrase, begun in own] for own in _sought(typed)]


def _sought(typed: Sequence[str]) -> list[list[tuple[str, bool]]]:
    """Nothing if one of them has no terms."""
    parts = _parts(typed)
    if sum(len(ways[0]) for ways, _ in parts) > MOST_TERMS:
        raise BadRequest(f"A search can have at most {MOST_TERMS} words.")
    sought = [[one for own in ways for one in _phrases(own, begun)] for ways, begun in parts]
    return sought if all(map(terms, typed)) else []


def _phrases(own: list[str], begun: bool) -> Iterator[tuple[str, bool]]:
    """One for each place at which the sentence may end, with whether its last term may be only begun."""
    for split in range(len(own), 0, -1):
        is_prefix = begun and len(own[-1]) >= SHORTEST_PREFIX and split + SEAM >= len(own)
        yield _with_seam(own[:split], own[split:]), is_prefix


def _places(text: str, ways: list[list[str]], begun: bool) -> Iterator[tuple[bool, int, int]]:
    """Whether the phrase is whole there, and not cut short by the end of the text; its start and its stop."""
    words = re.finditer(r"\0|[^\0\s]+", "".join("\0" if is_unspaced(one) else one for one in text))
    spelt = [(spellings(text[word.start() : word.end()]), word.span()) for word in words]
    for way in (0, -1):
        flat, phrase = [(term, span) for own, span in spelt for term in own[way]], ways[way]
        for at in range(len(flat)):
            there = flat[at : at + len(phrase)]
            found, whole = [term for term, _ in there], len(there) == len(phrase)
            if begun and whole and len(phrase[-1]) >= SHORTEST_PREFIX:
                found[-1] = found[-1][: len(phrase[-1])]
            if found == phrase[: len(found)]:
                yield whole, there[0][1][0], there[-1][1][1]


def highlights(text: str, *typed: str) -> list[tuple[int, int]]:
    """Where in a sentence the phrases stand, as the starts and stops of whole words, in order."""
    found = set()
    for ways, begun in _parts(typed):
        places = list(_places(text, ways, begun))
        found |= {place[1:] for place in places if place[0]} or {place[1:] for place in places}
    return sorted(found)


def has_all(text: str, *typed: str) -> bool:
    """Whether each phrase stands whole in a text."""
    line = " | ".join(f" {' '.join(own)} " for own in spellings(text))
    return all(any(f" {' '.join(own)}" in line for own in ways) for ways, _ in _parts(typed))


def touches_all(text: str, *typed: str) -> bool:
    """Whether a part of a sentence has the longest word of each phrase, or ends in the start of that phrase."""
    return all(
        any(has_all(text, max(own, key=len)) for own in ways) or any(_places(text, ways, begun))
        for ways, begun in _parts(typed)
    )
