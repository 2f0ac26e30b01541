"""The one 30 ms spectrum pass that every stage shares (Lahti 7.3)."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.grid import HOP, RATE

WINDOW = 480
FFT_SIZE = 512
FREQUENCIES = np.fft.rfftfreq(FFT_SIZE, 1 / RATE).astype(np.float32)
MEL_BANDS = 80
POWER_FLOOR = 1e-14  # below the quantisation noise of 24-bit audio in a mel band

_AT_ONCE = 200  # frames. So few stay in the processor's cache, which more than halves the time
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def frames(samples: np.ndarray, length: int = WINDOW) -> np.ndarray:
    """A view (len(samples) // HOP, length) of the frames, centred as `grid` says, with zeros past the ends."""
    side = (length - HOP) // 2
    return sliding_window_view(np.pad(samples, (side, length)), length)[::HOP][: len(samples) // HOP]


def power_spectra(samples: np.ndarray) -> np.ndarray:
    """Power (frames, 257) of Hann-windowed frames, as float32."""
    framed = frames(samples)
    padded, power = np.zeros((_AT_ONCE, FFT_SIZE), np.float32), np.empty((len(framed), len(FREQUENCIES)), np.float32)
    for first in range(0, len(framed), _AT_ONCE):
        own = power[first : first + _AT_ONCE]
        np.multiply(framed[first : first + _AT_ONCE], _HANN, out=padded[: len(own), :WINDOW])
        np.square(np.abs(scipy.fft.rfft(padded[: len(own)]), out=own), out=own)
    return power


@cache
def mel_filters(bands: int = MEL_BANDS, fft_size: int = FFT_SIZE) -> np.ndarray:
    """Triangles (bins, bands) of equal area on Slaney's mel scale, which is linear up to 1 kHz, as Whisper's are."""
    knee, log_step = 15.0, np.log(6.4) / 27
    mels = np.linspace(0, knee + np.log(RATE / 2 / 1000) / log_step, bands + 2)
    edges = np.where(mels < knee, mels * 1000 / knee, 1000 * np.exp(log_step * (mels - knee)))
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(fft_size, 1 / RATE).astype(np.float32)[:, None]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)


def log_mel(power: np.ndarray, bands: int = MEL_BANDS) -> np.ndarray:
    """Natural logarithm (frames, bands) of mel-band power, at the recording's own level."""
    mel = power @ mel_filters(bands)
    mel += np.float32(POWER_FLOOR)
    return np.log(mel, out=mel)
