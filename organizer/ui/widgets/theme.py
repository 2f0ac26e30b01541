"""The light and dark themes.

Data colours start from Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
Nothing is told by colour alone: lanes have names, and emotions have faces.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

import organizer.resources as resources
from organizer.ui.core.hues import hue_of

ICONS = Path(resources.__file__).parent / "icons"


@dataclass(frozen=True)
class Colours:
    window: QColor
    base: QColor
    raised: QColor
    line: QColor
    text: QColor
    muted: QColor
    accent: QColor
    on_accent: QColor
    chosen: QColor
    warning: QColor
    classes: Mapping[str, QColor]
    emotions: Mapping[str, QColor]
    wheel: tuple[QColor, ...]
    spare: tuple[QColor, ...]
    """For the speakers of a recording who would otherwise share a colour."""

    def class_colour(self, label: str) -> QColor:
        return self.classes.get(label, self.muted)

    def series(self, number: int) -> QColor:
        """The colour of a numbered thing, such as a group."""
        return self.wheel[number % len(self.wheel)]

    def person(self, person: int | None) -> QColor:
        return self.muted if person is None else (self.wheel + self.spare)[hue_of(person, _moved)]

    def of(self, track: str, label: str, person: int | None = None) -> QColor:
        """The colour of a segment, the same in every view."""
        if track == "speaker":
            return self.person(person)
        if track == "emotion":
            return self.emotions.get(label, self.muted)
        return self.classes.get(label) or self.series(zlib.crc32(label.encode()))


def _named(**codes: str) -> dict[str, QColor]:
    return {name: QColor(code) for name, code in codes.items()}


def _listed(codes: str) -> tuple[QColor, ...]:
    return tuple(map(QColor, codes.split()))


LIGHT = Colours(
    **_named(window="#f3f4f7", base="#ffffff", raised="#e9ebf0", line="#d9dce3", text="#1c2029", muted="#5f6675"),
    **_named(accent="#2f5fd0", on_accent="#ffffff", chosen="#dfe8fc", warning="#a84a00"),
    classes=_named(silence="#c9cdd6", speech="#1b75bb", music="#e69f00", environment="#00a07a"),
    emotions=_named(neutral="#c9cdd6", happy="#e0b400", sad="#3f8fd2", angry="#c8401a"),
    wheel=tuple(map(QColor, ("#6b5bd2", "#d55e00", "#0f8f8f", "#c2588f", "#7d8a1e", "#2f7fc1", "#8c5a3c", "#b08400"))),
    spare=_listed("#c4162f #1e9e3e #17307a #b01fc4 #55616e #0b5236 #73163f #f07f86 #4bb8e8 #4a4310 #b198e6 #74c48f"),
)
DARK = Colours(
    **_named(window="#15171c", base="#1d2027", raised="#2a2e38", line="#323743", text="#e7e9ee", muted="#9ba2b1"),
    **_named(accent="#7ca5ff", on_accent="#10131a", chosen="#2a3857", warning="#f2a65a"),
    classes=_named(silence="#474d5b", speech="#56a9f0", music="#f0b040", environment="#2fb58c"),
    emotions=_named(neutral="#474d5b", happy="#f0dc50", sad="#62aef0", angry="#f0704a"),
    wheel=tuple(map(QColor, ("#a396f5", "#f08c4a", "#45c4c0", "#e58fbb", "#b5c24f", "#6db4ee", "#c99c7a", "#e3cf7a"))),
    spare=_listed("#f2505d #45d45e #4f74f2 #d95af0 #8793a1 #2f9463 #b85478 #ffcfc2 #c4f0fa #96853a #e3d0ff #c2f5b8"),
)
_current = LIGHT
_moved: Mapping[int, int] = {}


def colours() -> Colours:
    return _current


def use_hues(moved: Mapping[int, int]) -> None:
    """Those of the open library, from `hues.told_apart`."""
    global _moved
    _moved = moved


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def ink_on(colour: QColor) -> QColor:
    """Near-black or white, whichever reads better on a colour."""
    luma = 0.299 * colour.red() + 0.587 * colour.green() + 0.114 * colour.blue()
    return DARK.on_accent if luma > 135 else LIGHT.on_accent


def apply(name: str) -> None:
    """Use the "light", "dark" or "system" theme throughout the application."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if name == "system" else name == "dark"
    _current = DARK if dark else LIGHT
    codes = {
        field.name: value.name()
        for field in fields(Colours)
        if isinstance(value := getattr(_current, field.name), QColor)
    }
    sheet = Template((ICONS / "style.qss").read_text(encoding="utf-8"))
    if (filled := sheet.substitute(codes, icons=ICONS.as_posix(), tick=LIGHT.accent.name())) != app.styleSheet():
        app.setPalette(_palette(_current))
        app.setStyleSheet(filled)


def _palette(c: Colours) -> QPalette:
    palette, role = QPalette(c.raised, c.window), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), c.base),
        ((role.AlternateBase,), c.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText), c.text),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight,), c.chosen),
        ((role.Accent, role.Link), c.accent),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(c.muted, 0.6))
    return palette
