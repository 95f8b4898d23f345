"""The energy of Zhang et al. (2013), eq. 21 and 22, on the 4-connected pixel grid.

A weight vector is `[w_u, w_p of each class ..., w_c]`, and the energy of a labelling is its
product with `joint_features`. Classes are numbered 0 to K-1 here, whatever their ids.
"""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats, Ints, Labels
from scumble.kernels import kernel

# A segment c costs |c|^SIZE_POWER * min(N_c / (TRUNCATION * |c|), 1) (Kohli, Ladicky and Torr 2009).
SIZE_POWER = 0.8
TRUNCATION = 0.3  # below 0.5, or an expansion move is not a cut
LINK_CONTRAST = 6.0  # eq. 22's constant, over the mean squared difference of neighbours


class Field(NamedTuple):
    """All that the energy needs to know of one image."""

    unary: Floats  # (H, W, K) float32: the cost of each class
    right: Floats  # (H, W) float32: the link to the next pixel in the row, 0 in the last column
    down: Floats  # (H, W) float32: the link to the next pixel in the column, 0 in the last row
    segments: Ints  # (H, W) int32, numbered from 0


def pack_weights(unary: float, pairwise: float, segment: float, classes: int) -> Floats:
    return np.array([unary, *[pairwise] * classes, segment])


def links(guide: Floats, contrast: float) -> tuple[Floats, Floats]:
    """Eq. 22's `1 / (1 + c |D_i - D_j|^2)` to the right and downwards, for a (C, H, W) guide."""
    right, down = np.zeros((2, *guide.shape[1:]), np.float32)
    right[:, :-1] = 1 / (1 + contrast * np.square(np.diff(guide, axis=2)).sum(0))
    down[:-1] = 1 / (1 + contrast * np.square(np.diff(guide, axis=1)).sum(0))
    return right, down


def segment_terms(sizes: Ints) -> tuple[Floats, Floats]:
    """For each segment, what one dissenting pixel costs, and the most that the segment can cost."""
    ceiling = sizes.astype(np.float64) ** SIZE_POWER
    return ceiling / (TRUNCATION * np.maximum(sizes, 1)), ceiling


def joint_features(field: Field, labels: Labels) -> Floats:
    """The (K + 2,) sums that the weights multiply, for a complete labelling."""
    features, counts = _sums(field, labels, int(field.segments.max()) + 1)
    sizes = counts.sum(1)
    slope, ceiling = segment_terms(sizes)
    features[-1] = np.minimum(slope * (sizes - counts.max(1)), ceiling).sum()
    return features


@kernel
def _sums(field: Field, labels: Labels, segment_count: int) -> tuple[Floats, Ints]:
    height, width, classes = field.unary.shape
    features = np.zeros(classes + 2)
    counts = np.zeros((segment_count, classes), np.int32)
    unary = 0.0
    for y in range(height):
        for x in range(width):
            here = labels[y, x]
            unary += field.unary[y, x, here]
            counts[field.segments[y, x], here] += 1
            if x + 1 < width and labels[y, x + 1] != here:
                features[1 + here] += field.right[y, x]
                features[1 + labels[y, x + 1]] += field.right[y, x]
            if y + 1 < height and labels[y + 1, x] != here:
                features[1 + here] += field.down[y, x]
                features[1 + labels[y + 1, x]] += field.down[y, x]
    features[0] = unary
    return features, counts
