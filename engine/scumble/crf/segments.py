"""Felzenszwalb and Huttenlocher's (2004) segments, in linear time.

scikit-image's version sorts eight float edges a pixel, and would cost more than all the rest of
the CRF. The links are already at hand and bounded, so a counting sort does.
"""

import numpy as np

from scumble.arrays import Floats, Ints
from scumble.kernels import kernel

LEVELS = 1024
STEPS = 64  # levels to a unit of difference; the typical difference between neighbours is 1.4 units
SCALE = 40.0  # larger gives larger segments
SMALLEST = 24


def segment(right: Floats, down: Floats) -> Ints:
    """Connected segments as an (H, W) int32 map numbered from 0, given a field's links."""
    strength = np.maximum(np.stack([right, down], axis=-1), np.float32(1e-6))
    levels = np.minimum(np.sqrt(1 / strength - 1) * STEPS, LEVELS - 2).astype(np.uint16)
    levels[:, -1, 0] = levels[-1, :, 1] = LEVELS - 1  # these edges leave the image
    return _merge(levels.ravel(), right.shape[1], SCALE * STEPS, SMALLEST).reshape(right.shape)


@kernel
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _merge(levels: Ints, width: int, scale: float, smallest: int) -> Ints:
    starts = np.zeros(LEVELS + 1, np.int64)
    for level in levels:
        starts[level + 1] += 1
    for level in range(LEVELS):
        starts[level + 1] += starts[level]
    edges = starts[LEVELS - 1]
    order = np.empty(len(levels), np.int32)
    for edge in range(len(levels)):
        order[starts[levels[edge]]] = edge
        starts[levels[edge]] += 1

    pixels = len(levels) // 2
    parent = np.arange(pixels).astype(np.int32)
    size = np.ones(pixels, np.int32)
    limit = np.full(pixels, scale, np.float32)
    for absorbing in range(2):
        refused = 0
        for edge in order[:edges]:
            a = _root(parent, edge >> 1)
            b = _root(parent, (edge >> 1) + (width if edge & 1 else 1))
            if a == b:
                continue
            if min(size[a], size[b]) < smallest if absorbing else levels[edge] <= min(limit[a], limit[b]):
                if size[a] < size[b]:
                    a, b = b, a
                parent[b] = a
                size[a] += size[b]
                limit[a] = levels[edge] + scale / size[a]
            else:
                order[refused] = edge
                refused += 1
        edges = refused

    names = np.full(pixels, -1, np.int32)
    count = 0
    for pixel in range(pixels):
        root = _root(parent, pixel)
        if names[root] < 0:
            names[root] = count
            count += 1
        names[pixel] = names[root]
    return names
