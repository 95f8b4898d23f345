"""Inference on one core, beside GCO (`pip install bkgco`) and beside expansion on every pixel."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from bkgco import GCO
from common import DATA, examples, field_of, table, trained, training_split

from scumble.arrays import Floats, Labels
from scumble.crf.energy import Field, joint_features
from scumble.crf.inference import infer
from scumble.settings import Settings
from scumble.training import train_steps
from scumble.workers import shared_workers

IMAGES = {"steel": 4, "aerial": 3, "camvid": 6, "msrc21": 12}


def gco(field: Field, weights: Floats) -> tuple[Labels, float]:
    """Only the expansion is timed. GCO is given integer costs, its fastest kind."""
    height, width, classes = field.unary.shape
    sites = np.arange(height * width, dtype=np.int32).reshape(height, width)
    pairs = np.vstack(
        [np.column_stack([a.ravel(), b.ravel()]) for a, b in ((sites[:, :-1], sites[:, 1:]), (sites[:-1], sites[1:]))]
    )
    strengths = np.concatenate([field.right[:, :-1].ravel(), field.down[:-1].ravel()])
    pairwise = np.round(100 * weights[1:-1])
    with GCO(num_sites=sites.size, num_labels=classes) as solver:
        solver.set_data_cost(np.round(1e4 * weights[0] * field.unary.reshape(-1, classes)).astype(np.int32))
        solver.set_smooth_cost((np.add.outer(pairwise, pairwise) * (1 - np.eye(classes))).astype(np.int32))
        solver.set_neighbors(pairs, np.round(100 * strengths).astype(np.int32))
        start = time.perf_counter()
        solver.expansion(2)
        seconds = time.perf_counter() - start
        return solver.get_labeling().reshape(height, width).astype(np.uint8), seconds


def on_pixels(field: Field, weights: Floats) -> tuple[Labels, float]:
    start = time.perf_counter()
    return infer(field, weights, block=1), time.perf_counter() - start


def compare(fields: list[Field], weights: Floats, rival: Callable[..., tuple[Labels, float]]) -> list[str]:
    infer(fields[0], weights)  # loads the kernels
    totals = np.zeros((2, 2))
    for field in fields:
        start = time.perf_counter()
        ours = infer(field, weights), time.perf_counter() - start
        totals += [
            (weights @ joint_features(field, parse), seconds) for parse, seconds in (rival(field, weights), ours)
        ]
    theirs, own = totals[:, 1] / sum(field.segments.size / 1e6 for field in fields)
    return [f"{theirs:.2f}", f"{own:.3f}", f"{theirs / own:.1f}", f"{totals[1, 0] / totals[0, 0] - 1:+.2%}"]


def comparisons() -> Iterator[list[str]]:
    for name, count in IMAGES.items():
        model = trained(examples(training_split(name)))
        fields = [field_of(model, each.pixels()) for each in examples(DATA / name / "test", "truth")[:count]]
        yield [name, "pairwise", "GCO, two sweeps", *compare(fields, np.append(model.weights[:-1], 0), gco)]
        yield [name, "with segments", "expansion on pixels", *compare(fields, model.weights, on_pixels)]


def run(scratch: Path) -> None:
    cv2.setNumThreads(1)
    table(["Set", "Energy", "Against", "Theirs, s/MP", "Ours, s/MP", "Ratio", "Our energy"], comparisons())
    steps = list(train_steps(examples(training_split("msrc21"), "truth"), Settings(iterations=5), shared_workers()))
    seconds = steps[-1].latest.seconds - steps[0].latest.seconds
    table(["Work", "Seconds"], [["Five learning iterations, 59 MSRC images with dense truth", f"{seconds:.1f}"]])
