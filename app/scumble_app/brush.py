"""One drag of the brush, or one use of any other tool."""

import math
from collections.abc import Collection

import numpy as np

from scumble.arrays import Labels, Mask
from scumble.project.catalogue import ImageEntry
from scumble.project.labels import TILE, Change
from scumble.tiling import Box, squares

Point = tuple[float, float]  # (y, x) in image pixels; a pixel's centre is at .5


class Stroke:
    """Paints into `labels` as it goes, and remembers what was there, tile by tile. `protected` classes stay."""

    def __init__(
        self, image: ImageEntry, labels: Labels, value: int, width: float = 1, protected: Collection[int] = ()
    ) -> None:
        self.value, self._protected = value, list(protected)
        self._image, self._labels = image, labels
        self._radius = max(width / 2, 0.501)
        self._last: Point | None = None
        self._tiles: dict[Box, tuple[Mask, Labels]] = {}

    def extend(self, point: Point) -> None:
        """Paint the whole way from the last point, so that a fast drag leaves no gaps."""
        point = (math.floor(point[0]) + 0.5, math.floor(point[1]) + 0.5)
        (y0, x0), (y1, x1), self._last = self._last or point, point, point
        bounds = Box(int(min(y0, y1)), int(min(x0, x1)), int(max(y0, y1)) + 1, int(max(x0, x1)) + 1)
        bounds = bounds.padded(math.ceil(self._radius), self._labels.shape)
        for tile in squares(bounds, TILE, self._labels.shape):
            box = tile.overlap(bounds)
            y = np.arange(box.top, box.bottom)[:, None] + 0.5 - y0
            x = np.arange(box.left, box.right) + 0.5 - x0
            along = np.clip((y * (y1 - y0) + x * (x1 - x0)) / max((y1 - y0) ** 2 + (x1 - x0) ** 2, 1), 0, 1)
            self.cover(box, (y - along * (y1 - y0)) ** 2 + (x - along * (x1 - x0)) ** 2 <= self._radius**2)

    def cover(self, box: Box, mask: Mask) -> None:
        for tile in squares(box, TILE, self._labels.shape):
            shared = tile.overlap(box)
            covered, part = mask[shared.within(box).slices], self._labels[shared.slices]
            if self._protected:
                covered = covered & ~np.isin(part, self._protected)
            if not covered.any():
                continue
            if tile not in self._tiles:
                self._tiles[tile] = np.zeros(tile.shape, bool), self._labels[tile.slices].copy()
            self._tiles[tile][0][shared.within(tile).slices] |= covered
            part[covered] = self.value

    def lift(self) -> list[Change]:
        """Take the paint off again and return it as changes, to be applied like any others."""
        changes = []
        for tile, (covered, before) in self._tiles.items():
            self._labels[tile.slices] = before
            if count := int((mask := covered & (before != self.value)).sum()):
                changes.append(Change(self._image, tile, mask, np.full(count, self.value, np.uint8)))
        return changes
