"""Deciding a recording's turns again around the user's corrections, by clustering with constraints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from organizer.engine.grid import rows
from organizer.engine.runs import runs
from organizer.engine.speakers import clustering, diarization
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.embeddings import SECONDS
from organizer.engine.speakers.excerpts import Excerpts
from organizer.engine.speakers.joining import Groups
from organizer.engine.speakers.resegmentation import Lookup
from organizer.engine.speakers.rows import ROW, TICKS_PER_ROW
from organizer.engine.speakers.speech import Speech
from organizer.engine.stages import Move
from organizer.engine.timeline import LONGEST_PAUSE, Segment, by_label, crop, subtract

# All were chosen on the tuning conversations, by correcting their longest errors. These are log-odds:
_LOYALTY = 2.0  # against joining groups that have different speakers now
_STAY, _GIVEN = 1.0, 50.0  # for each row's keeping the speaker of its group, and the one that the user gave it
_ALIKE, _EACH_SPAN = 0.5, 1.0  # over which two people sound as one, and what each given span adds to that
_PLAINLY = 1.0  # over which given speech is plainly in a speaker's voice
_NEAR = -4.5  # over which two speakers might be one
_UNLIKE = 3.0  # by which given speech must be liker someone else than its target, to be a slip
_STRANGER = -2.0  # under which a speaker is none of the targets

_MANY_SPANS, _MANY_SECONDS = 3, 6.0  # given to one target, before a whole speaker follows
_TYPICAL_SECONDS = 2.0  # of a group that stands for its speaker
_LEAST_SECONDS = 0.5  # of a move


def moves(speech: Speech, excerpts: Excerpts, turns: Sequence[Segment], given: Sequence[Segment]) -> list[Move]:
    """Speech moves only to someone who was given some."""
    names = list(by_label(turns))
    now, pinned = _labels(speech, turns, names), _labels(speech, given, names)
    pinned = np.where(pinned == now, pinned, -1)  # what is given in overlap is no example
    if len(names) < 2 or pinned.max() < 0:
        return []
    spans = Counter(span.label for span in given)
    grouped = _regrouped(speech, excerpts, now, pinned, np.array([spans[name] for name in names]))
    table = np.eye(len(names) + 1, len(names), dtype=np.float32)
    prior = [Lookup(table * _STAY, grouped), Lookup(table * _GIVEN, pinned)]
    labels, confidence = diarization.assigned(speech, excerpts, grouped, prior=prior)
    labels = np.where(np.isin(labels, pinned) & (now >= 0), labels, now)
    return _as_moves(speech, turns, given, names, now, labels, confidence)


def _labels(speech: Speech, spans: Sequence[Segment], names: list[str]) -> np.ndarray:
    """Each row's place in `names`, or -1 if the spans give it to nobody or to two."""
    speaking = np.zeros((len(speech.ticks) // TICKS_PER_ROW, len(names)), bool)
    for span in spans:
        if span.label in names:
            speaking[rows(span.start, span.end, ROW), names.index(span.label)] = True
    speaking = speaking[speech.places]
    return np.where(speaking.sum(axis=1) == 1, speaking.argmax(axis=1), -1)


class _Given:
    """How the speech that each speaker was given compares with the rest of everyone's.

    Arrays have a row for each speaker. A target is one who was given some.
    """

    def __init__(self, groups: Groups, speakers: np.ndarray, given: np.ndarray, spans: np.ndarray) -> None:
        """For each group, its speaker and whether it was given; and for each speaker, how many spans they were."""
        taught, rest = (_by_speaker(groups, np.where(some, speakers, -1), len(spans)) for some in (given, ~given))
        self.spans, self.targets = spans, spans > 0
        self._everyone = np.arange(len(spans))
        self._seconds, self._has_rest = taught[:, SECONDS], rest[:, SECONDS] > 0
        self._well_known = rest[:, SECONDS] > 2 * self._seconds
        self._likeness = np.where(self._has_rest, groups.same_speaker(taught, rest), -np.inf)
        """Log-odds (target, speaker) that what the target was given is the voice of the rest of a speaker's speech."""
        self._likest = self._likeness.argmax(axis=1)
        self._near_likest = groups.same_speaker(rest, rest)[self._everyone, self._likest] > _NEAR
        self._apart = groups.same_speaker(taught, taught) < _ALIKE

    def are_examples(self) -> np.ndarray:
        """What a target was given stands for their voice, unless they are well known and it is liker another's."""
        return ~self._well_known | (self._likest == self._everyone)

    def are_slips(self) -> np.ndarray:
        """What sounds far more like someone else than like a target who is well known is a slip, or an imitation."""
        own = self._likeness.diagonal()
        liker_another = self._likeness.max(axis=1) > np.maximum(own + _UNLIKE, 0)
        return self._well_known & liker_another & ((own < 0) | ~self._near_likest)

    def were_two(self) -> np.ndarray:
        """A speaker from whom two new people with different voices were taken was the two of them."""
        new = np.flatnonzero(self.targets & ~self._well_known & (self._seconds > 0))
        sources = self._likest[new]
        shared = self._apart[np.ix_(new, new)] & (sources[:, None] == sources)
        return np.isin(self._everyone, sources[shared.any(axis=1)]) & ~self.targets

    def mergers(self) -> Iterator[tuple[int, int]]:
        """When turn after turn that is plainly one speaker's voice is given to another like it, the two are one.

        Gives each such speaker, and the target.
        """
        insisted = (self.spans >= _MANY_SPANS) & (self._seconds >= _MANY_SECONDS)
        plainly = self._likeness.max(axis=1) > _PLAINLY
        targets = np.flatnonzero(insisted & plainly & self._has_rest & self._near_likest & ~self.targets[self._likest])
        return zip(self._likest[targets], targets, strict=True)


def _regrouped(
    speech: Speech, excerpts: Excerpts, now: np.ndarray, pinned: np.ndarray, spans: np.ndarray
) -> np.ndarray:
    """Each row's speaker, once the seed groups have been joined until each speaker has one."""
    count = len(spans)
    labels = _seeds(speech, excerpts, now, pinned, count)
    groups, firsts = Groups.of(speech, excerpts, labels), np.unique(labels, return_index=True)[1]
    speakers, given = now[firsts], pinned[firsts] >= 0
    said = _Given(groups, speakers, given, spans)

    anchored, strangers = _anchors(groups, speakers, given & said.are_examples()[speakers], given, said.targets)
    divided = said.were_two() & ~strangers
    owners = _joined(groups, np.where(divided[anchored], -1, anchored), np.where(given, -1, speakers), count)

    allowed = _may_move(groups, owners, np.where(said.are_slips(), 0, spans), divided)
    found = np.where(allowed[speakers, owners] & ~given, owners, speakers)
    for source, target in said.mergers():
        found[speakers == source] = target
    return np.where(now >= 0, found[labels], -1)


def _seeds(speech: Speech, excerpts: Excerpts, now: np.ndarray, pinned: np.ndarray, count: int) -> np.ndarray:
    """Each row's group: one for all that a target was given, and the diarizer's own, cut so that each has a speaker."""
    by_speaker = diarization.seed_groups(speech, excerpts) * (count + 1) + now + 1
    return renumbered(np.where(pinned >= 0, -1 - pinned, by_speaker))


def _by_speaker(groups: Groups, speakers: np.ndarray, count: int) -> np.ndarray:
    """The description of each speaker's groups together. Those of speaker -1 are left out."""
    return groups.described(totals(groups.sums, speakers, count))


def _may_move(groups: Groups, owners: np.ndarray, spans: np.ndarray, divided: np.ndarray) -> np.ndarray:
    """(from, to): speech moves only to a target, and only if the two voices then differ or the first is `divided`."""
    whole = _by_speaker(groups, owners, len(spans))
    alike = groups.same_speaker(whole, whole) > _ALIKE + _EACH_SPAN * spans
    return (spans > 0) & (divided[:, None] | ~alike)


def _anchors(
    groups: Groups, speakers: np.ndarray, examples: np.ndarray, given: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The speaker whom each group stands for, or -1, and whether each speaker's is unlike all the targets' voices.

    A target has what it was given if that is an example of it, or else its largest group.
    Any other speaker has the group that is least like those.
    """
    seconds, anchored = groups.sums[:, SECONDS], np.full(len(speakers), -1)
    members = {speaker: np.flatnonzero(speakers == speaker) for speaker in sorted(set(speakers.tolist()) - {-1})}
    for speaker, own in members.items():
        if targets[speaker]:
            anchored[min(own, key=lambda group: (not examples[group], given[group], -seconds[group]))] = speaker
    described, unlike = groups.described(groups.sums), np.zeros(len(targets), bool)
    likeness = groups.same_speaker(described, described[anchored >= 0]).max(axis=1)
    for speaker, own in members.items():
        if not targets[speaker]:
            typical = seconds[own] >= min(max(_TYPICAL_SECONDS, seconds[own].sum() / 10), seconds[own].max())
            least = own[typical][likeness[own[typical]].argmin()]
            anchored[least] = speaker
            unlike[speaker] = likeness[least] < _STRANGER
    return anchored, unlike


def _joined(groups: Groups, anchored: np.ndarray, speakers: np.ndarray, count: int) -> np.ndarray:
    """The speaker of the anchor that each group ends with. No two anchors are joined."""
    width, one_hot = groups.sums.shape[1], np.eye(count + 1, count, dtype=np.float32)
    # Further columns, which add up as groups join: the number of anchors, and the seconds of each present speaker.
    notes = [anchored >= 0, one_hot[speakers] * groups.sums[:, SECONDS, None]]

    def affinity(these: np.ndarray, those: np.ndarray) -> np.ndarray:
        ours, theirs = (unit(some[:, width + 1 : width + 1 + count]) for some in (these, those))
        disloyal = np.outer(ours.any(axis=1), theirs.any(axis=1)) - ours @ theirs.T
        odds = groups.same_speaker(these, those) - _LOYALTY * disloyal
        return np.where(np.outer(these[:, width], those[:, width]) > 0, -np.inf, odds)

    labels = clustering.agglomerate(
        np.column_stack([groups.sums, *notes]), affinity, above=-np.inf, describe=groups.described
    )
    owners = np.zeros(labels.max() + 1, int)
    owners[labels[anchored >= 0]] = anchored[anchored >= 0]
    return owners[labels]


def _as_moves(
    speech: Speech,
    turns: Sequence[Segment],
    given: Sequence[Segment],
    names: list[str],
    now: np.ndarray,
    labels: np.ndarray,
    confidence: np.ndarray,
) -> list[Move]:
    """A move reaches halfway to the next speech each side, so that it leaves no scrap of a turn behind."""
    middles = (speech.places + 0.5) * ROW
    edges = np.concatenate([[0], (middles[1:] + middles[:-1]) / 2, [middles[-1] + LONGEST_PAUSE]]).round(3).tolist()
    moved: dict[str, list[Segment]] = {}
    for first, stop in zip(*runs(labels * (len(names) + 1) + now), strict=True):
        if labels[first] != now[first] and (stop - first) * ROW >= _LEAST_SECONDS:
            span = Segment(edges[first], edges[stop], names[labels[first]], float(confidence[first:stop].mean()))
            moved.setdefault(names[now[first]], []).append(span)
    own, found = by_label(turns), []
    for source, spans in moved.items():
        taken = [
            part for target, some in by_label(crop(spans, own[source])).items() for part in subtract(some, own[target])
        ]
        if names.index(source) not in labels:  # nothing is left of them but scraps, which go with the nearest move
            taken += [replace(scrap, label=_nearest(spans, scrap).label) for scrap in subtract(own[source], taken)]
        found += [Move(span, source) for span in subtract(taken, given)]
    return sorted(found)


def _nearest(spans: Sequence[Segment], to: Segment) -> Segment:
    return min(spans, key=lambda span: max(span.start - to.end, to.start - span.end))
