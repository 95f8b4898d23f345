"""How well a parse agrees with labels or truth."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Ints

CHUNK = 1 << 22


class Scores(NamedTuple):
    accuracy: float
    class_accuracy: float
    mean_iou: float


def confusion(truth: Array, parse: Array, classes: int = 256) -> Ints:
    """Pixels by true class (rows) and parsed class."""
    counts = np.zeros(classes * classes, np.int64)
    truth, parse = truth.ravel(), parse.ravel()
    for start in range(0, len(truth), CHUNK):
        actual, claimed = truth[start : start + CHUNK], parse[start : start + CHUNK]
        counts += np.bincount(actual.astype(np.int64) * classes + claimed, minlength=len(counts))
    return counts.reshape(classes, classes)


def summarise(counts: Array) -> Scores | None:
    """The means are over the classes that the truth has. None if it has no pixels at all."""
    right, actual, claimed = counts.diagonal(), counts.sum(1), counts.sum(0)
    seen = actual > 0
    if not seen.any():
        return None
    return Scores(
        float(right.sum() / actual.sum()),
        float(np.mean(right[seen] / actual[seen])),
        float(np.mean(right[seen] / (actual + claimed - right)[seen])),
    )
