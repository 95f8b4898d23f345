"""The sets of features that a forest, or a marginal learner, can read."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats
from scumble.features import descriptors
from scumble.features.filters import filter_count
from scumble.features.tile import Tile

# Those that need no fitting: the function, and the number of its features.
FIXED = {"quadratic-rgb": (descriptors.quadratic_rgb, 10), "sinusoid-hog": (descriptors.sinusoid_hog, 100)}


class Bank(NamedTuple):
    name: str = "filters"
    textons: Floats = np.zeros((0, descriptors.TEXTONS), np.float32)

    @property
    def stride(self) -> int:
        """Pixels between the points that are described."""
        return descriptors.STRIDE if self.name == "texton-sift" else 1

    def size(self, channels: int) -> int:
        if self.name == "texton-sift":
            return len(descriptors.WINDOWS) * (descriptors.TEXTONS + channels) + 128
        return FIXED[self.name][1] if self.name in FIXED else filter_count(channels)

    def floats(self, channels: int) -> int:
        """Held for each pixel of a tile."""
        return max(filter_count(channels), self.size(channels) // self.stride**2)

    def of(self, tile: Tile) -> Floats:
        """(F, h, w), which covers the tile and may reach a little past it."""
        if self.name == "texton-sift":
            return descriptors.texton_sift(tile, self.textons)
        return FIXED[self.name][0](tile) if self.name in FIXED else tile.filters
