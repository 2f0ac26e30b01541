"""Networks run by onnxruntime."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np


class Network:
    """An ONNX file with one input, loaded on first use and run on the calling thread alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._session: Any = None
        self._loading = threading.Lock()

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        with self._loading:
            if self._session is None:
                self._session = _open(self.path)
        return self._session.run(None, {self._session.get_inputs()[0].name: batch})


def _open(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
