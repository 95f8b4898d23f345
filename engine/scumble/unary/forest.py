"""A forest of extremely randomised trees (Geurts, Ernst and Wehenkel 2006), kept as plain arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Floats, Ints, Labels
from scumble.kernels import kernel

BATCH = 256  # pixels that descend together, so that the processor can overlap their steps


class Growth(NamedTuple):
    trees: int
    depth: int
    tries: int  # random splits compared at each node
    leaf: int  # the fewest samples in a leaf
    samples: int  # the most that the forest learns from


USUAL_FOREST = Growth(24, 12, 16, 3, 30_000)
DEEP_FOREST = Growth(50, 32, 64, 5, 140_000)  # as many trees, and as deep, as those of Zhang et al.


class Forest(NamedTuple):
    """A node's children are `child` and `child + 1`. A leaf is its own child, with a threshold never passed."""

    roots: Ints
    feature: Ints
    threshold: Floats
    child: Ints
    shares: Floats  # (nodes, K) of each class among the node's samples


def fit_forest(
    features: Floats, classes: Labels, class_count: int, trees: int, seed: int, growth: Growth = USUAL_FOREST
) -> Forest:
    """Fit on (F, N) float32 features."""
    features = np.ascontiguousarray(features)
    generator = np.random.default_rng(seed)
    root = np.zeros(1, np.uint32)
    return join([Forest(root, *_grow(features, classes, class_count, growth, generator)) for _ in range(trees)])


def join(forests: Sequence[Forest]) -> Forest:
    offsets = np.cumsum([0, *(len(forest.child) for forest in forests[:-1])]).astype(np.uint32)
    moved = [f._replace(roots=f.roots + by, child=f.child + by) for f, by in zip(forests, offsets, strict=True)]
    return Forest(*map(np.concatenate, zip(*moved, strict=True)))


def predict(forest: Forest, features: Floats, depth: int = USUAL_FOREST.depth) -> Floats:
    """(K, ...) class probabilities for (F, ...) float32 features."""
    flat = np.ascontiguousarray(features).reshape(len(features), -1)
    return _descend(forest, flat, depth).reshape(-1, *features.shape[1:])


@kernel
def _grow(
    features: Floats, classes: Labels, class_count: int, growth: Growth, generator: np.random.Generator
) -> tuple[Array, Array, Array, Array]:
    members = np.arange(len(classes))
    room = min(2 * len(classes), 2 << growth.depth)
    feature = np.zeros(room, np.uint32)
    threshold = np.full(room, np.inf, np.float32)
    child = np.arange(room).astype(np.uint32)
    shares = np.zeros((room, class_count), np.float32)
    below = np.zeros(class_count, np.int32)
    pending = [(0, 0, len(classes), 0)]
    used = 1
    while pending:
        node, start, stop, depth = pending.pop()
        size = stop - start
        counts = shares[node]
        for index in range(start, stop):
            counts[classes[members[index]]] += 1
        best = -1.0
        splittable = depth < growth.depth and size >= 2 * growth.leaf and counts[classes[members[start]]] < size
        for _ in range(growth.tries * splittable):
            tried = int(generator.random() * len(features))
            values = features[tried]
            first, second = start + int(generator.random() * size), start + int(generator.random() * size)
            cut = np.float32((values[members[first]] + values[members[second]]) / 2)
            below[:] = 0
            left = 0
            for index in range(start, stop):
                goes_left = values[members[index]] <= cut
                below[classes[members[index]]] += goes_left
                left += goes_left
            if min(left, size - left) < growth.leaf:
                continue
            purity = 0.0
            for k in range(class_count):
                purity += float(below[k]) ** 2 / left + (counts[k] - below[k]) ** 2 / (size - left)
            if purity > best:
                best, feature[node], threshold[node] = purity, tried, cut
        for k in range(class_count):
            counts[k] /= size
        if best < 0:
            continue
        middle = start
        for index in range(start, stop):
            if features[feature[node], members[index]] <= threshold[node]:
                members[index], members[middle] = members[middle], members[index]
                middle += 1
        child[node] = used
        pending.append((used, start, middle, depth + 1))
        pending.append((used + 1, middle, stop, depth + 1))
        used += 2
    return feature[:used], threshold[:used], child[:used], shares[:used]


@kernel
def _descend(forest: Forest, features: Floats, depth: int) -> Floats:
    roots, feature, threshold, child, shares = forest
    count, classes = features.shape[1], shares.shape[1]
    result = np.empty((classes, count), np.float32)
    batch = np.zeros((len(features), BATCH), np.float32)
    nodes = np.empty(BATCH, np.uint32)
    votes = np.empty((BATCH, classes), np.float32)
    for start in range(0, count, BATCH):
        size = min(BATCH, count - start)
        for row in range(len(features)):
            source = features[row, start:]
            for pixel in range(size):
                batch[row, pixel] = source[pixel]
        votes[:] = 0
        for root in roots:
            nodes[:] = root
            for _ in range(depth):
                moved = np.uint32(0)
                for pixel in range(BATCH):
                    node = nodes[pixel]
                    nodes[pixel] = child[node] + (batch[feature[node], pixel] > threshold[node])
                    moved |= child[node] ^ node
                if not moved:  # a few strokes grow shallow trees
                    break
            for pixel in range(size):
                for k in range(classes):
                    votes[pixel, k] += shares[nodes[pixel], k]
        for k in range(classes):
            for pixel in range(size):
                result[k, start + pixel] = votes[pixel, k] / len(roots)
    return result
