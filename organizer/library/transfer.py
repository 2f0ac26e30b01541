"""Carrying all that the user said to another library, where it waits for any recordings that are not there yet."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from organizer.engine.timeline import Segment
from organizer.library import anchors, corrections, people, text, times
from organizer.library import transfer_format as file
from organizer.library.anchors import Anchor
from organizer.library.errors import BadRequest, LibraryError
from organizer.library.excerpts import refuse_own_files
from organizer.library.exports.staging import staged
from organizer.library.filters import Filter
from organizer.library.history import Edit, edit
from organizer.library.marks import stored_date
from organizer.library.paths import stored_path
from organizer.library.searches import Searches
from organizer.library.store import Store

_SPOKEN_OF = " UNION ".join(
    f"SELECT recording FROM {table}" for table in ("claims", "corrections", "marks", "dates", "speaker_counts")
)
_PEOPLE = """
SELECT id, name, identities.gender, coalesce(hidden, 0) FROM people LEFT JOIN identities ON person = id
WHERE id IN (SELECT person FROM identities UNION SELECT person FROM claims UNION SELECT person FROM corrections
    UNION SELECT person FROM apart UNION SELECT other FROM apart)
"""


@dataclass(frozen=True)
class Imported:
    recordings: int
    absent: int
    """How many of them are not in this library. What was said of them takes effect when they are added."""
    people: int


def export_edits(store: Store, path: Path, *, overwrite: bool) -> None:
    with store.read():
        edits = file.Edits(
            file.FORMAT,
            file.VERSION,
            people=[file.Person(*row[:3], bool(row[3])) for row in store.rows(_PEOPLE)],  # type: ignore[call-arg]
            apart=store.rows("SELECT person, other FROM apart ORDER BY person, other"),
            taught=store.column("SELECT name FROM taught ORDER BY name"),
            searches={name: json.loads(wanted.to_json()) for name, wanted in Searches(store).all().items()},
            recordings=[_exported(store, recording) for recording in store.column(_SPOKEN_OF)],
        )
    refuse_own_files(store, [path])
    with staged([path], [], overwrite=overwrite) as [draft]:
        draft.write_bytes(file.to_text(edits))


def _exported(store: Store, recording: int) -> file.Recording:
    def rows(table: str) -> list[dict[str, object]]:
        stored = Edit(store).select(table, "recording = ? ORDER BY rowid", [recording])
        return [{key: value for key, value in row.items() if key not in ("id", "recording")} for row in stored]

    def column(name: str, table: str) -> list:
        return store.column(f"SELECT {name} FROM {table} WHERE recording = ?", [recording])

    [(audio, duration)] = store.rows("SELECT audio, duration FROM recordings WHERE id = ?", [recording])
    content = {
        "audio": audio,
        "duration": duration,
        "digests": column("digest", "contents"),
        "paths": [text.readable(stored_path(path)) for path in column("path", "files")],
        "date": next(iter(column("date", "dates")), None),
        "speakers": next(iter(column("count", "speaker_counts")), None),
        "claims": [row | {"spans": json.loads(str(row["spans"]))} for row in rows("claims")],
        "corrections": rows("corrections"),
        "marks": rows("marks"),
    }
    return msgspec.convert(content, file.Recording, strict=False)


def import_edits(store: Store, path: Path) -> Imported:
    """One edit, which can be undone. Where the file and the library disagree, the file wins; notes are joined."""
    edits = file.read(path)
    try:
        with edit(store, "Import edits") as change:
            recordings = [(_recording(store, theirs), theirs) for theirs in edits.recordings]
            ours = _people(change, edits.people, recordings)
            for person, other in edits.apart:
                people.keep_apart(change, ours[person], ours[other])
            for name in map(text.name, edits.taught):
                change.drop("taught", "name = ?", [name])
                change.put("taught", name=name)
            for name, fields in edits.searches.items():
                Searches(store).save(name, _filter(fields, ours))
            for recording, theirs in recordings:
                _timeline(change, recording, theirs, ours)
                _marks(change, recording, theirs)
    except (BadRequest, msgspec.ValidationError) as error:
        raise LibraryError(f"Nothing was imported from {text.readable(path)}. {error}") from error
    absent = sum(not store.value("SELECT 1 FROM analyses WHERE recording = ?", [number]) for number, _ in recordings)
    return Imported(len(recordings), absent, len(edits.people))


class _Renumbering(dict[int, int]):
    def __missing__(self, person: int) -> int:
        raise BadRequest(f"It speaks of person {person}, who is not in its list of people.")


def _recording(store: Store, theirs: file.Recording) -> int:
    by_bytes = (store.value("SELECT recording FROM contents WHERE digest = ?", [one]) for one in theirs.digests)
    recording = (
        store.value("SELECT id FROM recordings WHERE audio = ?", [theirs.audio])
        or next(filter(None, by_bytes), None)
        or store.run("INSERT INTO recordings (audio, duration) VALUES (?, ?)", [theirs.audio, theirs.duration])
    )
    store.run_many("INSERT OR IGNORE INTO contents VALUES (?, ?)", [(one, recording) for one in theirs.digests])
    return recording


def _spans(claim: file.Claim) -> str:
    return anchors.encode(Segment(start, end) for start, end in claim.spans if start < end)


def _people(change: Edit, listed: list[file.Person], recordings: list[tuple[int, file.Recording]]) -> _Renumbering:
    """Each is the person here who has most of their voices and no other name, or else their name, or else is new."""
    store, votes = change.store, {person.id: Counter[int]() for person in listed}
    if len(votes) < len(listed):
        raise BadRequest("Two of its people have the same id.")
    for recording, theirs in recordings:
        claims = [Anchor(claim.person, _spans(claim)) for claim in theirs.claims if claim.person in votes]
        query = "SELECT person, spans FROM {} WHERE recording = :id AND person AND spans IS NOT NULL"
        here = store.rows(f"{query.format('voices')} UNION {query.format('claims')}", {"id": recording})
        for number, claim in anchors.match([spans for _, spans in here], claims, one_each=False).items():
            votes[claim.person][here[number][0]] += 1
    names = dict(store.rows("SELECT person, name FROM identities WHERE name IS NOT NULL"))
    ours, taken = _Renumbering(), set()
    for person in sorted(listed, key=lambda person: -votes[person.id].total()):
        name = None if person.name is None else text.name(person.name)
        voted = [one for one, _ in votes[person.id].most_common() if name is None or names.get(one, name) == name]
        candidates = sorted([*voted, *(one for one in names if names[one] == name)], key=lambda one: one not in names)
        ours[person.id] = next((one for one in candidates if one not in taken), 0) or people.new_person(store)
        taken.add(ours[person.id])
        said = {"name": name, "gender": person.gender, "hidden": person.hidden}
        people.describe(change, ours[person.id], **{key: value for key, value in said.items() if value})
    return ours


def _filter(fields: Mapping[str, object], ours: Mapping[int, int]) -> Filter:
    """Recordings and groups have other numbers here. A person who has no counterpart becomes 0, who is no one."""
    carried = {key: value for key, value in fields.items() if key not in ("recordings", "groups")}
    wanted = msgspec.convert(carried, Filter, dec_hook=lambda kind, value: kind(value))
    return wanted.renumbered({person: ours.get(person, 0) for person in (*wanted.people, *wanted.without_people)})


def _timeline(change: Edit, recording: int, theirs: file.Recording, ours: Mapping[int, int]) -> None:
    if theirs.speakers:
        corrections.count_speakers(change, recording, theirs.speakers)
    claims = [(None if claim.person is None else ours[claim.person], _spans(claim)) for claim in theirs.claims]
    here = change.select("claims", "recording = ? AND person IS NOT NULL", [recording])
    for number in anchors.match([row["spans"] for row in here], [Anchor(0, s) for _, s in claims], one_each=False):
        change.drop("claims", "id = ?", [here[number]["id"]])
    for person, spans in claims:
        change.put_once("claims", recording=recording, person=person, spans=spans)
    for said in theirs.corrections:
        speaker = said.track == "speaker"
        if speaker and said.present == (said.person is None):
            raise BadRequest(f"The speaker at {said.start:g} s needs a person, or `present` false and none.")
        label = "" if speaker else corrections.checked_label(said.track, said.label)
        person = ours[said.person] if speaker and said.person is not None else None
        if said.aside:
            row = msgspec.structs.asdict(said) | {"label": label, "person": person}
            change.put_once("corrections", recording=recording, **row)
        else:
            where = recording, said.track, said.start, said.end
            corrections.say(change, *where, label=label, person=person, present=said.present)


def _marks(change: Edit, recording: int, theirs: file.Recording) -> None:
    if theirs.date:
        change.drop("dates", "recording = ?", [recording])
        change.put("dates", recording=recording, date=stored_date(theirs.date))
    for mark in theirs.marks:
        start, end = mark.start, mark.end
        if (start is None) != (end is None) or (start is None and mark.aside):
            raise BadRequest(f"A {mark.kind} on a span needs both a start and an end.")
        if start is not None and end is not None and not mark.aside:
            start, end = times.within(change.store, recording, start, end)
        words = text.name(mark.text) if mark.kind == "tag" else text.note(mark.text)
        place = {"recording": recording, "kind": mark.kind, "start": start, "end": end, "aside": mark.aside}
        if mark.kind == "note" and not mark.aside:
            for earlier in change.drop("marks", " AND ".join(f"{key} IS :{key}" for key in place), place):
                words = earlier["text"] if words in earlier["text"] else f"{earlier['text']}\n\n{words}"
        if words or mark.kind == "star":
            change.put_once("marks", **place, text=words)
