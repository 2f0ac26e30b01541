"""The one thing that the audio thread touches."""

import threading

import numpy as np

from organizer.engine.audio.fades import FADE, rising

_SECONDS = 2.0  # held ahead, which covers opening the next file on a slow disk
_PATIENCE = 1.0  # seconds that a starved reader waits; silence at once would only make the gap longer
_TAIL = 0.06  # seconds of silence after the end, since PortAudio drops what is in flight when it stops


class Ring:
    """Stereo samples from one writer to one reader. `written` and `taken` count them from the start."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.written = self.taken = 0
        self._samples = np.zeros((round(_SECONDS * rate), 2), np.float32)
        self._changed = threading.Condition()
        self._ending = self._ended = False
        self._silence = 0

    def _rows(self, first: int, stop: int) -> np.ndarray:
        return np.arange(first, stop) % len(self._samples)

    def wait_for_room(self, length: int, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self.written + length - self.taken <= len(self._samples), timeout)

    def write(self, samples: np.ndarray) -> None:
        """Samples (2, n), for which there is room."""
        with self._changed:
            self._samples[self._rows(self.written, self.written + samples.shape[1])] = samples.T
            self.written += samples.shape[1]
            self._changed.notify_all()

    def cut(self) -> None:
        """Fade out at once, and drop the rest."""
        with self._changed:
            self.written = min(self.written, self.taken + round(FADE * self.rate))
            self._samples[self._rows(self.taken, self.written)] *= rising(self.written - self.taken)[::-1, None]

    def end(self) -> None:
        """Nothing follows what has been written."""
        with self._changed:
            self._ending = True
            self._changed.notify_all()

    def reopen(self) -> bool:
        """Take `end` back, unless the reader has already gone."""
        with self._changed:
            self._ending, self._silence = self._ended, 0
            return not self._ended

    def read_into(self, out: np.ndarray) -> bool:
        """Fill (n, 2). False once the end has been played."""
        with self._changed:
            self._changed.wait_for(lambda: self._ending or self.written - self.taken >= len(out), _PATIENCE)
            length = min(len(out), self.written - self.taken)
            out[:length] = self._samples[self._rows(self.taken, self.taken + length)]
            out[length:] = 0
            self.taken += length
            if self._ending:
                self._silence += len(out) - length
                self._ended = self._silence > _TAIL * self.rate
            self._changed.notify_all()
            return not self._ended
