"""One class against all that is not it: a node of Lahti's hierarchy, or one of Arias's detectors."""

from dataclasses import dataclass

import numpy as np

from organizer.engine import weights
from organizer.engine.evidence import Arrays
from organizer.engine.sounds.gmm import GmmPair
from organizer.engine.sounds.svm import Svm


@dataclass(frozen=True)
class Discriminator:
    centre: np.ndarray
    projection: np.ndarray
    """Scales the features. Those that the machine does not use have rows of zeros."""

    machine: GmmPair | Svm
    line: np.ndarray
    """The slope and offset that turn the machine's score into log-odds."""

    def odds(self, features: np.ndarray) -> np.ndarray:
        return self.line[0] * self.machine.score((features - self.centre) @ self.projection) + self.line[1]

    def arrays(self) -> Arrays:
        return {"centre": self.centre, "projection": self.projection, "line": self.line, **self.machine.arrays()}

    @classmethod
    def load(cls, name: str) -> "Discriminator":
        arrays = weights.load(name)
        machine = (Svm if "vectors" in arrays else GmmPair).from_arrays(arrays)
        return cls(arrays["centre"], arrays["projection"], machine, arrays["line"])
