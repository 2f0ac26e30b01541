"""The sound track of the full method."""

from collections.abc import Sequence

import numpy as np

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import encoder
from organizer.engine.grid import CELL, rows
from organizer.engine.runs import to_segments
from organizer.engine.sounds import network, traits
from organizer.engine.sounds.viterbi import best_path, presence
from organizer.engine.timeline import CLASSES, LONGEST_PAUSE, Segment, labelled, merge, subtract

# Tuned on held-out programmes. A sound's log-odds are lessened by its doubt, and a stretch must earn its price.
DETECTED = ("music", "applause", "laughter")
DOUBTS = np.array([0.0, 0.0, 0.0], np.float32)
PRICES = np.array([8.0, 6.0, 4.0], np.float32)
NAME_PRICE = 5.0
NO_NAME_LEANING = {"silence": 0.2, "speech": 1.0, "music": 2.0, "environment": -1.5}
LEAST_NAME_CONFIDENCE = 0.2
_SURE = 7.0


def names() -> list[str]:
    """The everyday sounds that the network knows."""
    return weights.load("sounds")["names"].tolist()


class EncoderSounds:
    """Decides on what `EncoderClasses` measured, and keeps the traits that taught sounds are found by."""

    model = f"sounds 1 on {encoder.NAME}"

    def measure(self, block: Block) -> Arrays:
        return traits.measure(block)

    def detect(self, evidence: Evidence, classes: Sequence[Segment]) -> list[Segment]:
        cells = np.zeros(len(evidence[network.KEY]), int)
        for segment in classes:
            cells[rows(segment.start, segment.end + CELL / 2)] = CLASSES.index(segment.label)
        found = [*_overlapping(evidence, cells), *_named(evidence, cells)]
        return labelled(classes, "speech") + subtract(found, labelled(classes, "silence"))


def _overlapping(evidence: Evidence, classes: np.ndarray) -> list[Segment]:
    log_odds = network.stored(evidence, network.SOUND_COLUMNS)[:, [network.SOUNDS.index(s) for s in DETECTED]]
    scores = log_odds.clip(-_SURE, _SURE) - DOUBTS
    scores[classes == CLASSES.index("music"), DETECTED.index("music")] = PRICES.max() + 1
    scores[classes == CLASSES.index("silence")] = -_SURE
    found = []
    for label, on, odds in zip(DETECTED, presence(scores, PRICES).T, log_odds.T, strict=True):
        chances = 1 / (1 + np.exp(-odds))
        spans = to_segments(on, [None, label], step=CELL, duration=evidence.duration, confidence=chances)
        found += merge(spans, gap=LONGEST_PAUSE)
    return found


def _named(evidence: Evidence, classes: np.ndarray) -> list[Segment]:
    """At most one name at a time. Pauses say nothing, so that the barks of one dog are judged together."""
    heard = classes != CLASSES.index("silence")
    log_chances = network.log_chances(evidence, network.NAME_COLUMNS)
    scores = log_chances * heard[:, None]
    scores[:, 0] += np.array([NO_NAME_LEANING[label] for label in CLASSES], np.float32)[classes]
    running = np.flatnonzero((scores >= scores[:, :1]).any(axis=0))
    if len(running) == 1:
        return []
    path = running[best_path(scores[:, None, running], NAME_PRICE * (1 - np.eye(len(running))))[:, 0]]
    chances = np.exp(log_chances[np.arange(len(path)), path])
    spans = to_segments(path * heard, [None, *names()], step=CELL, duration=evidence.duration, confidence=chances)
    return [span for span in spans if span.confidence >= LEAST_NAME_CONFIDENCE]
