"""Message passing on the 4-connected grid, and its reverse pass.

One iteration is four sweeps: rightwards, leftwards, down and up. Each uses the messages just made, so evidence
crosses the whole image in one iteration. Messages are kept as (4, N, K) positive numbers at the pixel that
receives them, raised to the edge weight rho. That needs no exp or log inside a sweep.
"""

from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import Floats, Labels
from scumble.kernels import kernel

BP, TRW, MEAN_FIELD = 1.0, 0.5, 0.0  # rho. A grid is half a set of rows and half a set of columns, hence TRW's.
LANES = 8  # rows that advance together, so that the processor can overlap their divisions


class Grid(NamedTuple):
    """Potentials in the form that the kernels take."""

    nodes: Floats  # (N, K) exp of the log-potentials, at most 1
    kinds: Labels  # (2, N) of the edge to the right of each pixel, and of the one below
    tables: Floats  # (2, kinds, K, K) exp(log-potential / rho), then transposed; for mean field, the log-potential
    width: int
    rho: float
    classes: Any  # has length K; as a tuple, it makes K a constant of the compiled code


@kernel
def _course(grid: Grid, direction: int) -> tuple[int, int, int, int, int, int]:
    """A sweep's first pixel, its step and their number; then the lanes, their spacing, and how many go together."""
    height, width = len(grid.nodes) // grid.width, grid.width
    if direction < 2:
        return direction * (width - 1), 1 - 2 * direction, width - 1, height, width, LANES
    return (direction - 2) * (height - 1) * width, (5 - 2 * direction) * width, height - 1, width, 1, width


@kernel
def sweep(grid: Grid, direction: int, old: Floats, new: Floats) -> float:
    """Make `new[direction]`, and return the largest change. `old` and `new` may be the same array."""
    count, rho, nodes = len(grid.classes), grid.rho, grid.nodes
    # By the receiver's class first, so that the sum over the sender's classes vectorises.
    kinds, tables = grid.kinds[direction // 2], grid.tables[1 - direction % 2]
    own, before = new[direction], old[direction]
    facing = (new if direction % 2 else old)[direction ^ 1]
    left, right = (old[2], old[3]) if direction < 2 else (new[0], new[1])
    start, step, length, lanes, spacing, group = _course(grid, direction)
    cavity, raw = np.empty(count), np.empty(count)
    change = 0.0
    for lane in range(lanes):
        for k in range(count):
            own[start + lane * spacing, k] = 1.0
    for first in range(0, lanes, group):
        for place in range(length):
            for lane in range(first, min(first + group, lanes)):
                # Unsigned, so that indexing needs no test for a negative index.
                p = np.uint64(start + place * step + lane * spacing)
                q = np.uint64(start + (place + 1) * step + lane * spacing)
                kind = kinds[min(p, q)]
                mass = total = 0.0
                for k in range(count):
                    value = nodes[p, k] * own[p, k] * left[p, k] * right[p, k]
                    if rho != BP:
                        value = value / facing[p, k] if rho == TRW else value * facing[p, k]
                    cavity[k] = value
                    mass += value
                for j in range(count):
                    value = 0.0
                    for k in range(count):
                        value += cavity[k] * tables[kind, j, k]
                    if rho != BP:
                        value = np.sqrt(value) if rho == TRW else np.exp(value / mass)
                    raw[j] = value
                    total += value
                scale = count / total
                for j in range(count):
                    change = max(change, abs(raw[j] * scale - before[q, j]))
                    own[q, j] = raw[j] * scale
    return change / count


@kernel
def unsweep(
    grid: Grid, direction: int, old: Floats, new: Floats, slopes: Floats, node_slopes: Floats, edge_slopes: Floats
) -> None:
    """The reverse of `sweep`: pass `slopes[direction]` on to all that those messages were made from.

    Slopes are derivatives by logarithms. Nothing depends on a message's scale, so its slopes sum to 0. That is
    enforced, since each sweep would multiply a rounding error in the sum by the length of the line.
    """
    count, rho, nodes = len(grid.classes), grid.rho, grid.nodes
    kinds, tables, table_slopes = (
        grid.kinds[direction // 2],
        grid.tables[1 - direction % 2],
        edge_slopes[1 - direction % 2],
    )
    own, facing = new[direction], (new if direction % 2 else old)[direction ^ 1]
    left, right = (old[2], old[3]) if direction < 2 else (new[0], new[1])
    own_slopes, facing_slopes = slopes[direction], slopes[direction ^ 1]
    left_slopes, right_slopes = slopes[2 * (direction < 2)], slopes[2 * (direction < 2) + 1]
    start, step, length, lanes, spacing, group = _course(grid, direction)
    cavity, pull = np.empty(count), np.empty(count)
    for first in range(0, lanes, group):
        for place in range(length - 1, -1, -1):
            for lane in range(first, min(first + group, lanes)):
                p = np.uint64(start + place * step + lane * spacing)
                q = np.uint64(start + (place + 1) * step + lane * spacing)
                kind = kinds[min(p, q)]
                mass = mean = drift = 0.0
                for k in range(count):
                    drift += own_slopes[q, k] / count
                    value = nodes[p, k] * own[p, k] * left[p, k] * right[p, k]
                    if rho != BP:
                        value = value / facing[p, k] if rho == TRW else value * facing[p, k]
                    cavity[k], pull[k] = value, 0.0
                    mass += value
                for j in range(count):
                    total = 0.0
                    for k in range(count):
                        total += cavity[k] * tables[kind, j, k]
                    share = (own_slopes[q, j] - drift * own[q, j]) / (mass if rho == MEAN_FIELD else total)
                    own_slopes[q, j] = 0.0
                    mean += share * total / mass
                    for k in range(count):
                        part = share * cavity[k] * tables[kind, j, k]
                        table_slopes[kind, j, k] += share * cavity[k] if rho == MEAN_FIELD else part
                        pull[k] += part
                for k in range(count):
                    value = pull[k] - mean * cavity[k] if rho == MEAN_FIELD else rho * pull[k]
                    node_slopes[p, k] += value
                    own_slopes[p, k] += value
                    left_slopes[p, k] += value
                    right_slopes[p, k] += value
                    if rho != BP:
                        facing_slopes[p, k] += -value if rho == TRW else value
