"""The labelling of least energy: first on cells, then on the pixels near their boundaries."""

import cv2
import numpy as np

from scumble.arrays import UNPAINTED, Floats, Ints, Labels
from scumble.crf.energy import Field
from scumble.crf.expansion import minimise
from scumble.crf.graph import FROZEN, Bias, build_graph
from scumble.kernels import kernel

BLOCK = 6
BAND = 3
SWEEPS = 2
FORBIDDEN = 1e6  # far beyond what a pixel's links and segment can offer


def clamp(labels: Labels, classes: int) -> Bias:
    """The bias under which painted pixels keep their class."""
    return Bias(labels, np.full(classes, -FORBIDDEN))


def infer(field: Field, weights: Floats, bias: Bias | None = None, block: int = BLOCK) -> Labels:
    """Minimise the energy by alpha-expansion; `block=1` is plain expansion on every pixel.

    A cell is the part of a block that shares a segment and a cheapest class, so structures thinner
    than a block still have cells of their own.
    """
    if bias is None:
        bias = Bias(np.full(field.segments.shape, UNPAINTED, np.uint8), np.zeros(len(weights) - 2))
    labels = _cheapest(field.unary, weights[0], bias)
    if not weights[1:].any():
        return labels
    cells, cell_labels = _cells(field.segments, labels, block)
    minimise(build_graph(field, weights, bias, cells, labels), cell_labels, SWEEPS)
    labels = cell_labels.take(cells)
    if block == 1:
        return labels

    square = np.ones((2 * BAND + 1,) * 2, np.uint8)
    band = np.flatnonzero(cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, square) > 0)
    nodes = np.full(labels.shape, FROZEN, np.int32)
    nodes.ravel()[band] = np.arange(len(band))
    band_labels = labels.ravel()[band]
    graph = build_graph(field, weights, bias, nodes, labels)
    # The band only moves boundaries, so a class need not be offered to pixels far from it.
    for k, costs in enumerate(graph.costs):
        costs += FORBIDDEN * (cv2.dilate((labels == k).view(np.uint8), square).ravel().take(band) == 0)
    minimise(graph, band_labels, 1)
    labels.ravel()[band] = band_labels
    return labels


@kernel
def _cheapest(unary: Floats, weight: float, bias: Bias) -> Labels:
    height, width, classes = unary.shape
    labels = np.empty((height, width), np.uint8)
    for y in range(height):
        for x in range(width):
            best, least = 0, np.inf
            for k in range(classes):
                cost = weight * unary[y, x, k] + (bias.amounts[k] if bias.labels[y, x] == k else 0.0)
                if cost < least:
                    best, least = k, cost
            labels[y, x] = best
    return labels


@kernel
def _cells(segments: Ints, labels: Labels, block: int) -> tuple[Ints, Labels]:
    height, width = labels.shape
    cells = np.empty((height, width), np.int32)
    cell_segments = np.empty(height * width, np.int32)
    cell_labels = np.empty(height * width, np.uint8)
    count = 0
    for top in range(0, height, block):
        for left in range(0, width, block):
            first = count
            for y in range(top, min(top + block, height)):
                for x in range(left, min(left + block, width)):
                    cell = first
                    while cell < count and (cell_segments[cell] != segments[y, x] or cell_labels[cell] != labels[y, x]):
                        cell += 1
                    if cell == count:
                        cell_segments[cell], cell_labels[cell] = segments[y, x], labels[y, x]
                        count += 1
                    cells[y, x] = cell
    return cells, cell_labels[:count]
