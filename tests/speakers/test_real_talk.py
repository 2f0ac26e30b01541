"""Like voices, interruptions and corrections, on the corpus's real talks and on lifelike ones."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.speakers.corrections import corrected, named
from benchmarks.speakers.scoring import score
from organizer.engine import downloads, methods
from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.plan import Made, replaces
from organizer.engine.speakers import embeddings, segmentation
from organizer.engine.speakers.campplus import CamDiarizer
from organizer.engine.speakers.voiceprint import SegmentedVoiceDiarizer, VoiceDiarizer
from organizer.engine.timeline import Segment, by_label, crop, labelled, overlapped, subtract, total
from training.speakers import conversations
from training.speakers.hearing import hear
from training.speakers.lifelike import lifelike

plain = VoiceDiarizer()


@pytest.fixture(scope="module")
def segmented(overlap_model):
    return SegmentedVoiceDiarizer()


@pytest.fixture(scope="module")
def talks(corpus):
    return {talk.name: talk for talk in conversations.talks()}


@pytest.fixture(scope="module")
def call(talks):
    return talks["call_SNG0696"], *hear(plain, talks["call_SNG0696"].samples)


@pytest.mark.parametrize("name", ["call_SNG0072", "call_SNG0696"])
def test_like_voices_on_one_telephone_line_are_two(talks, segmented, name):
    for diarizer in plain, segmented:
        scores = score([talks[name]], [diarizer.diarize(*hear(diarizer, talks[name].samples))])
        assert scores.count_right and scores.confusion < 0.03


def test_a_lively_talker_is_not_divided(talks, segmented):
    talk = talks["vox_ikgcq"]
    assert score([talk], [segmented.diarize(*hear(segmented, talk.samples))]).confusion < 0.05


def test_an_adult_and_a_child_are_two(corpus, segmented):
    some = [lifelike("adult and child", number, tuning=True) for number in range(2)]
    scores = score(some, [segmented.diarize(*hear(segmented, talk.samples)) for talk in some])
    assert scores.count_right == 1 and scores.confusion < 0.05


def test_two_who_talk_at_once_both_have_a_turn(talks, segmented):
    meeting = talks["gap"]
    turns = segmented.diarize(*hear(segmented, meeting.samples))
    found, true = overlapped(turns), overlapped(meeting.reference)
    assert total(crop(found, true)) > max(0.7 * total(found), 0.3 * total(true))
    assert all(not overlapped(own) for own in by_label(turns).values())


def test_overlap_is_no_evidence_for_a_voiceprint(talks, segmented):
    evidence, whole = hear(segmented, talks["gap"].samples)
    both = (evidence["local_speakers"] > 12).sum(axis=1).min(axis=1) > 1
    rows = np.where(both[:, None, None], 127, evidence["voice_rows"]).astype(np.int8)
    spoilt = Evidence(evidence.duration, {**evidence.arrays, "voice_rows": rows})
    before, after = (segmented.voiceprints(one, whole)[embeddings.NETWORK] for one in (evidence, spoilt))
    assert both.any() and np.array_equal(before, after)


@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.parametrize("seconds", [0.01, 0.6, 10.1, 40.2])
def test_any_length_of_noise_or_silence_gives_turns_inside_it(segmented, seconds, count):
    for samples in np.zeros(round(seconds * RATE)), np.random.default_rng(0).normal(size=round(seconds * RATE)):
        turns = segmented.diarize(*hear(segmented, samples), count)
        assert turns and all(0 <= turn.start < turn.end <= seconds for turn in turns)


def test_the_overlap_model_alone_does_not_replace_a_result_of_campplus():
    method = methods.full(downloads.WHISPER, downloads.SEGMENTATION)
    assert not replaces(method, "speakers", Made(CamDiarizer.name, 1))
    assert replaces(method, "speakers", Made(plain.name, 0))


def test_one_correction_parts_two_who_were_taken_for_one(call):
    talk, evidence, whole = call
    turns = corrected(plain.diarize(evidence, whole, 1), talk.reference, 1, partial(plain.moves, evidence))
    assert score([talk], [turns]).confusion < 0.05


def test_naming_a_turn_of_each_gives_each_their_own(call):
    talk, evidence, whole = call
    given = [max(own, key=lambda turn: turn.duration) for own in by_label(talk.reference).values()]
    turns = [*subtract(plain.diarize(evidence, whole, 1), given), *given]
    shown = [*given, *(move.span for move in plain.moves(evidence, turns, given))]
    for label, own in by_label(talk.reference).items():
        assert total(crop(labelled(shown, label), own)) > 0.85 * total(own)


def test_a_span_that_is_given_in_overlap_teaches_nothing(call):
    _, evidence, whole = call
    turns = plain.diarize(evidence, whole, 1)
    given = [replace(max(turns, key=lambda turn: turn.duration), label="Someone")]
    assert plain.moves(evidence, [*turns, *given], given) == []


def test_a_correction_of_a_nearly_right_recording_moves_little(call):
    talk, evidence, whole = call
    turns = named(plain.diarize(evidence, whole), talk.reference)
    for wrong in turns:  # the user may be mistaken, too
        given = replace(wrong, label="A" if wrong.label == "B" else "B")
        moves = plain.moves(evidence, [*subtract(turns, [given]), given], [given])
        assert total(move.span for move in moves) < 0.1 * total(turns)
        assert not crop([move.span for move in moves], [given])


def test_a_new_name_for_one_turn_of_a_single_voice_spreads_no_further(corpus):
    evidence, whole = hear(plain, lifelike("monologue", 0, tuning=True).samples)
    turns = plain.diarize(evidence, whole)
    given = [Segment(20, 24, "Someone")]
    moves = plain.moves(evidence, [*subtract(turns, given), *given], given)
    assert labelled(turns, "Speaker 1") == turns and total(move.span for move in moves) < 2


@pytest.mark.parametrize("silent", [(0,), (1,), (0, 2), (0, 1, 2)])
def test_windows_without_a_voice_are_passed_over_and_the_rest_heard_as_before(talks, segmented, silent):
    [block] = blocks_of(talks["gap"].samples[: 27 * RATE])
    windows = np.arange(block.cells) // segmentation.WINDOW_CELLS
    voiced = ~np.isin(windows, silent)
    whole, part = (
        segmentation.measure_local_speakers(block, cells)["local_speakers"] for cells in (windows >= 0, voiced)
    )
    assert not part[~voiced].any()
    assert np.abs(part[voiced].astype(int) - whole[voiced]).sum() <= 0.05 * whole[voiced].sum()
