"""The class track of the full method."""

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import encoder
from organizer.engine.features.windows import moving_mean
from organizer.engine.sounds import levels, network
from organizer.engine.sounds.pauses import class_track
from organizer.engine.sounds.viterbi import best_path
from organizer.engine.timeline import Segment
from organizer.engine.tracks import CLASSES

SILENCE, SPEECH, MUSIC, ENVIRONMENT = range(len(CLASSES))

# These four were tuned on held-out clips and programmes. Missing speech is the worst error: all else is built on it.
LEANING = np.array([0.5, 0.5, 0.0, 0.0], np.float32)
"""Log-odds added to each class."""
PENALTIES = np.array(
    [
        [0.0, 0.3, 1.75, 1.75],
        [0.3, 0.0, 3.0, 2.0],
        [1.75, 3.0, 0.0, 4.0],
        [1.75, 2.0, 4.0, 0.0],
    ]
)
"""Log-odds that a change between two classes costs."""
CONTEXT = 3.0
"""The log-odds that speech loses amid nothing but music, and music amid nothing but talk."""
NAMELESS = 0.45
"""The chance of no name over which a faint sound is the room, and not soft rain."""

_CONTEXT_REACH, _ROOM_REACH = 40, 8  # cells each side
_LEAST_CHANCE = 1e-3  # so that no one cell can outweigh the penalty of two changes by much


class EncoderClasses:
    name = f"classes 2 on {encoder.NAME}"

    def measure(self, block: Block) -> Arrays:
        return levels.measure(block) | network.measure(block)

    def classify(self, evidence: Evidence) -> list[Segment]:
        chances = _judged_against_recording(np.exp(network.log_chances(evidence, network.CLASS_COLUMNS)), evidence)
        scores = np.log(chances + _LEAST_CHANCE) + LEANING
        lead = CONTEXT * _lead_of_speech(chances)
        scores[:, SPEECH] += lead.clip(None, 0)
        scores[:, MUSIC] -= lead.clip(0)
        path = best_path(scores[:, None], PENALTIES)[:, 0]
        return class_track(path, chances[np.arange(len(path)), path], evidence)


def _lead_of_speech(chances: np.ndarray) -> np.ndarray:
    """From -1 amid music to 1 amid talk, and near 0 unless one of them fills the surroundings."""
    speech, music = moving_mean(chances[:, [SPEECH, MUSIC]], _CONTEXT_REACH, _CONTEXT_REACH).T
    return ((speech - music) / (speech + music + 0.05)) ** 3


def _judged_against_recording(chances: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The network hears no gain and nothing above 8 kHz, so to it, silence is any featureless background."""

    def move(cells: np.ndarray, sources: list[int], target: int) -> None:
        for source in sources:
            chances[cells, target] += chances[cells, source]
            chances[cells, source] = 0

    heard = levels.Levels(evidence)
    move(heard.prominent, [SILENCE], ENVIRONMENT)
    roomlike = [0, 1 + network.names().index("room")]  # the first column stands for no name
    no_name = np.exp(network.log_chances(evidence, network.NAME_COLUMNS)[:, roomlike]).sum(axis=1)
    background = heard.faint * (chances[:, SILENCE] + chances[:, ENVIRONMENT]) + np.float32(_LEAST_CHANCE)
    nameless = moving_mean(no_name, _ROOM_REACH, _ROOM_REACH, background) > NAMELESS
    move(heard.faint & nameless, [ENVIRONMENT], SILENCE)
    move(heard.faint & ~nameless, [SILENCE], ENVIRONMENT)
    move(heard.negligible, [MUSIC, ENVIRONMENT], SILENCE)
    move(heard.empty, [SPEECH], SILENCE)
    move(heard.shrill, [SILENCE], ENVIRONMENT)
    move(heard.only_shrill, [SPEECH, MUSIC], ENVIRONMENT)
    return chances
