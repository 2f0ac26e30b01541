"""The class track of the full method."""

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import encoder
from organizer.engine.sounds import levels, network
from organizer.engine.sounds.pauses import class_track
from organizer.engine.sounds.viterbi import best_path
from organizer.engine.timeline import CLASSES, Segment

SILENCE, SPEECH, MUSIC, ENVIRONMENT = range(len(CLASSES))

# These three were tuned on held-out programmes. Missing speech is the worst error, since all else is built on it.
LEANING = np.array([0.0, 0.5, 0.0, 0.0], np.float32)
PRICES = np.array(
    [
        [0.0, 1.0, 2.0, 1.5],
        [1.0, 0.0, 4.0, 3.0],
        [2.0, 4.0, 0.0, 5.0],
        [1.5, 3.0, 5.0, 0.0],
    ]
)
_LEAST_CHANCE = 1e-3


class EncoderClasses:
    model = f"classes 1 on {encoder.NAME}"

    def measure(self, block: Block) -> Arrays:
        return levels.measure(block) | network.measure(block)

    def classify(self, evidence: Evidence) -> list[Segment]:
        chances = _judged_against_recording(np.exp(network.log_chances(evidence, network.CLASS_COLUMNS)), evidence)
        path = best_path((np.log(chances + _LEAST_CHANCE) + LEANING)[:, None], PRICES)[:, 0]
        return class_track(path, chances[np.arange(len(path)), path], evidence)


def _judged_against_recording(chances: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The network hears no gain and nothing above 8 kHz, so to it, silence is any featureless background."""

    def move(cells: np.ndarray, sources: list[int], target: int) -> None:
        for source in sources:
            chances[cells, target] += chances[cells, source]
            chances[cells, source] = 0

    heard = levels.Levels(evidence)
    move(heard.prominent, [SILENCE], ENVIRONMENT)
    nameless = network.log_chances(evidence, network.NAME_COLUMNS)[:, 0] > np.log(0.5)
    move(heard.faint & nameless, [ENVIRONMENT], SILENCE)
    move(heard.negligible, [MUSIC, ENVIRONMENT], SILENCE)
    move(heard.empty, [SPEECH], SILENCE)
    move(heard.shrill, [SILENCE], ENVIRONMENT)
    move(heard.only_shrill, [SPEECH, MUSIC], ENVIRONMENT)
    return chances
