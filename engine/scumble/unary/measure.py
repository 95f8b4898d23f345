"""The features of the sampled pixels."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import Array, Floats, Ints
from scumble.features import deep
from scumble.features.banks import Bank
from scumble.features.tile import Contrast, Crop
from scumble.intake import Reader
from scumble.progress import Report
from scumble.tiling import GRID, MARGIN, Box, tile_side, tiles, whole
from scumble.unary.samples import SIDE, Samples
from scumble.workers import Workers


class Measurements(NamedTuple):
    bank: Bank
    filters: Floats  # (F, N), from the bank
    deep: Array  # (views, N, DEPTH) float16
    contrast: Contrast


def measure(
    samples: Samples,
    read: Reader,
    channels: int,
    bank: Bank | None,
    patch: int | None,
    workers: Workers,
    report: Report,
) -> Measurements:
    """Compute features only for the tiles and windows that hold samples.

    No `patch` leaves out the deep features, and no `bank` its features and the contrast.
    """
    count, filtered, bank = len(samples.classes), bank is not None, bank or Bank()
    filters = np.zeros((bank.size(channels), count * filtered), np.float32)
    rows = np.zeros((len(deep.views(channels)) if patch else 0, count, deep.DEPTH), np.float16)
    side = min(SIDE, tile_side(bank.floats(channels)))

    def jobs() -> Iterator[tuple[Any, ...]]:
        for example in np.unique(samples.example):
            image, levels = read(int(example))
            mine = np.flatnonzero(samples.example == example)
            ys, xs = samples.y[mine], samples.x[mine]
            work: list[tuple[Callable[..., Any], Box, Array, object]] = [
                (_filter_rows, _around(ys[inside], xs[inside], image.shape), inside, bank)
                for box in tiles(image.shape, side)
                if filtered and (inside := box.holds(ys, xs)).any()
            ]
            if patch:
                work += [(_deep_rows, box, inside, patch) for box, inside in _by_window(ys, xs, image.shape, patch)]
            for task, box, inside, option in work:
                yield (
                    task,
                    mine[inside],
                    Crop.of(image, levels, box),
                    ys[inside] - box.top,
                    xs[inside] - box.left,
                    option,
                )

    differences, done = np.zeros(2), 0
    total = count * (filtered + bool(patch))
    for which, values, tile_differences in workers.map(operator.call, jobs()):
        if tile_differences is None:
            rows[:, which] = values
        else:
            filters[:, which] = values
            differences += tile_differences * len(which) / count
        done += len(which)
        report("Computing features", 100 * done // total, 100)
    return Measurements(bank, filters, rows, Contrast(*(1 / np.maximum(differences, 1e-7)).tolist()))


def _around(ys: Ints, xs: Ints, shape: tuple[int, ...]) -> Box:
    box = Box(int(ys.min()), int(xs.min()), int(ys.max()) + 1, int(xs.max()) + 1)
    return box.in_units(GRID).scaled(GRID).padded(MARGIN, shape)


def _by_window(ys: Ints, xs: Ints, shape: tuple[int, ...], patch: int) -> Iterator[tuple[Box, Array]]:
    """Give each sample to one window: where two overlap, the one that it lies deeper in."""
    boxes = [window.scaled(patch) for window in deep.windows(whole(shape).in_units(patch).shape)]
    owner, depth = np.zeros(len(ys), int), np.full(len(ys), -1)
    for index, (top, left, bottom, right) in enumerate(boxes):
        inset = np.minimum.reduce([ys - top, xs - left, bottom - 1 - ys, right - 1 - xs])
        owner[inset > depth] = index
        depth = np.maximum(depth, inset)
    return ((boxes[index], owner == index) for index in np.unique(owner))


def _filter_rows(which: Ints, crop: Crop, ys: Ints, xs: Ints, bank: Bank) -> tuple[Array, ...]:
    tile = crop.tile()
    return which, bank.of(tile)[:, ys // bank.stride, xs // bank.stride], tile.differences()


def _deep_rows(which: Ints, crop: Crop, ys: Ints, xs: Ints, patch: int) -> tuple[Ints, Array, None]:
    normal = crop.tile().pixels
    grids = (deep.patch_features(normal[..., view], patch, store=True) for view in deep.views(normal.shape[2]))
    return which, np.array([deep.features_at(grid, ys, xs, patch) for grid in grids], np.float16), None
