"""A part of an image, and what every cue derives from it."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Floats
from scumble.features.exposure import Levels
from scumble.features.filters import blur, filter_bank, planes
from scumble.tiling import Box, whole

FAR = 4  # pixels across which the upsampling's contrast is measured


class Contrast(NamedTuple):
    """One over the training images' mean squared difference, between neighbours and FAR pixels apart."""

    near: float
    far: float


@dataclass
class Tile:
    """Normalised pixels, with what is derived from them computed at most once."""

    pixels: Floats
    frame: Box | None = None  # the whole image, in the tile's coordinates, if the tile is not all of it

    @functools.cached_property
    def planes(self) -> Floats:
        return planes(self.pixels)

    @functools.cached_property
    def guide(self) -> Floats:
        return np.array([blur(plane, 0.7) for plane in self.planes])

    @functools.cached_property
    def filters(self) -> Floats:
        return filter_bank(self.planes)

    def part(self, box: Box) -> "Tile":
        return Tile(self.pixels[box.slices], (self.frame or whole(self.pixels.shape)).within(box))

    def differences(self) -> Floats:
        """Mean squared differences at the two distances of `Contrast`."""
        rows, columns = self.guide[:, ::4], self.guide[:, :, ::4].swapaxes(1, 2)
        pairs = [[lines[..., gap:] - lines[..., :-gap] for lines in (rows, columns)] for gap in (1, FAR)]
        sums = [sum(np.square(d).sum() for d in pair) / max(1, sum(d[0].size for d in pair)) for pair in pairs]
        return np.array(sums)


class Crop(NamedTuple):
    """A tile as it travels to a worker: at the image's own depth, which is usually smaller."""

    pixels: Array
    levels: Levels
    frame: Box

    @classmethod
    def of(cls, image: Array, levels: Levels, box: Box) -> "Crop":
        return cls(image[box.slices], levels, whole(image.shape).within(box))

    def tile(self) -> Tile:
        return Tile(self.levels.apply(self.pixels), self.frame)
