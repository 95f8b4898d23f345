"""Lessons: the painted tiles that the CRF learns from, with unaries that have not seen their strokes.

A forest is always right on the pixels it was fitted on, so there a CRF would have nothing to
correct. Lessons are written once to a scratch folder and memory-mapped by the workers, so that in
each iteration only weights and sums travel.
"""

import operator
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Ints, Labels
from scumble.crf.energy import Field
from scumble.crf.inference import infer
from scumble.features.exposure import Levels
from scumble.images import Example
from scumble.intake import Reader
from scumble.layers import make_field
from scumble.learning.objective import grow, violation
from scumble.model import Model
from scumble.parsing import side_for, with_context
from scumble.progress import Report, counted
from scumble.scores import confusion
from scumble.tiling import Box, tiles
from scumble.unary.cues import Cues, Tile, unary_costs
from scumble.unary.patches import PatchScores
from scumble.unary.samples import Piece, Samples, choose_pieces
from scumble.workers import Workers

MOST_PIXELS = 1_500_000  # a few dozen weights need no more, and it bounds the time of an iteration
BALANCE = 0.8  # a mistake costs this power of its class's rarity, so that thin classes are not smoothed away


class Probes(NamedTuple):
    """The held-out samples of a tile."""

    y: Ints
    x: Ints
    classes: Labels
    folds: Ints


class Lessons:
    """All the lessons of a run, as the learner's oracle and as its held-out test."""

    def __init__(self, folders: list[Path], counts: Floats, stands_for: Floats, workers: Workers) -> None:
        self._folders, self._stands_for, self._workers = folders, stands_for, workers
        self._pixels = float(counts.sum())
        rarity = np.minimum(counts.max() / np.maximum(counts, 1), 100) ** BALANCE
        self._costs = rarity * self._pixels / (rarity @ counts)
        # Held-out painted pixels by their class and the class that the last weights give them.
        self.confusion: Floats = np.zeros((len(counts),) * 2)

    def oracle(self, weights: Floats) -> tuple[Floats, float]:
        """The most violated constraint, per labelled pixel. Sets `confusion` too, to keep all workers busy."""
        jobs: list[tuple[Any, ...]] = [(_violation, folder, weights, self._costs) for folder in self._folders]
        results = list(self._workers.map(operator.call, jobs + [(_confusion, f, weights) for f in self._folders]))
        self.confusion = np.sum(results[len(jobs) :], axis=0) * self._stands_for[:, None]
        gradients, margins = zip(*results[: len(jobs)], strict=True)
        return np.sum(gradients, axis=0) / self._pixels, sum(margins) / self._pixels


def prepare_lessons(
    model: Model,
    fold_cues: list[Cues],
    examples: Sequence[Example],
    read: Reader,
    samples: Samples,
    folds: Ints,
    grown: bool,
    scratch: Path,
    generator: np.random.Generator,
    workers: Workers,
    report: Report,
) -> Lessons:
    pieces = choose_pieces(list(_pieces(samples, side_for(model))), MOST_PIXELS, generator, cover=False)
    folders = [scratch / str(index) for index in range(len(pieces))]

    def jobs() -> Iterator[tuple[Any, ...]]:
        for (example, core, _), folder in zip(pieces, folders, strict=True):
            image, levels = read(example)
            box = with_context(core, model.patch, image.shape)
            inside = (samples.example == example) & core.holds(samples.y, samples.x) & (folds >= 0)
            y, x = samples.y[inside] - core.top, samples.x[inside] - core.left
            probes = Probes(y, x, samples.classes[inside], folds[inside])
            cues = [*(fold_cues[fold] for fold in np.unique(probes.folds)), model.cues]
            head = np.concatenate([each.head for each in cues], axis=2)
            scores = PatchScores(image, levels, head, model.patch, workers, store=True).within(box)
            strokes = model.positions(examples[example].labels()[core.slices])
            yield folder, model, cues, image[box.slices], levels, scores, core.within(box), strokes, probes, grown

    counts = sum(counted(workers.map(_write_lesson, jobs()), len(pieces), "Growing the strokes", report))
    return Lessons(folders, np.asarray(counts, np.float64), samples.stands_for, workers)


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
    folder: Path,
    model: Model,
    cues: list[Cues],
    pixels: Array,
    levels: Levels,
    scores: Floats | None,
    core: Box,
    strokes: Labels,
    probes: Probes,
    grown: bool,
) -> Ints:
    """`cues` are those of the probes' folds, then the final ones. Returns the labelled pixels by class."""
    tile = Tile(levels.apply(pixels))
    parts = [None] * len(cues) if scores is None else np.split(scores, len(cues))

    def costs(index: int) -> Floats:
        return unary_costs(cues[index], tile, parts[index], model.patch, model.contrast)[core.slices].copy()

    unary = costs(0)
    if len(cues) > 2:
        nearest = _nearest_fold(probes, core.shape)
        for index in range(1, len(cues) - 1):
            np.copyto(unary, costs(index), where=(nearest == index)[..., None])
    field = make_field(unary, Tile(tile.pixels[core.slices]), model.contrast)
    labels = grow(field._replace(unary=costs(-1)), strokes) if grown else strokes

    folder.mkdir()
    for name, array in {**field._asdict(), "labels": labels, "probes": np.array(probes[:3])}.items():
        np.save(folder / name, array)
    return np.bincount(labels[labels != UNPAINTED], minlength=unary.shape[2])


def _nearest_fold(probes: Probes, shape: tuple[int, int]) -> Ints:
    """For each pixel, the rank among the probes' folds of the nearest probe's fold."""
    distances = []
    for fold in np.unique(probes.folds):
        elsewhere = np.ones(shape, np.uint8)
        elsewhere[probes.y[probes.folds == fold], probes.x[probes.folds == fold]] = 0
        distances.append(cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3))
    return np.asarray(np.argmin(distances, axis=0))


def _load(folder: Path, name: str) -> Array:
    # Copy-on-write: numba would compile every kernel a second time for read-only arrays.
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))


def _field(folder: Path) -> Field:
    return Field(*(_load(folder, name) for name in Field._fields))


def _violation(folder: Path, weights: Floats, costs: Floats) -> tuple[Floats, float]:
    return violation(_field(folder), _load(folder, "labels"), weights, costs)


def _confusion(folder: Path, weights: Floats) -> Ints:
    y, x, classes = _load(folder, "probes")
    return confusion(classes, infer(_field(folder), weights)[y, x], len(weights) - 2)
