"""Lessons: the painted tiles that the CRF learns from, with unaries that have not seen their strokes.

A forest is always right on the pixels it was fitted on, so there a CRF would have nothing to
correct. Lessons are written once to a scratch folder and memory-mapped by the workers, so that in
each iteration only weights and sums travel.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from scumble.arrays import UNPAINTED, Floats, Ints, Labels
from scumble.crf.energy import Field
from scumble.features.tile import Crop
from scumble.images import Example
from scumble.layers import linear_inputs, make_field
from scumble.learning.objective import grow
from scumble.model import Model
from scumble.parsing import side_for, with_context
from scumble.progress import Report, counted
from scumble.records import Record
from scumble.settings import Settings
from scumble.tiling import GRID, TILE_VALUES, Box, tiles
from scumble.unary.cues import Cues, unary_costs
from scumble.unary.patches import PatchScores
from scumble.unary.samples import Piece, Samples, choose_pieces
from scumble.workers import Workers

MOST_PIXELS = 1_500_000  # a few dozen weights need no more, and it bounds the time of an iteration
MOST_PAIRS = 12_000_000  # for a marginal learner, pixels times the square of the classes


class Groundwork(NamedTuple):
    """What is fitted before the CRF, and is the same for every learner."""

    examples: Sequence[Example]
    samples: Samples
    folds: Ints
    fold_cues: list[Cues]
    model: Model


class Probes(NamedTuple):
    """The held-out samples of a tile."""

    y: Ints
    x: Ints
    classes: Labels
    folds: Ints


class Lessons(NamedTuple):
    records: list[Record]
    counts: Floats  # labelled pixels of each class
    stands_for: Floats  # painted pixels that a probe of each class represents


def prepare_lessons(
    model: Model, groundwork: Groundwork, settings: Settings, scratch: Path, generator: np.random.Generator,
    workers: Workers, report: Report,
) -> Lessons:  # fmt: skip
    examples, samples, folds, fold_cues, _ = groundwork
    side, budget, read = side_for(model), MOST_PIXELS, model.intake.reader(examples)
    if settings.marginal:
        classes = len(model.class_ids)
        # The reverse pass keeps every message, as a double.
        side = min(side, math.isqrt(TILE_VALUES // (8 * classes * (settings.sweeps + 4))))
        budget = MOST_PAIRS // classes**2 if model.raw else min(MOST_PAIRS // classes**2, MOST_PIXELS)
    pieces = choose_pieces(list(_pieces(samples, max(side, 2 * GRID))), budget, generator, cover=settings.marginal)

    def jobs() -> Iterator[tuple[Any, ...]]:
        for number, (example, core, _) in enumerate(pieces):
            image, levels = read(example)
            box = with_context(core, model.patch, image.shape)
            inside = (samples.example == example) & core.holds(samples.y, samples.x) & ((folds >= 0) | model.raw)
            y, x = samples.y[inside] - core.top, samples.x[inside] - core.left
            probes = Probes(y, x, samples.classes[inside], folds[inside])
            cues = [*(fold_cues[fold] for fold in np.unique(probes.folds) if not model.raw), model.cues]
            head = np.concatenate([each.head for each in cues], axis=2)
            scores = PatchScores(image, levels, head, model.patch, workers, store=True).within(box)
            strokes, crop = model.positions(examples[example].labels()[core.slices]), Crop.of(image, levels, box)
            path = scratch / str(number)
            yield path, model, cues, crop, scores, core.within(box), strokes, probes, settings.partial == "grown"

    written = counted(workers.map(_write_lesson, jobs()), len(pieces), "Growing the strokes", report)
    records, counts = zip(*written, strict=True)
    return Lessons(list(records), np.sum(counts, 0, np.float64), samples.stands_for)


def _pieces(samples: Samples, side: int) -> Iterator[Piece]:
    """The painted pieces, cut smaller where many classes or channels would not fit in memory."""
    for piece in samples.pieces:
        if max(piece.box.shape) <= side:
            yield piece._replace(counts=piece.counts[samples.class_ids])
            continue
        for part in tiles(piece.box.shape, side):
            box = part.within(Box(-piece.box.top, -piece.box.left, 0, 0))
            inside = (samples.example == piece.example) & box.holds(samples.y, samples.x)
            yield Piece(piece.example, box, np.bincount(samples.classes[inside], minlength=len(samples.class_ids)))


def _write_lesson(
    path: Path,
    model: Model,
    cues: list[Cues],
    crop: Crop,
    scores: Floats | None,
    core: Box,
    strokes: Labels,
    probes: Probes,
    grown: bool,
) -> tuple[Record, Ints]:
    """`cues` are those of the probes' folds, then the final ones. Also returns the labelled pixels by class."""
    tile = crop.tile()
    inner = tile.part(core)
    parts = [None] * len(cues) if scores is None else np.split(scores, len(cues))

    def costs(index: int) -> Floats:
        return unary_costs(cues[index], tile, parts[index], model.patch, model.contrast)[core.slices].copy()

    @functools.cache
    def field() -> Field:
        unary = costs(0)
        if len(cues) > 2:
            nearest = _nearest_fold(probes, core.shape)
            for index in range(1, len(cues) - 1):
                np.copyto(unary, costs(index), where=(nearest == index)[..., None])
        return make_field(unary, inner, model.contrast)

    labels = grow(field()._replace(unary=costs(-1)), strokes) if grown and UNPAINTED in strokes else strokes
    if model.raw:
        features, kinds = linear_inputs(model, tile, None)
        inputs = {"features": features[core.slices], "kinds": kinds[:, *core.slices]}
    elif model.schedule:
        inputs = dict(zip(("features", "kinds"), linear_inputs(model, inner, field().unary), strict=True))
    else:
        inputs = field()._asdict()
    record = Record.save(path, {**inputs, "labels": labels, "probes": np.array(probes[:3])})
    return record, np.bincount(labels[labels != UNPAINTED], minlength=len(model.class_ids))


def _nearest_fold(probes: Probes, shape: tuple[int, int]) -> Ints:
    """For each pixel, the rank among the probes' folds of the nearest probe's fold."""
    distances = []
    for fold in np.unique(probes.folds):
        elsewhere = np.ones(shape, np.uint8)
        elsewhere[probes.y[probes.folds == fold], probes.x[probes.folds == fold]] = 0
        distances.append(cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3))
    return np.asarray(np.argmin(distances, axis=0))
