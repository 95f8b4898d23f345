"""The pixels that the fill, polygon and smart tools choose."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from scumble.arrays import Array, Labels
from scumble.features.tile import Tile
from scumble.tiling import Box, Region
from scumble_app.brush import Point

SMART_REACH = 3  # brush widths that the smart brush may spread
SMART_BOUNDS = (16, 96)  # pixels


def connected(layer: Labels, y: int, x: int) -> Region:
    """The pixels joined to one through its own value. A diagonal outline holds, since steps are not diagonal."""
    mask = np.zeros((layer.shape[0] + 2, layer.shape[1] + 2), np.uint8)
    flags = 4 | cv2.FLOODFILL_MASK_ONLY | 1 << 8
    *_, (left, top, width, height) = cv2.floodFill(layer, mask, (x, y), (0,), (0,), (0,), flags)
    box = Box(top, left, top + height, left + width)
    return Region(box, mask[1:-1, 1:-1][box.slices].view(bool))


def polygon(corners: Sequence[Point], shape: tuple[int, ...]) -> Region:
    points = np.floor(corners).astype(np.int32)
    box = Box(*points.min(0).tolist(), *(points.max(0) + 1).tolist()).padded(0, shape)
    mask = np.zeros(box.shape, np.uint8)
    if box.area:
        cv2.fillPoly(mask, [np.ascontiguousarray(points[:, ::-1])], (1,), offset=(-box.left, -box.top))
    return Region(box, mask.view(bool))


class SmartBrush:
    """Paints the segments that the pointer passes through, within a few brush widths of it."""

    def __init__(self, picture: Array, width: float) -> None:
        self._picture = picture
        self._reach = int(np.clip(SMART_REACH * width, *SMART_BOUNDS))
        self._last: Point | None = None
        # Rows from all over the image, so that a flat area is not taken for one full of edges.
        rows = picture[:: max(1, len(picture) // 16), :2048].reshape(1, -1, 3)
        self._contrast = 1 / max(Tile(rows.astype(np.float32) / 255).differences()[0], 1e-6)

    def extend(self, point: Point) -> Iterator[Region]:
        start, self._last = self._last or point, point
        path = np.floor(np.linspace(start, point, math.ceil(math.dist(start, point)) + 1)).astype(int)
        path = path[((path >= 0) & (path < self._picture.shape[:2])).all(1)]
        for first in range(0, len(path), self._reach):
            yield self._dab(path[first : first + self._reach])

    def _dab(self, path: Array) -> Region:
        from scumble.crf.energy import LINK_CONTRAST, links
        from scumble.crf.segments import segment

        box = Box(*path.min(0).tolist(), *(path.max(0) + 1).tolist()).padded(self._reach, self._picture.shape)
        guide = Tile(self._picture[box.slices].astype(np.float32) / 255).guide
        segments = segment(*links(guide, LINK_CONTRAST * self._contrast))
        touched = tuple((path - (box.top, box.left)).T)
        elsewhere = np.ones(box.shape, np.uint8)
        elsewhere[touched] = 0
        near = cv2.distanceTransform(elsewhere, cv2.DIST_L2, 5) <= self._reach
        return Region(box, near & np.isin(segments, segments[touched]))
