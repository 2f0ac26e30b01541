"""The ways into a library, each with its hours."""

import calendar
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from organizer.engine.sounds import taxonomy
from organizer.engine.timeline import total
from organizer.engine.tracks import CLASSES, EMOTIONS, TRACKS
from organizer.library.db.clauses import among
from organizer.library.db.store import Store
from organizer.library.paths import stored_path
from organizer.library.query import conditions, quotes
from organizer.library.query.conditions import DATE, FILES
from organizer.library.query.filters import FIELDS, Filter
from organizer.library.query.recordings import Recordings
from organizer.library.query.roster import Roster
from organizer.library.text import fold, readable, sort_key


@dataclass(frozen=True)
class Branch:
    label: str
    filter: Filter
    seconds: float
    """Of a person, emotion, class, sound or star, how long it is heard; otherwise the length of the recordings."""
    count: int
    children: tuple["Branch", ...] = ()
    private: bool = False
    """Of a person who is off the record."""


@dataclass(frozen=True)
class Tree:
    everything: Branch
    folders: list[Branch]
    dates: list[Branch]
    people: list[Branch]
    emotions: list[Branch]
    classes: list[Branch]
    sounds: list[Branch]
    tracks: list[Branch]
    """Any other tracks, each with its labels."""
    tags: list[Branch]
    starred: Branch
    searches: list[Branch]
    problems: Branch
    review: Branch
    collections: list[Branch]
    private: Branch


def tree(store: Store) -> Tree:
    with store.read():
        timed = f"FROM {FILES} LEFT JOIN recordings ON recordings.id = recording"
        tags = store.column(
            "SELECT min(text) FROM marks WHERE kind = 'tag' AND NOT aside GROUP BY fold(text) ORDER BY fold(text)"
        )
        stars = Recordings(store).find(Filter(starred=True))
        people = [one for one in Roster(store).all() if one.recordings]
        emotions, classes = _labels(store, "emotion"), _labels(store, "class")
        return Tree(
            everything=_whole(store, "All recordings", Filter()),
            folders=_folders(store, store.rows(f"SELECT path, coalesce(duration, 0) {timed}")),
            dates=_dates(store.rows(f"SELECT substr({DATE}, 1, 7), total(duration), count(*) {timed} GROUP BY 1")),
            people=[
                Branch(one.label, Filter(people=(one.id,)), one.seconds, one.recordings, private=one.private)
                for one in people
            ],
            emotions=[emotions[label] for label in EMOTIONS if label in emotions],
            classes=[classes[label] for label in CLASSES if label in classes],
            sounds=_sounds(store),
            tracks=[
                one for track in TRACKS if track not in (*FIELDS, "speaker") and (one := _track(store, track)).count
            ],
            tags=[_whole(store, tag, Filter(tags=(tag,))) for tag in tags],
            starred=replace(_whole(store, "Starred", Filter(starred=True)), seconds=total(stars)),
            searches=[_whole(store, name, wanted) for name, wanted in saved_searches(store).items()],
            problems=_whole(store, "Problems", Filter(problems=True)),
            review=_whole(store, "To review", Filter(review=True)),
            collections=[
                Branch(one.name, Filter(collection=one.name), one.seconds, one.recordings)
                for one in quotes.collections(store)
            ],
            private=_whole(store, "Off the record", Filter(private=True)),
        )


def saved_searches(store: Store) -> dict[str, Filter]:
    rows = store.rows("SELECT name, filter FROM searches ORDER BY fold(name)")
    return {name: Filter.from_json(stored) for name, stored in rows}


def _whole(store: Store, label: str, wanted: Filter) -> Branch:
    where = conditions.at_one_moment(store, wanted)
    query = f"SELECT total((SELECT duration FROM recordings WHERE id = recording)), count(*) FROM {FILES}"
    return Branch(label, wanted, *store.rows(f"{query} WHERE {where.sql}", where.values)[0])


def _labels(store: Store, track: str) -> dict[str, Branch]:
    query = "SELECT label, sum(seconds), count(DISTINCT recording) FROM totals WHERE track = ? GROUP BY label"
    branches = {}
    for label, seconds, count in store.rows(query, [track]):
        wanted: dict[str, Any] = {FIELDS[track]: (label,)} if track in FIELDS else {"labels": ((track, label),)}
        branches[label] = Branch(label, Filter(**wanted), seconds, count)
    return branches


def _sounds(store: Store) -> list[Branch]:
    """Each under its branch of the taxonomy, which counts all that is below it."""
    heard = _labels(store, "sound")
    shown = sorted({name for label in heard for name in taxonomy.above(label)}, key=fold)

    def under(parent: str | None) -> list[Branch]:
        return [branch(name) for name in shown if taxonomy.PARENTS.get(name) == parent]

    def branch(name: str) -> Branch:
        if not (children := under(name)):
            return heard[name]
        labels = among("label", taxonomy.below(name))
        query = f"SELECT sum(seconds), count(DISTINCT recording) FROM totals WHERE track = 'sound' AND {labels.sql}"
        seconds, count = store.rows(query, labels.values)[0]
        return Branch(name, Filter(sounds=(name,)), seconds, count, tuple(children))

    return under(None)


def _track(store: Store, track: str) -> Branch:
    labels = sorted(_labels(store, track).values(), key=lambda branch: fold(branch.label))
    wanted = Filter(labels=tuple((track, branch.label) for branch in labels))
    count = store.value("SELECT count(DISTINCT recording) FROM totals WHERE track = ?", [track])
    return Branch(TRACKS[track].title, wanted, sum(branch.seconds for branch in labels), count, tuple(labels))


def _dates(months: Iterable[tuple[str, float, int]]) -> list[Branch]:
    years: dict[str, list[Branch]] = defaultdict(list)
    for month, seconds, count in sorted(months, reverse=True):
        years[month[:4]].append(Branch(calendar.month_name[int(month[5:])], Filter(dates=(month,)), seconds, count))
    return [
        Branch(year, Filter(dates=(year,)), sum(b.seconds for b in own), sum(b.count for b in own), tuple(own))
        for year, own in years.items()
    ]


def _folders(store: Store, files: Iterable[tuple[bytes, float]]) -> list[Branch]:
    """The folders that were added, and those of files that were added alone, each with the folders below it."""
    own: dict[bytes, list[float]] = defaultdict(list)
    separator = os.sep.encode()
    for path, seconds in files:
        own[path.rpartition(separator)[0]].append(seconds)
    direct = {stored_path(folder + separator): lengths for folder, lengths in own.items()}
    added = set(map(stored_path, store.column("SELECT path FROM folders")))
    tops = {top for top in added | set(direct) if not any(above in added or above in direct for above in top.parents)}
    below = defaultdict(set)
    for folder in direct:
        while folder not in tops:
            below[folder.parent].add(folder)
            folder = folder.parent

    def branches(folders: Iterable[Path]) -> list[Branch]:
        return [branch(folder) for folder in sorted(folders, key=lambda folder: (sort_key(folder.name), folder))]

    def branch(folder: Path) -> Branch:
        children, lengths = branches(below[folder]), direct.get(folder, [])
        seconds, count = sum(lengths) + sum(b.seconds for b in children), len(lengths) + sum(b.count for b in children)
        return Branch(readable(folder.name or folder), Filter(folders=(folder,)), seconds, count, tuple(children))

    return branches(tops)
