"""Approximate marginals of a grid CRF: belief propagation, its tree-reweighted form, and mean field."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Floats, Labels
from scumble.crf import bethe
from scumble.crf.messages import BP, MEAN_FIELD, TRW, Grid, sweep, unsweep
from scumble.kernels import kernel

RHOS = {"bp": BP, "trw": TRW, "mean-field": MEAN_FIELD}
RANGE = 60.0  # nats between a table's entries; within it, no product of messages can underflow
UNROLLED = 4  # the most classes for which kernels are compiled specially


class Potentials(NamedTuple):
    """Log-potentials. Edges come in a few kinds, so that each table is exponentiated once."""

    nodes: Floats  # (H, W, K)
    kinds: Labels  # (2, H, W) of the edge to the right of each pixel, and of the one below
    tables: Floats  # (kinds, K, K) by the class of the left or upper pixel, then of the other


class Schedule(NamedTuple):
    inference: str  # among RHOS
    iterations: int
    tolerance: float = 0.0  # stop early when no message changes by as much


class Estimate(NamedTuple):
    beliefs: Floats  # (H, W, K)
    log_partition: float
    inconsistency: float  # over both ends of every edge, |pixel's belief - marginal of the edge's belief|
    node_slopes: Floats  # of the log-partition
    table_slopes: Floats


def marginals(potentials: Potentials, schedule: Schedule, labels: Labels | None = None) -> Floats:
    """(H, W, K) beliefs. Painted pixels of `labels` are clamped."""
    grid, _ = _grid(potentials, schedule, labels)
    return bethe.node_beliefs(grid, _propagate(grid, schedule, False)[-1])[0].reshape(potentials.nodes.shape)


def estimate(
    potentials: Potentials, schedule: Schedule, labels: Labels | None = None, dual: bool = False, unroll: bool = False
) -> Estimate:
    """The Bethe functional, or its `dual`, of the beliefs that `schedule` reaches.

    With `unroll` the slopes are exact, through every message. Without, they are the beliefs, as at convergence.
    """
    grid, offset = _grid(potentials, schedule, labels)
    history = _propagate(grid, schedule, unroll)
    beliefs, value = bethe.node_beliefs(grid, history[-1])
    slopes, node_slopes = np.zeros_like(history[-1]), np.zeros_like(beliefs)
    edge_slopes, edge_beliefs = np.zeros_like(grid.tables), np.zeros_like(grid.tables[0])
    if grid.rho == MEAN_FIELD:
        edges, inconsistency = bethe.product_terms(grid, history[-1], beliefs, slopes, node_slopes, edge_beliefs), 0.0
        edge_slopes[0] = edge_beliefs
    else:
        outputs = slopes, node_slopes, edge_slopes[0], edge_beliefs
        edges, inconsistency = bethe.edge_terms(grid, history[-1], beliefs, not dual, *outputs)
    value += offset + edges + edge_beliefs.sum((1, 2)) @ potentials.tables.max((1, 2))
    shape = potentials.nodes.shape
    if not unroll:
        return Estimate(beliefs.reshape(shape), value, inconsistency, beliefs.reshape(shape), edge_beliefs)

    bethe.through_beliefs(grid, beliefs, slopes, node_slopes)
    for old, new in zip(history[-2::-1], history[:0:-1], strict=True):
        for direction in (3, 2, 1, 0):
            unsweep(grid, direction, old, new, slopes, node_slopes, edge_slopes)
    table_slopes = edge_slopes[0] + edge_slopes[1].swapaxes(1, 2)
    return Estimate(beliefs.reshape(shape), value, inconsistency, node_slopes.reshape(shape), table_slopes)


def _grid(potentials: Potentials, schedule: Schedule, labels: Labels | None) -> tuple[Grid, float]:
    """The grid, and what was taken off the nodes' log-potentials to keep them in range."""
    height, width, count = potentials.nodes.shape
    nodes, rho = potentials.nodes.reshape(-1, count).astype(np.float64), RHOS[schedule.inference]
    offset = _lower(nodes, np.full(height * width, UNPAINTED, np.uint8) if labels is None else labels.ravel())
    tables = np.maximum(potentials.tables - potentials.tables.max((1, 2), keepdims=True), -RANGE)
    tables = tables if rho == MEAN_FIELD else np.exp(tables / rho)
    both = np.array([tables, tables.swapaxes(1, 2)], np.float64, order="C")
    classes = (0,) * count if count <= UNROLLED else np.zeros(count)
    return Grid(np.exp(nodes, out=nodes), potentials.kinds.reshape(2, -1), both, width, rho, classes), offset


@kernel
def _lower(nodes: Floats, labels: Labels) -> float:
    offset = 0.0
    for p in range(len(nodes)):
        peak = -np.inf
        for k in range(nodes.shape[1]):
            if labels[p] != UNPAINTED and labels[p] != k:
                nodes[p, k] = -np.inf
            peak = max(peak, nodes[p, k])
        for k in range(nodes.shape[1]):
            nodes[p, k] -= peak
        offset += peak
    return offset


def _propagate(grid: Grid, schedule: Schedule, keep: bool) -> list[Floats]:
    """The messages at the start and after each iteration, or only the last."""
    history: list[Floats] = [np.ones((4, *grid.nodes.shape))]
    for _ in range(schedule.iterations):
        old = history[-1]
        if keep:
            history.append(np.empty_like(old))
        if max(sweep(grid, direction, old, history[-1]) for direction in range(4)) < schedule.tolerance:
            break
    return history
