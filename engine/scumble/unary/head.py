"""Linear heads on deep features.

They are ridge regressions on the class indicators: as accurate here as logistic regression, and
every fold's fit comes from the same sums.
"""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Floats, Ints, Labels
from scumble.features.deep import DEPTH, widened
from scumble.unary.folds import ALWAYS, GAP

# (columns, penalty). Which layer tells the classes apart depends on the images, so each head gets a weight.
HEADS = ((slice(DEPTH // 2, DEPTH), 0.2), (slice(0, DEPTH), 2.0), (slice(0, DEPTH // 2), 1.0))
HEAD_NAMES = ("last layer", "both layers", "middle layer")
SHUNNING = 10.0


class Heads(NamedTuple):
    matrices: Floats  # (folds + 1, heads, DEPTH + 1, K): without each fold, then on all; the last row is the bias
    held_out: Floats  # (heads, N, K): each sample's scores from the fit that left its fold out


def fit_heads(
    features: Array, classes: Labels, folds: Ints, fold_count: int, class_count: int, nuisance: Floats
) -> Heads:
    """Fit on (N, DEPTH) features, shunning the directions of the `nuisance` covariance."""
    rows = np.ones((len(features), DEPTH + 1), np.float32)
    rows[:, :-1] = widened(features)
    centre = np.append(rows[:, :-1].mean(0), np.float32(0))
    rows -= centre
    targets = np.eye(class_count, dtype=np.float32)[classes]
    parts = [folds == fold for fold in (*range(fold_count), GAP, ALWAYS)]
    blocks = [rows[part] for part in parts]
    grams = np.array([block.T @ block for block in blocks])
    moments = np.array([block.T @ targets[part] for block, part in zip(blocks, parts, strict=True)])
    gram, moment = grams.sum(0), moments.sum(0)
    variance = gram.diagonal() / len(rows)
    variance = variance + 0.01 * variance.mean() + 1e-3
    shunned = SHUNNING * nuisance

    matrices = np.zeros((fold_count + 1, len(HEADS), DEPTH + 1, class_count), np.float32)
    held_out = np.zeros((len(HEADS), len(rows), class_count), np.float32)
    for fold in range(fold_count + 1):
        left_out = fold < fold_count
        dropped = [fold, fold_count] if left_out else []
        covariance, links, mean, shares = _statistics(gram - grams[dropped].sum(0), moment - moments[dropped].sum(0))
        covariance += shunned
        for head, (columns, penalty) in enumerate(HEADS):
            matrix = matrices[fold, head]
            matrix[columns] = _ridge(covariance[columns, columns], links[columns], penalty * variance[columns])
            matrix[-1] = shares - mean @ matrix[:-1]
            if left_out:
                held_out[head, parts[fold]] = blocks[fold] @ matrix
            matrix[-1] -= centre @ matrix
    return Heads(matrices, held_out)


def _statistics(gram: Floats, moment: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """From sums: the features' covariance, their covariance with the classes, and the means of both."""
    count = gram[-1, -1]
    mean, shares = gram[-1, :-1] / count, moment[-1] / count
    return gram[:-1, :-1] / count - np.outer(mean, mean), moment[:-1] / count - np.outer(mean, shares), mean, shares


def _ridge(covariance: Floats, links: Floats, penalties: Floats) -> Floats:
    from scipy.linalg import cho_factor, cho_solve

    # The penalties keep the system well conditioned, so single precision is enough.
    system = covariance.copy()
    np.fill_diagonal(system, system.diagonal() + penalties)
    return np.asarray(cho_solve(cho_factor(system.T, lower=True, overwrite_a=True), links, check_finite=False))
