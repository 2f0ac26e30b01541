"""The table of what fills each stage."""

import logging
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from organizer.engine import downloads
from organizer.engine.emotion.classic import ProsodicEmotion, ProsodicGender
from organizer.engine.emotion.relative import RelativeEmotion
from organizer.engine.similarity.classic import DensityDescriber
from organizer.engine.similarity.learned import LearnedDescriber
from organizer.engine.similarity.stage import Describer
from organizer.engine.sounds.arias import AriasDetector
from organizer.engine.sounds.classes import EncoderClasses
from organizer.engine.sounds.detectors import EncoderSounds
from organizer.engine.sounds.hierarchy import BayesianClassifier
from organizer.engine.speakers import campplus_model
from organizer.engine.speakers.campplus import CamDiarizer
from organizer.engine.speakers.classic import BicDiarizer
from organizer.engine.speakers.gender import VoiceGender
from organizer.engine.speakers.voiceprint import VoiceDiarizer
from organizer.engine.stages import Classifier, Detector, Diarizer, EmotionJudge, GenderEstimator, Stage


@dataclass(frozen=True)
class Method:
    classes: Classifier
    sounds: Detector
    speakers: Diarizer
    gender: GenderEstimator
    emotion: EmotionJudge
    similarity: Describer

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.classes, self.sounds, self.speakers, self.gender, self.emotion, self.similarity

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(stage.model for stage in self.stages)


@cache
def classic() -> Method:
    """The two papers."""
    return Method(
        classes=BayesianClassifier(),
        sounds=AriasDetector(),
        speakers=BicDiarizer(),
        gender=ProsodicGender(),
        emotion=ProsodicEmotion(),
        similarity=DensityDescriber(),
    )


@cache
def full(*, encoder: bool, campplus: bool) -> Method:
    """The best stages that the downloaded models allow."""
    method = replace(classic(), speakers=CamDiarizer() if campplus else VoiceDiarizer(), gender=VoiceGender())
    if encoder:
        method = replace(
            method,
            classes=EncoderClasses(),
            sounds=EncoderSounds(),
            similarity=LearnedDescriber(),
            emotion=RelativeEmotion(),
        )
    return method


def choose(name: str = "full", *, offline: bool = False) -> Method:
    """A method by name, after fetching the models that it lacks unless `offline`."""
    if name == "classic":
        return classic()
    if name != "full":
        raise ValueError(f"the method is 'full' or 'classic', not {name!r}")
    if not offline:
        for notice in downloads.fetch_missing():
            logging.getLogger("organizer").warning(notice)
    return full(encoder=downloads.WHISPER.present, campplus=campplus_model.usable())


@cache
def behind(models: tuple[str, ...]) -> Method | None:
    """The method that can decide again on evidence from these models, if this version still has it."""
    variants = (full(encoder=encoder, campplus=campplus) for encoder, campplus in product((True, False), repeat=2))
    return next((method for method in (classic(), *variants) if method.models == models), None)
