"""The sound card, through PortAudio."""

import threading
import time
from contextlib import suppress
from typing import Any

import numpy as np

from organizer.playback.ring import Ring

_LATENCY = 0.04  # seconds: eight of the interpreter's turns between threads, and well under what a click may take
_FULL_BAND = 44_100
_USUAL_RATE = 48_000
_STALLED = 3.0  # seconds without taking a sample, after which a device is gone; Bluetooth can take two to wake

_portaudio = threading.RLock()  # PortAudio is the whole process's, and is not safe between threads
_unclosed: set["Output"] = set()


class NoOutput(Exception):
    """The text is for the user."""


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise NoOutput(
            "Playback needs the PortAudio library. Install the package libportaudio2 (Debian, Ubuntu) or portaudio."
        ) from error
    return sounddevice


def devices(*, rescan: bool = False) -> dict[str, int]:
    """PortAudio's numbers for the outputs, by name. It can look for new ones only while nothing plays."""
    with _portaudio:
        sounddevice = _sounddevice()
        if rescan and not _unclosed:
            sounddevice._terminate()  # sounddevice has no public call for this
            sounddevice._initialize()
        return {
            device["name"]: device["index"]
            for device in sounddevice.query_devices()
            if device["max_output_channels"] and device["hostapi"] == sounddevice.default.hostapi
        }


class Output:
    """An open stream that plays its ring. `device` is None if the one asked for is not there."""

    def __init__(self, device: str | None, rate: int) -> None:
        """At `rate` if the device takes it, but never so low that a later recording would lose its treble."""
        with _portaudio:
            self._sounddevice = _sounddevice()
            try:
                self._open(device, rate if rate >= _FULL_BAND else _USUAL_RATE)
            except NoOutput:
                devices(rescan=True)
                self._open(device, None)
            _unclosed.add(self)
        self.ring = Ring(round(self._stream.samplerate))
        self._started = self.closed = False
        self._last_taken, self._last_moved = 0, time.monotonic()

    def _open(self, device: str | None, rate: int | None) -> None:
        known = devices(rescan=device is not None and device not in devices())
        self.device = device if device in known else None
        number = None if self.device is None else known[self.device]
        try:
            channels = min(2, self._sounddevice.query_devices(number, "output")["max_output_channels"])
            self._stream = self._sounddevice.OutputStream(
                rate, device=number, channels=channels, dtype="float32", latency=_LATENCY, callback=self._fill
            )
        except (self._sounddevice.PortAudioError, ValueError) as error:
            raise NoOutput(
                f"The sound output cannot be opened: {error}" if known else "There is no sound output."
            ) from error
        self._delay = round(self._stream.latency * self._stream.samplerate)

    def _fill(self, out: np.ndarray, length: int, *_: Any) -> None:
        stereo = out if out.shape[1] == 2 else np.empty((length, 2), np.float32)
        more = self.ring.read_into(stereo)
        if stereo is not out:
            out[:, 0] = stereo.mean(axis=1)
        if not more:
            raise self._sounddevice.CallbackStop

    @property
    def heard(self) -> int:
        """How many of the ring's samples have left the speaker."""
        return self.ring.taken - self._delay

    def start(self) -> None:
        if not self._started:
            self._started, self._last_moved = True, time.monotonic()
            with suppress(self._sounddevice.PortAudioError):  # it then shows as lost
                self._stream.start()

    @property
    def running(self) -> bool:
        """False once the ring has been played to its end, or the device has gone."""
        now = time.monotonic()
        if self.ring.taken != self._last_taken:
            self._last_taken, self._last_moved = self.ring.taken, now
        with suppress(self._sounddevice.PortAudioError):
            return self._stream.active and now - self._last_moved < _STALLED
        return False

    def close(self) -> None:
        """A device that has gone may never answer, so closing it is left to a thread that nothing waits long for."""

        def close() -> None:
            self._stream.close(ignore_errors=True)
            _unclosed.discard(self)

        self.closed = True
        self.ring.end()
        closing = threading.Thread(target=close, name="close-output", daemon=True)
        with _portaudio:
            closing.start()
            closing.join(timeout=0.5)
