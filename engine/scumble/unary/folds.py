"""Folds for cross-fitting. Neighbouring pixels are near copies, so folds are never random pixels."""

from collections.abc import Sequence

import numpy as np

from scumble.arrays import Floats, Ints
from scumble.images import Example
from scumble.unary.samples import Samples

FOLDS = 3
GAP = -1  # between two pieces of a stroke: never scored, and in no fold's training set
ALWAYS = -2  # of a class too small to cut: never scored, and in every fold's training set
GAP_WIDTH = 8.0  # pixels on each side of a cut
NEAR_PLANES = 4  # planes of a stack this close share a fold
SMALLEST = 12  # samples of a class that can still be cut


def assign_folds(samples: Samples, examples: Sequence[Example]) -> tuple[Ints, int]:
    """Each sample's fold, and the number of folds. Every class is in every fold's training set.

    Whole images make the folds. A class that would then sit in one fold alone is cut into pieces.
    """
    groups = _groups(np.unique(samples.example), examples)[samples.example]
    group_count = int(groups.max()) + 1
    count = 2 if group_count == 2 else FOLDS
    present = np.zeros((group_count, len(samples.class_ids)))
    present[groups, samples.classes] = 1
    present /= present.sum(0)
    # Images with the rarest classes go first, each to the fold that has least of what it shows.
    loads = np.zeros((count, present.shape[1]))
    fold_of_group = np.zeros(group_count, np.int64)
    for group in np.argsort(-present.max(1), kind="stable"):
        fold_of_group[group] = (loads @ present[group] + 1e-6 * loads.sum(1)).argmin()
        loads[fold_of_group[group]] += present[group]

    folds = fold_of_group[groups]
    for k in np.flatnonzero((loads > 0).sum(0) < 2):
        members = samples.classes == k
        folds[members] = _cut(np.column_stack([samples.y[members], samples.x[members]]).astype(float), count)
    return folds, count


def _groups(painted: Ints, examples: Sequence[Example]) -> Ints:
    groups = np.zeros(len(examples), np.int64)
    group, last = -1, None
    for index in sorted(painted, key=lambda i: (examples[i].stack, examples[i].plane)):
        example = examples[index]
        group += last is None or last.stack != example.stack or example.plane - last.plane > NEAR_PLANES
        groups[index], last = group, example
    # Numbered by first appearance, so that the folds do not depend on the files' names.
    _, first, inverse = np.unique(groups[painted], return_index=True, return_inverse=True)
    groups[painted] = np.argsort(np.argsort(first))[inverse]
    return groups


def _cut(points: Floats, count: int) -> Ints:
    """Equal pieces along the direction in which the points spread most, with gaps between."""
    if len(points) < SMALLEST:
        return np.full(len(points), ALWAYS)
    along = points @ np.linalg.eigh(np.cov(points.T))[1][:, -1]
    cuts = np.quantile(along, np.arange(1, count) / count)
    folds = np.searchsorted(cuts, along)
    folds[np.abs(along[:, None] - cuts).min(1) <= min(GAP_WIDTH, np.ptp(along) / (4 * count))] = GAP
    return folds if len(np.unique(folds[folds >= 0])) > 1 else np.full(len(points), ALWAYS)
