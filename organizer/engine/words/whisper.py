"""Whisper's encoder and decoder on onnxruntime."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from organizer.engine import runtime
from organizer.engine.grid import HOP, RATE
from organizer.engine.words.log_mel import levelled, log_mel
from organizer.engine.words.vocabulary import Vocabulary

STEP_SAMPLES = 2 * HOP
"""Between the encoder's outputs."""
STEPS_PER_SECOND = RATE // STEP_SAMPLES
STEPS = 30 * STEPS_PER_SECOND
"""Whisper always hears half a minute, padded with zeros."""
POSITIONS = 448
"""The most tokens in a row that the decoder takes."""

# Of the padding, this many steps are kept whole, and then one in `_STRIDE`. On clips of 6 s, that moves the next
# token's distribution by 0.005 nats. Just leaving the rest out moves it by 0.07.
_WHOLE_PADDING, _STRIDE = 40, 8
_ROUND = 64  # the decoder's product with the keys takes twice as long unless the steps are a multiple of this
_DEAD_SLOTS = 24  # of pruned hypotheses. Past so many, to drop them is cheaper than to carry them
_HIDDEN = np.float32(-1e4)  # a score that gets no attention


class Whisper:
    """The folder of a speech model, loaded. Any number of transcriptions may use it at once."""

    def __init__(self, folder: Path) -> None:
        self.encoder, self.decoder = (runtime.load(folder / f"{name}.onnx") for name in ("encoder", "decoder"))
        self.vocabulary = msgspec.msgpack.decode((folder / "vocabulary.msgpack").read_bytes(), type=Vocabulary)
        self.filters = np.load(folder / "mel_filters.npy")

    @contextmanager
    def paced(self, pace: Callable[[], object] = lambda: None) -> Iterator["Inference"]:
        """When the block is left, whatever other threads still run of the inference fails at once."""
        from onnxruntime import RunOptions  # `runtime.load` must be the first to import it

        options = RunOptions()
        options.log_severity_level = 4  # or each run that is ended prints an error
        try:
            yield Inference(self, pace, options)
        finally:
            options.terminate = True


@dataclass(frozen=True)
class Encoded:
    steps: int
    """Those that hold sound. The rest stand for padding."""
    memories: list[np.ndarray]
    bias: np.ndarray


@dataclass(frozen=True)
class Inference:
    whisper: Whisper
    pace: Callable[[], object]
    options: Any

    def run(self, network: Any, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        self.pace()
        return network.run(None, inputs, self.options)

    def encode(self, samples: np.ndarray) -> Encoded:
        """Samples (steps, STEP_SAMPLES), at a cost that follows their length.

        The padding cannot be left out, since Whisper knows no other input. But it changes only slowly with position,
        so one step of it stands for several, and is given their weight in every attention.
        """
        whole = min(len(samples) + _WHOLE_PADDING, STEPS - 1)
        thinned = -(-(STEPS - whole) // _STRIDE)
        thinned += -(whole + thinned) % _ROUND
        stride = (STEPS - whole) / thinned
        positions = np.append(np.arange(whole), whole + (np.arange(thinned) + 0.5) * stride).astype(np.int64)
        bias = np.repeat(np.log([1, stride], dtype=np.float32), [whole, thinned])
        mel = log_mel(
            levelled(samples.ravel()), 2 * (whole + 2), self.whisper.filters
        )  # the convolutions reach past `whole`
        inputs = {"mel": mel[None], "sounds": positions.clip(max=whole - 1), "positions": positions, "bias": bias}
        return Encoded(len(samples), self.run(self.whisper.encoder, inputs), bias)


class Decoder:
    """The decoding of one window. Its hypotheses make a tree, and share the cached keys and values of their stem.

    Each token that is fed takes the next slot of the cache, and sees only the slots that lead to it. So the cache is
    not reordered, and a step for several hypotheses reads the weights and the window's memory once.
    """

    def __init__(self, inference: Inference, encoded: Encoded, heard: np.ndarray | None = None) -> None:
        """`heard` (tokens, steps) may limit each token of a feed to a part of the sound, and as much of the padding."""
        self.vocabulary, self.slots = inference.whisper.vocabulary, 0
        self._inference, self._steps = inference, encoded.steps
        inputs = inference.whisper.decoder.get_inputs()
        memories = [one.name for one in inputs if one.name.startswith("memory")]
        self._fixed = dict(zip(memories, encoded.memories, strict=True), bias=encoded.bias[None])
        if heard is not None:
            padding = encoded.bias[encoded.steps :] + np.log(heard.mean(axis=1, keepdims=True), dtype=np.float32)
            self._fixed["bias"] = np.hstack([_HIDDEN * ~heard, padding])
        caches = (one for one in inputs if one.name.startswith("cache"))
        self._cached = np.zeros(0, int)
        self._cache = {one.name: np.zeros([size or 0 for size in one.shape], np.float32) for one in caches}

    def feed(self, tokens: Sequence[int], paths: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        """The logits (tokens, vocabulary) of what comes next, and where in the sound (tokens, steps) it is heard.

        A token's path is the slots of all that come before it, which may be among those that are fed with it.
        """
        seen = np.zeros((len(tokens), self.slots + len(tokens)), bool)
        for row, path in enumerate(paths):
            seen[row, [*path, self.slots + row]] = True
        if len(self._cached) - len(alive := np.flatnonzero(seen[:, self._cached].any(axis=0))) > _DEAD_SLOTS:
            self._cache = {name: array.take(alive, axis=2) for name, array in self._cache.items()}
            self._cached = self._cached[alive]
        self._cached = np.append(self._cached, np.arange(self.slots, seen.shape[1]))
        mask = _HIDDEN * ~seen[None, None, :, self._cached]
        inputs = {"tokens": np.array([tokens]), "positions": np.array([list(map(len, paths))]), "mask": mask}
        decoder = self._inference.whisper.decoder
        logits, attention, *cache = self._inference.run(decoder, inputs | self._fixed | self._cache)
        self._cache = dict(zip(self._cache, cache, strict=True))
        self.slots += len(tokens)
        return logits[0], attention[:, : self._steps].copy()
