"""Gender as a voice suggests it, read from the built-in voiceprint."""

from collections.abc import Sequence

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.speakers import rows
from organizer.engine.speakers.clustering import unit
from organizer.engine.timeline import Segment


class VoiceGender:
    """Uses what `VoiceDiarizer` has measured."""

    model = f"{rows.NETWORK}-gender"

    def measure(self, block: Block) -> Arrays:
        return {}

    def female_odds(self, evidence: Evidence, turns: Sequence[Segment]) -> float:
        vector, _ = rows.summed(evidence, turns)
        return float(unit(vector) @ weights.load("voice-calibration")["gender"])
