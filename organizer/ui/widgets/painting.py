"""Drawing that the timeline and the lists share."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QTextCharFormat, QTextLayout

from organizer.ui.core.wording import units
from organizer.ui.widgets import icons
from organizer.ui.widgets.theme import colours, ink_on

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_MIDDLE, _END = Qt.TextElideMode.ElideMiddle, Qt.TextElideMode.ElideRight


def packed(palette: Sequence[QColor]) -> np.ndarray:
    return np.array([colour.rgba() for colour in palette], np.uint32)


def with_opacity(pixels: np.ndarray, opacity: np.ndarray | float) -> np.ndarray:
    return pixels & np.uint32(0xFFFFFF) | (255 * np.asarray(opacity)).astype(np.uint32) << np.uint32(24)


def draw_pixels(painter: QPainter, target: QRect | QRectF, pixels: np.ndarray) -> None:
    """Stretch (rows, columns) of ARGB over a rectangle."""
    pixels = np.ascontiguousarray(pixels, np.uint32)
    painter.drawImage(target, QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32))


def draw_text(
    painter: QPainter,
    within: QRect,
    text: str,
    colour: QColor,
    align: Qt.AlignmentFlag = LEFT,
    *,
    scale: float = 1.0,
    bold: bool = False,
    name: bool = False,
    title: bool = False,
) -> int:
    """Draw one line, with an ellipsis if it does not fit, and give the width that it took.

    A file's `name` loses its middle, since names differ at either end. A `title` keeps its last word.
    """
    usual = painter.font()
    if scale != 1 or bold:
        font = QFont(usual)
        font.setPointSizeF(usual.pointSizeF() * scale)
        font.setWeight(QFont.Weight.DemiBold if bold else usual.weight())
        painter.setFont(font)
    metrics, text = painter.fontMetrics(), text.replace("\n", " ")
    if title:
        text = shortened(metrics, text, within.width())
    else:
        text = metrics.elidedText(text, _MIDDLE if name else _END, within.width())
    painter.setPen(colour)
    painter.drawText(within, align, text)
    painter.setFont(usual)
    return metrics.horizontalAdvance(text)


def draw_titled(
    painter: QPainter,
    within: QRect,
    title: str,
    amount: str,
    *,
    scale: float = 1.0,
    bold: bool = False,
    phrase: bool = False,
) -> None:
    """A title with an amount at the right, which gives way if the title would be cut short.

    A `phrase` says most at its start, and so loses its end.
    """
    c, width = colours(), painter.fontMetrics().horizontalAdvance
    if (1.1 if bold else 1) * scale * width(title) + 0.85 * width(amount) + 6 <= within.width():
        draw_text(painter, within, amount, c.muted, RIGHT, scale=0.85)
    draw_text(painter, within, title, c.text, scale=scale, bold=bold, title=not phrase)


def shortened(metrics: QFontMetrics, title: str, width: int) -> str:
    """With its last word whole if that can be: a surname, a year or a number is what tells it from others."""
    if (cut := metrics.elidedText(title, _MIDDLE, width)) == title:
        return title
    start, space, last = title.rpartition(" ")
    start = metrics.elidedText(start, _END, width - metrics.horizontalAdvance(space + last) - 1)
    return start + space + last if start else cut


def wrapped(painter: QPainter, text: str, width: int) -> tuple[str, str]:
    """The line that fits, and the rest."""
    fits = painter.fontMetrics().elidedText(text, _END, width)
    first = text if fits == text else fits[:-1].rpartition(" ")[0] or fits[:-1]
    return first, text[len(first) :].lstrip()


def last_words(metrics: QFontMetrics, text: str, width: int) -> str:
    """The end of a text, from the start of a word. In scripts without spaces, that is any character."""
    fits = metrics.elidedText(text, Qt.TextElideMode.ElideLeft, width)
    kept = fits[1:]
    if fits != text and not text[-len(kept) - 1].isspace() and " " in kept:
        return fits[0] + kept.partition(" ")[2]
    return fits


def draw_marked(painter: QPainter, within: QRect, text: str, marks: Sequence[tuple[int, int]], colour: QColor) -> None:
    """One line, with some parts in bold. Its start gives way if the first of those would be out of sight."""
    metrics, skipped = painter.fontMetrics(), 0
    if marks and metrics.horizontalAdvance(text[: marks[0][1]]) > 0.8 * within.width():
        spare = round(0.9 * within.width()) - metrics.horizontalAdvance(text[marks[0][0] :])
        lead = last_words(metrics, text[: marks[0][0]], max(within.width() // 3, spare))
        skipped = marks[0][0] - len(lead)
        text = lead + text[marks[0][0] :]
    bold, formats = QTextCharFormat(), []
    bold.setFontWeight(QFont.Weight.Bold)
    for start, stop in marks:
        formats.append(part := QTextLayout.FormatRange())
        part.start, part.length, part.format = (
            units(text[: start - skipped]),
            units(text[start - skipped : stop - skipped]),
            bold,
        )
    room = within.width() - sum(stop - start for start, stop in marks) * metrics.averageCharWidth() // 5
    layout = QTextLayout(metrics.elidedText(text, _END, room), painter.font())
    layout.setFormats(formats)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    painter.setPen(colour)
    left = within.left() - line.naturalTextRect().left()
    layout.draw(painter, QPointF(left, within.center().y() + 1 - line.height() / 2))


def draw_pill(
    painter: QPainter, shape: QRect | QRectF, fill: QColor, radius: float, edge: QColor | None = None
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(edge or Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(QRectF(shape).adjusted(0.5, 0.5, -0.5, -0.5) if edge else shape, radius, radius)


def draw_dot(painter: QPainter, within: QRect, colour: QColor, size: int = 9) -> None:
    dot = QRectF(0, 0, size, size)
    dot.moveCenter(QRectF(within).center())
    draw_pill(painter, dot, colour, size / 2)


def draw_avatar(painter: QPainter, square: QRect, person: int, name: str | None) -> None:
    """A person's colour with their initials, or with a figure while they have no name."""
    colour = colours().person(person)
    draw_pill(painter, square, colour, square.width() / 2)
    if name:
        first, *rest = name.split()
        initials = "".join(word[0] for word in (first, *rest[-1:])).upper()
        draw_text(painter, square, initials, ink_on(colour), CENTRE, scale=square.width() / 36, bold=True)
    else:
        icons.draw(painter, "person", square, ink_on(colour), square.width() // 2)
