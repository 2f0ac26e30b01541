"""The voices of a recording: which turns each has, and whose it is."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from organizer.engine import decide, methods
from organizer.engine.timeline import Segment, crop, labelled, paint, subtract, total
from organizer.library import anchors, evidence
from organizer.library.anchors import Anchor
from organizer.library.store import Store

KEPT_SHARE = 0.75
"""If a new analysis leaves a confirmed person less than this of their speech, their old spans are laid over it."""

GENDER_VOICES = 30
GENDER_SECONDS = 30.0
"""A person's gender is estimated from their longest voices, each weighed by its length up to this."""
GENDER_ODDS = 1.0
"""Log-odds nearer to zero than this, about three to one, give no estimate."""


@dataclass(frozen=True)
class Heard:
    """A voice that analysis found has `spans`. One that is made of corrections has a `person` instead."""

    turns: list[Segment]
    spans: str | None = None
    person: int | None = None


def forgotten_spans(store: Store, recording: int) -> list[Segment]:
    stored = store.column("SELECT spans FROM claims WHERE recording = ? AND person IS NULL", [recording])
    return [span for spans in stored for span in anchors.decode(spans)]


def arrange(store: Store, recording: int, found: list[Segment]) -> list[Heard]:
    """The turns that analysis found, as voices, after all that the user has said of them."""
    corrected: dict[int, list[Segment]] = {}
    query = "SELECT start, end, track, label, person FROM corrections WHERE recording = ? AND NOT aside AND track = ?"
    speechless = [Segment(*row[:2]) for row in store.rows(query, [recording, "class"]) if row[3] != "speech"]
    covered = list(speechless)
    for start, end, _, _, person in store.rows(query, [recording, "speaker"]):
        covered.append(Segment(start, end))
        if person:
            corrected.setdefault(person, []).append(Segment(start, end))
    heard = [
        Heard(subtract(turns, covered) if covered else turns, spans=anchors.encode(turns))
        for turns in _by_label(_as_claimed(store, recording, found))
    ]
    heard += [Heard(subtract(turns, speechless), person=person) for person, turns in corrected.items()]
    return [voice for voice in heard if voice.turns]


def _by_label(turns: Sequence[Segment]) -> list[list[Segment]]:
    return [labelled(turns, label) for label in dict.fromkeys(turn.label for turn in turns)]


def _as_claimed(store: Store, recording: int, found: list[Segment]) -> list[Segment]:
    """Without forgotten voices, and with a voice for every person whom the user has confirmed."""
    turns = everything = found
    if forgotten := forgotten_spans(store, recording):
        everything = subtract(found, forgotten)
        gone = {own[0].label for own in _by_label(found) if total(crop(own, forgotten)) > total(own) / 2}
        turns = [turn for turn in everything if turn.label not in gone]
    if claims := _anchors(store, "claims", recording):
        voices, counted = _by_label(turns), _counted(store, recording)
        matched = anchors.match([anchors.encode(own) for own in voices], claims, one_each=counted)
        for number, claim in enumerate(claims):
            claimed = crop(everything, anchors.decode(claim.spans))
            given = [
                turn for voice, anchor in matched.items() if anchor.person == claim.person for turn in voices[voice]
            ]
            if not given or (not counted and total(crop(claimed, given)) < KEPT_SHARE * total(claimed)):
                turns = paint(turns, [replace(turn, label=f"claim {number}") for turn in claimed])
    return turns


def _anchors(store: Store, table: str, recording: int) -> list[Anchor]:
    query = f"SELECT person, spans FROM {table} WHERE recording = ? AND +person IS NOT NULL ORDER BY id"
    return [Anchor(*row) for row in store.rows(query, [recording])]


def _counted(store: Store, recording: int) -> bool:
    return bool(store.value("SELECT count FROM speaker_counts WHERE recording = ?", [recording]))


def turns_hash(turns: Iterable[Segment]) -> str:
    return hashlib.sha256(anchors.encode(turns).encode()).hexdigest()[:16]


def keep(store: Store, recording: int, heard: Sequence[Heard], measured: Mapping[str, decide.Voice]) -> list[int]:
    """Store these as the recording's voices, and give their ids. Those whose turns are unchanged stay as they are.

    `measured` holds voiceprints that have been made already, by `turns_hash`.
    """
    query = "SELECT id, turns, spans, iif(spans IS NULL, person, NULL) FROM voices WHERE recording = ?"
    stored = {tuple(key): voice for voice, *key in store.rows(query, [recording])}
    ids = []
    for voice in heard:
        digest = turns_hash(voice.turns)
        kept = stored.pop((digest, voice.spans, voice.person), None)
        ids.append(kept or _add(store, recording, voice, measured.get(digest) or _measure(store, recording, voice)))
    store.run_many("DELETE FROM voices WHERE id = ?", [[voice] for voice in stored.values()])
    return ids


def _measure(store: Store, recording: int, voice: Heard) -> decide.Voice:
    stored = evidence.load(store, recording)
    if stored and (method := methods.behind(stored.models)):
        return decide.voices(stored, method, [replace(turn, label="") for turn in voice.turns])[0]
    return decide.Voice("", total(voice.turns), 0.0, {})


def _add(store: Store, recording: int, voice: Heard, measured: decide.Voice) -> int:
    odds = float(np.nan_to_num(measured.female_odds))
    number = store.run(
        "INSERT INTO voices (recording, person, confirmed, seconds, female_odds, turns, spans) VALUES (?,?,?,?,?,?,?)",
        [recording, voice.person, bool(voice.person), total(voice.turns), odds, turns_hash(voice.turns), voice.spans],
    )
    store.run_many(
        "INSERT INTO voiceprints (voice, kind, vector) VALUES (?, ?, ?)",
        [(number, kind, np.asarray(vector, np.float32).tobytes()) for kind, vector in measured.prints.items()],
    )
    return number


def identify(store: Store, recording: int) -> bool:
    """Give each voice the person that the user named, or else the one it was taken for before, or else none.

    False if a confirmed person is left without a voice, which `arrange` would mend.
    """
    rows = store.rows("SELECT id, spans FROM voices WHERE recording = ? AND spans IS NOT NULL", [recording])
    spans, claims = [row[1] for row in rows], _anchors(store, "claims", recording)
    said = anchors.match(spans, claims, one_each=_counted(store, recording))
    guessed = (
        {} if len(said) == len(rows) else anchors.match(spans, _anchors(store, "guesses", recording), one_each=True)
    )
    for number, (voice, _) in enumerate(rows):
        anchor = said.get(number) or guessed.get(number)
        update = "UPDATE voices SET person = ?, confirmed = ? WHERE id = ?"
        store.run(update, [anchor and anchor.person, number in said, voice])
    return {claim.person for claim in claims} <= {claim.person for claim in said.values()}


def guess(store: Store, persons: Mapping[int, int]) -> None:
    """Take voices for people, given as {voice: person}. Confirmed voices stay as they are."""
    touched = set()
    for voice, person in persons.items():
        query = "SELECT recording, person, spans FROM voices WHERE id = ? AND NOT confirmed"
        for recording, before, spans in store.rows(query, [voice]):
            store.run("DELETE FROM guesses WHERE recording = ? AND spans = ?", [recording, spans])
            store.run("INSERT INTO guesses (recording, person, spans) VALUES (?, ?, ?)", [recording, person, spans])
            store.run("UPDATE voices SET person = ? WHERE id = ?", [person, voice])
            touched |= {before, person}
    estimate_genders(store, touched - {None})


def estimate_genders(store: Store, people: Iterable[int]) -> None:
    store.run_many(
        f"""UPDATE people SET gender = (
            SELECT CASE WHEN odds >= {GENDER_ODDS} THEN 'female' WHEN odds <= -{GENDER_ODDS} THEN 'male' END FROM (
                SELECT sum(weight * female_odds) / sum(weight) AS odds FROM (
                    SELECT min(seconds, {GENDER_SECONDS}) AS weight, female_odds FROM voices
                    WHERE person = :id ORDER BY seconds DESC LIMIT {GENDER_VOICES})))
        WHERE id = :id""",
        [{"id": person} for person in people],
    )
