"""Class colours."""

import colorsys
import functools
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
    table = _default_table().copy() if others else np.zeros((256, 4), np.uint8)
    for class_id, colour in colours.items():
        table[class_id] = ImageColor.getcolor(colour, "RGBA")
    return table


@functools.cache
def _default_table() -> NDArray[np.uint8]:
    return colour_table({class_id: default_colour(class_id) for class_id in range(UNPAINTED)}, others=False)
