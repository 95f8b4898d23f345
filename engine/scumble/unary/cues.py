"""The fitted cues, and the unary costs that they give a tile."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats
from scumble.features.filters import blur, filter_bank, planes
from scumble.unary.forest import Forest, predict
from scumble.unary.surroundings import add_surroundings
from scumble.unary.upsample import upsample

FOREST_FLOOR = 0.02  # added to a probability, so that no one cue can veto a class
DEEP_FLOOR = 0.001
FAR = 4  # pixels across which the upsampling's contrast is measured


class Cues(NamedTuple):
    forest: Forest
    forest_weight: float
    head: Floats  # (views, DEPTH + 1, K), cue weights included; no views without the deep cue
    head_weights: tuple[float, ...]  # those cue weights: view by view, one for each of HEADS


class Contrast(NamedTuple):
    """One over the training images' mean squared difference, between neighbours and FAR pixels apart."""

    near: float
    far: float


@dataclass
class Tile:
    """Normalised pixels, with what is derived from them computed at most once."""

    pixels: Floats

    @functools.cached_property
    def planes(self) -> Floats:
        return planes(self.pixels)

    @functools.cached_property
    def guide(self) -> Floats:
        return np.array([blur(plane, 0.7) for plane in self.planes])

    @functools.cached_property
    def filters(self) -> Floats:
        return filter_bank(self.planes)

    def differences(self) -> Floats:
        """Mean squared differences at the two distances of `Contrast`."""
        rows, columns = self.guide[:, ::4], self.guide[:, :, ::4].swapaxes(1, 2)
        pairs = [[lines[..., gap:] - lines[..., :-gap] for lines in (rows, columns)] for gap in (1, FAR)]
        sums = [sum(np.square(d).sum() for d in pair) / max(1, sum(d[0].size for d in pair)) for pair in pairs]
        return np.array(sums)


def forest_scores(forest: Forest, features: Floats) -> Floats:
    scores = predict(forest, features)
    scores += FOREST_FLOOR
    return np.log(scores, out=scores)


def unary_costs(cues: Cues, tile: Tile, scores: Floats | None, patch: int, contrast: Contrast) -> Floats:
    """(H, W, K) costs, 0 for each pixel's likeliest class. `scores` are the tile's `PatchScores`."""
    height, width = tile.pixels.shape[:2]
    total = np.zeros((cues.head.shape[2], height, width), np.float32)
    if scores is not None:
        odds = np.exp(scores - scores.max(0))
        total = upsample(odds / odds.sum(0) + np.float32(DEEP_FLOOR), patch, tile.guide, contrast.far)
        np.log(total, out=total)
    if cues.forest_weight:
        total += np.float32(cues.forest_weight) * forest_scores(cues.forest, tile.filters)[:, :height, :width]
    add_surroundings(total, tile.guide, contrast.far)
    return np.ascontiguousarray((total.max(0) - total).transpose(1, 2, 0))
