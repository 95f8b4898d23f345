"""The light and the dark look."""

import functools
from importlib.resources import files
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QSize
from PySide6.QtGui import QColor, QIcon, QImageReader, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

RESOURCES = files("scumble_resources")
ACCENT = "#2f6ea5"


class Theme(NamedTuple):
    ink: str
    faint: str
    window: str
    base: str
    button: str
    pressed: str
    backdrop: str
    notice: str


DARK = Theme("#e4e6ea", "#858a93", "#2c2f35", "#24272c", "#363a41", "#4b525d", "#1b1d21", "#5c4716")
LIGHT = Theme("#22252a", "#8b9099", "#eff0f2", "#ffffff", "#e4e6ea", "#c9d6e6", "#d5d8dd", "#fbe7b2")


def apply_theme(theme: Theme, window: QWidget) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    colours = {role.Base: theme.base, role.Shadow: theme.backdrop, role.Highlight: ACCENT}
    for part, colour in {**colours, role.HighlightedText: "white", role.PlaceholderText: theme.faint}.items():
        palette.setColor(part, QColor(colour))
    for part in (role.ButtonText, role.Text, role.WindowText):
        palette.setColor(part, QColor(theme.ink))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.faint))
    QApplication.setPalette(palette)
    sheet = Template(RESOURCES.joinpath("theme.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(theme._asdict(), accent=ACCENT))


@functools.cache
def drawing(name: str, ink: str) -> QPixmap:
    """An icon, large enough to be sharp on any screen."""
    source = RESOURCES.joinpath("icons", f"{name}.svg").read_bytes().replace(b"currentColor", ink.encode())
    buffer = QBuffer()
    buffer.setData(QByteArray(source))
    reader = QImageReader(buffer, QByteArray(b"svg"))
    reader.setScaledSize(QSize(72, 72) * (4 if name == "scumble" else 1))
    return QPixmap.fromImage(reader.read())


def icon(name: str, ink: str) -> QIcon:
    return QIcon(drawing(name, ink))


def untinted(picture: QPixmap) -> QIcon:
    """An icon that keeps its colours when its row is selected, since they stand for classes."""
    result = QIcon(picture)
    result.addPixmap(picture, QIcon.Mode.Selected)
    return result
