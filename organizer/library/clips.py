"""The index of clips, kept in the database so that it changes in the same transaction as what it describes.

Clips are stored in the order of their k-means cells, so reading a cell reads a few neighbouring pages. Each cell
holds one class. The index is made from stored evidence and timelines alone, and `update` remakes any part of it.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from organizer.engine.similarity import cells
from organizer.engine.similarity.classic import Densities
from organizer.engine.similarity.clips import Described, findable
from organizer.engine.similarity.stage import Space
from organizer.engine.similarity.vectors import Directions
from organizer.engine.timeline import CLASSES, TRACKS, Segment, Timeline
from organizer.library import evidence
from organizer.library.filters import Clause, among
from organizer.library.store import Store

GONE = """SELECT recording FROM files AS gone WHERE presence = 'missing' AND recording IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM files WHERE recording = gone.recording AND presence != 'missing')"""
"""Recordings whose files have been deleted. They stay in the index, in case they come back, but are not shown."""

SETTLED = 2048
"""Key samples are drawn again each time that a space doubles, until it has this many clips."""

_AT_ONCE = 2 * cells.CAPACITY
_THE_CLIP = "cell = ? AND recording = ? AND start = ? AND end = ?"


def _table(rows: Sequence[tuple[int, int, int, float, float, bytes]]) -> np.ndarray:
    size = len(rows[0][-1]) if rows else 1
    fields = [("cell", int), ("kind", "i1"), ("recording", int), ("start", float), ("end", float)]
    return np.array(rows, [*fields, ("descriptor", f"V{size}")]).view([*fields, ("descriptor", np.uint8, (size,))])


def read(store: Store, space: str, where: Clause) -> np.ndarray:
    """The clips of a space that meet a condition: records of cell, kind, recording, start, end and descriptor."""
    query = f"""SELECT cell, kind, recording, start, end, descriptor FROM clips CROSS JOIN cells ON id = cell
        WHERE {where.sql} AND space = ?"""
    return _table(store.rows(query, [*where.values, space]))


def centres(store: Store, space: str, kinds: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """The ids (n,) and centres (n, d) of the cells of some classes."""
    chosen = among("kind", kinds)
    rows = store.rows(f"SELECT id, centre FROM cells WHERE space = ? AND {chosen.sql}", [space, *chosen.values])
    points = np.frombuffer(bytearray().join(centre for _, centre in rows), np.float32)
    return np.array([number for number, _ in rows], int), points.reshape(len(rows), -1 if rows else 0)


def coordinates(store: Store, space: Space, descriptors: np.ndarray) -> np.ndarray:
    keys = store.column("SELECT descriptor FROM key_samples WHERE space = ? ORDER BY rowid", [space.name])
    return space.coordinates(descriptors, np.frombuffer(b"".join(keys), np.uint8).reshape(-1, descriptors.shape[1]))


def shown(store: Store, recording: int) -> Timeline:
    """The timeline with the user's corrections. Speakers are labelled by their voice's id."""
    timeline: Timeline = {track: [] for track in TRACKS}
    query = """SELECT track, start, end, iif(track = 'speaker', CAST(voice AS TEXT), label) FROM segments
        WHERE recording = ? AND track != 'emotion' ORDER BY start"""
    for track, start, end, label in store.rows(query, [recording]):
        timeline[track].append(Segment(start, end, label))
    return timeline


def update(store: Store, recording: int) -> None:
    """Make the index hold the recording's clips as they are now."""
    stored, method = evidence.load(store, recording), evidence.method_of(store, recording)
    described = findable(stored, method, shown(store, recording)) if stored and method else []
    names = {each.space.name for each in described}
    for gone in set(store.column("SELECT space FROM indexed WHERE recording = ?", [recording])) - names:
        query = "DELETE FROM clips WHERE recording = ? AND (SELECT space FROM cells WHERE id = cell) = ?"
        store.run(query, [recording, gone])
        store.run("DELETE FROM indexed WHERE recording = ? AND space = ?", [recording, gone])
    for each in described:
        put(store, recording, each)


def erase(store: Store, recordings: set[int]) -> None:
    """Update recordings, and leave no trace of their old clips in key samples or in the centres of cells."""
    for recording in recordings:
        update(store, recording)
    _redraw(store, Densities(), _table([]))
    for cell, name in store.rows("SELECT id, space FROM cells WHERE space != ?", [Densities.name]):
        centre = coordinates(store, Directions(name), read(store, name, Clause("cell = ?", (cell,)))["descriptor"])
        store.run("UPDATE cells SET centre = ? WHERE id = ?", [centre.mean(axis=0).tobytes(), cell])


def put(store: Store, recording: int, described: Described) -> None:
    """Replace the recording's clips in one space. Only those that differ are touched, so a correction is quick."""
    space = described.space
    store.run("INSERT OR IGNORE INTO indexed VALUES (?, ?)", [recording, space.name])
    wanted = {
        (CLASSES.index(clip.label), recording, clip.start, clip.end, descriptor.tobytes())
        for clip, descriptor in zip(described.clips, described.descriptors, strict=True)
    }
    for clip in read(store, space.name, Clause("recording = ?", (recording,))):
        cell, kind, *place, descriptor = clip.item()
        if (row := (kind, *place, descriptor.tobytes())) in wanted:
            wanted.remove(row)
        else:
            store.run(f"DELETE FROM clips WHERE {_THE_CLIP}", [cell, *place])
    new = _table([(0, *row) for row in sorted(wanted)])
    if len(new) and _needs_keys(store, space, len(new)):
        _redraw(store, space, new)
    else:
        _insert(store, space, new)


def _needs_keys(store: Store, space: Space, coming: int) -> bool:
    if not space.key_samples:
        return False
    drawn_from = store.value("SELECT drawn_from FROM key_samples WHERE space = ?", [space.name]) or 0
    size = "SELECT total(size) FROM cells WHERE space = ?"
    return drawn_from < SETTLED and store.value(size, [space.name]) + coming >= 2 * drawn_from


def _redraw(store: Store, space: Space, new: np.ndarray) -> None:
    """Draw key samples at random from the library (Lahti 6), and place every clip by them."""
    all_cells = Clause("cell IN (SELECT id FROM cells WHERE space = ?)", (space.name,))
    parts = [part for part in (read(store, space.name, all_cells), new) if len(part)]
    store.run(f"DELETE FROM clips WHERE {all_cells.sql}", all_cells.values)
    store.run("DELETE FROM key_samples WHERE space = ?", [space.name])
    if parts:
        clips = np.random.default_rng(0).permutation(np.concatenate(parts))
        keys = [(space.name, key.tobytes(), len(clips)) for key in clips["descriptor"][: space.key_samples]]
        store.run_many("INSERT INTO key_samples VALUES (?, ?, ?)", keys)
        _insert(store, space, clips)


def _insert(store: Store, space: Space, clips: np.ndarray) -> None:
    for kind in np.unique(clips["kind"]).tolist():
        own, partition = clips[clips["kind"] == kind], _Partition(store, space, kind)
        for first in range(0, len(own), _AT_ONCE):
            partition.add(own[first : first + _AT_ONCE])


class _Partition:
    """The cells of one class in one space, while clips are added to them."""

    def __init__(self, store: Store, space: Space, kind: int) -> None:
        self._store, self._space, self._kind = store, space, kind
        self._ids, self._centres = centres(store, space.name, [kind])

    def add(self, clips: np.ndarray) -> None:
        points = coordinates(self._store, self._space, clips["descriptor"])
        if not len(self._ids):
            self._open(points.mean(axis=0))
        homes = self._ids[cells.remoteness(points, self._centres).argmin(axis=1)]
        rows = zip(homes.tolist(), clips[["recording", "start", "end"]].tolist(), clips["descriptor"], strict=True)
        self._store.run_many(
            "INSERT INTO clips VALUES (?, ?, ?, ?, ?)",
            [(cell, *place, descriptor.tobytes()) for cell, place, descriptor in rows],
        )
        grown, counts = np.unique(homes, return_counts=True)
        growth = zip(counts.tolist(), grown.tolist(), strict=True)
        self._store.run_many("UPDATE cells SET size = size + ? WHERE id = ?", growth)
        watched = set(grown.tolist())
        while crowded := self._crowded(watched):
            watched |= self._split(crowded)

    def _crowded(self, watched: set[int]) -> int | None:
        chosen = among("id", watched)
        return self._store.value(f"SELECT id FROM cells WHERE {chosen.sql} AND size > {cells.CAPACITY}", chosen.values)

    def _open(self, centre: np.ndarray) -> None:
        query = "INSERT INTO cells (space, kind, centre) VALUES (?, ?, ?)"
        self._ids = np.append(self._ids, self._store.run(query, [self._space.name, self._kind, centre.tobytes()]))
        self._centres = np.vstack([self._centres.reshape(-1, len(centre)), centre])

    def _split(self, cell: int) -> set[int]:
        """Cut a cell in two, and give the ids of all the cells that this may have changed."""
        own = self._ids == cell
        far = np.where(own, -1, cells.remoteness(self._centres[own], self._centres)[0])
        near = np.append(np.argsort(far)[: 1 + cells.NEIGHBOURS], len(self._ids))
        self._open(self._centres[near[0]])
        ids = self._ids[near]
        clips = read(self._store, self._space.name, among("cell", ids.tolist()))
        points = coordinates(self._store, self._space, clips["descriptor"])
        before = (clips["cell"][:, None] == ids).argmax(axis=1)
        after = cells.split(points, before, len(ids) - 1)
        moved = after != before
        moves = zip(
            ids[after[moved]].tolist(), clips[moved][["cell", "recording", "start", "end"]].tolist(), strict=True
        )
        self._store.run_many(f"UPDATE clips SET cell = ? WHERE {_THE_CLIP}", [(to, *clip) for to, clip in moves])
        self._centres[near], sizes = cells.centres_of(points, after, len(ids)), np.bincount(after, minlength=len(ids))
        states = zip(sizes.tolist(), map(bytes, self._centres[near]), ids.tolist(), strict=True)
        self._store.run_many("UPDATE cells SET size = ?, centre = ? WHERE id = ?", states)
        if emptied := near[sizes == 0].tolist():
            self._store.run_many("DELETE FROM cells WHERE id = ?", self._ids[emptied, None].tolist())
            self._ids, self._centres = np.delete(self._ids, emptied), np.delete(self._centres, emptied, axis=0)
        return set(ids.tolist())
