"""What the sound network is told of each cell: the encoder's statistics, and what a speech model tends to drop."""

import numpy as np
import scipy.fft

from organizer.engine.blocks import Block
from organizer.engine.features import encoder, spectrum
from organizer.engine.grid import FRAMES_PER_CELL

MEAN_SQUARE = 2 / (spectrum.FFT_SIZE * spectrum.WINDOW * 3 / 8)
"""Turns a sum of power over bins into a mean square of samples."""

_RANGE = 14.0  # nepers of power (60 dB) below a cell's peak, past which lies only the codec's doing
_ABOVE_RUMBLE = 2  # the first spectrum bin that counts, at 62 Hz
_HARMONICS = slice(3, 131)  # spectrum bins, 100 Hz to 4 kHz
_HELD_LAGS = (3, 6, 12, 24)  # frames; the shortest is the first whose window shares no samples


def cues(block: Block) -> np.ndarray:
    """For `block.once`: a row for each cell, the same at any gain."""
    return np.hstack([block.once(encoder.pooled), *_texture(block), *_steadiness(block)])


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + np.float32(1e-14))


def frame_power(block: Block) -> np.ndarray:
    """For `block.once`: the mean square (cells, FRAMES_PER_CELL) of each frame, without rumble or offset."""
    return block.by_cell(block.power[:, _ABOVE_RUMBLE:].sum(axis=1) * MEAN_SQUARE)


def standing(block: Block) -> np.ndarray:
    """Where each cell's level lies between the block's loudest cell and its floor, in tens of dB, (cells, 4)."""
    power = block.once(frame_power)
    mean, trough = decibels(power.mean(axis=1)), decibels(np.sort(power, axis=1)[:, FRAMES_PER_CELL // 10])
    floor = max(trough.min(), mean.max() - 70)
    return np.column_stack([mean.max() - mean, mean.max() - trough, mean - floor, trough - floor]).clip(0, 60) / 10


def _texture(block: Block) -> list[np.ndarray]:
    """The shape of the spectrum, how much and how suddenly its bands change, and at what rates."""
    mel = block.by_cell(block.log_mel)
    mel = np.maximum(mel - mel.max(axis=(1, 2), keepdims=True), -_RANGE)
    bands = (mel[..., ::2] + mel[..., 1::2]) / 2
    steps = np.diff(bands, axis=1)
    wide = bands.reshape(block.cells, FRAMES_PER_CELL, 4, -1).mean(axis=3)
    rates = np.abs(scipy.fft.rfft(wide, axis=1)[:, 1:]).reshape(block.cells, -1)
    shape = [bands.mean(axis=1), bands.max(axis=1), bands.std(axis=1)]
    return [*shape, np.log(np.abs(steps).mean(axis=1) + 0.05), steps.max(axis=1), np.log(rates + 1)]


def _steadiness(block: Block) -> list[np.ndarray]:
    """How long partials hold their frequencies: notes do, while the harmonics of speech glide."""
    amplitude = np.sqrt(block.power[:, _HARMONICS])
    amplitude /= amplitude.max() + 1e-12
    around = amplitude[:, :-4] + amplitude[:, 4:] + 2 * amplitude[:, 2:-2]
    ripple = (2 * amplitude[:, 2:-2] - amplitude[:, :-4] - amplitude[:, 4:]) / (around + 1e-5)
    ripple = ripple.reshape(len(ripple), 4, -1)
    lagged = [np.einsum("fbk,fbk->fb", ripple, np.roll(ripple, lag, axis=0)) for lag in (0, *_HELD_LAGS)]
    held = block.by_cell(np.hstack(lagged)) / ripple.shape[2]
    return [held.mean(axis=1), held.max(axis=1)]
