"""The open transcript, as it is read from the library on a pool thread."""

from typing import TYPE_CHECKING, NamedTuple

from organizer.engine.timeline import Segment
from organizer.library import Library, Sidecar, Transcript
from organizer.ui.transcript.page import Page

if TYPE_CHECKING:
    from organizer.library import Wording

AROUND = 600.0
"""Seconds on each side of the playhead that are shown first of a long transcript: more than a tall screen holds."""


class Reading(NamedTuple):
    recording: int
    transcript: Transcript
    sources: frozenset[Segment]
    """Empty if it is only a part."""
    page: Page
    sidecars: list[Sidecar]
    wording: "Wording"
    has_private: bool


def part(library: Library, recording: int, time: float) -> Reading:
    transcript = library.words.transcript(recording, time - AROUND, time + AROUND)
    return _reading(library, recording, transcript, frozenset(), None)


def whole(library: Library, recording: int, before: Reading | None) -> Reading:
    """It takes time only for what has changed since."""
    earlier = (before.transcript.sentences, before.sources) if before else ()
    return _reading(library, recording, *library.words.revised(recording, *earlier), before.page if before else None)


def _reading(
    library: Library, recording: int, transcript: Transcript, sources: frozenset[Segment], before: Page | None
) -> Reading:
    entry = library.recordings.entry_of(recording)
    names = {one.person: one.label for one in entry.speakers} if entry else {}
    page, public = Page(transcript.sentences, names, before), library.privacy.wording(recording)
    withheld = [] if public.unchanged else library.privacy.withheld(recording)
    has_private = any(not public.may_say(page.words[at]) for span in withheld for at in page.near_to(span))
    return Reading(recording, transcript, sources, page, library.words.sidecars(recording), public, has_private)
