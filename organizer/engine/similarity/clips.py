"""Which spans of a recording can be found, and their descriptors."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from organizer.engine.evidence import Evidence
from organizer.engine.features.waveform import amplitudes
from organizer.engine.grid import CELL, rows
from organizer.engine.methods import Method
from organizer.engine.runs import to_segments
from organizer.engine.similarity.stage import Space
from organizer.engine.similarity.vectors import directions_named, unit
from organizer.engine.speakers.classic import BicDiarizer
from organizer.engine.timeline import Segment, Timeline, crop, labelled, merge, subtract, total, union
from organizer.engine.tracks import CLASSES

SOUND_CLIP, SOUND_STEP = 5.0, 3.5
SPEECH_CLIP = 10.0
BRIDGED = 2.5  # seconds of silence inside one clip: the barks of a dog, or the phrases of a speaker, belong together
SCRAP = 0.5  # what is shorter than this, at the edge of a turn, is the turn's and no sound of its own
EVENT_RISE = 2.5  # in amplitude (8 dB), over the median of the surrounding `_SURROUNDINGS` cells
_SURROUNDINGS = 21
_SPEAKER_SHARE = 2.0  # how much more the speaker's whole voiceprint counts than a clip's own


@dataclass(frozen=True)
class Described:
    """Clips, labelled with their class, and a descriptor for each in one space."""

    space: Space
    clips: list[Segment]
    descriptors: np.ndarray


def findable(evidence: Evidence, method: Method, timeline: Timeline) -> list[Described]:
    """All the clips of a recording: by their sound, and those of speech by their voice too."""
    turns = _even_parts(merge(timeline["speaker"], gap=BRIDGED))
    heard = union((span for span in timeline["class"] if span.label != "silence"), gap=BRIDGED)
    rest = [span for span in subtract(heard, union(turns, gap=BRIDGED)) if span.duration >= SCRAP or not turns]
    if not (rest or turns):
        rest = [Segment(0.0, evidence.duration)]
    inside_talk = [span for span in crop(timeline["sound"], union(turns)) if span.label not in CLASSES]
    spans = [*turns, *_windows([*rest, *inside_talk]), *_events(evidence, rest)]
    edges = sorted({(round(span.start, 3), round(span.end, 3)) for span in spans})
    clips = _classed([Segment(start, end) for start, end in edges if start < end], timeline["class"])
    return _described(evidence, method, clips, timeline["speaker"], turns)


def example(evidence: Evidence, method: Method, timeline: Timeline, span: Segment) -> list[Described]:
    """One span as a query: its sound, then each kind of voiceprint of whoever speaks most in it, the best first."""
    heard = [part for part in crop(timeline["class"], [span]) if part.label != "silence"] or [span]
    [clip] = _classed([Segment(heard[0].start, heard[-1].end)], timeline["class"])
    turns = crop(timeline["speaker"], [span])
    speaker = max(sorted({turn.label for turn in turns}), key=lambda label: total(labelled(turns, label)), default="")
    own = labelled(turns, speaker)
    spoken = [Segment(own[0].start, own[-1].end, speaker)] if own else []
    return _described(evidence, method, [clip], timeline["speaker"], spoken)


def _described(
    evidence: Evidence, method: Method, clips: Sequence[Segment], turns: Sequence[Segment], spoken: Sequence[Segment]
) -> list[Described]:
    """As far as the method has the models."""
    by_sound = [sounds(evidence, method, clips)] if "similarity" in method else []
    return by_sound + (_voices(evidence, method, turns, spoken) if "speakers" in method else [])


def _even_parts(turns: Sequence[Segment]) -> list[Segment]:
    return [
        Segment(start, end, turn.label)
        for turn in turns
        for start, end in pairwise(
            np.linspace(turn.start, turn.end, math.ceil(turn.duration / SPEECH_CLIP) + 1).round(3).tolist()
        )
        if start < end
    ]


def _windows(spans: Sequence[Segment]) -> Iterator[Segment]:
    """Overlapping, so that no short sound is only ever heard cut in two."""
    for span in spans:
        spare = span.duration - SOUND_CLIP
        if spare < 1:
            yield span
        else:
            starts = span.start + np.linspace(0, spare, math.ceil(spare / SOUND_STEP) + 1)
            yield from (Segment(start, start + SOUND_CLIP) for start in starts.tolist())


def _events(evidence: Evidence, spans: Sequence[Segment]) -> list[Segment]:
    """Short sounds that stand out from a long background, which would drown them in a window."""
    if not (long := [span for span in spans if span.duration > 2 * SOUND_CLIP]):
        return []
    loudness = amplitudes(evidence["peaks"].max(axis=1))
    loud = loudness > EVENT_RISE * median_filter(loudness, _SURROUNDINGS)
    events = merge(to_segments(loud, (None, ""), step=CELL, duration=evidence.duration), gap=2 * CELL)
    return [event for event in crop(events, long) if event.duration < SOUND_STEP]


def _classed(spans: Sequence[Segment], classes: Sequence[Segment]) -> list[Segment]:
    """Each span under the class that fills most of it, which is silence only if there is nothing else."""
    edges = np.array([0.0, *(segment.end for segment in classes)])
    labels, times = np.array([segment.label for segment in classes]), [(span.start, span.end) for span in spans]
    shares = [
        np.diff(np.interp(times, edges, np.append([0], np.cumsum(np.diff(edges) * (labels == name))))).ravel()
        for name in CLASSES[1:]
    ]
    kinds = np.argmax([np.full(len(spans), 1e-6), *shares], axis=0)
    return [replace(span, label=CLASSES[kind]) for span, kind in zip(spans, kinds, strict=True)]


def sounds(evidence: Evidence, method: Method, clips: Sequence[Segment]) -> Described:
    """The clips by their sound, but for those in which only a forgotten person was heard."""
    stored = evidence["similarity"]
    kept = np.asarray(stored.reshape(len(stored), -1).any(axis=1))
    numbers = np.arange(len(kept))
    cells = {clip: own[kept[own]] for clip in clips if kept[own := numbers[rows(clip.start, clip.end)]].any()}
    descriptors = method.similarity.describe(evidence, list(cells.values())) if cells else np.empty((0, 0), np.uint8)
    return Described(method.similarity.space, list(cells), descriptors)


def _voices(evidence: Evidence, method: Method, turns: Sequence[Segment], clips: Sequence[Segment]) -> list[Described]:
    """Clips labelled with their speakers, by each kind of voiceprint. The papers' voices are densities already."""
    if isinstance(method.speakers, BicDiarizer):
        return []
    found: dict[str, list[tuple[Segment, np.ndarray]]] = {}
    clips = list({(clip.start, clip.end): clip for clip in clips}.values())  # two may talk at once throughout one
    for speaker in dict.fromkeys(clip.label for clip in clips):
        own = labelled(turns, speaker)
        starts, ends = np.array([(turn.start, turn.end) for turn in own]).T
        usual = method.speakers.voiceprints(evidence, own)
        for clip in labelled(clips, speaker):
            spoken = crop(own[np.searchsorted(ends, clip.start) : np.searchsorted(starts, clip.end)], [clip])
            heard = method.speakers.voiceprints(evidence, spoken) if spoken and spoken != own else usual
            for kind, voice in usual.items():
                blend = unit(heard.get(kind, voice)) + _SPEAKER_SHARE * unit(voice)
                found.setdefault(kind, []).append((replace(clip, label="speech"), blend))
    described = []
    for kind, pairs in found.items():
        space, (own, blends) = directions_named(kind), zip(*pairs, strict=True)
        described.append(Described(space, list(own), space.pack(np.array(blends))))
    return described
