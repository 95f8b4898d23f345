"""Where another stroke should help most."""

from typing import NamedTuple

import cv2
import numpy as np

from scumble.arrays import CERTAIN, UNPAINTED, Array, Labels
from scumble.scores import present
from scumble.tiling import Box

SIDE = 96  # of the region, in pixels
STEP = 4  # pixels between those that are looked at
THIN = 3  # doubt narrower than this many steps is only a boundary, which no stroke would settle
FLOOR = 0.01  # of doubt everywhere, so that a model that is sure of all still has advice
PLENTY = 1000  # painted pixels, beyond which an image has less and less to teach


class Spot(NamedTuple):
    worth: float
    box: Box


def best_spot(parse: Labels, uncertainty: Labels, labels: Labels) -> Spot:
    """The square with the most doubt that is neither a thin boundary nor beside a stroke.

    A square where classes meet counts for more, and an image with much paint for less.
    """

    def mean(values: Array) -> Array:
        return cv2.blur(values.astype(np.float32), (SIDE // STEP,) * 2, borderType=cv2.BORDER_CONSTANT).clip(0)

    classes = parse[::STEP, ::STEP]
    doubt = cv2.morphologyEx(uncertainty[::STEP, ::STEP], cv2.MORPH_OPEN, np.ones((THIN, THIN), np.uint8))
    free = cv2.erode(labels, np.ones((12 * STEP + 1,) * 2, np.uint8))[::STEP, ::STEP] == UNPAINTED
    variety = sum(np.sqrt(mean(classes == k)) for k in present(classes)) ** 2
    worth = (
        mean((doubt / CERTAIN + FLOOR) * free) * variety / np.sqrt(1 + np.count_nonzero(labels != UNPAINTED) / PLENTY)
    )
    centre = np.unravel_index(worth.argmax(), worth.shape)
    top, left = (
        max(0, min(int(at) * STEP - SIDE // 2, size - SIDE)) for at, size in zip(centre, parse.shape, strict=True)
    )
    return Spot(float(worth[centre]), Box(top, left, top + SIDE, left + SIDE).padded(0, parse.shape))
