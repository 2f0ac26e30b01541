"""Every change to what the user said is an edit: rows taken out and rows put in, which undo runs backwards."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from organizer.engine.timeline import Track
from organizer.library.store import Store, Values

DEPTH = 200
"""How many edits can be undone."""

Row: TypeAlias = dict[str, Any]
Step: TypeAlias = tuple[bool, str, Row]
"""Whether the row was put in or taken out, its table, and the row, whose first column is its key."""


@dataclass
class Change:
    """What an edit touched."""

    tracks: set[tuple[int, Track]] = field(default_factory=set)
    """Recordings, each with a track whose corrections or speaker count changed."""
    claimed: set[int] = field(default_factory=set)
    """Recordings in which a voice was confirmed or moved."""
    people: set[int] = field(default_factory=set)
    """People who gained or lost a voice."""
    sounds: set[str] = field(default_factory=set)
    """Sounds that were taught, untaught or corrected."""


class Edit:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.steps: list[Step] = []
        self._shown = 0

    def select(self, table: str, where: str, values: Values = ()) -> list[Row]:
        return self._rows(f"SELECT * FROM {table} WHERE {where}", values)

    def put(self, table: str, **row: Any) -> None:
        """Add a row. One that it replaces must be dropped first."""
        [stored] = self._rows(f"{_insert(table, row)} RETURNING *", row)
        self.steps.append((True, table, stored))

    def put_once(self, table: str, **row: Any) -> None:
        """Add a row, unless there is one like it."""
        if not self.select(table, " AND ".join(f"{column} IS :{column}" for column in row), row):
            self.put(table, **row)

    def drop(self, table: str, where: str, values: Values = ()) -> list[Row]:
        rows = self._rows(f"DELETE FROM {table} WHERE {where} RETURNING *", values)
        self.steps += [(False, table, row.copy()) for row in rows]
        return rows

    def update(self, table: str, where: str, values: Values = (), /, **changes: Any) -> None:
        for row in self.drop(table, where, values):
            self.put(table, **row | changes)

    def show(self) -> None:
        """Bring timelines and people up to date with the steps so far."""
        steps, self._shown = self.steps[self._shown :], len(self.steps)
        _show(self.store, steps)

    def _rows(self, sql: str, values: Values) -> list[Row]:
        cursor = self.store.connection.execute(sql, values)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]


@contextmanager
def edit(store: Store, title: str) -> Iterator[Edit]:
    """One step of undo, on the disk when it returns. Inside another edit, it is part of that one."""
    with store.write():
        outermost = "edit" not in store.cache
        current = store.cache.setdefault("edit", Edit(store))
        yield current
        current.show()
        if outermost and store.cache.pop("edit").steps:
            store.run("DELETE FROM history WHERE undone")
            number = store.run("INSERT INTO history (title, steps) VALUES (?, ?)", [title, json.dumps(current.steps)])
            store.run("DELETE FROM history WHERE id <= ?", [number - DEPTH])


class History:
    """Kept in the library, so it outlasts a restart and is shared by the window and the command line."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def next_undo(self) -> str | None:
        return self._store.value("SELECT title FROM history WHERE NOT undone ORDER BY id DESC LIMIT 1")

    def next_redo(self) -> str | None:
        return self._store.value("SELECT title FROM history WHERE undone ORDER BY id LIMIT 1")

    def undo(self) -> str | None:
        """Gives the title of what was undone, if there was anything."""
        return self._replay("NOT undone ORDER BY id DESC", backwards=True)

    def redo(self) -> str | None:
        return self._replay("undone ORDER BY id", backwards=False)

    @contextmanager
    def together(self, title: str) -> Iterator[None]:
        """Make several edits into one."""
        with edit(self._store, title):
            yield

    def _replay(self, which: str, *, backwards: bool) -> str | None:
        store = self._store
        with store.write():
            for number, title, stored in store.rows(f"SELECT id, title, steps FROM history WHERE {which} LIMIT 1"):
                steps = json.loads(stored)
                for put, table, row in reversed(steps) if backwards else steps:
                    key = next(iter(row))
                    removal = f"DELETE FROM {table} WHERE {key} = :{key}"
                    store.run(_insert(table, row, "OR REPLACE") if put != backwards else removal, row)
                store.run("UPDATE history SET undone = ? WHERE id = ?", [backwards, number])
                _show(store, steps)
                return title
        return None


def _insert(table: str, row: Row, conflict: str = "") -> str:
    return f"INSERT {conflict} INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})"


def _show(store: Store, steps: list[Step]) -> None:
    change = Change()
    for _, table, row in steps:
        match table:
            case "corrections" if not row["aside"]:
                change.tracks.add((row["recording"], row["track"]))
                if row["track"] == "sound":
                    change.sounds.add(row["label"])
            case "speaker_counts":
                change.tracks.add((row["recording"], "speaker"))
            case "claims" if row["person"] is None:
                change.tracks.add((row["recording"], "speaker"))
            case "claims":
                change.claimed.add(row["recording"])
            case "taught":
                change.sounds.add(row["name"])
    if change != Change():
        from organizer.library import timelines  # brings in the engine, which stars and notes do without

        timelines.show(store, change)
