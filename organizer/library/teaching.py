"""Teaching a sound. Its examples are the sound corrections with its name, so undo and export cover them."""

from collections.abc import Iterable
from typing import Protocol

from organizer.library import text
from organizer.library.corrections import say
from organizer.library.errors import BadRequest
from organizer.library.filters import Filter
from organizer.library.history import edit
from organizer.library.recordings import Recordings
from organizer.library.records import Span
from organizer.library.store import Store
from organizer.library.times import duration_of

TABLES = """
CREATE TABLE detectors (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL,  -- whose traits it reads
    reach INTEGER NOT NULL,
    supports BLOB NOT NULL,  -- float32, as are the coefficients
    coefficients BLOB NOT NULL,
    bias REAL NOT NULL
);
"""


class Place(Protocol):
    @property
    def recording(self) -> int: ...

    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float | None:
        """None is the end of the recording."""


class Teaching:
    def __init__(self, store: Store, recordings: Recordings) -> None:
        self._store, self._recordings = store, recordings

    def names(self) -> list[str]:
        return self._store.column("SELECT name FROM taught ORDER BY fold(name)")

    def teach(self, name: str, examples: Iterable[Place]) -> int:
        """Add examples of a sound, new or not, and search the library for it. Gives the number of other places."""
        from organizer.library.taught import traits_of

        name, examples = self._known_as(name) or text.name(name), list(examples)
        with edit(self._store, f"Teach {name}") as change:
            if not change.select("taught", "name = ?", [name]):
                change.put("taught", name=name)
            for example in examples:
                end = duration_of(self._store, example.recording) if example.end is None else example.end
                say(change, example.recording, "sound", example.start, end, label=name)
            if examples and not any(traits_of(self._store, example.recording) for example in examples):
                raise BadRequest("Teaching needs the sound model. Analyse the examples again with the full method.")
            change.show()
            if not self._store.value("SELECT 1 FROM detectors WHERE name = ?", [name]):
                raise BadRequest("Teaching needs an example in which something can be heard.")
        query = "SELECT count(*) FROM segments WHERE track = 'sound' AND label = ? AND NOT corrected"
        return self._store.value(query, [name])

    def answer(self, hit: Span, yes: bool) -> None:
        """Say whether a span is the sound that it is labelled with. The library is then searched again."""
        name = self._taught(hit.label)
        with edit(self._store, f"{'Confirm' if yes else 'Reject'} {name}") as change:
            say(change, hit.recording, "sound", hit.start, hit.end, label=name, present=yes)

    def doubtful(self, name: str, limit: int = 20) -> list[Span]:
        """Hits with no answer yet, least sure first: answers to those teach the most."""
        hits = self._recordings.find(Filter(sounds=(self._taught(name),)))
        return [hit for hit in reversed(hits) if not hit.confirmed][:limit]

    def forget(self, name: str) -> None:
        """Drop the sound, with its examples and its hits."""
        name = self._taught(name)
        with edit(self._store, f"Forget {name}") as change:
            change.drop("corrections", "track = 'sound' AND label = ?", [name])
            change.drop("taught", "name = ?", [name])

    def _known_as(self, name: str) -> str | None:
        return next((known for known in self.names() if known.casefold() == text.name(name).casefold()), None)

    def _taught(self, name: str) -> str:
        if known := self._known_as(name):
            return known
        raise BadRequest(f"No sound called {text.name(name)} has been taught.")
