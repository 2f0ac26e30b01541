"""Evidence lies beside the database, a file for each analysis: it is nine tenths of a library, and can be remade."""

import hashlib
import json
import re
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from organizer.engine import methods
from organizer.engine.evidence import Evidence
from organizer.engine.grid import CELL
from organizer.engine.methods import Method
from organizer.engine.timeline import Segment
from organizer.library.store import EVIDENCE, Store

OURS = re.compile(r"[0-9a-f]{32}\.safetensors(.*\.part)?")
"""The folder may hold the user's files too, if the library was put among them."""
WORTH_PACKING = 0.85
"""An array that would keep more of its size than this is left as it is, and so is read at once."""


class _Arrays(Mapping[str, np.ndarray]):
    """Reads each array when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "numpy")
        self._packed = self._file.metadata() or {}
        self._read: dict[str, np.ndarray | None] = dict.fromkeys(self._file.keys())

    def __getitem__(self, name: str) -> np.ndarray:
        array = self._read[name]
        if array is None:
            array = self._read[name] = _unpacked(self._file.get_tensor(name), self._packed.get(name))
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._read

    def __iter__(self) -> Iterator[str]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


def _packed(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Arrays that compress well are stored as bytes, with their type and shape in the file's metadata."""
    tensors, packed = {}, {}
    for name, array in arrays.items():
        tensors[name] = np.ascontiguousarray(array)
        deflate = zlib.compressobj(strategy=zlib.Z_RLE)  # as small as the default on these, and three times as fast
        data = deflate.compress(tensors[name].tobytes()) + deflate.flush()
        if len(data) + 50 < WORTH_PACKING * array.nbytes:
            tensors[name], packed[name] = np.frombuffer(data, np.uint8), json.dumps([array.dtype.str, *array.shape])
    return save(tensors, packed)


def _unpacked(stored: np.ndarray, packing: str | None) -> np.ndarray:
    if packing is None:
        return stored
    dtype, *shape = json.loads(packing)
    return np.frombuffer(bytearray(zlib.decompress(stored.data)), dtype).reshape(shape)


def load(store: Store, recording: int) -> Evidence | None:
    """None if the recording has not been analysed, or the file is lost or cut short; the next scan then remakes it."""
    query = "SELECT duration, models, evidence FROM analyses JOIN recordings ON id = recording WHERE id = ?"
    for duration, models, name in store.rows(query, [recording]):
        path = store.folder / EVIDENCE / name
        with suppress(OSError):
            try:
                return Evidence(duration, tuple(json.loads(models)), _Arrays(path))
            except SafetensorError:
                path.unlink()
    return None


def method_of(store: Store, recording: int) -> Method | None:
    """The method that can decide again on the recording's evidence, if this version has it."""
    models = store.value("SELECT models FROM analyses WHERE recording = ?", [recording])
    return methods.behind(tuple(json.loads(models))) if models else None


def name_for(audio: str, models: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([audio, *models]).encode()).hexdigest()[:32] + ".safetensors"


def write(store: Store, name: str, evidence: Evidence) -> None:
    """The file appears whole or not at all."""
    folder = store.folder / EVIDENCE
    folder.mkdir(0o700, exist_ok=True)
    data = _packed(evidence.arrays)
    handle, draft = tempfile.mkstemp(".part", name, folder)
    try:
        with open(handle, "wb") as file:  # noqa: PTH123
            file.write(data)
        Path(draft).replace(folder / name)
    finally:
        Path(draft).unlink(missing_ok=True)


def blanked(evidence: Evidence, spans: Sequence[Segment]) -> Evidence:
    """With nothing left of the spans but their waveform."""
    arrays = {name: array.copy() for name, array in evidence.arrays.items()}
    for name, array in arrays.items():
        if name != "peaks":
            for span in spans:
                array[int(span.start / CELL) : int(np.ceil(span.end / CELL))] = 0
    return replace(evidence, arrays=arrays)
