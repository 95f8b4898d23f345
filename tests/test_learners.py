"""The learners of the two papers, against known answers and through each interface."""

import itertools
import json

import numpy as np
import pytest
import tifffile
from scipy.optimize import minimize

import scumble
from scenes import plain_energies, random_field, random_weights, scene
from scumble.crf.energy import joint_features
from scumble.crf.linear import Layout
from scumble.crf.marginals import Schedule
from scumble.features.banks import Bank
from scumble.features.edges import edge_features
from scumble.features.tile import Tile
from scumble.learning import adaptive, planes, subgradient
from scumble.learning.likelihood import surprise
from scumble.learning.objective import discard, violation
from scumble.scores import belief_counts, roc_curve
from scumble.settings import RIVALS, Settings
from scumble.tiling import Box
from scumble_app.window.settings_dialog import SettingsDialog
from user import LEFT

IMAGES, STROKES, TRUTHS = zip(*map(scene, range(3)), strict=True)
# Three lessons that each have a few rival labellings, the first of which is the truth.
CONSTRAINTS = np.random.default_rng(0).normal(0.1, 0.4, size=(3, 8, 5)) * (np.arange(8) > 0)[:, None]


def oracle(weights):
    worst = CONSTRAINTS[np.arange(3), (CONSTRAINTS @ np.append(weights, 1)).argmax(1)]
    return worst[:, :-1], worst[:, -1]


@pytest.mark.parametrize(
    "learner",
    [
        lambda: planes.cut(oracle, 2, True, 3),
        lambda: planes.cut(oracle, 2, False, 3),
        lambda: subgradient.descend(oracle, 2, 0.5, 3),
    ],
    ids=["one-slack", "n-slack", "subgradient"],
)
def test_the_learners_reach_the_optimum_over_all_constraints(learner):
    best = minimize(
        lambda z: z[:4] @ z[:4] / 6 + z[4:].sum(),
        np.ones(7),
        bounds=[(0, None)] * 7,
        constraints={"type": "ineq", "fun": lambda z: (z[4:, None] - CONSTRAINTS @ np.append(z[:4], 1)).ravel()},
    )
    iterates = list(itertools.islice(learner(), 2000))
    assert min(each.loss for each in iterates) == pytest.approx(best.fun, abs=0.005)
    assert min(each.weights.min() for each in iterates) >= 0


@pytest.mark.parametrize(("margin", "sizes"), [(1e6, [10, 10 / 2**0.5]), (-1e6, [1e-7, 1e-7 / 2**0.5])])
def test_algorithm_1_as_printed_starts_at_the_unaries_and_steps_within_its_bounds(margin, sizes):
    gradient = np.array([[0, -1.0, -2, 0]])
    iterates = itertools.islice(adaptive.descend(lambda _: (gradient, np.array([margin])), 2, printed_on=10), 3)
    weights = np.array([each.weights for each in iterates])
    assert weights[0].tolist() == [1, 0, 0, 0]
    assert np.diff(weights, axis=0) == pytest.approx(-np.outer(sizes, gradient))


def test_discarding_equals_the_image_without_its_unlabelled_part():
    rng = np.random.default_rng(0)
    field, weights = random_field(rng, (3, 5), 2, 2), random_weights(rng, 2) + 0.1
    labels = rng.integers(2, size=(3, 5)).astype(np.uint8)
    labels[:, 3:] = 255
    part, rest = field._make(np.ascontiguousarray(array[:, :3]) for array in field), labels * (labels < 255)
    assert weights @ joint_features(discard(field, labels), rest) == pytest.approx(
        plain_energies(part, weights, labels[None, :, :3])[0]
    )
    part.right[:, -1] = 0
    found, expected = (
        violation(discard(field, labels), labels, weights, np.ones(2)),
        violation(part, labels[:, :3].copy(), weights, np.ones(2)),
    )
    assert np.append(*found) == pytest.approx(np.append(*expected))


@pytest.mark.parametrize("dual", [False, True])
@pytest.mark.parametrize("values", [[0, 1], [0, 1, 255]])
def test_the_gradient_of_the_truncated_loss_equals_finite_differences(dual, values):
    rng = np.random.default_rng(0)
    layout, features, labels = (
        Layout(2, 3, edge_features("filters")),
        rng.normal(size=(5, 6, 3)),
        rng.choice(np.uint8(values), (5, 6)),
    )
    kinds, weights, nudge = rng.integers(33, size=(2, 5, 6), dtype=np.uint8), *rng.normal(size=(2, layout.size))
    np.fill_diagonal(layout.split(nudge)[1][0], 0)

    def at(size):
        return surprise(layout, weights + size * nudge, features, kinds, labels, Schedule("bp", 2), dual, True)

    assert at(0)[1] @ nudge == pytest.approx((at(1e-5)[0] - at(-1e-5)[0]) / 2e-5, abs=1e-6)


def test_the_papers_features_have_its_counts_and_know_their_place_in_the_image():
    tile = Tile(np.random.default_rng(0).random((120, 130, 3), np.float32))
    assert [len(Bank(name).of(tile)) for name in ("quadratic-rgb", "sinusoid-hog")] == [10, 100]
    assert edge_features("sinusoid-hog").shape[1] == 42
    whole, part = (Bank("sinusoid-hog").of(each) for each in (tile, tile.part(Box(16, 24, 120, 130))))
    assert part[:, 48:, 48:] == pytest.approx(whole[:, 64:, 72:], abs=1e-4)


def test_the_roc_curve_counts_what_passes_each_threshold():
    beliefs = np.array([0.1, 0.6, 0.4, 0.9])
    false, true = roc_curve(belief_counts(np.array([0, 0, 1, 1]), np.column_stack([1 - beliefs, beliefs])))[1]
    assert np.trapezoid(true, false) == 0.75


@pytest.mark.parametrize("partial", ["grown", "predicted", "discard"])
def test_every_learner_learns_from_strokes(partial):
    results = scumble.compare(IMAGES[:2], STROKES[:2], RIVALS, features="filters", partial=partial, iterations=4)
    assert tuple(results) == RIVALS
    for name, (model, history) in results.items():
        assert (model.parse(IMAGES[2]) == TRUTHS[2]).mean() > 0.9, name
        assert history[0].accuracy > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        {"features": "texton-sift"},
        {"features": "quadratic-rgb", "learner": "marginal-dual", "inference": "bp"},
        {"features": "sinusoid-hog", "learner": "marginal", "inference": "mean-field"},
    ],
    ids=lambda settings: settings["features"],
)
def test_the_papers_features_train_and_survive_the_model_file(settings, tmp_path):
    model = scumble.train(IMAGES[:2], TRUTHS[:2], iterations=12, **settings)
    model.save(tmp_path / "m")
    parse = scumble.load(tmp_path / "m").parse(IMAGES[2])
    assert (parse == model.parse(IMAGES[2])).all()
    assert (parse == TRUTHS[2]).mean() > 0.9


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"learner": "one-slack", "rule": "printed"}, "belongs to: adaptive"),
        ({"inference": "bp"}, "belongs to: marginal"),
        ({"learner": "marginal-dual", "inference": "mean-field"}, "no dual"),
        ({"features": "quadratic-rgb", "channels": [0, 1]}, "grey or RGB"),
    ],
)
def test_a_senseless_combination_is_refused_with_the_reason(settings, reason):
    with pytest.raises(scumble.ScumbleError, match=reason):
        scumble.train(IMAGES[:1], STROKES[:1], **settings)


def test_the_command_line_trains_marginals_and_writes_them(project, folder, run):
    status, out, _ = run(
        "train", project, "--learner", "marginal", "--features", "filters", "--iterations", 2, "--json"
    )
    assert status == 0
    assert [json.loads(line)["inconsistency"] > 0 for line in out.splitlines()] == [True, True]
    assert (
        run("parse", project, folder / "images" / "s2.png", "--out", folder / "out", "--format", "probabilities")[0]
        == 0
    )
    written, model = tifffile.imread(folder / "out" / "probabilities" / "s2.tif"), scumble.load(project)
    assert (written.transpose(1, 2, 0) == model.probabilities(IMAGES[2])).all()
    assert (model.class_ids[written.argmax(0)] == model.parse(IMAGES[2])).all()
    assert written.sum(0) == pytest.approx(1, abs=1e-5)
    out = run(
        "compare", project, "--learners", "printed", "n-slack", "--features", "filters", "--iterations", 1, "--json"
    )[1]
    assert [json.loads(line)["learner"] for line in out.splitlines()] == ["printed", "n-slack"]
    assert scumble.load(project).schedule


def test_the_window_shows_marginals_their_inconsistency_and_roc_curves(user, project):
    user.start(project)
    user.choose("settings")
    dialog = user.window.findChild(SettingsDialog)
    for name, text in {"learner": "marginal-dual", "features": "quadratic-rgb", "inference": "mean-field"}.items():
        dialog.choices[name].setCurrentText(text)
    dialog.accept()
    assert "no dual" in user.message()
    dialog.choices["inference"].setCurrentIndex(0)
    dialog.iterations.setValue(3)
    dialog.accept()
    user.come_back()
    user.train()
    user.press("P")
    user.wait_for_parse()
    assert "training strokes" in user.panels.status.text()
    assert len(user.panels.plots.curves["inconsistency"][0].getData()[1]) == 4
    user.wait(lambda: len(user.panels.scores.roc.plots[0].curves) == 3)
    expected = scumble.load(project).probabilities(IMAGES[0], STROKES[0])[..., 0]
    assert user.space.viewing.layers["probability"] / 254 == pytest.approx(expected, abs=0.003)


def test_compare_learners_draws_their_curves_and_parses_and_leaves_the_model(user, project):
    user.start(project)
    user.space.learning.settings = Settings(features="filters", iterations=3)
    user.choose("compare")
    window = user.space.comparing.window
    user.qtbot.mouseClick(window.start, LEFT)
    user.wait(window.start.isEnabled)
    assert [title.split(",")[0] for title in window.canvases] == ["unaries", "adaptive", "subgradient", "one-slack"]
    assert (window.canvases["unaries"].coats[0].layer == TRUTHS[0]).mean() > 0.9
    assert list(window.curves["subgradient", "accuracy"].getData()[0]) == [0, 1, 2, 3]
    window.axis.setCurrentIndex(1)
    assert window.curves["subgradient", "accuracy"].getData()[0][-1] % 1
    assert user.space.document.project.runs.model() is None
