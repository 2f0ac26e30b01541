"""What is off the record stays so when files arrive, move or are edited. In doubt, more is withheld and never less."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from organizer.engine.timeline import Segment, crop, gaps, subtract, total, union, widened
from organizer.library.db.store import Store
from organizer.library.edits import history, private_spans
from organizer.library.edits.history import Edit, Row
from organizer.library.edits.private_spans import MISPLACED
from organizer.library.privacy import places
from organizer.library.privacy.seclusion import seclude
from organizer.library.privacy.withholding import Withholding
from organizer.library.results.times import duration_of

if TYPE_CHECKING:
    from organizer.engine.similarity.alignment import Alignment


def arrive(said: Edit, recording: int, path: Path) -> None:
    """A file at this path has turned out to hold a recording. Its other paths are still those from before."""
    places.follow(said, recording, path)
    for place in places.above(said.store, path):
        private_spans.add_whole(said, recording, place)
        seclude(said, [recording])


def flag_again(said: Edit) -> None:
    """After private folders have been given other paths, or have come back by undo."""
    for place, folder in places.listed(said.store).items():
        places.flag_all(said, place, folder)
    seclude(said, said.store.column("SELECT recording FROM private WHERE start IS NULL"))


def part_from_duplicates(store: Store, recording: int) -> None:
    """It is about to leave the library or be replaced. What it and its copies owe each other becomes their own."""
    copies = store.column("SELECT other FROM duplicates WHERE recording = ?", [recording])
    if copies and (withholding := Withholding(store)).anything:
        for one, spans in {one: withholding.through_duplicates(one) for one in (recording, *copies)}.items():
            private_spans.add(Edit(store), one, _beyond(spans, private_spans.spans(store, one)))


def _beyond(spans: list[Segment], known: list[Segment]) -> list[Segment]:
    """Without this, a span would grow by its margins each time that it went to another copy and back."""
    return [span for span in spans if subtract([span], widened(known, 2.1 * MISPLACED))]


def outlast(said: Edit, person: int) -> None:
    """Someone is about to be forgotten. If they are private, all that is withheld for their sake stays so."""
    if said.select("identities", "person = ? AND private", [person]):
        withholding = Withholding(said.store, [person])
        query = "SELECT recording FROM analyses UNION SELECT recording FROM claims WHERE person = ?"
        for recording in said.store.column(query, [person]):
            if theirs := [one for one in withholding.of(recording) if one.cause in ("person", "name", "doubt")]:
                private_spans.add(said, recording, theirs)


@contextmanager
def keeping_turns(change: Edit, recordings: Iterable[int]) -> Iterator[None]:
    """Around an import. What it takes from a private person, and gives to someone else, becomes a private span."""
    store = change.store
    if not Withholding(store).people:
        yield
        return
    query = """SELECT start, end FROM segments WHERE recording = ?1 AND track = 'speaker'
        AND voice IN (SELECT id FROM voices JOIN identities USING (person) WHERE recording = ?1 AND private)"""
    change.show()
    before = {one: [Segment(*row) for row in store.rows(query, [one])] for one in recordings}
    yield
    change.show()
    withholding = Withholding(store)
    freed = {one: subtract(union(turns), withholding.of(one)) for one, turns in before.items() if turns}
    for recording, spans in freed.items():
        private_spans.add(change, recording, widened(spans, MISPLACED))


def inherit(said: Edit, source: int, heir: int, alignment: "Alignment") -> None:
    """Other audio has taken a recording's place. If it is not known as an edit it may yet be one, so is private."""
    store, duration = said.store, duration_of(said.store, heir)

    def carried(table: str, row: Row) -> list[Row]:
        if table != "private_spans":
            return [row]
        theirs = row | {"id": None, "recording": heir}
        if row["start"] is None or not alignment.related:
            return [row, theirs | {"start": None, "end": None}]
        spans = widened(_moved(Segment(row["start"], row["end"]), alignment, duration), MISPLACED)
        new = _beyond(crop(spans, [Segment(0.0, duration)]), known)
        return [row, *(theirs | {"start": span.start, "end": span.end} for span in new)]

    known = private_spans.spans(store, heir)
    history.rewrite(store, source, carried)
    for row in said.select("private_spans", "recording = ?", [source]):
        for new in carried("private_spans", row)[1:]:
            said.put_once("private_spans", **{name: value for name, value in new.items() if name != "id"})
    if private_spans.is_whole(store, heir):
        seclude(said, [heir])


def _moved(span: Segment, alignment: "Alignment", duration: float) -> list[Segment]:
    """If some of it is not found, that was cut out, or it is among the new audio that was not recognised."""
    found = [Segment(piece.start, piece.end) for piece in alignment.pieces]
    placed = [Segment(start + shift, end + shift) for start, end, shift in alignment.pieces]
    lost = total(crop([span], found)) < span.duration - MISPLACED
    return alignment.moved([span]) + (gaps(placed, 0.0, duration) if lost else [])
