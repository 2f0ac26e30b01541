"""CAM++ (3D-Speaker, Apache-2.0): a voiceprint from two seconds of audio, at ten times the built-in cost."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine import downloads, model_cache
from organizer.engine.features.spectrum import FFT_SIZE, FREQUENCIES
from organizer.engine.grid import HOP, RATE
from organizer.engine.runtime import Network
from organizer.engine.speakers.clustering import unit

SIZE = 192

log = logging.getLogger("organizer")

_WINDOW, _BANDS = 400, 80
_POVEY = np.hanning(_WINDOW).astype(np.float32) ** 0.85
_LEVEL = 0.05
_SEGMENT = 200  # frames that the network pools together. Runtimes have differed on how to pool a remainder
_EXPECTED = np.array([0.038, -0.123, 0.068, -0.185, 0.049, 0.009, 0.026, 0.048, 0.051, -0.058, 0.045, 0.071])
"""The first values of the unit voiceprint of `_test_signal`."""
_AS_PUBLISHED, _IN_8_BITS = 0.95, 0.85
"""The least cosines with those. In 8 bits the signal's pure partials pass the ranges of speech, and are clipped."""


@cache
def _mel_filters() -> np.ndarray:
    mels = 1127 * np.log1p(np.append(FREQUENCIES, [20.0]) / 700)
    edges = np.linspace(mels[-1], mels[-2], _BANDS + 2)
    return (1 - np.abs(mels[:-1, None] - edges[1:-1]) / (edges[1] - edges[0])).clip(0).astype(np.float32)


def filterbanks(samples: np.ndarray) -> np.ndarray:
    """Kaldi's log filterbanks (frames, 80) with its default options and no dither, which CAM++ was trained on."""
    frames = sliding_window_view(samples, _WINDOW)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames[:, 1:] -= 0.97 * frames[:, :-1]
    power = np.abs(scipy.fft.rfft(frames * _POVEY, FFT_SIZE)) ** 2
    return np.log((power @ _mel_filters()).clip(np.finfo(np.float32).eps))


_network = cache(Network)


def _features(samples: np.ndarray) -> np.ndarray:
    samples = np.resize(samples, max(len(samples), _WINDOW)).astype(np.float32)
    features = np.resize(filterbanks(samples * np.float32(_LEVEL / (samples.std() + 1e-9))), (_SEGMENT, _BANDS))
    return features - features.mean(axis=0)


def embed(excerpts: Sequence[np.ndarray]) -> np.ndarray:
    """The unit voiceprints (n, SIZE) of pieces of audio, each of which is cut or repeated to two seconds."""
    return unit(_network(_fastest(downloads.CAMPLUS.path))(np.stack([_features(one) for one in excerpts]))[0])


def _test_signal() -> np.ndarray:
    """Two seconds of a made-up voice, whose pitch and vowels wander."""
    time = np.arange(2 * RATE)[:, None] / RATE
    pitch = 140 + 30 * np.sin(5 * time)
    harmonics = np.arange(1, 45)
    formants = 500 + 200 * np.sin(11 * time), 1500 + 500 * np.sin(7 * time), 2600, 3600
    gains = sum(1 / (1 + ((harmonics * pitch - formant) / 90) ** 2) for formant in formants)
    waves = gains * np.sin(2 * np.pi * harmonics * pitch.cumsum(axis=0) / RATE) * (1.1 + np.sin(20 * time))
    return waves.sum(axis=1) + 0.01 * np.sin(1e5 * time[:, 0] ** 2)


def usable() -> bool:
    """Whether CAM++ is in the cache, and gives what it should for a fixed signal on this machine."""
    return downloads.CAMPLUS.present and _checked(downloads.CAMPLUS.path, downloads.CAMPLUS.path.stat().st_mtime_ns)


def _in_8_bits(published: Path) -> Path:
    return published.with_stem(f"{published.stem}-8bit")


@cache
def _fastest(published: Path) -> Path:
    return _in_8_bits(published) if model_cache.holds(_in_8_bits(published), thorough=True) else published


def _passes(network: Network, least: float) -> bool:
    try:
        [found] = network(_features(_test_signal())[None])[0]
    except Exception:  # onnxruntime's errors share no base class
        return False
    return bool(found.shape == (SIZE,) and unit(found[: len(_EXPECTED)]) @ unit(_EXPECTED) > least)


def _is_ready(published: Path) -> bool:
    """Passing is noted beside the file, so that a command that analyses nothing need not load it."""
    note, converted = published.with_suffix(".passed"), _in_8_bits(published)
    passed = note.is_file() and note.stat().st_mtime_ns >= published.stat().st_mtime_ns
    return passed and (not converted.exists() or model_cache.holds(converted))


@cache
def _checked(path: Path, modified: int) -> bool:
    if _is_ready(path):
        return True
    _network.cache_clear()
    _fastest.cache_clear()
    if not _passes(Network(path), _AS_PUBLISHED):
        log.warning(
            "%s does not give the results that it should, so the built-in voice network is used alone. "
            "Delete the file to have it downloaded again.",
            path,
        )
        return False
    with suppress(OSError), downloads.lock_of(downloads.CAMPLUS):
        if not _is_ready(path):  # another process may have been first, and be using its graph
            _convert(path)
            path.with_suffix(".passed").touch()
    return True


def _convert(published: Path) -> None:
    """The 8-bit graph takes half the time. It must pass the same check, or the published one stays in use."""
    from organizer.engine.speakers import campplus_graph  # brings onnx

    model_cache.remove(_in_8_bits(published))
    laid_out_otherwise = suppress(KeyError, StopIteration, ValueError)
    with TemporaryDirectory(prefix="partial-", dir=published.parent) as folder, laid_out_otherwise:
        campplus_graph.build(published, made := Path(folder, "campplus.onnx"))
        if _passes(Network(made), _IN_8_BITS):
            model_cache.store(made, _in_8_bits(published))
