"""Table 1 and the ROC curve of Fan, Yao and Huang on the horses, and our gradient beside autograd's."""

import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, chart, examples, table, tile_and_unaries

from scumble.crf.marginals import RHOS, Potentials, Schedule, estimate
from scumble.images import Example
from scumble.layers import linear_inputs
from scumble.model import Model
from scumble.scores import belief_counts, roc_curve
from scumble.settings import Settings
from scumble.training import train_steps
from scumble.workers import shared_workers

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

PAPER = Settings("marginal", "quadratic-rgb", inference="bp")
RICH = Settings("marginal", "sinusoid-hog", inference="trw")
RUNS = {
    "quadratic-rgb, no edges": replace(PAPER, sweeps=0),
    "quadratic-rgb, bp, primal": PAPER,
    "quadratic-rgb, bp, primal, no warm start": replace(PAPER, warm_start=False),
    "quadratic-rgb, bp, dual": replace(PAPER, learner="marginal-dual"),
    "quadratic-rgb, trw, primal": replace(PAPER, inference="trw"),
    "quadratic-rgb, trw, dual": replace(PAPER, inference="trw", learner="marginal-dual"),
    "sinusoid-hog, no edges": replace(RICH, sweeps=0),
    "sinusoid-hog, trw, primal": RICH,
    "default cues, trw, primal": Settings("marginal"),
}


def inputs(model: Model, image: Example) -> tuple[Potentials, np.ndarray | None]:
    """The potentials, and the cues' own probability of a horse if the model has cues."""
    tile, unary = tile_and_unaries(model, image.pixels())
    potentials = model.layout.potentials(model.weights, *linear_inputs(model, tile, None if model.raw else unary))
    return potentials, None if model.raw else 1 / (1 + np.exp(unary[..., 1] - unary[..., 0]))


def measure(model: Model, images: Sequence[Example], schedule: Schedule) -> tuple[np.ndarray, float, np.ndarray | None]:
    """Each pixel's belief in a horse, the inconsistency per pixel, and the cues' probabilities."""

    def one(image: Example) -> tuple[np.ndarray, float, np.ndarray | None]:
        potentials, own = inputs(model, image)
        found = estimate(potentials, schedule, dual=True)
        return found.beliefs[..., 1].ravel(), found.inconsistency, own

    with ThreadPoolExecutor(shared_workers().count) as threads:
        beliefs, inconsistencies, own = zip(*threads.map(one, images), strict=True)
    beliefs = np.concatenate(beliefs)
    return beliefs, sum(inconsistencies) / len(beliefs), None if model.raw else np.concatenate([o.ravel() for o in own])


def calibration_error(beliefs: np.ndarray, truth: np.ndarray) -> float:
    """The mean gap between belief and frequency, over 15 bins of equal width."""
    return np.abs(np.bincount(np.minimum(beliefs * 15, 14).astype(int), beliefs - truth)).sum() / len(truth)


def rows(curves: dict[str, np.ndarray]) -> Iterator[list[str]]:
    train, test = (examples(DATA / "horses" / part, "truth") for part in ("train", "test"))
    truths = [np.concatenate([each.labels().ravel() == 1 for each in part]) for part in (train, test)]
    yield ["all background", *(f"{truth.mean():.3f}" for truth in truths), *[""] * 5]
    for name, settings in RUNS.items():
        *_, last = train_steps(train, settings, shared_workers())
        model = last.model
        seen, first, _ = measure(model, train, Schedule(settings.inference, settings.sweeps, 1e-5))
        beliefs, second, own = measure(model, test, model.schedule)
        errors = (f"{((each > 0.5) != truth).mean():.3f}" for each, truth in zip((seen, beliefs), truths, strict=True))
        calibration = f"{calibration_error(beliefs, truths[1]):.3f}"
        yield [
            name,
            *errors,
            f"{first:.4f}",
            f"{second:.4f}",
            calibration,
            last.latest.iteration,
            f"{last.latest.seconds:.0f}",
        ]
        if own is not None:
            error = f"{((own > 0.5) != truths[1]).mean():.3f}"
            yield ["default cues, unaries alone", "", error, "", "", f"{calibration_error(own, truths[1]):.3f}", "", ""]
        if "warm" not in name and "quadratic-rgb, trw" not in name:
            curves[name] = roc_curve(belief_counts(truths[1], np.column_stack([1 - beliefs, beliefs])))[1]


def speeds() -> Iterator[list[str]]:
    from autograd_crf import value_and_slopes

    generator = np.random.default_rng(0)
    kinds = generator.integers(2, size=(2, 240, 320)).astype(np.uint8)
    potentials = Potentials(generator.normal(size=(240, 320, 2)), kinds, generator.normal(0, 0.5, (2, 2, 2)))
    for name in ("bp", "trw"):
        seconds = np.zeros((2, 3))
        for turn in range(3):
            start = time.perf_counter()
            _, (slopes, _) = value_and_slopes(potentials, RHOS[name], 10, False)
            middle = time.perf_counter()
            found = estimate(potentials, Schedule(name, 10), unroll=True)
            seconds[:, turn] = middle - start, time.perf_counter() - middle
        assert np.allclose(found.node_slopes, slopes)
        theirs, ours = seconds.min(1)
        yield [name, f"{theirs:.2f}", f"{ours:.3f}", f"{theirs / ours:.0f}"]


def run(scratch: Path) -> None:
    table(["Objective and gradient", "autograd, s", "Scumble, s", "Ratio"], speeds())
    curves = {}
    header = [
        "Model",
        "Error, train",
        "Test",
        "Inconsistency, train",
        "Test",
        "Calibration error",
        "Iterations",
        "Seconds",
    ]
    table(header, rows(curves))
    chart("fan-roc", {"Horse against background": curves}, "false positive rate", ylabel="true positive rate")
