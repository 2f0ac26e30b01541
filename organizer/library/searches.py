"""Saved searches."""

from organizer.library import text
from organizer.library.errors import BadRequest
from organizer.library.filters import Filter
from organizer.library.history import edit
from organizer.library.store import Store


class Searches:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, Filter]:
        rows = self._store.rows("SELECT name, filter FROM searches ORDER BY fold(name)")
        return {name: Filter.from_json(stored) for name, stored in rows}

    def get(self, name: str) -> Filter:
        if (found := self.all().get(text.name(name))) is None:
            raise BadRequest(f"There is no saved search called {name}.")
        return found

    def save(self, name: str, wanted: Filter) -> None:
        with edit(self._store, "Save search") as change:
            change.drop("searches", "name = ?", [text.name(name)])
            change.put("searches", name=text.name(name), filter=wanted.to_json())

    def delete(self, name: str) -> None:
        with edit(self._store, "Delete search") as change:
            self.get(name)
            change.drop("searches", "name = ?", [text.name(name)])
