"""The speaker stage of `full` with CAM++, which hears the excerpts and has the larger say in whose each is."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.grid import CELL, RATE
from organizer.engine.grid import rows as cells
from organizer.engine.runs import runs
from organizer.engine.speakers import campplus_model, comparison, diarization, embeddings, excerpts
from organizer.engine.speakers.campplus_model import SIZE
from organizer.engine.speakers.clustering import unit
from organizer.engine.speakers.excerpts import Excerpts
from organizer.engine.speakers.rows import ROW, ROWS_PER_CELL
from organizer.engine.speakers.speech import Speech
from organizer.engine.speakers.voiceprint import VoiceDiarizer, built_in_prints, cohort_and_trait
from organizer.engine.stages import Read
from organizer.engine.timeline import Segment

KIND = "campplus"

_FIRST_SHARE = 0.7  # of the excerpts are spread over the voices. The rest go where those leave most doubt
_BATCH = 4  # excerpts, each of which then takes a fifth less time. They share their rounding, at no cost in accuracy
_BYTE_SCALE = 400  # a unit vector's values stay within a byte
_HERE = 128  # in "campplus_cells", for a row whose excerpt is stored in its own cell; 0 is for a row in none


def _heard(evidence: Evidence, which: np.ndarray | slice) -> np.ndarray:
    """For each of some cells, its excerpt's vector, weighted so that they can be added, and then its seconds."""
    seconds = evidence["campplus_rows"][which, None] * np.float32(ROW)
    return np.hstack([evidence["campplus"][which] * seconds, seconds])


def _embedded(speech: Speech, chosen: Sequence[np.ndarray], read: Read, duration: float, workers: int) -> np.ndarray:
    """Read in order of time, on this thread alone."""

    def samples(number: int) -> np.ndarray:
        places = speech.places[chosen[number]]
        span = read(places[0] * ROW, min((places[-1] + 1) * ROW, duration))
        return span[np.isin(np.arange(places[0], places[-1] + 2), places).repeat(round(ROW * RATE))[: len(span)]]

    order, vectors = np.argsort([own[0] for own in chosen]), np.zeros((len(chosen), SIZE), np.float32)
    if 0 < len(order) <= _BATCH:  # a memo's, which do not repay the start of a thread
        vectors[order] = campplus_model.embed([samples(number) for number in order])
        return vectors
    batches = [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]
    with ThreadPoolExecutor(workers) as pool:
        heard = []
        for batch in batches:
            heard.append(pool.submit(campplus_model.embed, [samples(number) for number in batch]))
            wait(heard[-2 * workers - 1 : -2 * workers])  # or a day's excerpts would all be in memory
    for batch, own in zip(batches, heard, strict=True):
        vectors[batch] = own.result()
    return vectors


def _stored(speech: Speech, chosen: Sequence[np.ndarray], vectors: np.ndarray, length: int) -> Arrays:
    """Each excerpt's vector and length in a cell well inside it, and for each row how far off that cell is."""
    stored, lengths = np.zeros((length, SIZE), np.int8), np.zeros(length, np.uint8)
    offsets = np.zeros(length * ROWS_PER_CELL, np.uint8)
    for own, vector in zip(chosen, vectors, strict=True):
        places = speech.places[own]
        first, stop = max(zip(*runs(places - np.arange(len(places))), strict=True), key=lambda run: run[1] - run[0])
        if not lengths[cell := places[(first + stop) // 2] // ROWS_PER_CELL]:
            stored[cell], lengths[cell] = np.rint(vector * _BYTE_SCALE).clip(-127, 127), len(places)
            offsets[places] = _HERE + cell - places // ROWS_PER_CELL
    return {"campplus": stored, "campplus_rows": lengths, "campplus_cells": offsets.reshape(length, -1)}


def _cells_of_rows(evidence: Evidence, places: np.ndarray) -> np.ndarray:
    """The cell that stores each row's excerpt, or -1."""
    lengths = evidence["campplus_rows"]
    if "campplus_cells" in evidence.arrays:
        offsets = evidence["campplus_cells"].ravel()[places].astype(int)
        found = np.where(offsets, places // ROWS_PER_CELL + offsets - _HERE, -1)
    else:  # in a library of format 1, an excerpt is the rows around its cell
        found = np.full(len(places), -1)
        for cell in np.flatnonzero(lengths).tolist():
            found[np.abs(places - cell * ROWS_PER_CELL - 0.5) < lengths[cell] / 2] = cell
    return np.where(lengths[found], found, -1)


def holding(evidence: Evidence, spans: Sequence[Segment]) -> list[Segment]:
    """The cells that store an excerpt with some of these spans in it."""
    if "campplus" not in evidence.arrays:
        return []
    inside = np.zeros(len(evidence["campplus"]) * ROWS_PER_CELL, bool)
    for span in spans:
        inside[cells(span.start, span.end, ROW)] = True
    found = set(_cells_of_rows(evidence, np.flatnonzero(inside)).tolist()) - {-1}
    return [Segment(cell * CELL, (cell + 1) * CELL) for cell in sorted(found)]


def prints(evidence: Evidence, turns: Sequence[Segment], vector: np.ndarray) -> dict[str, np.ndarray]:
    """The CAM++ voiceprint, unless the turns hold no excerpt. Its notes come from their built-in `vector`."""
    if "campplus" not in evidence.arrays:
        return {}
    total = sum((_heard(evidence, cells(turn.start, turn.end)).sum(axis=0) for turn in turns), np.zeros(SIZE + 1))
    return {KIND: comparison.voiceprint(total[:-1], total[-1], *cohort_and_trait(vector))} if total[-1] else {}


class CamDiarizer(VoiceDiarizer):
    name = f"{embeddings.NETWORK}+{KIND}"
    kinds = (KIND, embeddings.NETWORK)

    def revisit(self, evidence: Evidence, speech: Sequence[Segment], read: Read, workers: int = 1) -> Arrays:
        found = self.speech(evidence, speech)
        ranked, allowed = excerpts.candidates(found) if len(found) else [], excerpts.allowance(found)
        chosen = ranked if len(ranked) <= allowed else ranked[: round(_FIRST_SHARE * allowed)]
        vectors = _embedded(found, chosen, read, evidence.duration, workers)
        if rest := ranked[len(chosen) :]:
            more = diarization.in_doubt(found, Excerpts.of(found, chosen, vectors), rest, allowed - len(chosen))
            vectors = np.vstack([vectors, _embedded(found, more, read, evidence.duration, workers)])
            chosen = chosen + more
        return _stored(found, chosen, vectors, len(evidence["voice_rows"]))

    def excerpts(self, evidence: Evidence, speech: Speech) -> Excerpts:
        """Those that CAM++ heard, as far as they lie in this speech."""
        own = _cells_of_rows(evidence, speech.places)
        order = own.argsort(kind="stable")
        chosen = [order[first:stop] for first, stop in zip(*runs(own[order]), strict=True)]
        whole = [one for one in chosen if own[one[0]] >= 0 and 2 * len(one) > evidence["campplus_rows"][own[one[0]]]]
        if not whole:
            return super().excerpts(evidence, speech)
        vectors = evidence["campplus"][[own[one[0]] for one in whole]].astype(np.float32)
        return Excerpts.of(speech, whole, unit(vectors))

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        vector, seconds = embeddings.summed(evidence, turns)
        return prints(evidence, turns, vector) | built_in_prints(vector, seconds)


class SegmentedCamDiarizer(CamDiarizer):
    name, segmented = f"{CamDiarizer.name}+segmentation", True
