"""Class colours."""

import colorsys
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from scumble.arrays import UNPAINTED

# Okabe and Ito's colours, which colour-blind people can tell apart.
FIRST = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00")


def default_colour(class_id: int) -> str:
    if class_id < len(FIRST):
        return FIRST[class_id]
    rgb = colorsys.hsv_to_rgb(class_id * 0.618 % 1, (0.9, 0.5)[class_id % 2], (0.95, 0.75, 0.55)[class_id % 3])
    return "#" + bytes(round(255 * part) for part in rgb).hex()


def colour_table(colours: Mapping[int, str], others: bool = True) -> NDArray[np.uint8]:
    """(256, 4) RGBA by class id. Unpainted is clear; so are the ids not in `colours`, without `others`."""
    table = np.zeros((256, 4), np.uint8)
    for class_id in range(UNPAINTED) if others else colours:
        table[class_id] = ImageColor.getcolor(colours.get(class_id) or default_colour(class_id), "RGBA")
    return table
