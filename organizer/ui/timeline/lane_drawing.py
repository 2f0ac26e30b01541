"""How a lane looks: its name and switches at the left, and its segments."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from organizer.engine.timeline import Segment
from organizer.ui.core import wording
from organizer.ui.timeline.sheet import BACKGROUND, Lane, Point, Shade
from organizer.ui.timeline.strip import GUTTER, Strip
from organizer.ui.timeline.view import View
from organizer.ui.widgets import icons
from organizer.ui.widgets.painting import CENTRE, draw_dot, draw_pill, draw_text, draw_titled, packed
from organizer.ui.widgets.theme import colours, faded, ink_on

HEIGHT = 24
_CROWDED = 50  # more segments than this in sight are drawn as one image
_GLYPHS = {"class": "wave", "emotion": "happy", "star": "starred", "note": "note"}
_GLYPHS |= {"marker": "tag", "private": "private", "doubt": "review"}


def switches(view: View, top: int) -> list[tuple[QRect, str, set[int]]]:
    return [
        (QRect(GUTTER - 44, top + 4, 17, HEIGHT - 8), "Solo", view.soloed),
        (QRect(GUTTER - 25, top + 4, 17, HEIGHT - 8), "Mute", view.muted),
    ]


def draw_name(painter: QPainter, view: View, lane: Lane, top: int, focused: bool) -> None:
    c, mark = colours(), QRect(12, top, 16, HEIGHT)
    if focused:
        draw_pill(painter, QRect(6, top + 2, GUTTER - 10, HEIGHT - 3), c.chosen, 5)
    if lane.track in _GLYPHS:
        icons.draw(painter, _GLYPHS[lane.track], mark, c.muted, 14)
    elif lane.person is not None:
        colour, number = c.person(lane.person), view.sheet.number_of(lane)
        draw_pill(painter, mark.adjusted(0, 4, 0, -4), colour, 4)
        draw_text(painter, mark, str(number), ink_on(colour), CENTRE, scale=0.8 if number < 10 else 0.65, bold=True)
    else:
        draw_dot(painter, mark, c.of(lane.track, lane.title))
    line = QRect(32, top, GUTTER - 42, HEIGHT)
    if lane.person is not None:
        line.adjust(0, 0, -39, 0)
        for box, name, chosen in switches(view, top):
            on = lane.person in chosen
            draw_pill(painter, box, c.accent if on else c.raised, 4)
            draw_text(painter, box, name[0], c.on_accent if on else c.muted, CENTRE, scale=0.75, bold=True)
    total = wording.amount(lane.seconds) if lane.seconds and lane.track not in ("class", "marker") else ""
    draw_titled(painter, line, lane.title, total, scale=0.95)


def _ink(view: View, lane: Lane, shade: Shade) -> QColor:
    c, (label, faint) = colours(), shade
    if own := {"star": c.classes["music"], "note": c.muted}.get(lane.track):
        return own
    colour = c.of(lane.track, label, lane.person) if lane.editable else c.accent
    colour = {"private": c.text, "doubt": c.muted}.get(lane.track, colour)
    dim = faint or label in BACKGROUND or (lane.person is not None and not view.audible(lane))
    return faded(colour, 0.35) if dim else colour


def draw_lane(painter: QPainter, strip: Strip, lane: Lane, top: int) -> None:
    view, area = strip.view, strip.area()
    track = QRect(area.left(), top + 4, area.width(), HEIGHT - 7)
    inks = {shade: _ink(view, lane, shade) for shade in lane.shades}
    shown = lane.between(view.start, view.end)
    painter.setClipRect(area)
    if len(shown) > _CROWDED:
        strip.draw_coverage(painter, track, lane, packed(list(inks.values())))
    elif lane.track == "marker":
        _draw_markers(painter, strip, shown, top)
    else:
        _draw_segments(painter, strip, lane, inks, top)
    for turn in view.followers(lane, view.start, view.end):
        box = strip.box(turn, top + 4, HEIGHT - 7)
        painter.fillRect(box, QBrush(faded(colours().base, 0.9), Qt.BrushStyle.BDiagPattern))
        painter.fillRect(QRectF(box.left(), top + HEIGHT - 2, box.width(), 2), colours().text)
    if (selection := view.selection) and selection.lane is lane:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colours().text, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(strip.box(selection.segment, top + 3, HEIGHT - 5), 4, 4)
    painter.setClipping(False)


def draw_carried(painter: QPainter, strip: Strip, turn: Segment, lane: Lane, top: int) -> None:
    """A turn that is being dragged, in the lane that it would be dropped in."""
    c, area = colours(), strip.area()
    painter.fillRect(0, top, area.right(), HEIGHT, faded(c.accent, 0.1))
    ghost = strip.box(turn, top + 4, HEIGHT - 7).intersected(QRectF(area))
    draw_pill(painter, ghost, faded(_ink(strip.view, lane, lane.shade(turn)), 0.6), 3, c.text)


def _draw_segments(painter: QPainter, strip: Strip, lane: Lane, inks: Mapping[Shade, QColor], top: int) -> None:
    c, view, room = colours(), strip.view, strip.area().width()
    scale, reached = room / view.length, 0.0
    for segment in lane.between(view.start, view.end):
        left = max((segment.start - view.start) * scale, -4)
        width = min((segment.end - view.start) * scale, room + 4) - left
        box, ink = QRectF(GUTTER + left, top + 4, max(width - 1, 2), HEIGHT - 7), inks[lane.shade(segment)]
        if segment.start < reached:  # the emotions of two who talk at once
            box.adjust(0, 7, 0, 1)
            draw_pill(painter, box, c.base, 3)
            draw_pill(painter, box, ink, 3, faded(c.muted, 0.4))
        else:
            draw_pill(painter, box, ink, 3)
            if width > 16:
                _draw_label(painter, box.toRect(), lane, segment, ink_on(ink) if ink.alpha() == 255 else c.muted)
        reached = max(reached, segment.end)


def _draw_markers(painter: QPainter, strip: Strip, shown: Sequence[Segment], top: int) -> None:
    """Each text runs on to the next marker, since most are far too short to hold it."""
    c, area = colours(), QRectF(strip.area())
    boxes = [strip.box(one, top + 4, HEIGHT - 7).intersected(area) for one in shown]
    for one, box, stop in zip(shown, boxes, [*(box.left() for box in boxes[1:]), area.right()], strict=False):
        if not isinstance(one, Point):
            draw_pill(painter, box, faded(c.accent, 0.18), 3)
        if one.start >= strip.view.start:
            painter.fillRect(QRectF(box.left(), box.top(), 2, box.height()), c.accent)
        if (room := stop - box.left() - 9) > 14:
            line = QRectF(box.left() + 6, box.top(), room, box.height()).toRect()
            draw_text(painter, line, one.label[:200], c.text, scale=0.82)


def _draw_label(painter: QPainter, box: QRect, lane: Lane, segment: Segment, ink: QColor) -> None:
    if segment.label in BACKGROUND:
        return
    glyphs = {"emotion": segment.label, "star": "starred", "note": "note"}
    if glyph := glyphs.get(lane.track, "yes" if lane.confirmed(segment) else ""):
        icons.draw(painter, glyph, QRect(box.left() + 1, box.top(), 16, box.height()), ink, 13)
    if segment.label != lane.title and box.width() > 8 * min(len(segment.label), 11) + 14:
        draw_text(painter, box.adjusted(19 if glyph else 8, 0, 0, 0), segment.label, ink, scale=0.82)
