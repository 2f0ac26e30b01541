"""The table of what fills each stage."""

from dataclasses import dataclass

from organizer.engine.stages import Classifier, Detector, Diarizer, EmotionJudge, GenderEstimator, Stage


@dataclass(frozen=True)
class Method:
    classes: Classifier
    sounds: Detector
    speakers: Diarizer
    gender: GenderEstimator
    emotion: EmotionJudge
    similarity: Stage

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.classes, self.sounds, self.speakers, self.gender, self.emotion, self.similarity

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(stage.model for stage in self.stages)


def choose(name: str = "full", *, offline: bool = False) -> Method:
    """The best stages that the models at hand allow, after fetching what is missing unless `offline`."""
    raise NotImplementedError


def behind(models: tuple[str, ...]) -> Method | None:
    """The method that can decide again on evidence from these models, if this version still has it."""
    raise NotImplementedError
