"""The most that a recording may be: well above what people bring."""

from organizer.engine.audio.errors import UnreadableAudio

MOST_HOURS = 100
MOST_CHANNELS = 64
LOWEST_RATE, HIGHEST_RATE = 1_000, 768_000


def too_long(seconds: float) -> bool:
    return seconds > MOST_HOURS * 3600 + 1


def check(*, rate: int = HIGHEST_RATE, channels: int = 1, seconds: float = 0.0) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise UnreadableAudio(f"has a sample rate of {rate:,} Hz; the limits are {LOWEST_RATE:,} and {HIGHEST_RATE:,}")
    if channels > MOST_CHANNELS:
        raise UnreadableAudio(f"has {channels} channels; the limit is {MOST_CHANNELS}")
    if too_long(seconds):
        raise UnreadableAudio(f"is longer than the limit of {MOST_HOURS} hours")
