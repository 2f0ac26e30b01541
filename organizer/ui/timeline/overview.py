"""The whole recording in one strip, with a frame around the part in sight."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from organizer.engine.timeline import Segment
from organizer.ui.core import wording
from organizer.ui.timeline.strip import GUTTER, Strip
from organizer.ui.timeline.view import CLOSEST, View
from organizer.ui.widgets.painting import RIGHT, draw_pill, draw_text
from organizer.ui.widgets.theme import colours, faded


class Overview(Strip):
    def __init__(self, view: View) -> None:
        super().__init__(view, "Overview of the recording")
        self.setFixedHeight(26)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self._held_at = 0.0

    def sight(self) -> tuple[float, float]:
        return 0.0, max(self.view.sheet.duration, CLOSEST)

    def draw(self, painter: QPainter, exposed: QRect) -> None:
        c, view, area = colours(), self.view, self.area()
        caption = QRect(14, 0, GUTTER - 24, self.height())
        draw_text(painter, caption, "Overview", c.muted, scale=0.9)
        draw_text(painter, caption, wording.clock(view.sheet.duration), c.muted, RIGHT, scale=0.9)
        draw_pill(painter, area, c.window, 4)
        self.draw_wave(painter, area.adjusted(0, 3, 0, -3))
        for lane in view.sheet.on("speaker"):
            for turn in view.followers(lane, 0.0, view.sheet.duration):
                painter.fillRect(self.box(turn, self.height() - 3, 3), c.person(lane.person))
        self.draw_marks(painter)
        if view.length < view.sheet.duration:
            frame = self.box(Segment(view.start, view.end), 0, self.height()).adjusted(-1, 0, 1, 0)
            draw_pill(painter, frame, faded(c.text, 0.12), 3, c.text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        time = self.time_at(event.position().x())
        self._held_at = time - self.view.start if self.view.start <= time <= self.view.end else self.view.length / 2
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.view.look(self.time_at(event.position().x()) - self._held_at, self.view.length)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.view.fit()
