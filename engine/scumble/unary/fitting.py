"""Cross-fitting the cues and their weights."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import Array, Floats, Ints, Labels
from scumble.features.banks import Bank
from scumble.features.deep import DEPTH, position_spread
from scumble.progress import Report, counted
from scumble.unary.cues import Cues, forest_scores, growth_for
from scumble.unary.folds import GAP
from scumble.unary.forest import Forest, fit_forest, join
from scumble.unary.head import HEADS, Heads, fit_heads
from scumble.unary.measure import Measurements
from scumble.unary.mixing import SPREAD, SPREAD_ON_ONE_IMAGE, fit_mixture
from scumble.unary.samples import Samples
from scumble.workers import Workers

USUAL_FOREST = 0.3
USUAL_FOREST_ALONE = 1.0
USUAL_HEADS = 8.0  # shared among the heads and views
NEGLIGIBLE = 0.03  # a forest with less weight is not worth running


class FittedCues(NamedTuple):
    final: Cues
    without_fold: list[Cues]


def fit_cues(
    measured: Measurements, samples: Samples, folds: Ints, fold_count: int, seed: int, workers: Workers, report: Report
) -> FittedCues:
    """The final forest is the folds' forests together, so cross-fitting costs no extra trees."""
    classes, class_count = samples.classes, len(samples.class_ids)
    views, bank = len(measured.deep), measured.bank
    jobs: list[tuple[Any, ...]] = [(view_heads, rows, classes, folds, fold_count) for rows in measured.deep]
    jobs += [
        (_fold_forest, measured.filters, bank, classes, folds, fold, fold_count, seed) for fold in range(fold_count)
    ]
    results = list(counted(workers.map(operator.call, jobs), len(jobs), "Fitting the cues", report))
    heads, (forests, forest_parts) = results[:views], zip(*results[views:], strict=True)

    scored = folds >= 0
    scores = np.concatenate([np.sum(forest_parts, axis=0)[None], *(head.held_out for head in heads)])[:, scored]
    spread = SPREAD if np.ptp(samples.example) else SPREAD_ON_ONE_IMAGE
    (weights,) = workers.map(fit_mixture, [(scores, classes[scored], usual_weights(views), spread)])
    # A lone cue must keep its say, however it fared.
    forest_weight = float(weights[0] * (weights[0] > NEGLIGIBLE) if weights[1:].any() else max(weights[0], 0.5))

    head_weights = tuple(weights[1:].tolist())
    cues = [
        Cues(forest, forest_weight, mix_heads(heads, fold, head_weights, class_count), head_weights, bank)
        for fold, forest in enumerate([*forests, join(forests)])
    ]
    return FittedCues(cues[-1], cues[:-1])


def usual_weights(views: int) -> Floats:
    """Of the forest, then of each view's heads."""
    shares = views * len(HEADS)
    return np.array([USUAL_FOREST, *[USUAL_HEADS / shares] * shares] if views else [USUAL_FOREST_ALONE])


def mix_heads(heads: Sequence[Heads], fold: int, weights: tuple[float, ...], class_count: int) -> Floats:
    """`Cues.head` from each view's heads that left `fold` out."""
    matrices = np.reshape([head.matrices[fold] for head in heads], (-1, len(HEADS), DEPTH + 1, class_count))
    return np.asarray(np.einsum("vhdk,vh->vdk", matrices, np.reshape(weights, (-1, len(HEADS)))), np.float32)


def view_heads(rows: Array, classes: Labels, folds: Ints, fold_count: int) -> Heads:
    # A few strokes are easily told apart by where they lie, which says nothing of other pixels.
    return fit_heads(rows, classes, folds, fold_count, int(classes.max()) + 1, position_spread())


def _fold_forest(
    features: Floats, bank: Bank, classes: Labels, folds: Ints, fold: int, fold_count: int, seed: int
) -> tuple[Forest, Floats]:
    """The forest that leaves a fold out, and (N, K) scores that are 0 outside that fold."""
    class_count = int(classes.max()) + 1
    seen, unseen = (folds != fold) & (folds != GAP), folds == fold
    growth = growth_for(bank)
    trees = len(range(fold, growth.trees, fold_count))
    forest = fit_forest(features[:, seen], classes[seen], class_count, trees, seed * 256 + fold, growth)
    scores = np.zeros((len(classes), class_count), np.float32)
    if unseen.any():
        scores[unseen] = forest_scores(forest, features[:, unseen], bank).T
    return forest, scores
