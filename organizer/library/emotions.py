"""Judging a person's emotions again, from stored features, when more of them is heard or the user corrects one.

Each voice is judged beside a small sample of the person's other voices. The sample is chosen by content, so the
verdicts do not depend on the order of importing, and a new recording of someone well known seldom changes it.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from organizer.engine import decide
from organizer.engine.evidence import Evidence
from organizer.engine.stages import EmotionJudge, Manner
from organizer.engine.timeline import EMOTIONS, Segment
from organizer.library import evidence, timelines
from organizer.library.history import Change
from organizer.library.store import Store

HEARD = 32
"""How many utterances from other recordings make a person's usual voice."""
_FEWEST_OF_A_VOICE = 4
_MOST_PROTOTYPES = 100  # of one emotion
_UTTERANCES_A_WRITE = 2000


def update(store: Store, recording: int) -> None:
    """Describe the recording's new voices and its corrections. `settle` brings the rest of each person to bear."""
    method, stored = evidence.method_of(store, recording), evidence.load(store, recording)
    if not (method and stored):
        return
    judge, turns = method.emotion, timelines.turns(store, recording)
    if new := turns.keys() - store.column("SELECT voice FROM manners WHERE recording = ?", [recording]):
        spoken = decide.spoken(stored, judge, [turn for own in turns.values() for turn in own])
        for voice in sorted(new):
            _describe(store, voice, judge, *spoken[str(voice)])
    for voice in turns:
        prototypes = _prototypes(store, recording, voice, judge, stored)
        store.run("UPDATE manners SET prototypes = ?1 WHERE voice = ?2 AND prototypes != ?1", [prototypes, voice])
    store.run("INSERT OR IGNORE INTO unjudged SELECT person FROM voices WHERE recording = ?", [recording])
    _show(store, recording)


def edited(store: Store, change: Change) -> None:
    """Judge again the people whom an edit concerns."""
    people = set(change.people)
    for recording in {recording for recording, track in change.tracks if track != "sound"}:
        update(store, recording)
        people.update(store.column("SELECT person FROM voices WHERE recording = ?", [recording]))
    for person in people - {None}:
        _judge_person(store, person, lambda: None)


def settle(store: Store, pace: Callable[[], None] = lambda: None) -> None:
    """Judge again everyone who has changed, in short writes. `pace` may wait, or raise to stop."""
    for person in store.column("SELECT person FROM unjudged"):
        _judge_person(store, person, pace)


def _describe(store: Store, voice: int, judge: EmotionJudge, utterances: list[Segment], features: np.ndarray) -> None:
    verdicts = _verdicts(judge, [(one.start, one.end) for one in utterances], features, Manner())
    store.run(
        """INSERT INTO manners SELECT voices.id, recording, ?, audio || turns, ?, x'', ?, ?
        FROM voices JOIN recordings ON recordings.id = recording WHERE voices.id = ?""",
        [judge.model, _digest(Manner()), verdicts, features.astype(np.float32).tobytes(), voice],
    )


def _prototypes(store: Store, recording: int, voice: int, judge: EmotionJudge, stored: Evidence) -> bytes:
    query = "SELECT start, end, label FROM segments WHERE recording = ? AND track = ? AND voice = ? AND corrected"
    corrected = sorted(Segment(*row) for row in store.rows(query, [recording, "emotion", voice]))
    if not corrected:
        return b""
    utterances = judge.utterances(stored, corrected)
    emotions = [EMOTIONS.index(utterance.label) for utterance in utterances]
    return np.column_stack([emotions, judge.describe(stored, utterances)]).astype(np.float32).tobytes()


def _judge_person(store: Store, person: int, pace: Callable[[], None]) -> None:
    while True:
        pace()
        with store.write(durable=False):
            judged = 0
            for voice, recording, judge, manner in _outdated(store, person):
                spans, features = _utterances(store, voice)
                values = [_verdicts(judge, spans, features, manner), _digest(manner), voice]
                store.run("UPDATE manners SET verdicts = ?, context = ? WHERE voice = ?", values)
                _show(store, recording)
                if (judged := judged + len(spans) + 10) > _UTTERANCES_A_WRITE:
                    break
            else:
                store.run("DELETE FROM unjudged WHERE person = ?", [person])
                return


def _outdated(store: Store, person: int) -> Iterator[tuple[int, int, EmotionJudge, Manner]]:
    """The person's voices whose verdicts come from another `Manner` than today's. Models are never mixed."""
    rows = store.rows(
        """SELECT model, voice, manners.recording, context, prototypes FROM voices JOIN manners ON voice = id
        WHERE person = ? ORDER BY model, rank""",
        [person],
    )
    for _, group in groupby(rows, itemgetter(0)):
        _, voices, recordings, contexts, corrected = zip(*group, strict=True)
        if not (method := evidence.method_of(store, recordings[0])):
            continue
        samples = _samples(store, voices)
        prototypes = _by_emotion(b"".join(corrected), samples[voices[0]].shape[1])
        common = Manner(_heard(samples), prototypes)
        common_digest = _digest(common)
        for voice, recording, context in zip(voices, recordings, contexts, strict=True):
            manner = Manner(_heard(samples, without=voice), prototypes) if voice in samples else common
            if context != (common_digest if manner is common else _digest(manner)):
                yield voice, recording, method.emotion, manner


def _samples(store: Store, voices: Sequence[int]) -> dict[int, np.ndarray]:
    """Evenly spread utterances of the first voices: enough to fill `HEARD` without any one of them."""
    share = max(-(-HEARD // max(len(voices) - 1, 1)), _FEWEST_OF_A_VOICE)
    samples: dict[int, np.ndarray] = {}
    for voice in voices:
        features = _utterances(store, voice)[1]
        samples[voice] = features[np.linspace(0, len(features), min(share, len(features)), endpoint=False, dtype=int)]
        if sum(map(len, samples.values())) >= HEARD + share:
            break
    return samples


def _heard(samples: dict[int, np.ndarray], without: int | None = None) -> np.ndarray | None:
    others = [rows for voice, rows in samples.items() if voice != without]
    return np.vstack(others)[:HEARD] if others else None


def _by_emotion(stored: bytes, width: int) -> dict[str, np.ndarray]:
    rows = np.frombuffer(stored, np.float32).reshape(-1, 1 + width)
    found = {emotion: rows[rows[:, 0] == number, 1:][:_MOST_PROTOTYPES] for number, emotion in enumerate(EMOTIONS)}
    return {emotion: own for emotion, own in found.items() if len(own)}


def _digest(manner: Manner) -> str:
    digest = hashlib.sha256(b"" if manner.heard is None else manner.heard.tobytes())
    for emotion, rows in manner.prototypes.items():
        digest.update(emotion.encode() + rows.tobytes())
    return digest.hexdigest()[:16]


def _utterances(store: Store, voice: int) -> tuple[list[tuple[float, float]], np.ndarray]:
    [(verdicts, features)] = store.rows("SELECT verdicts, features FROM manners WHERE voice = ?", [voice])
    spans = [(start, end) for start, end, _, _ in json.loads(verdicts)]
    return spans, np.frombuffer(features, np.float32).reshape(len(spans), -1)


def _verdicts(judge: EmotionJudge, spans: Sequence[tuple[float, float]], features: np.ndarray, manner: Manner) -> str:
    judged = zip(spans, judge.judge(features, manner), strict=True)
    return json.dumps([(*span, emotion, round(sure, 3)) for span, (emotion, sure) in judged], separators=(",", ":"))


def _show(store: Store, recording: int) -> None:
    stored = store.column("SELECT verdicts FROM manners WHERE recording = ?", [recording])
    segments = sorted(row for verdicts in stored for row in json.loads(verdicts))
    timelines.put_found(store, recording, "emotion", [Segment(*row) for row in segments])
