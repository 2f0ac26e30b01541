"""Where a person's name or voice may be, outside the tables that are about them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from organizer.library.db.store import DRAGGED, Store
from organizer.library.edits.identities import names_of
from organizer.library.paths import stored_path
from organizer.library.people.naming import holds_name
from organizer.library.query.sentences import said_only_by
from organizer.library.query.tree import saved_searches
from organizer.library.text import fold
from organizer.library.values import Person, Span, Traces

_IN_CLIP = """SELECT clip, iif(recording IN (SELECT recording FROM analyses),
    EXISTS (SELECT 1 FROM segments WHERE recording = dragged.recording AND track = 'speaker'
        AND voice IN (SELECT id FROM voices WHERE person = ?1) AND start < dragged.end AND end > dragged.start),
    EXISTS (SELECT 1 FROM guesses LEFT JOIN merged USING (person)
        WHERE recording = dragged.recording AND coalesce(kept, person) = ?1)
    OR EXISTS (SELECT 1 FROM (SELECT recording, person FROM voices UNION ALL SELECT recording, person FROM corrections)
        WHERE person = ?1
        AND recording IN (dragged.recording, (SELECT heir FROM recordings WHERE id = dragged.recording)))
    ) FROM dragged"""
_WORD = re.compile(r"[^\W_]+")


def of(store: Store, person: Person) -> Traces:
    return Traces(tuple(_searches(store, person)), tuple(_clips(store, person)))


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold(text)))} "


def _searches(store: Store, person: Person) -> Iterator[str]:
    """Those that hold the whole name, and those that are about the person and hold a part of it or nothing else."""
    names = names_of(store, person.id)
    for title, wanted in saved_searches(store).items():
        text = "\n".join([title, *(f"{part.text}\n{part.said}\n{' '.join(part.tags)}" for part in wanted.parts())])
        theirs = any(part.people == (person.id,) for part in wanted.parts())
        in_part = person.id in wanted.named_people() and any(holds_name(text, one) for one in " ".join(names).split())
        quoted = any(said_only_by(store, person.id, phrase) for phrase in (*wanted.phrases, wanted.text))
        if theirs or in_part or quoted or any(holds_name(text, name) for name in names):
            yield title


def listed_words(store: Store, person: int) -> list[str]:
    """The entries of the word list that hold their name, are a part of it, or that no one else says."""
    names = names_of(store, person)
    return [
        one
        for one in store.column("SELECT text FROM word_list")
        if any(holds_name(one, name) or holds_name(name, one) for name in names) or said_only_by(store, person, one)
    ]


def _clips(store: Store, person: Person) -> Iterator[Path]:
    """A clip of which there is no note may hold anyone who speaks in the recording that it is named for."""
    names, noted = names_of(store, person.id), dict(store.rows(_IN_CLIP, [person.id]))
    paths = store.column("SELECT path FROM files JOIN voices USING (recording) WHERE person = ?", [person.id])
    for clip in sorted(filter(Path.is_file, (store.folder / DRAGGED).rglob("*"))):
        stems = (_spaced(stored_path(path).stem[:30]).rstrip() for path in paths)
        speaks = noted[key] if (key := _key(store, clip)) in noted else any(map(_spaced(clip.stem).startswith, stems))
        if speaks or any(holds_name(clip.stem, name) for name in names):
            yield clip


def note_dragged(store: Store, clips: Iterable[tuple[Path, Span]]) -> None:
    rows = [(_key(store, path), span.recording, span.start, span.end) for path, span in clips]
    with store.write():
        store.run_many("INSERT OR REPLACE INTO dragged VALUES (?, ?, ?, ?)", rows)


def delete_dragged(store: Store, clips: Sequence[Path]) -> None:
    """Anything that is not in their folder is an original, and stays."""
    with store.write():
        for path in (path for path in clips if path.is_relative_to(store.folder / DRAGGED)):
            store.run("DELETE FROM dragged WHERE clip = ?", [_key(store, path)])
            path.unlink(missing_ok=True)
            if path.parent != store.folder / DRAGGED and path.parent.is_dir() and not any(path.parent.iterdir()):
                path.parent.rmdir()


def _key(store: Store, path: Path) -> str:
    import hashlib  # loads OpenSSL, which few commands need

    return hashlib.sha256(os.fsencode(path.relative_to(store.folder / DRAGGED))).hexdigest()
