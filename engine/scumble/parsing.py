"""From a model and an image to the parse, tile by tile."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Labels
from scumble.crf.energy import Field, links
from scumble.crf.inference import clamp, infer
from scumble.crf.segments import segment
from scumble.features.exposure import Levels
from scumble.features.filters import filter_count
from scumble.features.weights import network_file
from scumble.images import with_channels
from scumble.model import Model
from scumble.progress import Report, counted, silent
from scumble.tiling import GRID, MARGIN, Box, tile_side, tiles, whole
from scumble.unary.cues import Contrast, Tile, patch_scores, unary_costs
from scumble.workers import Workers

LINK_CONTRAST = 6.0  # eq. 22's constant, over the mean squared difference of neighbours


class Parse(NamedTuple):
    """Class ids, before and after the CRF."""

    unary: Labels
    crf: Labels


def parse_image(
    model: Model,
    image: Array,
    labels: Labels | None,
    workers: Workers,
    *,
    crf: bool = True,
    store: bool = False,
    report: Report = silent,
) -> Parse:
    """Parse (H, W, C) pixels. `store` keeps their deep features in the cache."""
    image = with_channels(image, model.channels)
    levels = model.exposure.match(image)
    if len(model.cues.head):
        network_file(report)
    scores = patch_scores(
        image, levels, whole(image.shape), model.cues.head, model.patch, workers, store=store, report=report
    )
    cores = tiles(image.shape, side_for(model))
    boxes = [with_context(core, model.patch, image.shape) for core in cores]

    def jobs() -> Iterator[tuple[Any, ...]]:
        for box in boxes:
            part = None if scores is None else scores[:, *box.in_units(model.patch).slices]
            yield model, image[box.slices], levels, part, None if labels is None else labels[box.slices], crf

    parse = Parse(*np.empty((2, *image.shape[:2]), np.uint8))
    results = counted(workers.map(_parse_tile, jobs()), len(boxes), "Parsing", report)
    for core, box, result in zip(cores, boxes, results, strict=True):
        for layer, part in zip(parse, result, strict=True):
            layer[core.slices] = part[core.within(box).slices]
    return parse


def side_for(model: Model) -> int:
    return tile_side(filter_count(model.channels) + 4 * len(model.class_ids))


def with_context(core: Box, patch: int, shape: tuple[int, ...]) -> Box:
    """A tile and its margin, starting on a whole patch and on the filters' grid."""
    unit = math.lcm(patch, GRID)
    return core.padded(MARGIN, shape).in_units(unit).scaled(unit).padded(0, shape)


def make_field(unary: Floats, tile: Tile, contrast: Contrast) -> Field:
    right, down = links(tile.guide, LINK_CONTRAST * contrast.near)
    return Field(unary, right, down, segment(right, down))


def _parse_tile(
    model: Model, pixels: Array, levels: Levels, scores: Floats | None, labels: Labels | None, crf: bool
) -> Parse:
    tile = Tile(levels.apply(pixels))
    unary = unary_costs(model.cues, tile, scores, model.patch, model.contrast)
    alone = best = unary.argmin(2).astype(np.uint8)
    if crf:
        bias = None if labels is None else clamp(model.positions(labels), len(model.class_ids))
        best = infer(make_field(unary, tile, model.contrast), model.weights, bias)
    layers = [model.class_ids[layer] for layer in (alone, best)]
    if labels is not None:
        layers = [np.where(labels == UNPAINTED, layer, labels) for layer in layers]
    return Parse(*layers)
