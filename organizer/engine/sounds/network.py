"""The sound network: from the cues of a block's cells to the odds of each class, sound and name."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import log_softmax

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features.windows import by_stretches
from organizer.engine.sounds.cues import cues, standing
from organizer.engine.sounds.grain import grain
from organizer.engine.tracks import CLASSES

KEY = "sound_logits_2"
_LOGIT_STEP = 0.1
SOUNDS = ("speech", "music", "applause", "laughter")
CLASS_COLUMNS = slice(0, len(CLASSES))
SOUND_COLUMNS = slice(len(CLASSES), len(CLASSES) + len(SOUNDS))
NAME_COLUMNS = slice(len(CLASSES) + len(SOUNDS), None)
"""The first of these stands for no name."""

REACHES = (1, 3, 8)
"""How many cells each layer looks back and ahead."""


def names() -> list[str]:
    """Those of the columns after the one for no name. A branch's is for what has no leaf on it."""
    return weights.load("sounds")["names"].tolist()


def surroundings(recordings: np.ndarray) -> np.ndarray:
    """Matrices (layers, 2, cells, cells) that average up to and from each cell, within its own recording."""
    cells = np.arange(len(recordings))
    ahead = cells - cells[:, None]
    near = (np.abs(ahead) <= np.reshape(REACHES, (-1, 1, 1, 1))) & np.stack([ahead <= 0, ahead >= 0])
    near &= recordings == recordings[:, None]
    return near / near.sum(axis=3, keepdims=True, dtype=np.float32)


def standardised(model: Mapping[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Cues with each column on its usual scale, and each row then of unit size."""
    scores = (rows - model["centre"]) / model["spread"]
    return scores / np.sqrt(np.square(scores).mean(axis=1, keepdims=True))


def forward(model: Mapping[str, Any], rows: Any, levels: Any, around: Any, drop: Callable = lambda x: x) -> Any:
    """Logits (cells, columns). Written with operators alone, so that training runs this same code on tensors."""
    state = drop(rows) @ model["in"] + levels @ model["levels"] + model["in bias"]
    for layer, (before, after) in enumerate(around):
        own = drop(state.clip(0)) @ model[f"down {layer}"] + model[f"down bias {layer}"]
        own = own.clip(0)
        parts = zip((own, before @ own, after @ own), model[f"up {layer}"], strict=True)
        state = state + sum(part @ up for part, up in parts)
    return drop(state.clip(0)) @ model["out"] + model["out bias"]


def standard_cues(block: Block) -> np.ndarray:
    """For `block.once`."""
    return standardised(weights.load("traits"), cues(block))


def packed(logits: np.ndarray) -> np.ndarray:
    """In bytes. Only differences count within the classes and within the names, so the best of each becomes 0."""
    shifted = logits.copy()
    for columns in (CLASS_COLUMNS, NAME_COLUMNS):
        shifted[:, columns] -= shifted[:, columns].max(axis=1, keepdims=True)
    return np.rint(shifted / _LOGIT_STEP).clip(-127, 127).astype(np.int8)


def measure(block: Block) -> Arrays:
    model = weights.load("sounds")
    rows = np.hstack([block.once(standard_cues), (grain(block) - model["grain centre"]) / model["grain spread"]])
    return {KEY: packed(forward(model, rows, standing(block), surroundings(np.zeros(block.cells))))}


def stored(evidence: Evidence, columns: slice) -> np.ndarray:
    return evidence[KEY][:, columns] * np.float32(_LOGIT_STEP)


def log_chances(evidence: Evidence, columns: slice) -> np.ndarray:
    def of(logits: np.ndarray) -> np.ndarray:
        return log_softmax(logits * np.float32(_LOGIT_STEP), axis=1)

    return by_stretches(of, evidence[KEY][:, columns], 0)
