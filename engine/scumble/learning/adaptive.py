"""Adaptive subgradient descent (Zhang et al. 2013, Algorithm 1) in a metric that keeps it from overshooting."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats
from scumble.crf.energy import pack_weights
from scumble.learning.step import adaptive_step

# Each is (w_u, w_p, w_c).
START = (0.5, 0.0, 0.0)
FLOOR = (0.05, 0.0, 0.0)
UNIT = (0.15, 5.0, 0.5)  # the furthest that one step can move a weight
LIMIT = 1.0  # the paper's C

Oracle = Callable[[Floats], tuple[Floats, float]]
"""From weights to the most violated constraint: the loss H is `weights . gradient + margin`."""


class Iterate(NamedTuple):
    weights: Floats
    loss: float
    step: float  # how far the weights moved to get here


def descend(oracle: Oracle, classes: int) -> Iterator[Iterate]:
    """Yield the start and then one iterate a step, for as long as the caller wants more."""
    weights, floor, unit = (pack_weights(*values, classes) for values in (START, FLOOR, UNIT))
    squares = np.zeros_like(weights)
    step = 0.0
    while True:
        gradient, margin = oracle(weights)
        yield Iterate(weights, float(weights @ gradient + margin), step)
        squares += gradient**2
        metric = np.sqrt(squares + 1e-18) / unit
        moved, _ = adaptive_step(weights, gradient, margin, metric, floor, LIMIT)
        weights, step = moved, float(np.linalg.norm(moved - weights))
