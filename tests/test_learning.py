import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from scenes import plain_energies, random_field, random_weights
from scumble.crf.energy import Field, links
from scumble.crf.graph import Bias
from scumble.crf.inference import infer
from scumble.learning.adaptive import descend
from scumble.learning.objective import grow, violation
from scumble.learning.step import adaptive_step

seeds = st.integers(0, 10**6)


def solve_problem_11(weights, gradient, margin, metric, floor, limit):
    """The primal in (w, xi), by a general QP method."""
    result = minimize(
        lambda z: metric @ (z[:-1] - weights) ** 2 / 2 + limit * z[-1],
        np.append(weights, max(weights @ gradient + margin, 0)),
        jac=lambda z: np.append(metric * (z[:-1] - weights), limit),
        bounds=[(low, None) for low in (*floor, 0)],
        constraints={"type": "ineq", "fun": lambda z: z[-1] - z[:-1] @ gradient - margin},
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return result.x[:-1]


@pytest.mark.parametrize("diagonal", [False, True])
def test_the_step_equals_a_qp_solver_with_bounds_active(diagonal):
    rng = np.random.default_rng(0)
    cases = set()
    for _ in range(150):
        floor = rng.random(6) * diagonal
        weights = floor + rng.random(6) * (rng.random(6) < 0.8)
        metric = rng.uniform(0.2, 5, 6) if diagonal else np.ones(6)
        problem = weights, rng.normal(size=6), 2 * rng.random(), metric, floor, rng.choice([0.1, 1, 10])
        moved, size = adaptive_step(*problem)
        assert moved == pytest.approx(solve_problem_11(*problem), abs=1e-4)
        stop = "none" if size == 0 else "limit" if size == problem[-1] else "root"
        cases.add((stop, bool(((moved == floor) & (weights > floor)).any())))
    assert cases == {("none", False), *itertools.product(["limit", "root"], [False, True])}


@given(seeds)
def test_with_nothing_unlabelled_eq_20_equals_eq_12(seed):
    rng = np.random.default_rng(seed)
    field, weights = random_field(rng, (3, 4), 2, 2), random_weights(rng, 2)
    truth = rng.integers(2, size=(3, 4)).astype(np.uint8)
    gradient, margin = violation(field, truth, weights, np.ones(2))
    rival = infer(field, weights, Bias(truth, np.ones(2)))
    own, other = plain_energies(field, weights, np.array([truth, rival]))
    assert weights @ gradient + margin == pytest.approx(own - other + (truth != rival).sum(), abs=1e-5)


@given(seeds)
def test_the_oracle_finds_the_most_violated_constraint_of_two_classes(seed):
    rng = np.random.default_rng(seed)
    field, weights = random_field(rng, (3, 4), 2, 1), random_weights(rng, 2)
    field = field._replace(segments=np.arange(12, dtype=np.int32).reshape(3, 4))
    truth = rng.integers(2, size=(3, 4)).astype(np.uint8)
    every = np.array(list(itertools.product([0, 1], repeat=12))).reshape(-1, 3, 4)
    hinges = plain_energies(field, weights, truth[None]) - plain_energies(field, weights, every)
    gradient, margin = violation(field, truth, weights, np.ones(2))
    assert weights @ gradient + margin == pytest.approx((hinges + (every != truth).sum((1, 2))).max(), abs=1e-5)


def test_unlabelled_pixels_cost_nothing_but_their_links_count():
    unary = np.array([[[1, 0], [9, 0]]], np.float32)
    field = Field(unary, *links(np.zeros((1, 1, 2), np.float32), 1), np.array([[0, 1]], np.int32))
    gradient, margin = violation(field, np.array([[0, 255]], np.uint8), np.array([1, 0.1, 0.1, 0]), np.ones(2))
    assert (gradient.tolist(), margin) == ([1, 1, 1, 0], 1)


def test_strokes_grow_only_over_the_regions_that_they_touch():
    stripes = np.tile(np.arange(40) // 10 % 2, (20, 1))
    unary = 5 * (stripes[..., None] != [0, 1]).astype(np.float32)
    field = Field(unary, *links(stripes[None].astype(np.float32), 9), np.zeros((20, 40), np.int32))
    strokes = np.full((20, 40), 255, np.uint8)
    strokes[5, 3], strokes[5, 35] = 0, 1
    assert (grow(field, strokes) == np.repeat([0, 255, 255, 1], 10)).all()


def test_the_learner_lowers_the_loss_and_moves_every_kind_of_weight():
    rng = np.random.default_rng(0)
    y, x = np.indices((48, 48))
    truth = (x // 16).astype(np.uint8)
    unary = (5 * rng.random((48, 48, 3)) + 3 * (truth[..., None] != np.arange(3))).astype(np.float32)
    field = Field(unary, *links(truth[None].astype(np.float32), 1), (y // 8 * 6 + x // 8).astype(np.int32))

    def oracle(weights):
        gradient, margin = violation(field, truth, weights, np.ones(3))
        return gradient[None] / truth.size, np.array([margin]) / truth.size

    first, *_, last = iterates = list(itertools.islice(descend(oracle, 3), 9))
    assert min(each.loss for each in iterates) < 0.7 * first.loss
    assert (last.weights != first.weights).all()
