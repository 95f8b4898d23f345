import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from autograd_crf import value_and_slopes
from scumble.crf.marginals import RHOS, Potentials, Schedule, estimate, marginals

seeds = st.integers(0, 10**6)


def random_potentials(seed, shape, classes, strength=1.0):
    rng = np.random.default_rng(seed)
    kinds = rng.integers(3, size=(2, *shape)).astype(np.uint8)
    return Potentials(rng.normal(size=(*shape, classes)), kinds, strength * rng.normal(size=(3, classes, classes)))


def enumerated(potentials, labels=None):
    """The exact marginals and log-partition."""
    nodes, kinds, tables = potentials
    height, width, classes = nodes.shape
    every = np.array(list(itertools.product(range(classes), repeat=height * width))).reshape(-1, height, width)
    if labels is not None:
        every = every[((every == labels) | (labels == 255)).all((1, 2))]
    scores = nodes[(*np.indices((height, width)), every)].sum((1, 2))
    scores += tables[kinds[0, :, :-1], every[:, :, :-1], every[:, :, 1:]].sum((1, 2))
    scores += tables[kinds[1, :-1], every[:, :-1], every[:, 1:]].sum((1, 2))
    total = logsumexp(scores)
    return np.einsum("n,nyxk->yxk", np.exp(scores - total), np.eye(classes)[every]), total


@given(seeds, st.sampled_from([(1, 5), (5, 1), (1, 1)]), st.sampled_from([2, 5]), st.booleans(), st.booleans())
def test_chains_are_exact(seed, shape, classes, dual, clamped):
    potentials = random_potentials(seed, shape, classes, 3)
    labels = np.random.default_rng(seed).choice(np.uint8([0, 1, 255, 255]), shape) if clamped else None
    found, (beliefs, total) = estimate(potentials, Schedule("bp", 1), labels, dual), enumerated(potentials, labels)
    assert found.beliefs == pytest.approx(beliefs, abs=1e-9)
    assert found.log_partition == pytest.approx(total)


@given(seeds)
def test_tree_reweighting_bounds_the_log_partition_from_above_and_mean_field_from_below(seed):
    potentials = random_potentials(seed, (3, 3), 2)
    upper, lower = (estimate(potentials, Schedule(name, 500, 1e-10)) for name in ("trw", "mean-field"))
    assert lower.log_partition < enumerated(potentials)[1] < upper.log_partition


@pytest.mark.parametrize("inference", ["bp", "trw"])
def test_inconsistency_vanishes_at_convergence_where_primal_and_dual_agree(inference):
    potentials = random_potentials(0, (6, 7), 2)
    early, late, dual = (estimate(potentials, Schedule(inference, n), dual=n > 300) for n in (1, 300, 301))
    assert late.inconsistency < 1e-8 < 0.1 < early.inconsistency
    assert late.log_partition == pytest.approx(dual.log_partition)
    assert marginals(potentials, Schedule(inference, 10**6, 1e-9)) == pytest.approx(late.beliefs, abs=1e-7)


@pytest.mark.parametrize("inference", RHOS)
@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("labels", [None, np.tile(np.uint8([0, 255, 255, 1]), (10, 1))])
def test_slopes_equal_finite_differences(inference, dual, labels):
    potentials, nudge = random_potentials(1, (10, 4), 5), random_potentials(2, (10, 4), 5)

    def at(size):
        nodes, tables = potentials.nodes + size * nudge.nodes, potentials.tables + size * nudge.tables
        return estimate(Potentials(nodes, potentials.kinds, tables), Schedule(inference, 2), labels, dual, True)

    slope = (at(0).node_slopes * nudge.nodes).sum() + (at(0).table_slopes * nudge.tables).sum()
    assert slope == pytest.approx((at(1e-5).log_partition - at(-1e-5).log_partition) / 2e-5, abs=1e-6)


@pytest.mark.parametrize("inference", ["bp", "trw"])
@pytest.mark.parametrize("dual", [False, True])
def test_the_reverse_pass_equals_autograd(inference, dual):
    potentials = random_potentials(3, (43, 38), 2)  # large enough for rounding errors to grow, if they can
    found = estimate(potentials, Schedule(inference, 10), dual=dual, unroll=True)
    value, (nodes, tables) = value_and_slopes(potentials, RHOS[inference], 10, dual)
    assert found.log_partition == pytest.approx(value)
    assert found.node_slopes == pytest.approx(nodes, abs=1e-9)
    assert found.table_slopes == pytest.approx(tables, abs=1e-9)


@pytest.mark.parametrize("inference", RHOS)
def test_huge_potentials_stay_finite(inference):
    potentials = random_potentials(4, (30, 30), 2, 1e4)
    found = estimate(potentials._replace(nodes=1e4 * potentials.nodes), Schedule(inference, 10), unroll=True)
    assert all(np.isfinite(part).all() for part in found)
    assert found.beliefs.sum(2) == pytest.approx(1)
