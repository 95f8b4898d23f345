"""The max-margin objective on partial labels (Zhang et al., eq. 20)."""

import numpy as np

from scumble.arrays import UNPAINTED, Floats, Labels
from scumble.crf.energy import Field, joint_features, pack_weights
from scumble.crf.graph import Bias
from scumble.crf.inference import FORBIDDEN, clamp, infer

# Growing smooths more where regions are wider, so that thin structures are not taught away.
UNIT_WIDTH = 8.0  # pixels of area for each pixel of boundary, at which w_p / w_u is 1
MOST_SMOOTHING = 20.0


def violation(field: Field, labels: Labels, weights: Floats, costs: Floats) -> tuple[Floats, float]:
    """The most violated constraint of one image: the difference of joint features, and the margin.

    A mistake on a pixel of class k costs `costs[k]`. Unlabelled pixels cost nothing, and the
    reference labelling copies the prediction there, so their links to labelled pixels still count.
    """
    rival = infer(field, weights, Bias(labels, costs))
    reference = np.where(labels == UNPAINTED, rival, labels)
    margin = costs[reference[reference != rival]].sum()
    return joint_features(field, reference) - joint_features(field, rival), float(margin)


def discard(field: Field, labels: Labels) -> Field:
    """The field without its unlabelled pixels: they lose their links, leave their segments, and keep one class."""
    known = labels != UNPAINTED
    unary = np.where(known[..., None], field.unary, np.float32(FORBIDDEN) * (np.arange(field.unary.shape[2]) > 0))
    right, down = field.right * (known & np.roll(known, -1, 1)), field.down * (known & np.roll(known, -1, 0))
    return Field(unary.astype(np.float32), right, down, np.where(known, field.segments, field.segments.max() + 1))


def grow(field: Field, strokes: Labels) -> Labels:
    """Spread strokes over the regions that they touch and agree with, and leave the rest unlabelled.

    Any smoothing weight meets the margin on a thin stroke, so strokes as painted teach none.
    """
    from skimage.measure import label as connected_regions  # parsing need not wait for it

    classes = field.unary.shape[2]
    rough = field.unary.argmin(2)
    width = rough.size / max(1, np.count_nonzero(np.diff(rough, axis=0)) + np.count_nonzero(np.diff(rough, axis=1)))
    smoothing = min((width / UNIT_WIDTH) ** 2, MOST_SMOOTHING)
    parse = infer(field, pack_weights(1.0, smoothing, 0.0, classes), clamp(strokes, classes))
    regions = connected_regions(parse, background=UNPAINTED, connectivity=1)
    touched = np.zeros(regions.max() + 1, bool)
    touched[regions[strokes != UNPAINTED]] = True
    return np.where(touched[regions], parse, np.uint8(UNPAINTED))
