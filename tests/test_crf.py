import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import label

from scenes import plain_energies, random_field, random_weights, scene
from scumble.crf.energy import Field, joint_features, links, pack_weights
from scumble.crf.expansion import expand, tally_of
from scumble.crf.graph import FROZEN, Bias, build_graph
from scumble.crf.inference import clamp, infer
from scumble.crf.segments import segment

seeds = st.integers(0, 10**6)


def mostly_one_class(rng, shape, classes):
    """So that segments have a dominant class about as often as not."""
    return np.where(rng.random(shape) < rng.random(), rng.integers(classes), rng.integers(classes, size=shape))


@given(seeds, st.integers(2, 5), st.integers(1, 4))
def test_energy_equals_weights_times_joint_features(seed, classes, segments):
    rng = np.random.default_rng(seed)
    field, weights = random_field(rng, (5, 6), classes, segments), random_weights(rng, classes)
    labels = mostly_one_class(rng, (5, 6), classes).astype(np.uint8)
    assert weights @ joint_features(field, labels) == pytest.approx(plain_energies(field, weights, labels[None])[0])


@settings(max_examples=400)
@given(seeds, st.integers(2, 4), st.integers(1, 3), st.sampled_from(["pixels", "cells", "band"]))
def test_each_expansion_move_equals_brute_force(seed, classes, segments, kind):
    rng = np.random.default_rng(seed)
    shape = (3, 4) if kind == "pixels" else (4, 5)
    field, weights = random_field(rng, shape, classes, segments), random_weights(rng, classes)
    nodes = np.arange(field.segments.size).reshape(shape)
    if kind == "cells":
        nodes = np.unique(field.segments * 4 + rng.integers(4, size=shape), return_inverse=True)[1].reshape(shape)
    if kind == "band":
        nodes = rng.permutation(np.maximum(nodes.ravel() - 8, FROZEN)).reshape(shape)
    nodes, count = nodes.astype(np.int32), nodes.max() + 1
    start = mostly_one_class(rng, (count + 1,), classes).astype(np.uint8)
    outside = np.where(rng.random(shape) < 0.8, start[0], start[-1]).astype(np.uint8)
    bias = Bias(rng.choice([0, 1, 255], shape).astype(np.uint8), rng.normal(size=classes))

    def energies(node_labels):
        pixels = np.where(nodes == FROZEN, outside, node_labels[:, nodes])
        return plain_energies(field, weights, pixels) + ((pixels == bias.labels) * bias.amounts[pixels]).sum((1, 2))

    graph = build_graph(field, weights, bias, nodes, outside)
    moves = np.array(list(itertools.product([False, True], repeat=count)))
    labels = start[:-1].copy()
    tally = tally_of(graph, labels)
    for alpha in range(classes):
        best = energies(np.where(moves, alpha, labels)).min()
        expand(graph, labels, tally, alpha)
        assert energies(labels[None])[0] == pytest.approx(best, abs=1e-5)


def scene_field(seed):
    image, _, truth = scene(seed)
    right, down = links(image.transpose(2, 0, 1).astype(np.float32), 2 / (6 * 14**2))
    noise = np.random.default_rng(seed).random((*truth.shape, 3))
    unary = (3 * noise + (truth[..., None] != np.unique(truth))).astype(np.float32)
    return Field(unary, right, down, segment(right, down)), np.searchsorted(np.unique(truth), truth)


@pytest.mark.parametrize("weights", [(1, 0.3, 0), (1, 2, 0), (1, 2, 1), (1, 0, 1)])
def test_two_levels_come_within_half_a_percent_of_expansion_on_pixels(weights):
    field, _ = scene_field(0)
    weights = pack_weights(*map(float, weights), 3)
    fast, exact = (weights @ joint_features(field, infer(field, weights, **how)) for how in ({}, {"block": 1}))
    assert fast <= 1.005 * exact


def test_smoothing_cleans_noisy_unaries():
    field, truth = scene_field(1)
    assert (field.unary.argmin(2) == truth).mean() < 0.75
    assert (infer(field, pack_weights(1.0, 2, 0.5, 3)) == truth).mean() > 0.99


def test_a_line_thinner_than_a_block_survives():
    unary = np.zeros((30, 30, 2), np.float32)
    unary[..., 1] = 5
    unary[:, 14] = 5, 0
    right, down = links(np.zeros((1, 30, 30), np.float32), 1)
    parse = infer(Field(unary, right, down, np.zeros((30, 30), np.int32)), pack_weights(1.0, 1, 0, 2))
    assert (parse == (np.arange(30) == 14)).all()


@given(seeds)
def test_clamped_pixels_keep_their_class(seed):
    rng = np.random.default_rng(seed)
    field, painted = random_field(rng, (9, 13), 3, 4), rng.choice([0, 1, 2, 255, 255], (9, 13)).astype(np.uint8)
    parse = infer(field, pack_weights(1.0, 20, 20, 3), clamp(painted, 3))
    assert (parse == painted)[painted != 255].all()


def test_segments_are_connected_and_keep_to_strong_edges():
    field, truth = scene_field(2)
    count = field.segments.max() + 1
    assert label(field.segments, background=-1, connectivity=1).max() == count
    assert sum(np.bincount(truth[field.segments == s]).max() for s in range(count)) > 0.995 * truth.size
