"""The fitted cues, and the unary costs that they give a tile."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import Array, Floats
from scumble.features import deep
from scumble.features.exposure import Levels
from scumble.features.filters import blur, filter_bank, planes
from scumble.progress import Report, counted, silent
from scumble.tiling import Box, whole
from scumble.unary.forest import Forest, predict
from scumble.unary.surroundings import add_surroundings
from scumble.unary.upsample import upsample
from scumble.workers import Workers

FOREST_FLOOR = 0.02  # added to a probability, so that no one cue can veto a class
DEEP_FLOOR = 0.001
FAR = 4  # pixels across which the upsampling's contrast is measured
CACHED_PIXELS = 24_000_000  # the features of a larger image would push all else out of the cache


class Cues(NamedTuple):
    forest: Forest
    forest_weight: float
    head: Floats  # (views, DEPTH + 1, K), cue weights included; no views without the deep cue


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
    """(H, W, K) costs, 0 for each pixel's likeliest class. `scores` are the tile's `patch_scores`."""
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


def patch_scores(
    image: Array, levels: Levels, box: Box, head: Floats, patch: int, workers: Workers, *, store: bool,
    report: Report = silent,
) -> Floats | None:  # fmt: skip
    """The head's (K, h, w) scores on the patches that `box` touches, or None without a deep cue."""
    if not len(head):
        return None
    wanted = box.in_units(patch)
    windows = [w for w in deep.windows(whole(image.shape).in_units(patch).shape) if w.overlap(wanted).area]
    store = store and box.area <= CACHED_PIXELS

    def jobs() -> Iterator[tuple[Any, ...]]:
        return ((image[window.scaled(patch).slices], levels, head, patch, store) for window in windows)

    total = np.zeros((*wanted.shape, head.shape[2]), np.float32)
    weight = np.zeros((*wanted.shape, 1), np.float32)
    results = counted(workers.map(_window_scores, jobs()), len(windows), "Computing features", report)
    for window, scores in zip(windows, results, strict=True):
        shared = window.overlap(wanted)
        source, target = shared.within(window).slices, shared.within(wanted).slices
        fade = deep.blend_weights(window)[source][..., None]
        total[target] += fade * scores[source]
        weight[target] += fade
    return np.ascontiguousarray((total / weight).transpose(2, 0, 1))


def _window_scores(pixels: Array, levels: Levels, head: Floats, patch: int, store: bool) -> Floats:
    normal = levels.apply(pixels)
    total = np.zeros((*whole(pixels.shape).in_units(patch).shape, head.shape[2]), np.float32)
    for view, matrix in zip(deep.views(pixels.shape[2]), head, strict=True):
        if matrix.any():
            features = deep.patch_features(normal[..., view], patch, store)
            total += (features.reshape(-1, deep.DEPTH).astype(np.float32) @ matrix[:-1]).reshape(total.shape)
            total += matrix[-1]
    return total
