"""From a model and an image to the parse, tile by tile."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Labels
from scumble.features.tile import Crop
from scumble.features.weights import network_file
from scumble.layers import Layers, Request, make_layers
from scumble.model import Model
from scumble.progress import Report, silent
from scumble.tiling import GRID, MARGIN, TILE_VALUES, Box, tile_side, tiles
from scumble.unary.cues import Cues, unary_costs
from scumble.unary.patches import PatchScores
from scumble.workers import Workers


class ImageParser:
    """One image under one model's cues. `store` keeps its deep features in the cache.

    `model` may be replaced by one with the same deep cue, whose scores are then used again.
    """

    def __init__(
        self, model: Model, image: Array, workers: Workers, *, store: bool = False, name: str = "The image"
    ) -> None:
        self.model, self._workers = model, workers
        self._image, self._levels = model.intake.take(image, name)
        self._scores = PatchScores(self._image, self._levels, model.cues.head, model.patch, workers, store)
        self._costs: tuple[Cues, dict[Box, Floats]] = model.cues, {}

    def cores(self, side: int | None = None) -> list[Box]:
        """The tiles. A `side` smaller than the model's own gives a slightly different parse, sooner."""
        return tiles(self._image.shape, min(side_for(self.model), side or math.prod(self._image.shape)))

    def layers(
        self, request: Request, labels: Labels | None, cores: Iterable[Box], report: Report = silent, keep: bool = False
    ) -> Iterator[tuple[Box, Layers]]:
        """Each core with its layers. Cores are drawn one by one, so their order may be decided late.

        `keep` holds on to the unaries if they are not too large, so that other weights or layers cost only inference.
        """
        model, started = self.model, deque[Box]()
        if len(model.cues.head):
            network_file(report)
        area, begun = math.prod(self._image.shape[:2]), 0
        if self._costs[0] is not model.cues:
            self._costs = model.cues, {}
        kept, keep = self._costs[1], keep and area * len(model.class_ids) <= TILE_VALUES

        def within_tile(_: str, done: int, total: int) -> None:
            report("Parsing", int(100 * (begun + started[-1].area * done / max(total, 1)) / area), 100)

        def jobs() -> Iterator[tuple[Any, ...]]:
            nonlocal begun
            for core in cores:
                started.append(core)
                box = with_context(core, model.patch, self._image.shape)
                strokes = None if labels is None else labels[box.slices]
                scores = self._scores.within(box, within_tile)
                within_tile("", 1, 1)
                begun += core.area
                crop = Crop.of(self._image, self._levels, box)
                yield model, crop, scores, strokes, request, core.within(box), kept.get(core), keep

        for layers, costs in self._workers.map(_tile_layers, jobs()):
            core = started.popleft()
            if costs is not None:
                kept[core] = costs
            yield core, layers

    def sketch(self, box: Box, report: Report = silent) -> tuple[Box, Labels]:
        """A quick parse round `box`, by the deep cue alone and at half resolution."""
        patch = self.model.patch
        box = box.in_units(patch).scaled(patch).padded(0, self._image.shape)
        scores = self._scores.within(box, report)
        assert scores is not None, "only the deep cue sketches"
        size = (-(-scores.shape[2] * patch // 2), -(-scores.shape[1] * patch // 2))
        peak, best = np.full(size[::-1], -np.inf, np.float32), np.full(size[::-1], UNPAINTED, np.uint8)
        for class_id, coarse in zip(self.model.class_ids, scores, strict=True):
            plane = cv2.resize(coarse, size)
            np.putmask(best, plane > peak, class_id)
            np.maximum(peak, plane, out=peak)
        return box, best.repeat(2, 0).repeat(2, 1)[: box.shape[0], : box.shape[1]]


def parse_image(
    model: Model,
    image: Array,
    labels: Labels | None,
    workers: Workers,
    *,
    crf: bool = True,
    store: bool = False,
    report: Report = silent,
    name: str = "The image",
    probabilities: Floats | None = None,
) -> Labels:
    """The class ids of (H, W, C) pixels. `probabilities` is a (K, H, W) array to fill."""
    parser, layer = ImageParser(model, image, workers, store=store, name=name), "crf" if crf else "unary"
    parse = np.empty(image.shape[:2], np.uint8)
    request = Request(frozenset([layer] + ["probabilities"] * (probabilities is not None)), crf=crf)
    for core, layers in parser.layers(request, labels, parser.cores(), report):
        parse[core.slices] = layers[layer]
        if probabilities is not None:
            probabilities[:, *core.slices] = layers["probabilities"]
    return parse


def side_for(model: Model) -> int:
    for_each_class = 20 if model.schedule else 4
    return tile_side(model.cues.bank.floats(len(model.intake.used)) + for_each_class * len(model.class_ids))


def with_context(core: Box, patch: int, shape: tuple[int, ...]) -> Box:
    """A tile and its margin, starting on a whole patch and on the filters' grid."""
    unit = math.lcm(patch, GRID)
    return core.padded(MARGIN, shape).in_units(unit).scaled(unit).padded(0, shape)


def _tile_layers(
    model: Model, crop: Crop, scores: Floats | None, labels: Labels | None, request: Request, core: Box,
    known: Floats | None, keep: bool,
) -> tuple[Layers, Floats | None]:  # fmt: skip
    """The layers, and the unaries if they are new and to be kept."""
    tile, fresh = crop.tile(), None
    if known is None and not model.raw:
        known = fresh = unary_costs(model.cues, tile, scores, model.patch, model.contrast)
    layers = make_layers(model, tile, known, labels, request)
    return {name: layer[..., *core.slices] for name, layer in layers.items()}, fresh if keep else None
