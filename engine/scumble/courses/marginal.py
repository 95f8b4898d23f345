"""The course of the marginal learners."""

from collections.abc import Callable, Generator
from contextlib import closing

import numpy as np

from scumble.arrays import UNPAINTED, Floats, Ints
from scumble.crf.linear import Layout
from scumble.crf.marginals import Schedule, estimate
from scumble.features.edges import ABSENT
from scumble.history import Marks
from scumble.learning.iterates import Iterate
from scumble.learning.likelihood import fit, surprise
from scumble.lessons import Lessons
from scumble.model import Model
from scumble.records import Record
from scumble.scores import belief_counts, confusion, roc_curve
from scumble.settings import Settings
from scumble.workers import Workers

TRAINING_TOLERANCE = 1e-5
PARSING_SWEEPS, PARSING_TOLERANCE = 3, 1e-4
# The pixels of an image repeat each other, so the likelihood alone would learn the training images by heart.
PENALTY, EDGE_PENALTY = 1e-3, 1e-2
EDGE_UNIT = 4.0  # boundaries are rare, so the edges' weights have small gradients and need longer steps


def parsing_schedule(settings: Settings) -> Schedule:
    return Schedule(settings.inference, min(settings.sweeps, PARSING_SWEEPS), PARSING_TOLERANCE)


def course(lessons: Lessons, model: Model, settings: Settings, workers: Workers) -> Generator[tuple[Iterate, Marks]]:
    records, counts, stands_for = lessons
    layout = model.layout._replace(edges=model.layout.edges * (settings.sweeps > 0))
    start = np.zeros(layout.size)
    penalties = np.full(layout.size, EDGE_PENALTY)
    layout.split(penalties)[0][:] = PENALTY
    if not model.raw:
        np.fill_diagonal(layout.split(start)[0], 1)

    def objective(weights: Floats, unroll: bool) -> tuple[float, Floats]:
        jobs = [(lesson, layout, weights, settings, unroll) for lesson in records]
        losses, gradients = zip(*workers.map_all(_surprise, jobs), strict=True)
        return sum(losses) / counts.sum(), np.sum(gradients, axis=0) / counts.sum()

    with closing(fit(objective, start, penalties, _whitening(layout, records), settings.warm_start)) as iterates:
        for iterate in iterates:
            jobs = [(lesson, layout, iterate.weights, model.schedule) for lesson in records]
            hits, beliefs, inconsistency, pixels = map(sum, zip(*workers.map_all(_score, jobs), strict=True))
            roc = roc_curve(beliefs * stands_for[:, None, None])
            yield iterate, Marks(hits * stands_for[:, None], inconsistency / pixels, roc)


def _whitening(layout: Layout, records: list[Record]) -> Callable[[Floats], Floats]:
    """Sinusoids and thresholds nearly repeat each other, which would stall L-BFGS."""
    rows = np.concatenate([each.load("features")[0][::7, ::7].reshape(-1, layout.features).copy() for each in records])
    kinds = np.concatenate([each.load("kinds")[0][:, ::7, ::7].flatten() for each in records])
    roots = []
    for features in (rows.astype(np.float64), layout.edges[kinds]):
        values, vectors = np.linalg.eigh(features.T @ features / len(features))
        roots.append(vectors / np.sqrt(values + 1e-3) @ vectors.T)

    def stretch(point: Floats) -> Floats:
        nodes, pairs = layout.split(point)
        return np.concatenate([(roots[0] @ nodes).ravel(), EDGE_UNIT * np.tensordot(roots[1], pairs, 1).ravel()])

    return stretch


def _surprise(
    lesson: Record, layout: Layout, weights: Floats, settings: Settings, unroll: bool
) -> tuple[float, Floats]:
    features, kinds, labels = lesson.load("features", "kinds", "labels")
    if settings.partial == "discard":
        # A pixel without links adds the same to both log-partitions.
        gone = labels == UNPAINTED
        kinds[gone | np.array([np.roll(gone, -1, 1), np.roll(gone, -1, 0)])] = ABSENT
    schedule = Schedule(settings.inference, settings.sweeps, TRAINING_TOLERANCE)
    return surprise(layout, weights, features, kinds, labels, schedule, settings.learner == "marginal-dual", unroll)


def _score(lesson: Record, layout: Layout, weights: Floats, schedule: Schedule) -> tuple[Ints, Ints, float, int]:
    features, kinds, (y, x, classes) = lesson.load("features", "kinds", "probes")
    found = estimate(layout.potentials(weights, features, kinds), schedule, dual=True)
    beliefs = found.beliefs[y, x]
    hits = confusion(classes, beliefs.argmax(1), layout.classes)
    return hits, belief_counts(classes, beliefs), found.inconsistency, features[..., 0].size
