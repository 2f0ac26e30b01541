"""Text that has too little room."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter

from organizer.ui.widgets.painting import draw_avatar, last_words, shortened


def test_a_snippet_starts_with_a_whole_word(qtbot):
    metrics, text = QFontMetrics(QFont()), "we had all sailed into the sheltered harbour at "
    leads = {last_words(metrics, text, width) for width in range(40, 600)}
    assert len(leads) > 5 and all(f" {text}".endswith(f" {lead.lstrip('…')}") for lead in leads)
    assert len(last_words(metrics, "港" * 80, 100)) > 2


def test_a_long_name_keeps_its_last_word_where_there_is_room(qtbot):
    metrics, name = QFontMetrics(QFont()), "Professor Maria-Magdalena Oppenheimer"
    whole, last = map(metrics.horizontalAdvance, (name, "P… Oppenheimer"))
    for width in range(30, whole + 20):
        short = shortened(metrics, name, width)
        assert metrics.horizontalAdvance(short) <= width and short.endswith(" Oppenheimer" if width > last + 1 else "r")
    assert short == name


def test_initials_are_those_of_the_first_and_the_last_word(qtbot):
    def avatar(name):
        image = QImage(60, 60, QImage.Format.Format_RGB32)
        image.fill(0)
        with QPainter(image) as painter:
            draw_avatar(painter, QRect(0, 0, 60, 60), 1, name)
        return image

    assert avatar("Anna Maria Lee") == avatar("Anna Lee") != avatar("Anna Maria") != avatar("Anna")
