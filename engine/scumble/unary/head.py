"""Linear heads on deep features.

They are ridge regressions on the class indicators: as accurate here as logistic regression, and
every fold's fit comes from the same sums.
"""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Floats, Ints, Labels
from scumble.features.deep import DEPTH
from scumble.unary.folds import ALWAYS, GAP

# (columns, penalty). Which layer tells the classes apart depends on the images, so each head gets a weight.
HEADS = ((slice(DEPTH // 2, DEPTH), 0.2), (slice(0, DEPTH), 2.0), (slice(0, DEPTH // 2), 1.0))
SHUNNING = 10.0


class Heads(NamedTuple):
    matrices: Floats  # (folds + 1, heads, DEPTH + 1, K): without each fold, then on all; the last row is the bias
    held_out: Floats  # (heads, N, K): each sample's scores from the fit that left its fold out


def fit_heads(
    features: Array, classes: Labels, folds: Ints, fold_count: int, class_count: int, nuisance: Floats
) -> Heads:
    """Fit on (N, DEPTH) features, shunning the directions of the `nuisance` covariance."""
    rows = np.ones((len(features), DEPTH + 1), np.float32)
    rows[:, :-1] = features
    centre = np.append(rows[:, :-1].mean(0), np.float32(0))
    rows -= centre
    targets = np.eye(class_count, dtype=np.float32)[classes]
    parts = [folds == fold for fold in (*range(fold_count), GAP, ALWAYS)]
    blocks = [rows[part] for part in parts]
    grams = np.array([block.T @ block for block in blocks], np.float64)
    moments = np.array([block.T @ targets[part] for block, part in zip(blocks, parts, strict=True)], np.float64)
    gram, moment = grams.sum(0), moments.sum(0)
    variance = gram.diagonal() / len(rows)
    variance = variance + 0.01 * variance.mean()

    matrices = np.zeros((fold_count + 1, len(HEADS), DEPTH + 1, class_count), np.float32)
    held_out = np.zeros((len(HEADS), len(rows), class_count), np.float32)
    for fold in range(fold_count + 1):
        left_out = fold < fold_count
        dropped = [fold, fold_count] if left_out else []
        sums = gram - grams[dropped].sum(0), moment - moments[dropped].sum(0)
        for head, (columns, penalty) in enumerate(HEADS):
            matrix = matrices[fold, head]
            prior = np.diag(penalty * variance[columns]) + SHUNNING * nuisance[columns, columns]
            matrix[columns], matrix[-1] = _ridge(*sums, columns, prior)
            if left_out:
                held_out[head, parts[fold]] = blocks[fold] @ matrix
            matrix[-1] -= centre @ matrix
    return Heads(matrices, held_out)


def _ridge(gram: Floats, moment: Floats, columns: slice, prior: Floats) -> tuple[Floats, Floats]:
    count = gram[-1, -1]
    mean, shares = gram[-1, columns] / count, moment[-1] / count
    covariance = gram[columns, columns] / count - np.outer(mean, mean)
    slopes = np.linalg.solve(covariance + prior, moment[columns] / count - np.outer(mean, shares))
    return slopes, shares - mean @ slopes
