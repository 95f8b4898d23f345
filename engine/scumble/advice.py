"""Where another stroke should help most."""

from typing import NamedTuple

import cv2
import numpy as np

from scumble.arrays import CERTAIN, UNPAINTED, Labels
from scumble.scores import areas
from scumble.tiling import Box

SIDE = 96  # of the region, in pixels
STEP = 4  # pixels between those that are looked at
THIN = 3  # doubt narrower than this many steps is only a boundary, which no stroke would settle
RARITY = 0.5  # doubt counts by this power of the rarity of its class, as mistakes do in mean IoU


class Spot(NamedTuple):
    worth: float
    box: Box


def best_spot(parse: Labels, uncertainty: Labels, labels: Labels) -> Spot:
    """The square with the most doubt that is neither a thin boundary nor beside a stroke."""
    classes = parse[::STEP, ::STEP]
    doubt = uncertainty[::STEP, ::STEP].astype(np.float32) / CERTAIN
    doubt = np.asarray(cv2.morphologyEx(doubt, cv2.MORPH_OPEN, np.ones((THIN, THIN), np.uint8)))
    shares = np.maximum(areas(classes) / classes.size, 0.02)
    doubt *= (shares**-RARITY).astype(np.float32)[classes]
    painted = cv2.erode(labels, np.ones((6 * STEP + 1,) * 2, np.uint8))[::STEP, ::STEP] != UNPAINTED
    doubt[painted] = 0
    worth = cv2.blur(doubt, (SIDE // STEP,) * 2, borderType=cv2.BORDER_CONSTANT)
    centre = np.unravel_index(worth.argmax(), worth.shape)
    top, left = (
        max(0, min(int(at) * STEP - SIDE // 2, size - SIDE)) for at, size in zip(centre, parse.shape, strict=True)
    )
    return Spot(float(worth[centre]), Box(top, left, top + SIDE, left + SIDE).padded(0, parse.shape))
