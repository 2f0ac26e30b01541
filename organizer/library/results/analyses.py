"""Each recording's results, stage by stage, and the models that made them."""

import json
from collections.abc import Mapping

from organizer.engine import methods
from organizer.engine.evidence import Evidence
from organizer.engine.methods import Method
from organizer.engine.plan import Made, redoing, replaces
from organizer.library.db import jobs
from organizer.library.db.store import Store
from organizer.library.results import evidence
from organizer.library.results.evidence import Packed


def is_analysed(store: Store, recording: int | None) -> bool:
    return bool(store.value("SELECT 1 FROM analyses WHERE recording = ?", [recording]))


def stages(store: Store, recording: int | None) -> dict[str, Made]:
    rows = store.rows("SELECT stage, model, downloads FROM results WHERE recording = ?", [recording])
    return {stage: Made(*made) for stage, *made in rows}


def method_of(store: Store, recording: int) -> Method:
    """The models that can decide again on the recording's evidence, as far as this version has them."""
    return methods.behind({stage: made.model for stage, made in stages(store, recording).items()})


def commonest(store: Store, stage: str) -> list[str]:
    """The models that have filled a stage, that of most recordings first."""
    return store.column("SELECT model FROM results WHERE stage = ? GROUP BY model ORDER BY count(*) DESC", [stage])


def outdated(store: Store, method: Method) -> set[int]:
    """The recordings with a stage whose result the method would replace, or that has none."""
    found: set[int] = set()
    with store.read():
        everything = store.value("SELECT count(*) FROM analyses")
        for stage in method:
            query = "SELECT model, downloads, count(*) FROM results WHERE stage = ? GROUP BY model, downloads"
            kinds = store.rows(query, [stage])
            for model, downloads, _ in kinds:
                if replaces(method, stage, Made(model, downloads)):
                    found.update(store.column(f"{_OF_STAGE} AND model = ?", [stage, model]))
            if sum(count for *_, count in kinds) < everything:
                found.update(store.column(f"SELECT recording FROM analyses EXCEPT {_OF_STAGE}", [stage]))
    return found


_OF_STAGE = "SELECT recording FROM results WHERE stage = ?"


def can_redo(store: Store, recording: int, method: Method) -> bool:
    """Whether the method can make all of the recording's results again, and none worse for want of a download."""
    stored = stages(store, recording)
    return stored.keys() & methods.STAGES <= set(redoing(method, stored, everything=True).measured)


def keep(
    store: Store, recording: int, made: Mapping[str, Made], measured: Evidence, data: Packed, warnings: tuple[str, ...]
) -> None:
    """Store the results of some stages, and all the evidence, which `data` is packed from. Other stages stay."""
    store.run(
        "INSERT INTO analyses VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET warnings = ?2, evidence = ?3",
        [recording, json.dumps(warnings), evidence.write(store, measured, data)],
    )
    store.run_many(
        "INSERT INTO results VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET model = ?3, downloads = ?4",
        [(recording, stage, *one) for stage, one in made.items()],
    )
    store.change.analysed |= {(recording, stage) for stage in made}


def replace_evidence(store: Store, recording: int, measured: Evidence, data: Packed) -> None:
    name = evidence.write(store, measured, data)
    store.run("UPDATE analyses SET evidence = ? WHERE recording = ?", [name, recording])


def drop(store: Store, recording: int) -> None:
    """With all that was found in the recording, and all that was derived from that."""
    store.run("DELETE FROM analyses WHERE recording = ?", [recording])
    jobs.drop(store, [*jobs.OF_A_RECORDING, jobs.MOVES, jobs.REDO, jobs.WORDS, jobs.MEANING], [recording])
    jobs.put(store, jobs.SWEEP, [0])
    store.change.files = True
