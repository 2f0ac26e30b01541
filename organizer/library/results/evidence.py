"""Evidence lies beside the database, a file for each recording: it is nine tenths of a library, and can be remade."""

import json
import os
import re
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
from safetensors import SafetensorError, safe_open

from organizer.engine.evidence import Evidence
from organizer.engine.grid import CELL
from organizer.engine.timeline import Segment
from organizer.library.db import jobs
from organizer.library.db.store import EVIDENCE, Store

Packed: TypeAlias = Sequence[bytes | memoryview]
"""A safetensors file in parts."""

WORTH_PACKING = 0.85
"""An array that would keep more of its size than this is left as it is, and so is read at once."""

_OURS = re.compile(r"[0-9a-f]{32}\.safetensors(.*\.part)?")  # a library may have been put among the user's files
_CHECKS = "checksums"  # a key of the metadata, which files of format 1 lack

_at_hand: weakref.WeakValueDictionary[Path, Evidence] = weakref.WeakValueDictionary()
_damaged: set[Path] = set()


class Damaged(jobs.Retry):
    def __init__(self, path: Path) -> None:
        super().__init__("What was measured of a recording was damaged on the disk. A rescan measures it again.")
        _damaged.add(path)
        with suppress(OSError):
            path.unlink()


class _Arrays(Mapping[str, np.ndarray]):
    """Reads each array when it is first asked for, and may then raise `Damaged`."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, safe_open(path, "numpy")
        self._packed = self._file.metadata() or {}
        self._read: dict[str, np.ndarray | None] = dict.fromkeys(self._file.keys())
        self._checks = json.loads(self._packed.get(_CHECKS, "{}"))
        if self._checks and self._checks.keys() != self._read.keys():
            raise ValueError("an array has another name")

    def __getitem__(self, name: str) -> np.ndarray:
        array = self._read[name]  # an array that was never measured is no damage
        try:
            if array is None:
                array = _unpacked(self._file.get_tensor(name), self._packed.get(name))
                if self._checks and self._checks[name] != _checksum(array):
                    raise ValueError("another checksum")
                self._read[name] = array
        except (zlib.error, SafetensorError, ValueError, TypeError, KeyError) as error:
            raise Damaged(self._path) from error
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._read

    def __iter__(self) -> Iterator[str]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


def _checksum(array: np.ndarray) -> int:
    return zlib.crc32(array.data, zlib.crc32(f"{array.dtype.str}{array.shape}".encode()))


def packed(evidence: Evidence) -> Packed:
    """Arrays that compress well are stored as bytes, with their type and shape in the file's metadata."""
    tensors, metadata, checks = {}, {}, {}
    for name, array in evidence.arrays.items():
        tensors[name] = np.ascontiguousarray(array)
        checks[name] = _checksum(tensors[name])
        deflate = zlib.compressobj(strategy=zlib.Z_RLE)  # as small as the default on these, and three times as fast
        data = deflate.compress(tensors[name].data) + deflate.flush()
        if len(data) + 50 < WORTH_PACKING * array.nbytes:
            tensors[name], metadata[name] = np.frombuffer(data, np.uint8), json.dumps([array.dtype.str, *array.shape])
    return [_header(tensors, metadata | {_CHECKS: json.dumps(checks)}), *(array.data for array in tensors.values())]


def _header(tensors: Mapping[str, np.ndarray], metadata: Mapping[str, str]) -> bytes:
    """safetensors' own writers copy all the arrays twice, or go through a file whose name `sweep` would not know."""
    entries: dict[str, object] = {"__metadata__": metadata}
    offsets = accumulate((array.nbytes for array in tensors.values()), initial=0)
    for (name, array), span in zip(tensors.items(), pairwise(offsets), strict=True):
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        entries[name] = {"dtype": kind, "shape": array.shape, "data_offsets": span}
    text = json.dumps(entries).encode()
    return len(text).to_bytes(8, "little") + text


def _unpacked(stored: np.ndarray, packing: str | None) -> np.ndarray:
    if packing is None:
        return stored
    dtype, *shape = json.loads(packing)
    return np.frombuffer(bytearray(zlib.decompress(stored.data)), dtype).reshape(shape)


def load(store: Store, recording: int, *, whole: bool = False) -> Evidence | None:
    """None if the recording has not been analysed, or the file is lost or damaged; the next scan then remakes it.

    Damage comes to light as arrays are read, unless all are read at once, which `whole` asks for.
    """
    query = "SELECT duration, evidence FROM analyses JOIN recordings ON id = recording WHERE id = ?"
    for duration, name in store.rows(query, [recording]):
        path = store.folder / EVIDENCE / name
        if evidence := _at_hand.get(path):
            return evidence
        with suppress(OSError, Damaged):
            try:
                arrays = _Arrays(path)
            except (SafetensorError, ValueError, AttributeError) as error:
                raise Damaged(path) from error
            if path not in _damaged:
                return Evidence(duration, dict(arrays) if whole else arrays)
    return None


def peaks(store: Store, recording: int) -> np.ndarray | None:
    with suppress(Damaged):
        return stored["peaks"] if (stored := load(store, recording)) else None
    return None


def write(store: Store, evidence: Evidence, data: Packed) -> str:
    """Inside `Store.write`, which `sweep` waits for. Gives the new file's name."""
    path = store.folder / EVIDENCE / f"{os.urandom(16).hex()}.safetensors"
    path.parent.mkdir(0o700, exist_ok=True)
    path.touch(0o600)
    with path.open("wb") as file:
        file.writelines(data)
    _at_hand[path] = evidence
    jobs.put(store, jobs.SWEEP, [0])
    return path.name


def sweep(store: Store, job: jobs.Job) -> Iterator[jobs.Write]:
    """Delete the files that no analysis uses."""

    def unused(names: set[str]) -> set[str]:
        return names.difference(store.column("SELECT evidence FROM analyses"))

    def delete(names: set[str]) -> None:
        for name in unused(names):
            with suppress(OSError):
                (store.folder / EVIDENCE / name).unlink()

    with suppress(FileNotFoundError):
        left = [name for name in unused(set(os.listdir(store.folder / EVIDENCE))) if _OURS.fullmatch(name)]  # noqa: PTH208
        yield from (partial(delete, set(left[at : at + 500])) for at in range(0, len(left), 500))


def blanked(evidence: Evidence, spans: Sequence[Segment]) -> Evidence:
    """With nothing left of the spans but their waveform."""
    arrays = {name: array.copy() for name, array in evidence.arrays.items()}
    for name, array in arrays.items():
        if name != "peaks":
            for span in spans:
                array[int(span.start / CELL) : int(np.ceil(span.end / CELL))] = 0
    return replace(evidence, arrays=arrays)
