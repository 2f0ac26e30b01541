"""Corrections on the timeline. Each is a label over a span of time, so it outlasts the segments it was made on."""

import math
from collections.abc import Sequence
from itertools import pairwise

from organizer.engine.timeline import CLASSES, EMOTIONS, TRACKS, Segment, Track, gaps
from organizer.library import text
from organizer.library.errors import BadRequest
from organizer.library.filters import FILES, Clause, Filter, among
from organizer.library.history import Edit, edit
from organizer.library.people import People, confirm, describe, new_person
from organizer.library.records import Span
from organizer.library.store import Store
from organizer.library.times import duration_of, within

MOST_SPEAKERS = 100

Label = str | int | None
"""On the speaker track: a person's id, a name, or None for someone new."""


def say(
    change: Edit,
    recording: int,
    track: Track,
    start: float,
    end: float,
    *,
    label: str = "",
    person: int | None = None,
    present: bool = True,
) -> None:
    """Add a correction, cutting back those that it covers."""
    start, end = within(change.store, recording, start, end)
    covered = "recording = ? AND track = ? AND NOT aside AND start < ? AND end > ? AND (track != 'sound' OR label = ?)"
    for row in change.drop("corrections", covered, [recording, track, end, start, label]):
        del row["id"]
        for rest in gaps([Segment(start, end)], row["start"], row["end"]):
            change.put("corrections", **row | {"start": rest.start, "end": rest.end})
    where = {"recording": recording, "track": track, "start": start, "end": end}
    change.put("corrections", **where, label=label, person=person, present=present)


def checked_label(track: Track, label: str) -> str:
    if track not in TRACKS:
        raise BadRequest(f"A track is one of: {', '.join(TRACKS)}.")
    allowed = {"class": CLASSES, "emotion": EMOTIONS}.get(track)
    if allowed and label not in allowed:
        raise BadRequest(f"A label on the {track} track is one of: {', '.join(allowed)}.")
    return text.name(label)


def check_speaker_count(count: int | None) -> None:
    if count is not None and not 1 <= count <= MOST_SPEAKERS:
        raise BadRequest(f"The number of speakers must be from 1 to {MOST_SPEAKERS}.")


def count_speakers(change: Edit, recording: int, count: int | None) -> None:
    """The latest word wins: of the people confirmed here before, only the `count` who speak most stay so."""
    change.drop("speaker_counts", "recording = ?", [recording])
    if count is not None:
        change.put("speaker_counts", recording=recording, count=count)
        query = "SELECT person FROM voices WHERE recording = ? AND confirmed GROUP BY person ORDER BY sum(seconds) DESC"
        surplus = among("person", change.store.column(query, [recording])[count:])
        change.drop("claims", f"recording = ? AND {surplus.sql}", [recording, *surplus.values])


class Corrections:
    def __init__(self, store: Store) -> None:
        self._store = store

    def label(self, recording: int, track: Track, start: float, end: float, label: Label) -> None:
        """Say what is heard in a span. Where someone is said to speak, the class becomes speech."""
        with edit(self._store, f"Label {track}") as change:
            self._label(change, recording, track, start, end, label)

    def relabel(self, span: Span, label: Label) -> None:
        with edit(self._store, "Relabel") as change:
            if span.track == "sound":
                self._clear(change, span, span.start, span.end)
            self._label(change, span.recording, _track(span), span.start, span.end, label)

    def remove(self, span: Span) -> None:
        """The sound or speaker is not there. An emotion becomes neutral, and a class silence."""
        with edit(self._store, "Remove segment") as change:
            self._clear(change, span, span.start, span.end)

    def resize(self, span: Span, start: float, end: float) -> None:
        """Move a segment's edges. What it gives up goes to the segment that touched it there."""
        with edit(self._store, "Move edge") as change:
            start, end = within(self._store, span.recording, start, end)
            for rest in gaps([Segment(start, end)], span.start, span.end):
                neighbour = self._touching(span, before=rest.start < start)
                if neighbour is None:
                    self._clear(change, span, rest.start, rest.end)
                else:
                    edges = min(neighbour.start, rest.start), max(neighbour.end, rest.end)
                    self._label(change, span.recording, _track(span), *edges, _label_of(neighbour))
            self._label(change, span.recording, _track(span), start, end, _label_of(span))

    def split(self, span: Span, at: float) -> None:
        if not span.start < at < span.end:
            raise BadRequest("A segment can only be split between its start and its end.")
        with edit(self._store, "Split segment") as change:
            for start, end in pairwise((span.start, at, span.end)):
                self._label(change, span.recording, _track(span), start, end, _label_of(span))

    def join(self, spans: Sequence[Span]) -> None:
        """Make one segment, with the first one's label, of these and what lies between them."""
        if len(spans) < 2 or len({(span.recording, span.track) for span in spans}) > 1:
            raise BadRequest("Joining needs two or more segments of one track.")
        first, start, end = spans[0], min(span.start for span in spans), max(span.end for span in spans)
        with edit(self._store, "Join segments") as change:
            for span in spans if first.track == "sound" else ():
                self._clear(change, span, span.start, span.end)
            self._label(change, first.recording, _track(first), start, end, _label_of(first))

    def speaker_count(self, recording: int) -> int | None:
        """As the user gave it."""
        return self._store.value("SELECT count FROM speaker_counts WHERE recording = ?", [recording])

    def set_speaker_count(self, recording: int, count: int | None) -> None:
        """Find the speakers again, without the audio. None leaves their number to the analysis."""
        check_speaker_count(count)
        duration_of(self._store, recording)
        with edit(self._store, "Set number of speakers") as change:
            count_speakers(change, recording, count)

    def expect_speakers(self, wanted: Filter, count: int) -> None:
        """Give the number of speakers for every file that matches, whether or not it has been analysed yet."""
        where = wanted.files()
        with edit(self._store, "Set number of speakers") as change:
            waiting = f"SELECT id FROM {FILES} WHERE waiting AND {where.sql}"
            self._store.run(f"UPDATE files SET speakers = ? WHERE id IN ({waiting})", [count, *where.values])
            ready = f"SELECT DISTINCT recording FROM {FILES} WHERE recording AND NOT waiting AND {where.sql}"
            for recording in self._store.column(ready, where.values):
                if self.speaker_count(recording) != count:
                    count_speakers(change, recording, count)

    def set_aside(self, recording: int) -> list[Span]:
        """Corrections, and stars and notes with no track, that were made before the recording's audio changed."""
        rows = self._store.rows(
            """SELECT start, end, iif(present, '', 'no ') || coalesce(
                (SELECT label FROM persons WHERE persons.id = person), nullif(label, ''), 'speaker'), track, person
            FROM corrections WHERE recording = :id AND aside
            UNION ALL SELECT start, end, iif(text = '', kind, text), NULL, NULL
            FROM marks WHERE recording = :id AND aside ORDER BY 1, 2""",
            {"id": recording},
        )
        return [Span(start, end, label, 1.0, recording, track, person) for start, end, label, track, person in rows]

    def review(self, recording: int, keep: bool, *, shift: float = 0.0) -> None:
        """Put what was set aside back in force, `shift` seconds later than it was, or else discard it."""
        if not math.isfinite(shift):
            raise BadRequest("A shift is a number of seconds.")
        with edit(self._store, "Restore corrections" if keep else "Discard corrections") as change:
            duration = duration_of(self._store, recording)
            for table in ("corrections", "marks"):
                for row in change.drop(table, "recording = ? AND aside", [recording]):
                    start, end = max(row["start"] + shift, 0.0), min(row["end"] + shift, duration)
                    if not keep or end - start < 0.002:
                        continue
                    if table == "marks":
                        change.put(table, **row | {"start": start, "end": end, "aside": False})
                    else:
                        said = {key: row[key] for key in ("label", "person", "present")}
                        say(change, recording, row["track"], start, end, **said)

    def _label(self, change: Edit, recording: int, track: Track, start: float, end: float, label: Label) -> None:
        if track == "speaker":
            person = self._person(change, label)
            confirm(change, Clause("recording = ? AND person = ?", (recording, person)))
            say(change, recording, track, start, end, person=person)
            start, end = within(self._store, recording, start, end)
            for rest in gaps(self._segments(recording, "class", "label = 'speech'"), start, end):
                say(change, recording, "class", rest.start, rest.end, label="speech")
            return
        name = checked_label(track, str(label or ""))
        if track == "emotion" and not self._segments(recording, "speaker", "start < ? AND end > ?", end, start):
            raise BadRequest("No one speaks in that span, so it can have no emotion.")
        say(change, recording, track, start, end, label=name)

    def _person(self, change: Edit, label: Label) -> int:
        people = People(self._store)
        if isinstance(label, int):
            return people.get(label).id
        if label is not None and (namesakes := people.called(label)):
            if len(namesakes) > 1:
                raise BadRequest(f"Several people are called {label}. Choose one by their number.")
            return namesakes[0].id
        person = new_person(self._store)
        if label is not None:
            describe(change, person, name=text.name(label))
        return person

    def _clear(self, change: Edit, span: Span, start: float, end: float) -> None:
        match _track(span):
            case "sound":
                say(change, span.recording, "sound", start, end, label=text.name(span.label), present=False)
            case "speaker":
                say(change, span.recording, "speaker", start, end, present=False)
            case "emotion":
                say(change, span.recording, "emotion", start, end, label="neutral")
            case "class":
                say(change, span.recording, "class", start, end, label="silence")

    def _touching(self, span: Span, *, before: bool) -> Span | None:
        """Sounds overlap freely, so they have no neighbours."""
        edge, time = ("end", span.start) if before else ("start", span.end)
        neighbours = [] if span.track == "sound" else self._segments(span.recording, _track(span), f"{edge} = ?", time)
        return neighbours[0] if neighbours else None

    def _segments(self, recording: int, track: Track, where: str, *values: float) -> list[Span]:
        query = f"""SELECT start, end, label, (SELECT person FROM voices WHERE id = voice) FROM segments
            WHERE recording = ? AND track = ? AND {where}"""
        rows = self._store.rows(query, [recording, track, *values])
        return [Span(start, end, label, 1.0, recording, track, person) for start, end, label, person in rows]


def _track(span: Span) -> Track:
    if span.track is None:
        raise BadRequest("That is not a segment of a timeline.")
    return span.track


def _label_of(span: Span) -> Label:
    return span.person if span.track == "speaker" else span.label
