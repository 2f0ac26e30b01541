"""Judging a person's emotions again, from stored features, when more of them is heard or the user corrects one.

Each voice is judged beside a small sample of the person's other voices. The sample is chosen by content, so the
verdicts do not depend on the order of importing, and a new recording of someone well known seldom changes it.
Someone who has said too little for a baseline borrows the rest from their doubles, if the judge `borrows`.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from organizer.engine import decide, methods
from organizer.engine.emotion import overlap
from organizer.engine.evidence import Evidence
from organizer.engine.stages import Baseline, EmotionJudge
from organizer.engine.timeline import Segment, crop, labelled
from organizer.engine.tracks import EMOTIONS, TRACKS, UNJUDGED
from organizer.library.db import jobs
from organizer.library.db.jobs import Job, Write
from organizer.library.db.store import Store
from organizer.library.people import doubles, linking
from organizer.library.results import analyses, evidence, found
from organizer.library.timeline import segments

BASELINE = 32
"""How many utterances from other recordings make a person's baseline."""
_FEWEST_OF_A_VOICE, _MOST_OF_A_LENDER = 4, 8
_LENT = "lent"  # as a job's only detail: nothing has changed but one of the person's doubles
_OF_PERSON = "FROM voices JOIN utterances ON voice = id WHERE person = ?"
_MOST_PROTOTYPES = 100  # of one emotion
_TURNS = "FROM segments WHERE recording = ?1 AND track = 'speaker' AND label = ''"
_OVERLAPPING = f"""SELECT 1 FROM (SELECT start, lag(end) OVER (ORDER BY start) AS reached {_TURNS})
    WHERE start < reached LIMIT 1"""
_UNHEARD = f"SELECT voice, start, end {_TURNS} AND voice NOT IN (SELECT voice FROM utterances WHERE recording = ?1)"


def describe(store: Store, job: Job) -> Iterator[Write]:
    """The utterances of a recording's new voices, and its corrections. Each person is then judged as a whole."""
    recording, method = job.subject, analyses.method_of(store, job.subject)
    if not ("emotion" in method and (stored := evidence.load(store, recording))):
        return
    judge, rows, unheard = method.emotion, [], []
    query = """SELECT voices.id, audio || turns, iif(model = ? AND NOT ?, rank, ''), prototypes
        FROM voices JOIN recordings ON recordings.id = voices.recording LEFT JOIN utterances ON voice = voices.id
        WHERE voices.recording = ?"""
    voices = store.rows(query, [judge.name, bool(job.details), recording])
    turns = segments.read(store, recording, "speaker")
    mixed = overlap.mixed(turns)
    ranks = {voice: rank + _cuts(labelled(turns, str(voice)), mixed) for voice, rank, _, _ in voices}
    if new := {voice: ranks[voice] for voice, _, described, _ in voices if ranks[voice] != described}:
        spoken = decide.spoken(stored, judge, turns)
        for voice, rank in new.items():
            if str(voice) not in spoken:
                unheard.append([voice])
                continue
            utterances, features = spoken[str(voice)]
            verdicts = _verdicts(judge, [(one.start, one.end) for one in utterances], features, Baseline())
            rows.append([judge.name, rank, _digest(Baseline()), verdicts, features.astype(np.float32).tobytes(), voice])
    prototypes = {voice: _prototypes(store, recording, voice, judge, stored, mixed) for voice, *_ in voices}
    changed = [(prototypes[v], v) for v, _, _, before in voices if v in new or prototypes[v] != before]

    def write() -> None:
        insert = "INSERT OR REPLACE INTO utterances SELECT id, recording, ?, ?, ?, x'', ?, ? FROM voices WHERE id = ?"
        store.run_many(insert, rows)
        store.run_many("DELETE FROM utterances WHERE voice = ?", unheard)
        store.run_many("UPDATE utterances SET prototypes = ? WHERE voice = ?", changed)
        if changed:
            jobs.put(store, jobs.EMOTIONS, store.column("SELECT person FROM voices WHERE recording = ?", [recording]))
        _publish(store, recording)

    yield write


def _cuts(turns: Sequence[Segment], mixed: Sequence[Segment]) -> str:
    """A hash of what parts a voice's utterances, beyond the time that it covers: splits, and others talking over it."""
    splits = [one.end for one, following in pairwise(turns) if one.end == following.start]
    shared = [(one.start, one.end) for one in crop(turns, mixed)] if mixed else []
    return hashlib.sha256(repr([splits, shared]).encode()).hexdigest()[:16] if splits or shared else ""


def _prototypes(
    store: Store, recording: int, voice: int, judge: EmotionJudge, stored: Evidence, mixed: Sequence[Segment]
) -> bytes:
    query = "SELECT start, end, label FROM segments WHERE recording = ? AND track = ? AND voice = ? AND corrected"
    corrected = sorted(Segment(*row) for row in store.rows(query, [recording, "emotion", voice]))
    if not (corrected := overlap.alone(corrected, mixed)):
        return b""
    utterances = judge.utterances(stored, corrected)
    emotions = [EMOTIONS.index(utterance.label) for utterance in utterances]
    return np.column_stack([emotions, judge.describe(stored, utterances)]).astype(np.float32).tobytes()


def judge_person(store: Store, job: Job) -> Iterator[Write]:
    """The person's voices whose verdicts come from another baseline than today's. Models are never mixed."""
    person = job.subject
    for model in store.column(f"SELECT DISTINCT model {_OF_PERSON} ORDER BY model", [person]):
        if not (judge := methods.behind({"emotion": model}).get("emotion")):
            continue
        borrows = getattr(judge, "borrows", False)
        if not (borrows and _lacking(store, person, model)):
            yield from _judged(store, person, judge)
        if borrows:
            linking.load_voiceprints(store)
            yield partial(_among_doubles, store, person, judge)


def _lacking(store: Store, person: int, model: str) -> int:
    """How many utterances the person is short of a whole baseline."""
    counts = f"SELECT json_array_length(verdicts) {_OF_PERSON} AND model = ? LIMIT {BASELINE}"
    return max(BASELINE - sum(store.column(counts, [person, model])), 0)


def _among_doubles(store: Store, person: int, judge: EmotionJudge) -> None:
    """Borrow what the person lacks, and have those judged again who may borrow from them, or may have until now.

    This needs the gallery, and so the lock, but one who lacks anything is quickly judged.
    """
    alike = doubles.alike(store, person)
    if lacking := _lacking(store, person, judge.name):
        borrowed = _borrowed(store, doubles.among(store, person, alike), judge.name, lacking)
        for write in _judged(store, person, judge, borrowed):
            write()
    _tell_borrowers(store, person, alike, judge.name)


def _tell_borrowers(store: Store, person: int, alike: list[int], model: str) -> None:
    """But for those who have been judged since the person changed. Jobs' ids serve as the clock."""
    judged_at: dict[int, int] = store.cache.setdefault(f"{__name__} {model}", {})
    judged_at[person] = store.value("SELECT max(id) FROM jobs") or 0
    query = "SELECT max(id) FROM jobs WHERE kind = ? AND subject = ? AND detail != ?"
    if changed := store.value(query, [jobs.EMOTIONS, person, _LENT]):
        idle = jobs.without(store, jobs.EMOTIONS, [other for other in alike if judged_at.get(other, 0) < changed])
        jobs.put(store, jobs.EMOTIONS, [other for other in idle if _lacking(store, other, model)], _LENT)


def _borrowed(store: Store, lenders: Iterable[int], model: str, count: int) -> list[np.ndarray]:
    """So many rows of features in all, or fewer, from the first lenders."""
    loans = []
    for lender in lenders:
        voices = store.column(f"SELECT voice {_OF_PERSON} AND model = ? ORDER BY rank", [lender, model])
        if (own := _pooled(_samples(store, voices, model))) is not None:
            loans.append(_spread(own, _MOST_OF_A_LENDER)[:count])
            count -= len(loans[-1])
            if not count:
                break
    return loans


def _judged(store: Store, person: int, judge: EmotionJudge, borrowed: Sequence[np.ndarray] = ()) -> Iterator[Write]:
    model, query = judge.name, f"SELECT voice, rank, context, prototypes {_OF_PERSON} AND model = ? ORDER BY rank"
    rows = store.rows(query, [person, model])
    if not (samples := _samples(store, [voice for voice, *_ in rows], model)):
        return
    prototypes = _by_emotion(b"".join(corrected for *_, corrected in rows), next(iter(samples.values())).shape[1])
    common = Baseline(_pooled(samples, borrowed), prototypes)
    common_digest = _digest(common)
    for voice, rank, context, _ in rows:
        baseline = Baseline(_pooled(samples, borrowed, without=voice), prototypes) if voice in samples else common
        digest = common_digest if baseline is common else _digest(baseline)
        if context != digest and (own := _utterances(store, voice, model)):
            yield partial(_keep, store, [_verdicts(judge, *own, baseline), digest, voice, rank, model])


def _keep(store: Store, values: list[object]) -> None:
    update = "UPDATE utterances SET verdicts = ?, context = ? WHERE voice = ? AND rank = ? AND model = ?"
    for recording in store.column(f"{update} RETURNING recording", values):
        _publish(store, recording)


def _samples(store: Store, voices: Sequence[int], model: str) -> dict[int, np.ndarray]:
    """Evenly spread utterances of the first voices: enough to fill `BASELINE` without any one of them."""
    share = max(-(-BASELINE // max(len(voices) - 1, 1)), _FEWEST_OF_A_VOICE)
    samples: dict[int, np.ndarray] = {}
    for voice in voices:
        if not (own := _utterances(store, voice, model)):
            continue
        samples[voice] = _spread(own[1], share)
        if sum(map(len, samples.values())) >= BASELINE + share:
            break
    return samples


def _spread(features: np.ndarray, most: int) -> np.ndarray:
    if len(features) <= most:
        return features
    return features[np.linspace(0, len(features), most, endpoint=False, dtype=int)]


def _pooled(
    samples: dict[int, np.ndarray], borrowed: Sequence[np.ndarray] = (), without: int | None = None
) -> np.ndarray | None:
    others = [*(rows for voice, rows in samples.items() if voice != without), *borrowed]
    return np.concatenate(others)[:BASELINE] if others else None


def _by_emotion(stored: bytes, width: int) -> dict[str, np.ndarray]:
    rows = np.frombuffer(stored, np.float32).reshape(-1, 1 + width)
    found = {emotion: rows[rows[:, 0] == number, 1:][:_MOST_PROTOTYPES] for number, emotion in enumerate(EMOTIONS)}
    return {emotion: own for emotion, own in found.items() if len(own)}


def _digest(baseline: Baseline) -> str:
    digest = hashlib.sha256(b"" if baseline.utterances is None else baseline.utterances.tobytes())
    for emotion, rows in baseline.prototypes.items():
        digest.update(emotion.encode() + rows.tobytes())
    return digest.hexdigest()[:16]


def _utterances(store: Store, voice: int, model: str) -> tuple[list[tuple[float, float]], np.ndarray] | None:
    query = "SELECT verdicts, features FROM utterances WHERE voice = ? AND model = ?"
    for verdicts, features in store.rows(query, [voice, model]):
        spans = [(start, end) for start, end, _, _ in json.loads(verdicts)]
        return spans, np.frombuffer(features, np.float32).reshape(len(spans), -1)
    return None


def _verdicts(
    judge: EmotionJudge, spans: Sequence[tuple[float, float]], features: np.ndarray, baseline: Baseline
) -> str:
    judged = zip(spans, judge.judge(features, baseline), strict=True)
    return json.dumps([(*span, emotion, round(sure, 3)) for span, (emotion, sure) in judged], separators=(",", ":"))


def _publish(store: Store, recording: int) -> None:
    """The verdicts become the track that was found. They say whose they are only where they could be mistaken."""
    rows = store.rows("SELECT voice, verdicts FROM utterances WHERE recording = ?", [recording])
    voices = {voice: [Segment(*row) for row in json.loads(verdicts)] for voice, verdicts in rows}
    together = sorted((one for own in voices.values() for one in own), key=lambda one: one.start)
    if overlapping := store.value(_OVERLAPPING, [recording]):
        for voice, start, end in store.rows(_UNHEARD, [recording]):
            voices.setdefault(voice, []).append(Segment(start, end, TRACKS["emotion"].blank, UNJUDGED))
    if found.put_by_voice(store, recording, "emotion", voices if overlapping else {0: together}):
        store.change.found.add((recording, "emotion"))
