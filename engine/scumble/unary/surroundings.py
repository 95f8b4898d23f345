"""A second look at each pixel: which of the classes nearby has its colour.

Strokes run along the middle of regions, so the cues know little of boundaries and let thin classes
spread. But their first guess shows what each class looks like just here, in this image.
"""

import cv2
import numpy as np

from scumble.arrays import Array, Floats
from scumble.features.filters import blur
from scumble.kernels import kernel
from scumble.tiling import GRID

REACH = 12.0  # sigma of the neighbourhood, in pixels
WEIGHT = 0.8
FLOOR = 0.04  # on a class's relative likelihood, so that colour cannot overrule a sure guess
NOISE = 0.4  # added to each variance, as a share of the typical squared difference
LEAK = 0.002  # of every pixel counts for every class, so that an absent class has the colour of all
SCARCE = 0.02  # a class with less of the neighbourhood is believed less


def add_surroundings(scores: Floats, guide: Floats, contrast: float) -> None:
    """Add to (K, H, W) log-scores the likelihood under one Gaussian a class, fitted round each pixel.

    `guide` is (C, H, W), and `contrast` one over its mean squared difference across a few pixels.
    """
    moments = _moments(scores, guide)
    moments += LEAK * moments.sum(0)
    moments = np.array([[blur(plane, REACH / GRID) for plane in planes] for planes in moments])
    count = moments[:, 0]
    means = moments[:, 2:] / count[:, None]
    variance = np.maximum(moments[:, 1] / count - np.square(means).sum(1), 0) + NOISE / contrast
    offset = np.log(count / (count + SCARCE * count.sum(0)) / np.sqrt(variance))

    fits = np.empty_like(scores)
    enlarged = np.empty((len(guide) + 2, count.shape[1] * GRID, count.shape[2] * GRID), np.float32)
    for k, fit in enumerate(fits):
        for plane, target in zip((offset[k], 0.5 / variance[k], *means[k]), enlarged, strict=True):
            cv2.resize(plane.astype(np.float32), target.shape[::-1], target)
        _log_likelihood(enlarged, guide, fit)
    fits -= fits.max(0)
    np.exp(np.maximum(fits, -20, out=fits), out=fits)
    fits += FLOOR
    scores += np.multiply(np.log(fits, out=fits), WEIGHT, out=fits)


@kernel
def _moments(scores: Floats, guide: Floats) -> Array:
    """(K, C + 2, h, w): the count, the sum of squares and the sums of each class's pixels in each square."""
    classes, height, width = scores.shape
    moments = np.zeros((classes, len(guide) + 2, -(-height // GRID), -(-width // GRID)))
    best, peak = np.empty(width, np.int32), np.empty(width, np.float32)
    for y in range(height):
        best[:], peak[:] = 0, -np.inf
        for k in range(classes):
            for x in range(width):
                best[x] = k if scores[k, y, x] > peak[x] else best[x]
                peak[x] = max(peak[x], scores[k, y, x])
        for x in range(width):
            squares = 0.0
            for channel in range(len(guide)):
                squares += float(guide[channel, y, x]) ** 2
                moments[best[x], channel + 2, y // GRID, x // GRID] += guide[channel, y, x]
            moments[best[x], 0, y // GRID, x // GRID] += 1
            moments[best[x], 1, y // GRID, x // GRID] += squares
    return moments


@kernel
def _log_likelihood(gaussian: Floats, guide: Floats, result: Floats) -> None:
    """`gaussian` holds planes of the offset, half the precision and the means."""
    channels, height, width = guide.shape
    for y in range(height):
        row, offset, precision = result[y], gaussian[0, y], gaussian[1, y]
        for x in range(width):
            row[x] = offset[x]
        for channel in range(channels):
            values, means = guide[channel, y], gaussian[channel + 2, y]
            for x in range(width):
                row[x] -= precision[x] * (values[x] - means[x]) * (values[x] - means[x])
