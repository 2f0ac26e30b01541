"""The level at which a span is played: never over full scale, and even if that is asked for."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from organizer.engine.audio.channels import in_multiples

_STEP = 0.05  # seconds between values of the gain
_AROUND = 30  # steps each side that make up the loudness: longer than a phrase's dips, shorter than a turn
_TARGET = 10 ** (-23 / 10)  # mean square; about the -23 LUFS of broadcasting
_GATE = 10 ** (-10 / 10)  # as in ITU-R BS.1770, steps this far under the mean are pauses, and do not count
_HOLD = 10 ** (-20 / 10)  # nothing is raised as though quieter than this under the loudest, so pauses stay quiet
_HOLD_DECAY = 10 ** (-0.5 * _STEP / 10)  # and the loudest is forgotten at half a decibel a second
_STEADY = 10 ** (4 / 10)  # a level that dips less than this is a room's own noise, which is kept as far down
_MOST_GAIN = 10 ** (45 / 20)
_MOST_RISE = 10 ** (20 * _STEP / 20)  # 20 dB a second


def levelled(stream: Iterable[np.ndarray], rate: int, *, even: bool) -> Iterator[np.ndarray]:
    """Arrays (channels, n) of one step each. Unless `even`, audio within full scale passes untouched."""
    size = round(_STEP * rate)
    steps = (
        samples[:, at : at + size] for samples in in_multiples(stream, size) for at in range(0, samples.shape[1], size)
    )
    measured = ((step, float(np.square(step).mean()), float(np.abs(step).max())) for step in steps)
    ahead = deque(islice(measured, _AROUND if even else 2))
    behind: deque[float] = deque(maxlen=_AROUND)
    gain, loudest = None, 0.0
    while ahead:
        wanted = 1.0
        if even:
            powers = np.array([*behind, *(power for _, power, _ in ahead)])
            loudness = _gated(powers)
            loudest = max(loudness, loudest * _HOLD_DECAY)
            wanted = (_TARGET / max(loudness, loudest * _HOLD, _TARGET / _MOST_GAIN**2)) ** 0.5
            if loudness < _STEADY * powers.min():
                wanted = min(wanted, max(1.0, (_HOLD * _TARGET / loudness) ** 0.5))
        # The gain at a step's end is the next one's at its start, so it must suit both.
        peak = max(peak for _, _, peak in islice(ahead, 2))
        if wanted * peak > 1:
            wanted = 1 / peak
        start, gain = (wanted, wanted) if gain is None else (gain, min(wanted, gain * _MOST_RISE))
        step, power, _ = ahead.popleft()
        behind.append(power)
        yield step if start == gain == 1 else step * np.linspace(start, gain, step.shape[1], dtype=np.float32)
        ahead.extend(islice(measured, 1))


def _gated(powers: np.ndarray) -> float:
    return float(powers[powers >= _GATE * powers.mean()].mean())
