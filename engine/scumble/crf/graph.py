"""The energy restricted to groups of pixels that move together."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Floats, Ints, Labels
from scumble.crf.energy import Field, segment_terms
from scumble.kernels import kernel

FROZEN = -1


class Bias(NamedTuple):
    """An extra cost `amounts[k]` wherever a pixel takes the class k that `labels` gives it."""

    labels: Labels
    amounts: Floats


class Graph(NamedTuple):
    """Weighted costs over N nodes, K classes and S segments."""

    costs: Floats  # (K, N)
    starts: Ints  # (N + 1,): node i's links are starts[i] to starts[i + 1]
    neighbours: Ints
    strengths: Floats
    degrees: Floats  # (N,) the sum of each node's strengths
    pairwise: Floats  # (K,) w_p
    sizes: Ints  # (N,) pixels in each node
    segments: Ints  # (N,)
    frozen: Ints  # (S, K) pixels of each segment and class that are in no node
    slopes: Floats  # (S,)
    ceilings: Floats  # (S,)


def build_graph(field: Field, weights: Floats, bias: Bias, nodes: Ints, labels: Labels) -> Graph:
    """The graph whose energy equals the field's, up to a constant.

    `nodes` (H, W) int32 gives each pixel's node, and a node must lie within one segment.
    Pixels marked FROZEN keep their class in `labels`.
    """
    pairwise = weights[1:-1].copy()
    costs, sizes, segments, frozen, ends, strengths = _gather(
        field, weights[0], pairwise, bias, nodes, labels, int(nodes.max()) + 1, int(field.segments.max()) + 1
    )
    segment_sizes = frozen.sum(1) + np.bincount(segments, sizes, len(frozen)).astype(np.int64)
    slopes, ceilings = (weights[-1] * term for term in segment_terms(segment_sizes))
    adjacency = _adjacency(ends, strengths, len(sizes))
    return Graph(costs.T.copy(), *adjacency, pairwise, sizes, segments, frozen, slopes, ceilings)


@kernel
def _gather(
    field: Field,
    unary_weight: float,
    pairwise: Floats,
    bias: Bias,
    nodes: Ints,
    labels: Labels,
    node_count: int,
    segment_count: int,
) -> tuple[Floats, Ints, Ints, Ints, Ints, Floats]:
    unary, right, down, segment_map = field
    height, width, classes = unary.shape
    costs = np.zeros((node_count, classes))
    sizes = np.zeros(node_count, np.int32)
    segments = np.zeros(node_count, np.uint32)
    frozen = np.zeros((segment_count, classes), np.int32)
    ends = np.empty((2 * height * width, 2), np.int32)
    strengths = np.empty(len(ends))
    # Each node lists its edges to later nodes, so that parallel links add up in one edge.
    newest = np.full(node_count, -1, np.int32)
    older = np.empty(len(ends), np.int32)
    edges = 0
    for y in range(height):
        for x in range(width):
            node = nodes[y, x]
            if node == FROZEN:
                frozen[segment_map[y, x], labels[y, x]] += 1
            else:
                sizes[node] += 1
                segments[node] = segment_map[y, x]
                for k in range(classes):
                    costs[node, k] += unary_weight * unary[y, x, k]
                if bias.labels[y, x] != UNPAINTED:
                    costs[node, bias.labels[y, x]] += bias.amounts[bias.labels[y, x]]
            for step in range(2):
                v, u = y + step, x + 1 - step
                if v == height or u == width or nodes[v, u] == node:
                    continue
                link = down[y, x] if step else right[y, x]
                low, high = min(node, nodes[v, u]), max(node, nodes[v, u])
                if low == FROZEN:
                    kept = labels[y, x] if node == FROZEN else labels[v, u]
                    for k in range(classes):
                        costs[high, k] += link * (pairwise[k] + pairwise[kept]) * (k != kept)
                    continue
                edge = newest[low]
                while edge >= 0 and ends[edge, 1] != high:
                    edge = older[edge]
                if edge < 0:
                    edge = edges
                    edges += 1
                    ends[edge, 0], ends[edge, 1], strengths[edge] = low, high, 0.0
                    older[edge], newest[low] = newest[low], edge
                strengths[edge] += link
    return costs, sizes, segments, frozen, ends[:edges], strengths[:edges]


@kernel
def _adjacency(ends: Ints, strengths: Floats, node_count: int) -> tuple[Ints, Ints, Floats, Floats]:
    # Unsigned, so that indexing with them needs no test for a negative index.
    starts = np.zeros(node_count + 2, np.uint32)
    for edge in range(len(ends)):
        starts[ends[edge, 0] + 2] += 1
        starts[ends[edge, 1] + 2] += 1
    for node in range(node_count):
        starts[node + 2] += starts[node + 1]
    neighbours = np.empty(2 * len(ends), np.uint32)
    degrees = np.zeros(node_count)
    doubled = np.empty(2 * len(ends))
    for edge in range(len(ends)):
        for side in range(2):
            slot = starts[ends[edge, side] + 1]
            starts[ends[edge, side] + 1] += 1
            neighbours[slot], doubled[slot] = ends[edge, 1 - side], strengths[edge]
            degrees[ends[edge, side]] += strengths[edge]
    return starts[:-1], neighbours, doubled, degrees
