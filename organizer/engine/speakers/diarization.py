"""From rows of speech to turns: cut into pieces, group strictly, then by turns resegment and join what is one voice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from organizer.engine.features.windows import moving_sum
from organizer.engine.runs import to_segments
from organizer.engine.speakers import clustering
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.resegmentation import resegment
from organizer.engine.speakers.rows import SIZE, TICK, TICKS_PER_ROW, Speech
from organizer.engine.timeline import LONGEST_PAUSE, Segment, merge


@dataclass(frozen=True)
class Settings:
    threshold: float = 0.72
    half_life: float = 1.5
    strictness: float = 0.1
    sharpness: float = 0.03
    switch: float = 0.002
    pause_switch: float = 0.5
    rarity: float = 0.0
    speech: float = 0.5
    reach: int = 4
    spacing: int = 2
    pause_cut: float = 1.0


S = Settings()


def margin(these: np.ndarray, those: np.ndarray, threshold: float, half_life: float) -> np.ndarray:
    """By how much the cosines of groups pass a threshold that is lower for those with little speech."""
    trust = [np.sqrt(groups[:, -1] / (groups[:, -1] + half_life)) for groups in (these, those)]
    return unit(these[:, :-1]) @ unit(those[:, :-1]).T - threshold * np.outer(*trust)


def affinity(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return margin(these, those, S.threshold, S.half_life)


def pieces(speech: Speech) -> np.ndarray:
    """A label for each row that changes wherever the voice might: at pauses, and where the two sides differ most."""
    vectors = speech.sums[:, :SIZE]
    after, before = unit(moving_sum(vectors, 0, S.reach - 1)), unit(moving_sum(vectors, S.reach - 1, 0))
    novelty = np.append(np.inf, 1 - np.einsum("ij,ij->i", before[:-1], after[1:])) + S.pause_cut * speech.pauses.clip(
        0, 1
    )
    around = np.lib.stride_tricks.sliding_window_view(np.pad(novelty, S.spacing), 2 * S.spacing + 1)
    return np.cumsum((around.argmax(axis=1) == S.spacing) | (speech.pauses > LONGEST_PAUSE)) - 1


def reassigned(speech: Speech, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """New labels, and the confidence in each."""
    voices = unit(totals(speech.sums, labels)[:, :SIZE]) * np.float32(S.sharpness)
    switch = (S.switch + S.pause_switch * speech.pauses.clip(0, 1) ** 2).astype(np.float32)
    labels, confidence = resegment(speech.sums[:, :SIZE], voices, switch)
    return renumbered(labels), confidence


def strict_groups(speech: Speech) -> np.ndarray:
    """Labels for the rows that may part one voice in several, but seldom join two."""
    cut = pieces(speech)
    return reassigned(
        speech, clustering.agglomerate_in_stretches(totals(speech.sums, cut), affinity, above=S.strictness)[cut]
    )[0]


def join_voices(speech: Speech, labels: np.ndarray) -> np.ndarray:
    return clustering.agglomerate(totals(speech.sums, labels), affinity)[labels]


def to_count(speech: Speech, labels: np.ndarray, count: int) -> np.ndarray:
    """Join the groups that lose least by it, or divide those whose halves differ most, until there are `count`."""
    if labels.max() >= count:
        groups = totals(speech.sums, labels)[:, :SIZE]
        return clustering.agglomerate(groups, clustering.cohesion, above=-np.inf, fewest=count)[labels]
    cut = renumbered(pieces(speech) * count + labels)
    if cut.max() < count - 1:
        cut = np.arange(len(labels))
    sums, owners = totals(speech.sums, cut), labels[np.unique(cut, return_index=True)[1]]
    for new in range(labels.max() + 1, min(count, len(sums))):
        divisions = []
        for owner in np.flatnonzero(np.bincount(owners) > 1):
            own = np.flatnonzero(owners == owner)
            side, _ = clustering.bisect(sums[own, :SIZE])
            halves = totals(sums[own], side.astype(int))
            divisions.append((affinity(halves[:1], halves[1:]).item(), own[side]))
        owners[min(divisions, key=lambda division: division[0])[1]] = new
    return owners[cut]


def label_rows(
    speech: Speech, count: int | None, join: Callable[[Speech, np.ndarray], np.ndarray] = join_voices
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's speaker, and the confidence in it. `join` gives the labels after joining groups of one voice."""
    labels = strict_groups(speech)
    for _ in range(3):
        labels, confidence = reassigned(speech, join(speech, labels))
    if count and labels.max() + 1 != count:
        labels = renumbered(to_count(speech, labels, count))
        for _ in range(2):
            moved, confidence = reassigned(speech, labels)
            labels = moved if moved.max() == labels.max() else labels
    return labels, confidence


def to_turns(speech: Speech, labels: np.ndarray, confidence: np.ndarray, duration: float) -> list[Segment]:
    by_row = np.zeros(len(speech.ticks) // TICKS_PER_ROW, int)
    by_row[speech.places] = np.arange(len(labels))
    by_tick = by_row.repeat(TICKS_PER_ROW)
    names = [f"Speaker {number + 1}" for number in range(labels.max() + 1)]
    states = np.where(speech.ticks, labels[by_tick], -1)
    spoken = to_segments(states, [*names, None], step=TICK, duration=duration, confidence=confidence[by_tick])
    return merge(spoken, gap=LONGEST_PAUSE)
