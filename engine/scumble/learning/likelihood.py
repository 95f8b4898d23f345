"""Truncated fitting (Fan, Yao and Huang 2016, section 5)."""

import functools
import queue
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np

from scumble.arrays import UNPAINTED, Floats, Labels
from scumble.crf.linear import Layout
from scumble.crf.marginals import Schedule, estimate
from scumble.errors import Stopped
from scumble.learning.iterates import Iterate

WARM_STEPS = 20
FLAT = 1e-5  # a smaller fall in the loss ends the search

Objective = Callable[[Floats, bool], tuple[float, Floats]]
"""From weights, and whether to unroll the messages, to the loss per labelled pixel and its gradient."""


def surprise(
    layout: Layout, weights: Floats, features: Floats, kinds: Labels, labels: Labels, schedule: Schedule,
    dual: bool, unroll: bool,
) -> tuple[float, Floats]:  # fmt: skip
    """One lesson's log-partition, less that with the labels clamped, and the gradient."""
    potentials = layout.potentials(weights, features, kinds)
    free = estimate(potentials, schedule, None, dual, unroll)
    if (labels == UNPAINTED).any():
        clamped = estimate(potentials, schedule, labels, dual, unroll)
    else:  # one labelling is left, and no message can change its score
        clamped = estimate(potentials, schedule._replace(iterations=0), labels, dual=True)
    slopes = free.node_slopes - clamped.node_slopes, free.table_slopes - clamped.table_slopes
    return free.log_partition - clamped.log_partition, layout.gradient(features, *slopes)


def fit(
    objective: Objective, start: Floats, penalties: Floats, stretch: Callable[[Floats], Floats], warm: bool
) -> Generator[Iterate]:
    """Yield the start and each iterate of L-BFGS, first on the likelihood gradient if `warm`.

    `penalties` are on half the squared distance from the start.
    The search runs in coordinates that the symmetric linear map `stretch` takes to weights.
    """

    @functools.lru_cache(maxsize=1)  # the search begins with the point that was last reported
    def evaluated(place: bytes, unroll: bool) -> tuple[float, Floats]:
        drift = stretch(np.frombuffer(place))
        loss, gradient = objective(start + drift, unroll)
        return loss + float(penalties @ drift**2) / 2, stretch(gradient + penalties * drift)

    point = np.zeros_like(start)
    yield Iterate(start, evaluated(point.tobytes(), unroll=not warm)[0])
    for unroll, most in [(False, WARM_STEPS)] * warm + [(True, 10**6)]:
        with closing(_lbfgs(functools.partial(evaluated, unroll=unroll), point, most)) as steps:
            for point, loss in steps:
                yield Iterate(start + stretch(point), loss)


def _lbfgs(function: Callable[[bytes], object], start: Floats, most: int) -> Generator[tuple[Floats, float]]:
    """scipy reports by callback, so it runs on a thread of its own."""
    from scipy.optimize import minimize

    results, over = queue.SimpleQueue[tuple[Floats, float] | None](), threading.Event()

    def guarded(point: Floats) -> object:
        if over.is_set():
            raise Stopped
        return function(point.tobytes())

    def passed(intermediate_result: Any) -> None:
        results.put((intermediate_result.x.copy(), float(intermediate_result.fun)))

    options = {"maxiter": most, "ftol": FLAT, "maxls": 8, "maxcor": 20}
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(minimize, guarded, start, jac=True, method="L-BFGS-B", callback=passed, options=options)
        search.add_done_callback(lambda _: results.put(None))
        try:
            yield from iter(results.get, None)
            search.result()
        finally:
            over.set()
