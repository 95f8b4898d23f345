"""How well a parse agrees with labels or truth."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Ints

CHUNK = 1 << 22
BINS = 64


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


def against_truth(truth: Array, parse: Array) -> Ints:
    """The confusion by class id of the pixels that the truth gives a class."""
    counts = confusion(truth, parse)
    counts[UNPAINTED] = 0
    return counts


def areas(labels: Array) -> Ints:
    """Pixels by class id."""
    flat = labels.ravel()
    parts = (np.bincount(flat[start : start + CHUNK], minlength=256) for start in range(0, len(flat), CHUNK))
    return sum(parts, np.zeros(256, np.int64))


def present(labels: Array) -> list[int]:
    """The class ids that occur."""
    return [int(class_id) for class_id in np.flatnonzero(areas(labels)[:UNPAINTED])]


def by_class(counts: Array) -> tuple[Floats, Floats]:
    """Each class's accuracy and IoU; NaN for a class that the truth lacks."""
    right, actual = counts.diagonal(), np.where(counts.sum(1) > 0, counts.sum(1), np.nan)
    return right / actual, right / (actual + counts.sum(0) - right)


def summarise(counts: Array) -> Scores | None:
    """The means are over the classes that the truth has. None if it has no pixels at all."""
    if not counts.any():
        return None
    return Scores(float(counts.trace() / counts.sum()), *(float(np.nanmean(each)) for each in by_class(counts)))


def belief_counts(classes: Array, beliefs: Floats) -> Ints:
    """(K, K, BINS): pixels by their class, and by each class's belief from (N, K) in bins of its log-odds."""
    count = beliefs.shape[1]
    bins = np.searchsorted(1 / (1 + np.exp(-np.linspace(-9, 9, BINS - 1))), beliefs)
    places = (classes[:, None].astype(np.int64) * count + np.arange(count)) * BINS + bins
    return np.bincount(places.ravel(), minlength=count * count * BINS).reshape(count, count, BINS)


def roc_curve(counts: Array) -> Floats:
    """From `belief_counts` to (K, 2, BINS + 1): each class's false and true positive rates against the rest."""
    own = np.einsum("kkb->kb", counts)
    passed = np.pad(np.stack([counts.sum(0) - own, own], axis=1)[..., ::-1].cumsum(2), [(0, 0), (0, 0), (1, 0)])
    return np.asarray(passed / np.maximum(passed[..., -1:], 1e-9))
