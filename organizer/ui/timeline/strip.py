"""A widget with time running across it."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QNativeGestureEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from organizer.engine.timeline import Segment
from organizer.ui.core import wording
from organizer.ui.timeline.close_up import Samples
from organizer.ui.timeline.sheet import Lane
from organizer.ui.timeline.view import View
from organizer.ui.widgets.painting import draw_pixels, packed, with_opacity
from organizer.ui.widgets.theme import colours, faded

GUTTER = 216
MARGIN = 12
GRIP = 4  # pixels either side of an edge that take hold of it
_PHRASE = 1.0  # seconds in one pixel, from which its highest peak says little and is drawn faintly
_BAR = 8  # pixels across one bar of a crowded lane


class Strip(QWidget):
    def __init__(self, view: View, name: str) -> None:
        super().__init__(mouseTracking=True, accessibleName=name)
        self.view = view
        self._wave: tuple[object, np.ndarray] = None, np.zeros(0)
        view.changed.connect(self.update)
        view.playhead_moved.connect(self._repaint_playhead)

    def sight(self) -> tuple[float, float]:
        """The start and the length of the time shown."""
        return self.view.start, self.view.length

    def area(self) -> QRect:
        return QRect(GUTTER, 0, max(self.width() - GUTTER - MARGIN, 1), self.height())

    def x_of(self, time: float) -> float:
        start, length = self.sight()
        area = self.area()
        return min(max(area.left() + (time - start) / length * area.width(), -10.0), self.width() + 10.0)

    def time_at(self, x: float) -> float:
        start, length = self.sight()
        return min(max(start + (x - GUTTER) / self.area().width() * length, 0.0), self.view.sheet.duration)

    def edges(self) -> np.ndarray:
        """The times between the columns of real pixels."""
        start, length = self.sight()
        return np.linspace(start, start + length, round(self.area().width() * self.devicePixelRatioF()) + 1)

    def box(self, segment: Segment, top: float, height: float) -> QRectF:
        left = self.x_of(segment.start)
        return QRectF(left, top, max(self.x_of(segment.end) - left, 2.0), height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.view.sheet.duration:
            with QPainter(self) as painter:
                self.draw(painter, event.rect())

    def draw(self, painter: QPainter, exposed: QRect) -> None:
        raise NotImplementedError

    def describe(self, point: QPoint) -> list[str]:
        """The lines of the tooltip at a point."""
        return []

    def draw_wave(self, painter: QPainter, target: QRect, samples: Samples | None = None) -> None:
        """The outline coloured by class, or `samples` where they reach. It is kept while only the playhead moves."""
        sheet, rows = self.view.sheet, max(round(target.height() * self.devicePixelRatioF()), 2)
        made_of = sheet.outline, sheet.classes, samples, self.sight(), target.width(), rows, colours()
        if made_of != self._wave[0]:
            self._wave = made_of, self._wave_pixels(rows, samples)
        draw_pixels(painter, target, self._wave[1])

    def _wave_pixels(self, rows: int, samples: Samples | None) -> np.ndarray:
        c, sheet, edges = colours(), self.view.sheet, self.edges()
        leading, _ = sheet.classes.columns(edges)
        ink = packed([c.class_colour(label) for label in sheet.classes.labels] or [c.muted])[leading]
        height, half_pixel = np.linspace(1, -1, rows, dtype=np.float32)[:, None], 1.01 / (rows - 1)
        if envelope := samples and samples.columns(edges):
            low, high = (np.clip(side / sheet.outline.scale, -1, 1) for side in envelope)
            return ((height >= low - half_pixel) & (height <= high + half_pixel)) * ink
        highest, mean = (np.maximum(side, half_pixel).astype(np.float32) for side in sheet.outline.columns(edges))
        fringe = with_opacity(ink, 0.55 if edges[1] - edges[0] < _PHRASE else 0.25)
        upper = height[: (rows + 1) // 2]
        half = np.where(upper <= mean, ink, (upper <= highest) * fringe)
        return np.concatenate([half, half[: rows // 2][::-1]])

    def draw_coverage(self, painter: QPainter, target: QRect, lane: Lane, ink: np.ndarray) -> None:
        """A lane with more segments than can be told apart, as bars that are as high as their time is covered.

        The briefest still shows. The bars are tied to time, so that they do not flicker as the view scrolls.
        """
        edges = self.edges()[:-1]
        step = _BAR * self.sight()[1] / self.area().width()
        bars = (edges // step).astype(int)
        leading, share = (side[bars - bars[0]] for side in lane.columns(step * np.arange(bars[0], bars[-1] + 2)))
        rows = round(target.height() * self.devicePixelRatioF())
        height = np.where(share > 1e-6, 0.15 + share, 0)
        draw_pixels(painter, target, (np.linspace(1, 0, rows)[:, None] < height) * ink[leading])

    def draw_marks(self, painter: QPainter, top: int = 0) -> None:
        """The selection and the playhead."""
        c = colours()
        painter.setClipRect(self.area().adjusted(-1, 0, 1, 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if selection := self.view.selection:
            box = self.box(selection.segment, top, self.height() - top)
            painter.fillRect(box, faded(c.accent, 0.13))
            painter.setPen(faded(c.accent, 0.7))
            painter.drawLine(box.topLeft(), box.bottomLeft())
            painter.drawLine(box.topRight(), box.bottomRight())
        x = round(self.x_of(self.view.playhead))
        painter.setPen(QPen(c.text, 1))
        painter.drawLine(x, 0, x, self.height())
        painter.setClipping(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel zooms at the pointer. Sideways, or with Shift, it pans."""
        delta = event.angleDelta()
        if abs(delta.x()) > abs(delta.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.view.look(self.view.start - (delta.x() or delta.y()) / 1200 * self.view.length, self.view.length)
        else:
            self.view.zoom(1.4 ** (delta.y() / 120), self.time_at(event.position().x()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.view.zoom(max(1 + event.value(), 0.1), self.time_at(event.position().x()))
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), wording.tip(*self.describe(event.pos())), self)
            return True
        return super().event(event)

    def _repaint_playhead(self, left: float) -> None:
        old, new = round(self.x_of(left)), round(self.x_of(self.view.playhead))
        if old != new:
            self.update(min(old, new) - 6, 0, abs(new - old) + 13, self.height())
