"""Edge features for the marginal learners. They take few values, so an edge is stored as the number of its kind."""

import itertools

import cv2
import numpy as np

from scumble.arrays import Floats, Labels
from scumble.features.tile import Contrast, Tile

ABSENT = 0  # the kind whose features are all 0, which cuts the edge
LEVELS = 32
THRESHOLDS = np.geomspace(0.05, 25, 10)  # on a squared difference, as a share of its mean


def edge_features(bank: str) -> Floats:
    """(kinds, G): a constant and the contrast, or for `sinusoid-hog` the 42 thresholds and constants.

    All but the constants are less their typical value, so that a class's bias stays with its pixels.
    """
    if bank != "sinusoid-hog":
        return np.array([[0, 0], *([1, level] for level in np.linspace(0, 1, LEVELS) - 0.25)])
    steps = np.tri(len(THRESHOLDS) + 1, len(THRESHOLDS), -1) - 1 / (1 + 4 * THRESHOLDS)
    one_way = np.array([[1, *colour, *gradient] for colour, gradient in itertools.product(steps, repeat=2)])
    return np.vstack([np.zeros(2 * one_way.shape[1]), np.kron(np.eye(2), one_way)])


def edge_kinds(bank: str, tile: Tile, contrast: Contrast) -> Labels:
    """(2, H, W): the row of `edge_features` for the edge to the right of each pixel, and for the one below."""
    guide, kinds = tile.guide, []
    slopes = sum(np.square(cv2.Sobel(plane, -1, *o, scale=1 / 8)) for plane in guide for o in ((1, 0), (0, 1)))
    for direction, axis in enumerate((2, 1)):
        difference = contrast.near * np.square(np.roll(guide, -1, axis) - guide).sum(0)
        if bank == "sinusoid-hog":
            gradient = contrast.near * np.maximum(np.roll(slopes, -1, axis - 1), slopes) / 2
            levels = (direction, *(np.searchsorted(THRESHOLDS, each) for each in (difference, gradient)))
            kinds.append(np.ravel_multi_index(levels, (2, *[len(THRESHOLDS) + 1] * 2)))
        else:
            kinds.append(np.rint((LEVELS - 1) * difference / (1 + difference)))
    return np.array(kinds, np.uint8) + np.uint8(1)
