"""The ruler, and under it the waveform or the spectrogram, with the legend of classes beside them."""

import math
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication

from organizer.engine.timeline import Segment
from organizer.engine.tracks import CLASSES
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.tasks import Tasks
from organizer.ui.timeline.close_up import SAMPLES_BELOW, Samples, Spectrogram
from organizer.ui.timeline.strip import GRIP, GUTTER, Strip
from organizer.ui.timeline.view import Selection, View
from organizer.ui.widgets import icons
from organizer.ui.widgets.painting import RIGHT, draw_dot, draw_pill, draw_pixels, draw_text
from organizer.ui.widgets.theme import colours, faded

RULER = 20
_TICKS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Waveform(Strip):
    sought = Signal[float]()
    picked = Signal[()]()
    """The user has selected a span or a clip."""

    def __init__(self, view: View, tasks: Tasks) -> None:
        super().__init__(view, "Waveform")
        self.setMinimumHeight(RULER + 68)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tasks = tasks
        self._path: Path | None = None
        self._spectral = False
        self._close_up: Samples | Spectrogram | None = None
        self._pressed: QPointF | None = None
        self._anchor: float | None = None
        self._settled = QTimer(self, singleShot=True, interval=80)
        self._settled.timeout.connect(self._read_close_up)
        view.moved.connect(self._settled.start)

    def set_source(self, path: Path | None, spectral: bool) -> None:
        """The file to look closer at, if it is there, and whether to show its spectrogram."""
        if (path, spectral) != (self._path, self._spectral):
            self._path, self._spectral, self._close_up = path, spectral, None
            self._tasks.cancel(self)
            self._settled.start()
            self.update()

    def _picture(self) -> QRect:
        return self.area().adjusted(0, RULER + 3, 0, -3)

    def _read_close_up(self) -> None:
        path, span, columns = self._path, Segment(self.view.start, self.view.end), len(self.edges()) - 1
        rows = round(self._picture().height() * self.devicePixelRatioF())
        if path and self._spectral:
            self._tasks.read(self, lambda: Spectrogram.read(path, span, columns, rows), self._show)
        elif path and span.duration < SAMPLES_BELOW:
            self._tasks.read(self, lambda: Samples.read(path, span, columns), self._show)

    def _show(self, close_up: Samples | Spectrogram) -> None:
        self._close_up = close_up
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settled.start()

    def draw(self, painter: QPainter, exposed: QRect) -> None:
        close_up = self._close_up
        self._draw_ruler(painter)
        if exposed.left() < GUTTER:
            self._draw_legend(painter)
        if self.hasFocus():
            painter.fillRect(self.area().left(), RULER, self.area().width(), 1, colours().accent)
        if isinstance(close_up, Spectrogram):
            self._draw_spectrogram(painter, close_up)
        else:
            self.draw_wave(painter, self._picture(), close_up)
        self._draw_matches(painter)
        self._draw_stars_and_notes(painter)
        self.draw_marks(painter, RULER)
        if self.view.start <= self.view.playhead <= self.view.end:
            x = round(self.x_of(self.view.playhead)) + 0.5
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(colours().text)
            painter.drawPolygon([QPointF(x - 4, RULER - 6), QPointF(x + 4, RULER - 6), QPointF(x, RULER)])

    def _draw_ruler(self, painter: QPainter) -> None:
        c, view, area = colours(), self.view, self.area()
        least = view.length / area.width() * 84
        step = next((tick for tick in _TICKS if tick >= least), 3600 * math.ceil(least / 3600))
        decimals = max(0, -math.floor(math.log10(step)))
        painter.setPen(c.line)
        painter.drawLine(area.left(), RULER, area.right(), RULER)
        for number in range(math.ceil(view.start / step), math.floor(view.end / step) + 1):
            x = round(self.x_of(number * step))
            painter.setPen(c.line)
            painter.drawLine(x, 6, x, RULER)
            if x + 50 < self.width():
                draw_text(
                    painter, QRect(x + 4, 2, 90, RULER - 2), wording.clock(number * step, decimals), c.muted, scale=0.85
                )

    def _draw_matches(self, painter: QPainter) -> None:
        """A flag on the ruler for each similar clip: the closer, the stronger."""
        painter.setClipRect(self.area())
        for match in self.view.matches:
            strength = 0.05 + 0.95 * (match.confidence / self.view.closest) ** 4
            draw_pill(painter, self.box(match, RULER - 2, 4), faded(colours().accent, strength), 2)
        painter.setClipping(False)

    def _draw_stars_and_notes(self, painter: QPainter) -> None:
        """Each at its start, since their lanes are the last, and often out of sight."""
        c, view = colours(), self.view
        for kind, glyph, ink, top in (("star", "starred", c.classes["music"], 3), ("note", "note", c.text, 20)):
            starts = (one.start for lane in view.sheet.on(kind) for one in lane.between(view.start, view.end))
            for x in {round(self.x_of(max(start, view.start))) for start in starts}:
                draw_pill(painter, badge := QRect(x, RULER + top, 16, 16), faded(c.base, 0.9), 4)
                icons.draw(painter, glyph, badge, ink, 14)

    def _draw_legend(self, painter: QPainter) -> None:
        c, classes = colours(), self.view.sheet.classes
        shown = [label for label in (*CLASSES[1:], CLASSES[0]) if label in classes.labels]
        top = (self.height() + RULER - 17 * len(shown)) // 2
        for index, label in enumerate(shown):
            line = QRect(32, top + 17 * index, GUTTER - 42, 17)
            draw_dot(painter, QRect(12, line.top(), 16, 17), c.class_colour(label), 8)
            draw_text(painter, line, label.capitalize(), c.muted, scale=0.9)
            draw_text(painter, line, wording.amount(classes.totals[label]), c.muted, RIGHT, scale=0.8)

    def _draw_spectrogram(self, painter: QPainter, spectrogram: Spectrogram) -> None:
        """Until the next one is read, the last is moved and stretched to its place."""
        picture, span = self._picture(), spectrogram.span
        scale = picture.width() / self.view.length
        left = picture.left() + (span.start - self.view.start) * scale
        painter.setClipRect(picture)
        painter.fillRect(picture, Qt.GlobalColor.black)
        draw_pixels(painter, QRectF(left, picture.top(), span.duration * scale, picture.height()), spectrogram.pixels)
        step = next(
            hz for hz in (1, 2, 5, 10, 20, 50, 100, 200, 1000) if spectrogram.top_hz / hz / 1000 * 22 < picture.height()
        )
        for khz in range(step, math.ceil(spectrogram.top_hz / 1000), step):
            y = round(picture.bottom() - 1000 * khz / spectrogram.top_hz * picture.height())
            line = QRect(picture.left() + 4, max(y - 8, picture.top()), 70, 16)
            draw_text(painter, line, f"{khz} kHz", faded(QColor("white"), 0.8), scale=0.8)
        painter.setClipping(False)

    def describe(self, point: QPoint) -> list[str]:
        if point.x() < GUTTER:
            return []
        sheet, time = self.view.sheet, self.time_at(point.x())
        heard = [s.label for lane in (sheet.classes, *sheet.lanes) if lane.editable and (s := lane.at(time))]
        notes = [s.label[:200] for lane in sheet.on("note") if (s := lane.at(time))]
        close = [
            f"Similar: {match.confidence:.0%} close" for match in self.view.matches if match.start <= time < match.end
        ]
        return [wording.clock(time, 1), wording.dotted(*dict.fromkeys(heard)), *notes, *close]

    def _far_edge(self, x: float) -> float | None:
        """If `x` is on one edge of the selection, the time of the other."""
        if self.view.selection:
            segment = self.view.selection.segment
            for near, far in ((segment.start, segment.end), (segment.end, segment.start)):
                if abs(self.x_of(near) - x) <= GRIP:
                    return far
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, selection = event.position(), self.view.selection
        if point.x() < GUTTER - GRIP:
            return
        time = self.time_at(point.x())
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._anchor = point, None
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._anchor = self.view.playhead
                self.mouseMoveEvent(event)
        elif not (selection and selection.segment.start <= time <= selection.segment.end):
            self._select_clip(time)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self._pressed is None:
            self.setCursor(Qt.CursorShape.IBeamCursor if self._far_edge(x) is None else Qt.CursorShape.SizeHorCursor)
            return
        if self._anchor is None and abs(x - self._pressed.x()) >= QApplication.startDragDistance() / 2:
            far = self._far_edge(self._pressed.x())
            self._anchor = self.time_at(self._pressed.x()) if far is None else far
        if self._anchor is not None:
            start, end = sorted((self._anchor, self.time_at(x)))
            self.view.select(Selection(Segment(start, end)) if end > start else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is None:
            return
        if self._anchor is None:
            time = self.time_at(pressed.x())
            if pressed.y() > RULER:
                self._select_clip(time)
            self.sought.emit(time)
        if self.view.selection and (self._anchor is not None or pressed.y() > RULER):
            self.picked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move the playhead, and with Shift select what it passes. Enter picks the selection."""
        view, key = self.view, event.key()
        step = view.length / 50
        moves = {Qt.Key.Key_Left: -step, Qt.Key.Key_Right: step, Qt.Key.Key_Home: -math.inf, Qt.Key.Key_End: math.inf}
        if key in moves:
            anchor = self._far_edge(self.x_of(view.playhead))
            anchor = view.playhead if anchor is None else anchor
            view.move_playhead(view.playhead + moves[Qt.Key(key)], follow=True)
            start, end = sorted((anchor, view.playhead))
            selecting = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and end > start
            view.select(Selection(Segment(start, end)) if selecting else None)
            self.sought.emit(view.playhead)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not view.selection:
                self._select_clip(view.playhead)
            self.picked.emit()
        else:
            super().keyPressEvent(event)

    def _select_clip(self, time: float) -> None:
        clip = self.view.sheet.clip_at(time)
        self.view.select(Selection(clip[1], clip[0]) if clip else None)
