import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import softmax

from scumble.features.deep import DEPTH
from scumble.images import Example
from scumble.unary import samples as sampling
from scumble.unary.folds import ALWAYS, GAP, assign_folds
from scumble.unary.forest import fit_forest, predict
from scumble.unary.head import HEADS, fit_heads
from scumble.unary.mixing import fit_mixture
from scumble.unary.surroundings import add_surroundings
from scumble.unary.upsample import upsample


def folds_of(labels, planes=None):
    examples = [
        Example("", None, lambda each=each: each, 1, "stack" if planes else str(i), planes[i] if planes else 0)
        for i, each in enumerate(labels)
    ]
    samples = sampling.draw_samples(examples, np.random.default_rng(0), 30_000)
    return samples, *assign_folds(samples, examples)


def lines(*classes):
    labels = np.full((120, 120), 255, np.uint8)
    for k in classes:
        labels[20 * k : 20 * k + 3] = k
    return labels


@given(st.lists(st.sets(st.integers(0, 4), min_size=2), min_size=1, max_size=6))
def test_every_class_is_in_every_training_fold(painted):
    samples, folds, count = folds_of([lines(*classes) for classes in painted])
    for fold in range(count):
        assert set(samples.classes[(folds != fold) & (folds != GAP)]) == set(samples.classes)


def test_folds_are_whole_images_when_there_are_enough():
    samples, folds, _ = folds_of([lines(0, 1)] * 6)
    assert len(set(zip(samples.example, folds, strict=True))) == 6
    assert set(folds) == {0, 1, 2}


def test_neighbouring_planes_share_a_fold():
    samples, folds, _ = folds_of([lines(0, 1)] * 4, planes=[0, 1, 30, 31])
    assert [set(folds[samples.example == i]) for i in range(4)] == [{0}, {0}, {1}, {1}]


def test_a_lone_stroke_is_cut_with_a_gap():
    samples, folds, _ = folds_of([lines(0, 1)])
    points = np.column_stack([samples.y, samples.x])
    assert cdist(points[folds == 0], points[folds > 0]).min() >= 16


def test_a_class_of_three_pixels_trains_but_is_never_scored():
    labels = lines(0)
    labels[90, :3] = 1
    samples, folds, _ = folds_of([labels])
    assert folds[samples.classes == 1].tolist() == [ALWAYS] * 3


def test_filled_images_give_a_bounded_sample_that_keeps_the_rare_class(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_PIXELS", 2_000_000)
    labels = [np.zeros((512, 512), np.uint8) for _ in range(40)]
    labels[17][:2, :20] = 1
    samples, _, _ = folds_of(labels)
    assert len(samples.classes) < 1.01 * 30_000
    assert len(samples.pieces) == 8
    assert samples.classes.sum() >= 8


def test_the_forest_learns_xor_and_agrees_with_walking_its_trees():
    points = np.random.default_rng(0).normal(size=(4, 3000)).astype(np.float32)
    classes = (points[0] * points[1] > 0).astype(np.uint8)
    forest = fit_forest(points[:, :2500], classes[:2500], 2, trees=8, seed=0)
    shares = predict(forest, points[:, 2500:])
    assert (shares.argmax(0) == classes[2500:]).mean() > 0.95

    def leaf(node, point):
        while forest.child[node] != node:
            node = forest.child[node] + (point[forest.feature[node]] > forest.threshold[node])
        return forest.shares[node]

    walked = [np.mean([leaf(root, point) for root in forest.roots], axis=0) for point in points.T[2500:]]
    assert np.allclose(shares.T, walked, atol=1e-6)


def test_held_out_scores_equal_a_least_squares_fit_without_that_fold():
    rng = np.random.default_rng(0)
    rows, classes, folds = rng.normal(3, 1, (300, DEPTH)), rng.integers(3, size=300), rng.integers(-2, 2, size=300)
    heads = fit_heads(rows, classes, folds, 2, 3, np.zeros((DEPTH, DEPTH)))
    columns, penalty = HEADS[0]
    x, seen = np.column_stack([rows[:, columns], np.ones(300)]), (folds == 1) | (folds == ALWAYS)
    prior = np.diag(np.sqrt([*(seen.sum() * penalty * 1.01 * rows[:, columns].var(0)), 0]))
    fit = np.linalg.lstsq(np.vstack([x[seen], prior]), np.vstack([np.eye(3)[classes[seen]], np.zeros((len(prior), 3))]))
    assert np.allclose(heads.held_out[0, folds == 0], x[folds == 0] @ fit[0], atol=2e-3)


def test_the_mixture_recovers_the_weights_that_made_the_data():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, 40_000, 3)).astype(np.float32)
    classes = (softmax(2 * scores[0], 1).cumsum(1) > rng.random((40_000, 1))).argmax(1)
    assert fit_mixture(scores, classes, np.ones(2)) == pytest.approx([2, 0], abs=0.15)


def test_upsampling_moves_a_blurred_boundary_onto_the_edge_in_the_image():
    scores = np.tile(np.float32([0, 0, 1, 1]), (1, 4, 1))
    guide = np.tile(np.float32(np.arange(32) >= 15), (1, 32, 1))
    assert ((upsample(scores, 8, guide, 100.0) > 0.5) == guide).all()


def test_surroundings_pull_a_boundary_that_overshoots_back_to_the_edge():
    guide = np.zeros((1, 64, 64), np.float32)
    guide[:, :, 30:] = 1
    scores = np.zeros((2, 64, 64), np.float32)
    scores[1] = np.clip(np.arange(64) - 27.5, -4, 4) / 2
    assert (scores.argmax(0)[:, 28:30] == 1).all()
    add_surroundings(scores, guide, contrast=20.0)
    assert (scores.argmax(0) == guide[0]).all()


def test_surroundings_invent_no_class_in_a_flat_image():
    scores = np.zeros((3, 21, 13), np.float32)
    scores[2] = 0.1
    add_surroundings(scores, np.full((3, 21, 13), 0.5, np.float32), contrast=1e7)
    assert (scores.argmax(0) == 2).all()
