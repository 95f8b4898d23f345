"""Synthetic images and energies whose right answers are known."""

import itertools

import numpy as np

from scumble.crf.energy import Field

IDS = (2, 3, 6)


def scene(seed, shape=(96, 128), noise=14):
    """A noisy picture of a disc and a bar on a ground, a stroke on each, and the truth."""
    rng = np.random.default_rng(seed)
    y, x = np.indices(shape)
    cy, cx = rng.integers(34, 52), rng.integers(30, 44)
    kinds = np.where((y - cy) ** 2 + (x - cx) ** 2 < 24**2, 1, 2 * (abs(x - 100) < 14))
    image = np.array([[40, 60, 50], [200, 90, 60], [90, 130, 220]])[kinds] + rng.normal(0, noise, (*shape, 3))
    strokes = np.full(shape, 255, np.uint8)
    strokes[84:88, 6:76], strokes[cy - 2 : cy + 2, cx - 18 : cx + 18], strokes[10:80, 98:102] = IDS
    return image.clip(0, 255).astype(np.uint8), strokes, np.array(IDS, np.uint8)[kinds]


def random_field(rng, shape, classes, segments):
    right, down = rng.random((2, *shape), np.float32)
    right[:, -1] = down[-1] = 0
    unary = 3 * rng.random((*shape, classes), np.float32)
    return Field(unary, right, down, rng.integers(segments, size=shape).astype(np.int32))


def random_weights(rng, classes):
    return rng.random(classes + 2) * rng.choice([0, 0.3, 1, 3], classes + 2)


def plain_energies(field, weights, labellings):
    """Zhang's eq. 21 and 22 for (N, H, W) labellings, written out term by term."""
    height, width, classes = field.unary.shape
    total = np.zeros(len(labellings))
    for y, x in itertools.product(range(height), range(width)):
        here = labellings[:, y, x]
        total += weights[0] * field.unary[y, x, here].astype(float)
        for v, u, link in ((y, x + 1, field.right[y, x]), (y + 1, x, field.down[y, x])):
            if v < height and u < width:
                there = labellings[:, v, u]
                total += (here != there) * link * (weights[1 + here] + weights[1 + there])
    for segment in np.unique(field.segments):
        members = labellings[:, field.segments == segment]
        size = members.shape[1]
        dissent = size - np.max([(members == k).sum(1) for k in range(classes)], axis=0)
        total += weights[-1] * size**0.8 * np.minimum(dissent / (0.3 * size), 1)
    return total
