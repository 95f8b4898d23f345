"""The filter bank: brightness, edges, ridges and texture at five scales."""

from collections.abc import Iterator

import cv2
import numpy as np

from scumble.arrays import Array, Floats
from scumble.tiling import GRID

# (sigma, reduction): wide filters run on a reduced image, so the scales are 0.7, 1.5, 3, 6 and 12 pixels.
LEVELS = ((0.7, 1), (1.5, 1), (1.5, 2), (1.5, 4), (1.5, 8))
FULL = 6 * len(LEVELS) - 2  # responses of a channel; the widest scale has no structure tensor
COLOUR = 2 * len(LEVELS)  # responses of Lab's a and b, which carry little detail


def filter_count(channels: int) -> int:
    return FULL + 2 * COLOUR if channels == 3 else FULL * channels


def planes(image: Floats) -> Floats:
    """Normalised (H, W, C) pixels as (C, H, W), in Lab if there are three channels."""
    if image.shape[2] == 3:
        image = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), np.float32) / np.float32(100)
    return np.ascontiguousarray(image.transpose(2, 0, 1))


def blur(plane: Array, sigma: float) -> Array:
    side = 2 * round(3 * sigma) + 1
    return cv2.GaussianBlur(plane, (side, side), sigma)


def filter_bank(channels: Floats) -> Floats:
    """(F, H, W) float32 responses to the result of `planes`, with H and W rounded up to the pyramid's grid."""
    count, height, width = channels.shape
    padded = np.pad(channels, [(0, 0), (0, -height % GRID), (0, -width % GRID)], mode="symmetric")
    size = padded.shape[:0:-1]
    bank = np.empty((filter_count(count), *padded.shape[1:]), np.float32)
    slots = iter(bank)
    for index, plane in enumerate(padded):
        for sigma, reduction in LEVELS:
            if reduction > 1:
                plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            detailed = count != 3 or index == 0
            for response in _responses(plane, sigma, detailed, detailed and reduction < GRID):
                cv2.resize(response, size, next(slots))
    return bank


def _responses(plane: Array, sigma: float, ridges: bool, texture: bool) -> Iterator[Array]:
    smooth = blur(plane, sigma)
    dx, dy = (cv2.Sobel(smooth, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    yield smooth
    yield cv2.magnitude(dx, dy)
    if ridges:
        xx, yy = (cv2.Sobel(smooth, -1, *order, ksize=1) for order in ((2, 0), (0, 2)))
        yield from _eigenvalues(xx, cv2.Sobel(dx, -1, 0, 1, ksize=1, scale=0.25), yy)
    if texture:
        tensor = [blur(product, 2 * sigma) for product in (dx * dx, dx * dy, dy * dy)]
        yield from (np.sqrt(np.abs(value)) for value in _eigenvalues(*tensor))


def _eigenvalues(xx: Array, xy: Array, yy: Array) -> tuple[Array, Array]:
    mean, radius = cv2.addWeighted(xx, 0.5, yy, 0.5, 0), cv2.magnitude(cv2.addWeighted(xx, 0.5, yy, -0.5, 0), xy)
    return mean + radius, mean - radius
