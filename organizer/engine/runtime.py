"""Networks run by onnxruntime."""

import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from organizer.engine import model_cache
from organizer.engine.errors import ModelError

_REINSTALL = "Install Audio Organizer again."


class Network:
    """An ONNX file with one input, loaded on first use and run on the calling thread alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._session: Any = None
        self._loading = threading.Lock()

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        with self._loading:
            if self._session is None:
                self._session = load(self.path, pooled=True)
        return self._session.run(None, {self._session.get_inputs()[0].name: batch})


@cache
def _make_pool() -> None:
    import onnxruntime as ort

    place = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # there is one already
        ort.create_and_register_allocator(place, None)


def load(path: Path, *, pooled: bool = False) -> Any:
    """An onnxruntime session, or `ModelError`. A downloaded model at fault is discarded, to be fetched again.

    Sessions that are `pooled` share their working memory, which is then kept for as long as the process runs.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    try:
        import onnxruntime

        path.open("rb").close()
    except ImportError as error:
        raise ModelError(f"onnxruntime cannot be loaded ({error}). {_REINSTALL}") from error
    except OSError as error:
        raise ModelError(f"The model {path} cannot be read ({error.strerror}).") from error

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan for each shape of input takes more memory, and saves no time
    if pooled:
        _make_pool()
        options.add_session_config_entry("session.use_env_allocators", "1")
    entry = model_cache.entry_of(path)
    try:
        if entry and not model_cache.holds(entry, thorough=True):  # bad weights would load, and give wrong results
            raise ValueError("it is not as it was stored")
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except MemoryError:
        raise
    except Exception as error:  # onnxruntime's errors share no base class
        if not entry:
            raise ModelError(f"The model {path} is damaged. {_REINSTALL}") from error
        model_cache.discard(entry)
        raise ModelError(f"The model {path} was damaged. The next import downloads it again.") from error
