"""Erasing a person. All that stays is where they spoke, so that a later analysis leaves those spans alone too."""

from organizer.engine.timeline import Segment, subtract
from organizer.library import analyses, anchors, evidence, timelines, upkeep, voices
from organizer.library.backups import Backups
from organizer.library.errors import LibraryError
from organizer.library.history import Change
from organizer.library.store import Store

_WHEREVER = " UNION ".join(
    f"SELECT recording FROM {table} WHERE person = :id" for table in ("voices", "claims", "guesses", "corrections")
)


def forget(store: Store, person: int) -> None:
    with store.write():
        change = Change(people={person})
        for recording in store.column(_WHEREVER, {"id": person}):
            if spoken := _spoken(store, recording, person):
                claim = "INSERT INTO claims (recording, spans) VALUES (?, ?)"
                store.run(claim, [recording, anchors.encode(spoken)])
                store.run("INSERT OR IGNORE INTO unerased VALUES (?)", [recording])
                change.tracks.add((recording, "speaker"))
        for table in ("voices", "claims", "guesses", "corrections", "identities"):
            store.run(f"DELETE FROM {table} WHERE person = ?", [person])
        store.run("DELETE FROM apart WHERE ? IN (person, other)", [person])
        store.run("DELETE FROM history")
        store.run("INSERT OR IGNORE INTO unerased VALUES (0)")
        timelines.show(store, change)
    erase(store)


def _spoken(store: Store, recording: int, person: int) -> list[Segment]:
    if store.value("SELECT 1 FROM analyses WHERE recording = ?", [recording]):
        theirs = store.column("SELECT id FROM voices WHERE recording = ? AND person = ?", [recording, person])
        turns = timelines.turns(store, recording)
        return [turn for voice in theirs for turn in turns[voice]]

    def anchored(table: str, relation: str) -> list[Segment]:
        query = f"SELECT spans FROM {table} WHERE recording = ? AND person {relation} ?"
        return [span for spans in store.column(query, [recording, person]) for span in anchors.decode(spans)]

    query = "SELECT start, end FROM corrections WHERE recording = ? AND person = ? AND NOT aside"
    corrected = [Segment(*row) for row in store.rows(query, [recording, person])]
    return corrected + anchored("claims", "=") + subtract(anchored("guesses", "="), anchored("claims", "!="))


def erase(store: Store) -> None:
    """Clear the evidence, the database's free space, its log and its backups. After a kill, opening finishes it."""
    with store.write():
        recordings = set()
        for recording, name in store.rows("SELECT recording, evidence FROM unerased JOIN analyses USING (recording)"):
            if stored := evidence.load(store, recording):
                blank = evidence.blanked(stored, voices.forgotten_spans(store, recording))
                del stored  # Windows does not replace a file that is open
                evidence.write(store, name, blank)
            recordings.add(recording)
        upkeep.forgotten(store, recordings)
        store.run("DELETE FROM unerased WHERE recording")
    analyses.sweep(store)
    store.rows("VACUUM")
    try:
        if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise LibraryError("Another program is reading the library.")
        Backups(store).replace_all()
    except (LibraryError, OSError) as error:
        raise LibraryError(
            f"The person is forgotten, but older copies still hold their voiceprint. {error} "
            "The copies will be erased when the library is next opened."
        ) from error
    with store.write():
        store.run("DELETE FROM unerased WHERE NOT recording")
