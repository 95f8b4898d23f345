"""Arrays as pictures for the screen.

A frame samples each layer at the screen's own pixels, so its cost follows the screen, not the image.
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from scumble.arrays import UNPAINTED, Array, Labels
from scumble.display import Picture
from scumble.palette import colour_table
from scumble_app.window.viewport import Viewport

LONGEST = 32_000  # pixels along a side that OpenCV can warp


class Coat(NamedTuple):
    """A layer over the image."""

    layer: Labels
    table: list[int]  # a colour for each value
    opacity: float = 1.0
    outline: bool = False
    against: Labels | None = None  # if given, only pixels that differ from it are drawn


def argb_table(colours: Mapping[int, str]) -> list[int]:
    """Qt's colour table for class ids. Ids without a colour are clear."""
    return list(colour_table(colours, others=False)[:, [3, 0, 1, 2]].copy().view(">u4").ravel().tolist())


def flat_table(colour: int) -> list[int]:
    return [colour] * UNPAINTED + [0]


def heat_table() -> list[int]:
    ramp = cv2.applyColorMap(np.arange(UNPAINTED, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)
    return [*cv2.cvtColor(ramp, cv2.COLOR_BGR2BGRA).view("<u4").ravel().tolist(), 0]


def to_qimage(array: Picture | Labels, table: list[int] | None = None) -> QImage:
    """A copy of an RGB picture, or of class ids in the colours of `table`."""
    array = np.ascontiguousarray(array)
    layout = QImage.Format.Format_RGB888 if table is None else QImage.Format.Format_Indexed8
    image = QImage(array.data, array.shape[1], array.shape[0], array.strides[0], layout)
    if table is None:
        return image.convertToFormat(QImage.Format.Format_RGB32)
    image.setColorTable(table)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def draw(painter: QPainter, area: QRect, viewport: Viewport, picture: Picture, coats: list[Coat]) -> None:
    ratio = painter.device().devicePixelRatioF()
    bounds = QRectF(viewport.origin, viewport.to_canvas(*picture.shape[:2]))
    # A rim past the area, so that outlines do not depend on what is being redrawn.
    wanted = QRectF(area.adjusted(-2, -2, 2, 2)).intersected(bounds)
    dots = QRectF(wanted.topLeft() * ratio, wanted.size() * ratio).toAlignedRect()
    target = QRectF(dots.x() / ratio, dots.y() / ratio, dots.width() / ratio, dots.height() / ratio)
    box = viewport.box_of(target)
    if wanted.isEmpty() or not box.area:
        return
    stride = max(box.shape) // LONGEST + 1
    step, (top, left) = 1 / (viewport.zoom * ratio), viewport.to_image(target.topLeft())
    matrix = np.array([[step, 0, left - box.left + (step - 1) / 2], [0, step, top - box.top + (step - 1) / 2]]) / stride

    def sample(layer: Array, method: int = cv2.INTER_NEAREST) -> Array:
        part, size = layer[box.slices][::stride, ::stride], (dots.width(), dots.height())
        return cv2.warpAffine(part, matrix, size, None, method | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE)

    painter.save()
    painter.drawImage(target, to_qimage(sample(picture, cv2.INTER_LINEAR if 1 / 3 < step < 2 else cv2.INTER_NEAREST)))
    for coat in (coat for coat in coats if coat.opacity):
        values = sample(coat.layer)
        if coat.against is not None:
            other = sample(coat.against)
            values |= ((values == other) | (other == UNPAINTED)).view(np.uint8) * np.uint8(UNPAINTED)
        if coat.outline:
            inside = cv2.morphologyEx(values, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
            values |= inside.view(np.uint8) * np.uint8(UNPAINTED)
        painter.setOpacity(coat.opacity)
        painter.drawImage(target, to_qimage(values, coat.table))
    painter.restore()
