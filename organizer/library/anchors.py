"""Anchors tie a person to spans of a recording, and so find the same voice again after a new analysis."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from organizer.engine.timeline import Segment, crop, total, union


class Anchor(NamedTuple):
    person: int
    spans: str


def encode(segments: Iterable[Segment]) -> str:
    return json.dumps([[span.start, span.end] for span in union(segments)], separators=(",", ":"))


def decode(spans: str) -> list[Segment]:
    return [Segment(start, end) for start, end in json.loads(spans)]


def match(voices: Sequence[str], anchors: Sequence[Anchor], *, one_each: bool) -> dict[int, Anchor]:
    """The anchor of each voice that has one, by the voice's place in `voices`, which are encoded spans.

    A voice goes to the anchor that holds most of it. With `one_each`, voices that the analysis has told apart stay
    apart: a person keeps only the voice that fits best, be it a part of their spans or more than them.
    """
    exact = {anchor.spans: anchor for anchor in anchors}
    matched = {number: exact[spans] for number, spans in enumerate(voices) if spans in exact}
    if len(matched) == len(voices) or not anchors:
        return matched
    fits = []
    decoded = [(anchor, decode(anchor.spans)) for anchor in anchors]
    for number, spans in enumerate(voices):
        heard = [] if number in matched else decode(spans)
        for anchor, held in decoded if heard else ():
            shared, own, theirs = total(crop(heard, held)), total(heard), total(held)
            if shared > (min(own, theirs) if one_each else own) / 2:
                fits.append((shared / (own + theirs - shared), number, anchor))
    for _, number, anchor in sorted(fits, reverse=True):
        taken = one_each and any(anchor.person == other.person for other in matched.values())
        if number not in matched and not taken:
            matched[number] = anchor
    return matched
