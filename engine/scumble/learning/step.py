"""The adaptive step: problem (11) of Zhang et al., with a diagonal metric and a floor for each weight."""

import numpy as np

from scumble.arrays import Floats


def adaptive_step(
    weights: Floats, gradient: Floats, margin: float, metric: Floats, floor: Floats, limit: float, least: float = 0.0
) -> tuple[Floats, float]:
    """Minimise `|w - weights|^2 / 2` in `metric`, plus `limit * max(0, w . gradient + margin)`, over w >= floor.

    By Theorem 3.1 the solution is a projected subgradient step. The dual's derivative in the step
    size is the hinge itself, which falls piecewise linearly with a kink where a weight meets its
    floor, so the best size is the hinge's root. Returns the new weights and that size, which is at `least`
    the given one.
    """
    direction = gradient / metric

    def moved(size: float) -> Floats:
        return np.maximum(weights - size * direction, floor)

    falling = direction > 0
    kinks = (weights - floor)[falling] / direction[falling]
    sizes = np.unique([0.0, *kinks[kinks < limit], limit])
    hinges = np.array([moved(size) @ gradient + margin for size in sizes])
    size = 0.0 if hinges[0] <= 0 else float(np.interp(0.0, -hinges, sizes))
    size = max(size, least)
    return moved(size), size
