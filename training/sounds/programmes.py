"""A programme is audio with a label for all that is heard in it. The labels follow as programmes are cut and mixed."""

from dataclasses import dataclass, replace

import numpy as np

from organizer.engine.grid import RATE
from organizer.engine.runs import to_segments
from organizer.engine.sounds import taxonomy
from organizer.engine.sounds.network import SOUNDS
from organizer.engine.timeline import LONGEST_PAUSE, Segment, crop, gaps, labelled, merge, paint, union
from training.corpus import Clip

FAINT = "faint"
"""The quiet part of an everyday sound's clip, which may as well be called silence."""
UNNAMED = "unnamed"
LEVEL = -26.0
"""dBFS, of the part of a take that sounds."""
_STEP = 0.05  # seconds to which a take is labelled
_ALIASES = {
    "birds": "chirping birds",
    "children_screaming_on_the_ice_": "people",
    "city": "street",
    "coffee-shop": "chatter",
    "cough": "coughing",
    "female_cry": "crying",
    "female_scream": "shouting",
    "fireplace": "crackling fire",
    "forest-rain": "rain",
    "heavy-rain": "rain",
    "male_scream": "shouting",
    "outside_cars_bike": "street",
    "outside_forest_birds_highway": "chirping birds",
    "storm": "thunderstorm",
    "summer-night": "crickets",
    "sylvester_feuerwerk_outside": "fireworks",
    "waves": "sea waves",
}


@dataclass(frozen=True)
class Programme:
    samples: np.ndarray
    heard: list[Segment]
    """Labelled with one of `SOUNDS`, an everyday sound's name, `UNNAMED` or `FAINT`. They overlap freely."""

    @property
    def duration(self) -> float:
        return len(self.samples) / RATE

    def sound(self, label: str) -> list[Segment]:
        """The true sound track for one label."""
        return merge(labelled(self.heard, label), gap=LONGEST_PAUSE)

    def classes(self) -> list[Segment]:
        """The true class track. It has gaps where two answers are right, which are not to be scored."""
        others = union((span for span in self.heard if span.label not in ("speech", "music", FAINT)), gap=LONGEST_PAUSE)
        track = [replace(span, label="environment") for span in others]
        track = paint(paint(track, self.sound("music")), self.sound("speech"))
        pauses = [gap for gap in gaps(self.heard, 0, self.duration) if gap.duration >= LONGEST_PAUSE]
        return paint(track, [replace(pause, label="silence") for pause in pauses])

    def cut(self, seconds: float) -> "Programme":
        return Programme(self.samples[: round(seconds * RATE)], crop(self.heard, [Segment(0, seconds)]))

    def louder(self, decibels: float) -> "Programme":
        return replace(self, samples=self.samples * np.float32(10 ** (decibels / 20)))

    def plus(self, other: "Programme", at: float) -> "Programme":
        """With another programme mixed in from `at` seconds on, and longer if need be."""
        first = round(max(at, 0) * RATE)
        samples = np.pad(self.samples, (0, max(0, first + len(other.samples) - len(self.samples))))
        samples[first : first + len(other.samples)] += other.samples
        moved = [replace(span, start=span.start + first / RATE, end=span.end + first / RATE) for span in other.heard]
        return Programme(samples, self.heard + moved)

    def then(self, other: "Programme", pause: float = 0.0) -> "Programme":
        return self.plus(other, self.duration + pause)


def silence(seconds: float = 0.0) -> Programme:
    return Programme(np.zeros(round(seconds * RATE), np.float32), [])


def name_of(clip: Clip) -> str:
    """What the sound track should call a clip."""
    if clip.kind in SOUNDS:
        return clip.kind
    name = _ALIASES.get(clip.label, clip.label.replace("_", " "))
    return name if name in taxonomy.NAMES else UNNAMED


def take(clip: Clip, samples: np.ndarray | None = None) -> Programme:
    """One clip, or a changed copy of it, at a standard level and labelled where it sounds."""
    samples = clip.samples() if samples is None else samples
    step = round(_STEP * RATE)
    power = np.square(np.pad(samples, (0, -len(samples) % step))).reshape(-1, step).mean(axis=1) + 1e-14
    level = 10 * np.log10(power / power.max())
    # Music has no floor of its own to rise above, and a steady sound is its own floor.
    sounding = level >= (-45 if clip.kind == "music" else np.clip(np.percentile(level, 10) + 10, -35, -18))
    spans = to_segments(sounding, [None, name_of(clip)], step=_STEP, duration=len(samples) / RATE)
    if clip.kind == "speech":  # a click or a breath between the words is not a word
        spans = [span for span in merge(spans, gap=0.2) if span.duration > 0.16] or spans
    else:
        spans += to_segments(level > -70, [None, FAINT], step=_STEP, duration=len(samples) / RATE)
    heard = [span for label in (name_of(clip), FAINT) for span in merge(labelled(spans, label), gap=LONGEST_PAUSE)]
    return Programme(samples, heard).louder(LEVEL - 10 * np.log10(power[sounding].mean()))
