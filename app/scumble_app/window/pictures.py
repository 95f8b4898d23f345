"""Arrays as pictures for the screen."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage

from scumble.arrays import Array, Labels
from scumble.features.exposure import own_levels
from scumble.palette import FIRST, colour_table
from scumble.tiling import tiles

Picture = NDArray[np.uint8]
"""(H, W, 3) RGB."""


def picture_of(image: Array) -> Picture:
    """Raw pixels stretched to be visible. Channels that are not RGB are tinted and added up."""
    channels = image.shape[2]
    levels = own_levels(image)
    tints = np.eye(3) if channels == 3 else np.ones((1, 3))
    if channels not in (1, 3):
        tints = colour_table({k: FIRST[k % len(FIRST)] for k in range(channels)})[:channels, :3] / 255
        tints /= max(1, channels / 3)
    picture = np.empty((*image.shape[:2], 3), np.uint8)
    for box in tiles(image.shape, 512):
        mixed = np.einsum("yxc,cd->yxd", levels.apply(image[box.slices]).clip(0, 1), tints.astype(np.float32))
        picture[box.slices] = (mixed * 255 + 0.5).clip(0, 255)
    return picture


def argb_table(colours: Mapping[int, str]) -> list[int]:
    """Qt's colour table for class ids. Ids without a colour are clear."""
    return list(colour_table(colours, others=False)[:, [3, 0, 1, 2]].copy().view(">u4").ravel().tolist())


def to_qimage(array: Picture | Labels, table: list[int] | None = None) -> QImage:
    """A copy of an RGB picture, or of class ids in the colours of `table`."""
    array = np.ascontiguousarray(array)
    layout = QImage.Format.Format_RGB888 if table is None else QImage.Format.Format_Indexed8
    image = QImage(array.data, array.shape[1], array.shape[0], array.strides[0], layout)
    if table is not None:
        image.setColorTable(table)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
