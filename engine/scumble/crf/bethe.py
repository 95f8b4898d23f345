"""Beliefs from messages, the estimate of the log-partition that they give, and its derivatives.

With b the beliefs, Z their normalisers, and c_i = b_i / m_ji the message from pixel i into edge ij:

    dual   = sum_i log Z_i + rho sum_ij log Z_ij
    primal = dual + rho sum_(both ends of ij) (b_i - marginal of b_ij) . log c_i

The primal is the Bethe functional, or its tree-reweighted form. So the dual is the Lagrangian: the primal plus
each residual times its log-message. For mean field the edge beliefs are products, and both are its functional.
"""

import numpy as np

from scumble.arrays import Floats
from scumble.crf.messages import BP, MEAN_FIELD, Grid
from scumble.kernels import kernel

TINY = 1e-300  # stands in for a clamped-out class inside a logarithm, where its factor is 0


@kernel
def node_beliefs(grid: Grid, messages: Floats) -> tuple[Floats, float]:
    """(N, K) beliefs, and the sum of the logs of their normalisers."""
    count, beliefs, value = len(grid.classes), np.empty_like(grid.nodes), 0.0
    for p in range(len(beliefs)):
        total = 0.0
        for k in range(count):
            incoming = messages[0, p, k] * messages[1, p, k] * messages[2, p, k] * messages[3, p, k]
            beliefs[p, k] = grid.nodes[p, k] * incoming
            total += beliefs[p, k]
        for k in range(count):
            beliefs[p, k] /= total
        value += np.log(total)
    return beliefs, value


@kernel
def edge_terms(
    grid: Grid, messages: Floats, beliefs: Floats, primal: bool, slopes: Floats, node_slopes: Floats,
    edge_slopes: Floats, edge_beliefs: Floats,
) -> tuple[float, float]:  # fmt: skip
    """The edges' part of the estimate, and the inconsistency.

    Adds the estimate's derivatives by each log-message (but not through the beliefs) to `slopes`, by each
    log-belief to `node_slopes`, and by the tables to `edge_slopes`. Adds the edges' beliefs up by kind.
    """
    count, rho, width, tables = len(grid.classes), grid.rho, grid.width, grid.tables[0]
    cavities, logs, margins, pulls = np.zeros((4, 2, count))
    value = inconsistency = 0.0
    for axis in range(2):
        for y in range(len(beliefs) // width - axis):
            for x in range(width - 1 + axis):
                ends = np.uint64(y * width + x), np.uint64((y + axis) * width + x + 1 - axis)
                kind = grid.kinds[axis, ends[0]]
                for end in range(2):
                    for k in range(count):
                        message = messages[2 * axis + 1 - end, ends[end], k]
                        cavities[end, k] = beliefs[ends[end], k] / (message if rho == BP else message * message)
                        logs[end, k] = np.log(cavities[end, k] + TINY) if primal else 0.0
                        margins[end, k] = pulls[end, k] = 0.0
                total = mean = 0.0
                for k in range(count):
                    for j in range(count):
                        joint = cavities[0, k] * tables[kind, k, j] * cavities[1, j]
                        total += joint
                        mean += joint * (logs[0, k] + logs[1, j])
                mean /= total
                for k in range(count):
                    scale, offset = cavities[0, k] / total, 1 + mean - logs[0, k]
                    margin = pull = 0.0  # in registers, so that the inner loop vectorises
                    for j in range(count):
                        joint = scale * tables[kind, k, j] * cavities[1, j]
                        slope = joint * (offset - logs[1, j])
                        edge_beliefs[kind, k, j] += joint
                        edge_slopes[kind, k, j] += slope
                        margins[1, j] += joint
                        pulls[1, j] += slope
                        margin += joint
                        pull += slope
                    margins[0, k], pulls[0, k] = margin, pull
                value += rho * (np.log(total) - mean)
                for end in range(2):
                    for k in range(count):
                        belief = beliefs[ends[end], k]
                        pull = pulls[end, k] + primal * (belief - margins[end, k])
                        value += rho * belief * logs[end, k]
                        inconsistency += abs(belief - margins[end, k])
                        node_slopes[ends[end], k] += rho * (pull + belief * logs[end, k])
                        slopes[2 * axis + 1 - end, ends[end], k] -= pull
    return value, inconsistency


@kernel
def product_terms(
    grid: Grid, messages: Floats, beliefs: Floats, slopes: Floats, node_slopes: Floats, edge_beliefs: Floats
) -> float:
    """`edge_terms` for mean field, where the derivative by the tables is the edges' beliefs."""
    assert grid.rho == MEAN_FIELD
    count, width, tables = len(grid.classes), grid.width, grid.tables[0]
    value = 0.0
    for axis in range(2):
        for y in range(len(beliefs) // width - axis):
            for x in range(width - 1 + axis):
                ends = y * width + x, (y + axis) * width + x + 1 - axis
                kind = grid.kinds[axis, ends[0]]
                for k in range(count):
                    for j in range(count):
                        joint = beliefs[ends[0], k] * beliefs[ends[1], j]
                        edge_beliefs[kind, k, j] += joint
                        value += joint * tables[kind, k, j]
                        node_slopes[ends[0], k] += joint * tables[kind, k, j]
                        node_slopes[ends[1], j] += joint * tables[kind, k, j]
                    for end in range(2):
                        part = beliefs[ends[end], k] * np.log(messages[2 * axis + 1 - end, ends[end], k])
                        value -= part
                        node_slopes[ends[end], k] -= part
                        slopes[2 * axis + 1 - end, ends[end], k] -= beliefs[ends[end], k]
    return value


@kernel
def through_beliefs(grid: Grid, beliefs: Floats, slopes: Floats, node_slopes: Floats) -> None:
    """Turn `node_slopes` into derivatives by the log-potentials, and pass them on to the messages too."""
    count = len(grid.classes)
    for p in range(len(beliefs)):
        total = 0.0
        for k in range(count):
            total += node_slopes[p, k]
        for k in range(count):
            node_slopes[p, k] += (1 - total) * beliefs[p, k]
            for direction in range(4):
                slopes[direction, p, k] += node_slopes[p, k]
