"""Tests that need CAM++ itself run when it is in the model cache. The others put a stand-in there."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from benchmarks.speakers.scoring import score
from organizer.engine import downloads, methods, model_cache
from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.runtime import Network
from organizer.engine.speakers import campplus, campplus_graph, campplus_model, embeddings
from organizer.engine.speakers.campplus import CamDiarizer
from organizer.engine.speakers.clustering import unit
from organizer.engine.speakers.voiceprint import VoiceDiarizer
from organizer.engine.timeline import Segment, labelled
from training.speakers import conversations
from training.speakers.hearing import hear


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """A network with CAM++'s signature and none of its knowledge."""
    monkeypatch.setenv("ORGANIZER_MODELS", str(tmp_path))
    matrix = numpy_helper.from_array(np.random.default_rng(0).normal(size=(80, 192)).astype(np.float32), "matrix")
    graph = helper.make_graph(
        [
            helper.make_node("ReduceMax", ["x"], ["peaks"], axes=[1], keepdims=0),
            helper.make_node("MatMul", ["peaks", "matrix"], ["embedding"]),
        ],
        "stand-in",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["N", "T", 80])],
        [helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, ["N", 192])],
        [matrix],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), downloads.CAMPLUS.path
    )


@pytest.fixture(scope="module")
def talk(corpus):
    return conversations.stitched(tuning=True, counts=[3], one_session=True)[0]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_model_that_fails_the_fixed_signal_is_not_used(stand_in, caplog, damaged):
    if damaged:
        downloads.CAMPLUS.path.write_bytes(b"not a network")
    assert not isinstance(methods.choose(offline=True).speakers, CamDiarizer)
    assert "damaged" in downloads.missing([downloads.CAMPLUS])[0] if damaged else "built-in voice" in caplog.text


@pytest.fixture
def converted(stand_in, monkeypatch):
    """The stand-in passes the check, and is converted by copying. Gives a list of the conversions."""
    [expected] = Network(downloads.CAMPLUS.path)(campplus_model._features(campplus_model._test_signal())[None])[0]
    made = []
    monkeypatch.setattr(campplus_model, "_EXPECTED", expected[:12])
    monkeypatch.setattr(campplus_graph, "build", lambda *paths: made.append(shutil.copyfile(*paths)))
    return made


def start_again():
    for remembered in campplus_model._checked, campplus_model._fastest, campplus_model._network, model_cache._seal_once:
        remembered.cache_clear()
    return campplus_model.usable()


@pytest.mark.parametrize("date_kept", [False, True])
def test_a_damaged_8_bit_graph_fails_no_analysis(converted, date_kept):
    assert start_again() and start_again() and len(converted) == 1
    right, graph = campplus_model.embed([np.arange(RATE) % 90]), campplus_model._in_8_bits(downloads.CAMPLUS.path)
    status = graph.stat()
    graph.write_bytes(bytes(status.st_size))
    os.utime(graph, ns=(status.st_atime_ns, status.st_mtime_ns + (0 if date_kept else 10**9)))
    assert start_again() and np.array_equal(campplus_model.embed([np.arange(RATE) % 90]), right)
    assert date_kept or (len(converted) == 2 and model_cache.holds(graph, thorough=True))


def test_of_two_that_start_together_one_converts_and_the_other_leaves_its_graph_alone(converted, monkeypatch):
    together, build = threading.Barrier(2, timeout=0.5), campplus_graph.build

    def slowly(*paths):
        with suppress(threading.BrokenBarrierError):
            together.wait()
        build(*paths)

    monkeypatch.setattr(campplus_graph, "build", slowly)
    with ThreadPoolExecutor(2) as pool:
        starts = [pool.submit(campplus_model.usable) for _ in range(2)]
    assert all(start.result() for start in starts) and len(converted) == 1


def test_an_hour_costs_a_tenth_of_it_in_excerpts_and_every_speaker_gets_some(stand_in, talk):
    evidence, _ = hear(VoiceDiarizer(), talk.samples)
    arrays = {name: np.concatenate([array] * 40) for name, array in evidence.arrays.items()}
    period, lengths = len(evidence["peaks"]) / 2, []

    def read(start, end):
        lengths.append(end - start)
        return talk.samples[round(start % period * RATE) :][: round((end - start) * RATE)]

    speech = [Segment(0, 40 * period)]
    hour = Evidence(40 * period, arrays)
    hour = Evidence(hour.duration, arrays | CamDiarizer().revisit(hour, speech, read))
    assert 100 < len(lengths) < 180 and np.count_nonzero(hour["campplus_rows"]) > 0.95 * len(lengths)
    turns = VoiceDiarizer().diarize(hour, speech)
    for label in {turn.label for turn in turns}:
        assert list(CamDiarizer().voiceprints(hour, labelled(turns, label))) == [campplus.KIND, embeddings.NETWORK]


def test_excerpts_are_read_back_as_they_were_heard_and_those_of_format_1_nearly_so(stand_in, talk):
    evidence, whole = hear(diarizer := CamDiarizer(), talk.samples)
    speech = diarizer.speech(evidence, whole)
    heard, stored = VoiceDiarizer().excerpts(evidence, speech), diarizer.excerpts(evidence, speech)
    assert sorted(stored.seconds) == sorted(heard.seconds) and stored.strong.shape == (len(heard.seconds), 192)
    old = Evidence(evidence.duration, {k: array for k, array in evidence.arrays.items() if k != "campplus_cells"})
    assert len(diarizer.excerpts(old, speech).seconds) > 0.8 * len(heard.seconds)
    assert len({turn.label for turn in diarizer.diarize(old, whole, 3)}) == 3


def test_an_excerpt_is_found_from_any_of_its_rows(stand_in, talk):
    evidence, _ = hear(CamDiarizer(), talk.samples)
    for row in np.flatnonzero(evidence["campplus_cells"].ravel())[::7]:
        [cell] = campplus.holding(evidence, [Segment(row / 4, (row + 1) / 4)])
        assert evidence["campplus"][round(2 * cell.start)].any() and abs(cell.start - row / 4) < 10


@pytest.mark.parametrize("seconds", [0.01, 0.6, 5])
def test_scraps_and_silence_give_finite_voiceprints(stand_in, seconds):
    evidence, whole = hear(CamDiarizer(), np.zeros(round(seconds * RATE), np.float32))
    prints = CamDiarizer().voiceprints(evidence, CamDiarizer().diarize(evidence, whole))
    assert all(np.isfinite(vector).all() for vector in prints.values())


def test_filterbanks_equal_kaldis():
    time = np.arange(800, dtype=np.float32) / RATE
    found = campplus_model.filterbanks(0.1 * np.sin(2 * np.pi * (200 + 60_000 * time) * time) + 0.05)
    assert found[1, 20:70:10] == pytest.approx(
        [-15.87, -10.31, -0.773, 2.892, 0.774], abs=0.01
    )  # from kaldi-native-fbank


@pytest.mark.skipif(not downloads.CAMPLUS.present, reason="CAM++ is not in the model cache")
def test_campplus_passes_its_check_and_finds_who_spoke_when(talk):
    diarizer = methods.choose(offline=True).speakers
    assert isinstance(diarizer, CamDiarizer)
    excerpt, published = talk.samples[RATE : 4 * RATE], Network(downloads.CAMPLUS.path)
    assert (
        0.98
        < campplus_model.embed([excerpt])[0] @ unit(published(campplus_model._features(excerpt)[None])[0][0])
        < 0.9999
    )
    scores = score([talk], [diarizer.diarize(*hear(diarizer, talk.samples))])
    assert scores.count_right == 1 and scores.error < 0.05
