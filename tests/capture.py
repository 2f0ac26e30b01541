"""A sound card for tests: PortAudio plays through ALSA's file plugin into a pipe, and the `capture` fixture listens.

Such a card has no clock, so it is given one that does not depend on the machine's speed: see `Clock`.
"""

import os
import re
import select
import struct
import sys
import threading
import time

import numpy as np
import pytest
import soxr

from organizer.playback import output
from organizer.playback.ring import Ring

_CONFIG = """
pcm.!default {{ type file; slave.pcm {{ type null }}; file "{folder}/default"; format "wav" }}
pcm.headphones {{ type file; slave.pcm {{ type null }}; file "{folder}/headphones"; format "wav" }}
"""
_HEADER = re.compile(rb"RIFF....WAVEfmt .{8}(....).{16}", re.DOTALL)
_BYTES_A_SECOND = 48_000 * 2 * 4


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


class Clock:
    """Lets the cards take `allowed` seconds more. It stands still while the player is late, so nothing has gaps."""

    def __init__(self):
        self.allowed = 0.0
        self._read_into = Ring.read_into

    def read_into(self, ring, out):
        while not (ring.ending and not ring.ahead):  # the silence after a pause or the end takes no time
            if self.allowed > 0 and (ring.ending or ring.ahead > 2 * len(out) + ring.rate // 100):
                more, seconds = self._read_into(ring, out), len(out) / ring.rate
                self.allowed -= seconds
                return more
            time.sleep(0.001)
        return self._read_into(ring, out)


class Capture:
    """What one device has been given. `pace` is how many times real time it takes it at, at the most."""

    def __init__(self, pipe, clock):
        import fcntl

        os.mkfifo(pipe)
        self._clock = clock
        self.pace = float("inf")
        self._pipe = os.open(pipe, os.O_RDWR)
        fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, 8192)
        self._bytes, self._reading = bytearray(), threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        while select.select([self._pipe], [], []):
            pace = self.pace
            time.sleep(self._read() / _BYTES_A_SECOND / pace if pace else 0.01)

    def _read(self):
        with self._reading:
            data = os.read(self._pipe, 8192) if select.select([self._pipe], [], [], 0)[0] else b""
            self._bytes += data
            return len(data)

    def hold(self):
        """Before playing: the player stays where it starts, until `advance` or `release`."""
        self._clock.allowed = 0.0

    def advance(self, seconds):
        """While held: play this much, to within a buffer, and hold again."""
        self._clock.allowed = seconds
        wait_until(lambda: self._clock.allowed <= 0)

    def release(self):
        self._clock.allowed = float("inf")

    def clear(self):
        while self._read():
            pass
        self._bytes.clear()

    def streams(self):
        """(rate, samples (n, 2)) for each time that the device was opened."""
        self._read()
        _, *parts = _HEADER.split(bytes(self._bytes))
        return [
            (struct.unpack("<I", rate)[0], np.frombuffer(data[: len(data) // 8 * 8], np.float32).reshape(-1, 2))
            for rate, data in zip(parts[::2], parts[1::2], strict=True)
        ]

    def mono(self, rate=16_000):
        """All that has been played, at `rate`."""
        heard = [soxr.resample(samples.mean(axis=1), own, rate) for own, samples in self.streams()]
        return np.concatenate([np.zeros(0, np.float32), *heard])

    def likeness(self, samples):
        """The best correlation, from 0 to 1, of some 16 kHz samples with any stretch of what has been played."""
        heard = self.mono().astype(float)
        if len(heard) < len(samples):
            return 0.0
        size = 1 << len(heard).bit_length()
        products = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(samples, size).conj())
        energy = np.cumsum(np.append([0], heard**2))
        energies = (energy[len(samples) :] - energy[: -len(samples)]) * float(samples @ samples)
        return float((products[: len(energies)] / np.sqrt(energies + 1e-6 * energies.max() + 1e-30)).max())


@pytest.fixture(scope="session", autouse=True)
def sound_cards(tmp_path_factory):
    """For every test, so that none plays aloud. They are held, except in a test that asks for `capture`."""
    folder, clock = tmp_path_factory.mktemp("alsa"), Clock()
    (folder / "alsa.conf").write_text(_CONFIG.format(folder=folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
        patch.setattr(Ring, "read_into", lambda ring, out: clock.read_into(ring, out))
        patch.setattr(output, "_STALLED", float("inf"))
        yield {name: Capture(folder / name, clock) for name in ("default", "headphones") if sys.platform == "linux"}


@pytest.fixture
def capture(sound_cards):
    """The default device, emptied. It takes audio as fast as it comes, unless it is held or paced."""
    if not sound_cards:
        pytest.skip("needs ALSA")
    for card in sound_cards.values():
        card.clear()
    sound_cards["default"].release()
    yield sound_cards["default"]
    for card in sound_cards.values():
        card.pace = float("inf")
    sound_cards["default"].hold()
