"""Adaptive subgradient descent (Zhang et al. 2013, Algorithm 1)."""

import itertools
import math
from collections.abc import Generator

import numpy as np

from scumble.crf.energy import pack_weights
from scumble.learning.iterates import Iterate, Oracle
from scumble.learning.step import adaptive_step

# Each is (w_u, w_p, w_c).
START = (0.5, 0.0, 0.0)
FLOOR = (0.05, 0.0, 0.0)
UNIT = (0.15, 5.0, 0.5)  # the furthest that one step can move a weight
PRINTED_START = (1.0, 0.0, 0.0)
KAPPA, ETA = 1.0, 1e-8


def descend(oracle: Oracle, classes: int, kappa: float | None = None, printed_on: float = 0) -> Generator[Iterate]:
    """Yield the start and then one iterate a step, for as long as the caller wants more.

    By default the metric keeps the step from overshooting. `printed_on`, the number of labelled pixels, selects
    the algorithm as printed, whose bounds on the step are for H summed over those pixels.
    """
    start, floor = (PRINTED_START, (0.0, 0.0, 0.0)) if printed_on else (START, FLOOR)
    weights, floors, unit = (pack_weights(*values, classes) for values in (start, floor, UNIT))
    squares = np.zeros_like(weights)
    for t in itertools.count(1):
        gradient, margin = (part.sum(0) for part in oracle(weights))
        yield Iterate(weights, float(weights @ gradient + margin))
        squares += gradient**2
        metric, limit, least = np.sqrt(squares + 1e-18) / unit, kappa or KAPPA, 0.0
        if printed_on:
            metric, limit, least = np.ones_like(unit), *(bound * printed_on / math.sqrt(t) for bound in (limit, ETA))
        weights, _ = adaptive_step(weights, gradient, margin, metric, floors, limit, least)
