"""Cutting-plane structural SVMs with non-negative weights (Zhang et al., eq. 5 to 7)."""

from collections.abc import Generator

import numpy as np

from scumble.arrays import Floats
from scumble.crf.energy import pack_weights
from scumble.errors import ScumbleError
from scumble.learning.adaptive import PRINTED_START
from scumble.learning.iterates import Iterate, Oracle

COST = 1_000.0
GAP = 0.002  # of loss per labelled pixel that the planes may leave unexplained


def cut(oracle: Oracle, classes: int, merged: bool, cost: float | None = None) -> Generator[Iterate]:
    """Minimise `H + |w|^2 / (2 cost)`. The lessons share one slack if `merged`, and otherwise have one each."""
    weights, cost = pack_weights(*PRINTED_START, classes), cost or COST
    planes: list[Floats] = []
    slack = -np.inf
    while True:
        plane = np.column_stack(oracle(weights))
        planes.append(plane.sum(0, keepdims=True) if merged else plane)
        loss = float(np.maximum(planes[-1] @ np.append(weights, 1), 0).sum())
        yield Iterate(weights, loss + float(weights @ weights) / (2 * cost))
        if loss <= slack + GAP:
            return
        weights, slack = solve(np.array(planes), cost)


def solve(planes: Floats, cost: float) -> tuple[Floats, float]:
    """The weights and the total slack under (rounds, slacks, D + 1) constraints `gradient . w + margin <= slack`."""
    import clarabel
    from scipy import sparse

    rounds, slacks, size = planes[..., :-1].shape
    quadratic = sparse.diags([1 / cost] * size + [0.0] * slacks, format="csc")
    cuts = sparse.hstack([planes[..., :-1].reshape(-1, size), -sparse.vstack([sparse.eye(slacks)] * rounds)])
    rows = sparse.vstack([cuts, -sparse.eye(size + slacks)], format="csc")
    bounds = np.append(-planes[..., -1], np.zeros(size + slacks))
    options = clarabel.DefaultSettings()
    options.verbose = False
    cones = [clarabel.NonnegativeConeT(len(bounds))]
    result = clarabel.DefaultSolver(
        quadratic, np.repeat([0.0, 1.0], [size, slacks]), rows, bounds, cones, options
    ).solve()
    if result.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise ScumbleError(f"The cutting planes could not be solved ({result.status}). Try a smaller cost.")
    solution = np.maximum(result.x, 0)
    return solution[:size], float(solution[size:].sum())
