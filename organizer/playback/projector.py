"""The thread that keeps a video's picture at what is being heard. The sound never waits for it."""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from organizer.engine.audio.errors import UnreadableAudio
from organizer.playback.player import Player
from organizer.playback.spans import Moment

if TYPE_CHECKING:
    from organizer.engine.video.source import Video

_SOONEST, _LATEST = 0.004, 0.03  # seconds between looks at the player, which may leap to another span at any time
_PATIENCE = 0.25  # seconds of decoding after which the newest frame is shown, though it is not yet the right one
_LINGER = 10.0  # seconds that a file stays open when nothing moves, since an open file keeps its card from ejecting


class Picture(NamedTuple):
    path: Path | None = None
    is_video: bool = False
    pixels: np.ndarray | None = None
    """As `Video.pixels` gives them. None if there is no screen, or the picture cannot be decoded."""
    start: float = -math.inf
    end: float = math.inf
    """The times for which it is the right one."""
    screen: tuple[int, int] | None = None

    def shows(self, moment: Moment | None) -> bool:
        return moment.path == self.path and self.start <= moment.seconds < self.end if moment else self.path is None


class Projector:
    """Calls return at once. `changed` is called on the projector's thread, whenever there is a new `picture`."""

    def __init__(self, player: Player, changed: Callable[[], object]) -> None:
        self.picture = Picture()
        self._player, self._changed = player, changed
        self._still: Moment | None = None
        self._screen: tuple[int, int] | None = None
        self._video: Video | None = None
        self._woken, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="video", daemon=True)
        self._thread.start()

    def aim(self, still: Moment | None, screen: tuple[int, int] | None) -> None:
        """What to show while nothing plays, and in what width and height. With no screen, nothing is decoded.

        Call it also when the player has been started.
        """
        self._still, self._screen = still, screen
        self._woken.set()

    @property
    def in_step(self) -> bool:
        """Whether the picture is that of this very moment, and has been made for the screen as it is now."""
        return self._in_step_with(self._moment())

    def _moment(self) -> Moment | None:
        return self._player.sounding or self._still

    def _in_step_with(self, moment: Moment | None) -> bool:
        picture = self.picture
        return picture.shows(moment) and picture.screen == self._screen

    def close(self) -> None:
        self._closing = True
        self._woken.set()
        self._thread.join(timeout=1)

    def _run(self) -> None:
        while not self._closing:
            self._woken.clear()
            if not self._in_step_with(moment := self._moment()):
                self.picture = self._make(moment, self._screen)
                if not self._closing:
                    self._changed()
            elif moment and self._player.playing:
                due = (self.picture.end - moment.seconds) / self._player.speed
                self._woken.wait(min(max(due, _SOONEST), _LATEST))
            elif not self._woken.wait(_LINGER):
                self._video = None
        self._video = None

    def _make(self, moment: Moment | None, screen: tuple[int, int] | None) -> Picture:
        """A file that cannot be read has no picture. The player and the import say what is wrong with it."""
        try:
            if moment:
                return self._decode(moment, screen)
        except UnreadableAudio:
            pass
        except Exception:
            logging.getLogger(__name__).exception("The picture failed")
        self._video = None
        return Picture(moment.path if moment else None, screen=screen)

    def _decode(self, moment: Moment, screen: tuple[int, int] | None) -> Picture:
        from organizer.engine.video.source import Video  # brings the decoder

        if not (self._video and self._video.path == moment.path):
            self._video = Video(moment.path)
        video, deadline = self._video, time.monotonic() + _PATIENCE
        if not (video.moves and screen):
            self._video = None
            return Picture(moment.path, video.moves, screen=screen)
        if (frame := video.at(moment.seconds, lambda: time.monotonic() > deadline)) is None:
            return Picture(moment.path, True, None, moment.seconds, moment.seconds + 1, screen)
        return Picture(moment.path, True, video.pixels(frame, *screen), frame.start, frame.end, screen)
