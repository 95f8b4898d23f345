"""Projected subgradient descent on a fixed schedule (Zhang et al., eq. 8 to 10)."""

import itertools
import math
from collections.abc import Generator

import numpy as np

from scumble.crf.energy import pack_weights
from scumble.learning.adaptive import PRINTED_START
from scumble.learning.iterates import Iterate, Oracle

STEP, COST = 1.0, 10_000.0


def descend(oracle: Oracle, classes: int, step: float | None = None, cost: float | None = None) -> Generator[Iterate]:
    """Minimise `H + |w|^2 / (2 cost)`, which is eq. 8 over lambda, with steps of `step / sqrt(t)`."""
    weights, step, cost = pack_weights(*PRINTED_START, classes), step or STEP, cost or COST
    for t in itertools.count(1):
        gradient, margin = (part.sum(0) for part in oracle(weights))
        yield Iterate(weights, float(weights @ (gradient + weights / (2 * cost)) + margin))
        weights = np.maximum(weights - step / math.sqrt(t) * (gradient + weights / cost), 0)
