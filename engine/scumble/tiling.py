"""Boxes, and the ways that an image is cut into them."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Ints, Mask

GRID = 8  # tiles start on this grid, so that the filters' pyramid is the same in every tile
MARGIN = 48  # context round a tile: the reach of the widest filter
SIDE = 1024
LARGE = 4_000_000  # pixels from which an image keeps all the workers busy by itself, and is too slow to preview
TILE_VALUES = 64 << 20  # floats that a tile may hold


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def area(self) -> int:
        return self.shape[0] * self.shape[1]

    def padded(self, margin: int, shape: tuple[int, ...]) -> "Box":
        """Grown on each side, but not past an image of `shape`."""
        grown = Box(self.top - margin, self.left - margin, self.bottom + margin, self.right + margin)
        return grown.overlap(Box(0, 0, shape[0], shape[1]))

    def overlap(self, other: "Box") -> "Box":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Box(top, left, max(top, bottom), max(left, right))

    def distance(self, other: "Box") -> float:
        """Between the centres."""
        top, left, bottom, right = (a - b for a, b in zip(self, other, strict=True))
        return math.hypot(top + bottom, left + right) / 2

    def within(self, outer: "Box") -> "Box":
        """In coordinates whose origin is the corner of `outer`."""
        y, x = outer.top, outer.left
        return Box(self.top - y, self.left - x, self.bottom - y, self.right - x)

    def in_units(self, size: int) -> "Box":
        """The squares of `size` pixels that the box touches."""
        return Box(self.top // size, self.left // size, -(-self.bottom // size), -(-self.right // size))

    def scaled(self, size: int) -> "Box":
        return Box(*(edge * size for edge in self))

    def holds(self, ys: Ints, xs: Ints) -> Array:
        return (ys >= self.top) & (ys < self.bottom) & (xs >= self.left) & (xs < self.right)


class Region(NamedTuple):
    box: Box
    mask: Mask


def whole(shape: tuple[int, ...]) -> Box:
    return Box(0, 0, shape[0], shape[1])


def tile_side(values_per_pixel: int) -> int:
    """The largest tile that keeps a worker's memory bounded."""
    return int(np.clip(np.sqrt(TILE_VALUES / values_per_pixel) - 2 * MARGIN, 128, SIDE))


def tiles(shape: tuple[int, ...], side: int) -> list[Box]:
    """Cut an image into boxes of nearly equal size, none much larger than `side`."""
    spans = []
    for length in shape[:2]:
        count = -(-length // side)
        spans.append(pairwise([*(i * length // count // GRID * GRID for i in range(count)), length]))
    return [Box(top, left, bottom, right) for (top, bottom), (left, right) in product(*spans)]


def squares(box: Box, side: int, shape: tuple[int, ...]) -> list[Box]:
    """The squares of a fixed grid that `box` touches, clipped to an image of `shape`."""
    units = box.in_units(side)
    corners = product(range(units.top, units.bottom), range(units.left, units.right))
    return [Box(y, x, y + 1, x + 1).scaled(side).padded(0, shape) for y, x in corners]
