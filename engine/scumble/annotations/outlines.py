"""Between pixels and outlines. Points are (x, y), and a pixel's corners are whole numbers."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from scumble.arrays import Array, Floats, Mask
from scumble.tiling import Box, Region

FARTHEST = 1e7


def as_points(points: ArrayLike) -> Floats:
    array = np.atleast_2d(np.array(points, float))
    if array.ndim != 2 or array.shape[1] < 2 or not (np.abs(array) < FARTHEST).all():
        raise ValueError("a shape's points are not positions in an image")
    return array[:, :2]


def bounds(points: Floats, margin: int, shape: tuple[int, int]) -> Box:
    (left, top), (right, bottom) = np.floor([points.min(0), points.max(0) + 1]).astype(int).tolist()
    return Box(top, left, bottom, right).padded(margin, shape)


def enclosed(rings: Sequence[Floats], shape: tuple[int, int]) -> Region:
    """The pixels whose centres lie inside an odd number of the rings.

    Pillow and OpenCV also fill the pixels on the outline, so a traced region would not come back the same.
    """
    starts, ends = np.concatenate(rings), np.concatenate([np.roll(ring, -1, 0) for ring in rings])
    box = bounds(starts, 0, shape)
    first, last = np.sort(np.ceil([starts[:, 1] - 0.5, ends[:, 1] - 0.5]), 0).clip(box.top, box.bottom).astype(int)
    edges = np.repeat(np.arange(len(starts)), last - first)
    rows = np.arange(len(edges)) - (np.cumsum(last - first) - last)[edges]
    (x0, y0), (x1, y1) = starts[edges].T, ends[edges].T
    columns = np.ceil(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0) - 0.5).clip(box.left, box.right).astype(int)
    crossings = np.zeros((box.shape[0], box.shape[1] + 1), bool)
    np.logical_xor.at(crossings, (rows - box.top, columns - box.left), True)
    return Region(box, np.logical_xor.accumulate(crossings, 1)[:, :-1])


def along(points: Floats, width: int, shape: tuple[int, int]) -> Region:
    """A line through the points, or a dot on a lone one."""
    box = bounds(points, width, shape)
    mask = np.zeros(box.shape, np.uint8)
    if box.area:
        path = np.floor(points - (box.left, box.top)).astype(np.int32)
        cv2.polylines(mask, [np.vstack([path, path[-1:]])], False, (1,), width)
    return Region(box, mask.view(bool))


def trace(mask: Mask) -> Iterator[list[Array]]:
    """For each 4-connected region, its closed outline and then those of its holes, along the pixels' edges."""
    count, regions, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    for region in range(1, count):
        left, top, width, height = stats[region, :4].tolist()
        # At twice the size, the pixels of a contour round to the corners of the original ones.
        doubled = (regions[top : top + height, left : left + width] == region).repeat(2, 0).repeat(2, 1)
        contours, links = cv2.findContours(doubled.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        rings = [(contours[index][:, 0] + 1) // 2 + (left, top) for index in np.argsort(links[0, :, 3])]
        rings = [ring[(ring != np.roll(ring, 1, 0)).any(1)] for ring in rings]
        yield [np.vstack([ring, ring[:1]]) for ring in rings]
