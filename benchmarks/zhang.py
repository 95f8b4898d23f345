"""Tables 1 and 2 and Figures 4 and 5 of Zhang et al., with textons and SIFT on dense truth."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import chart, table
from protocol import PAPER, accuracy, all_images, learn, lessons_in, split, without_boundaries

from scumble.crf.energy import pack_weights
from scumble.lessons import Lessons
from scumble.settings import Settings

SPLITS = 5
# For each learner: its iterations, the setting that is tuned, and the four values tried.
LEARNERS = {
    "one-slack": (25, "cost", (30, 300, 3_000, 30_000)),
    "n-slack": (10, "cost", (30, 300, 3_000, 30_000)),
    "subgradient": (100, "step", (0.3, 1, 3, 10)),
    "printed": (5, "step", (3e-7, 1e-6, 1e-5, 1)),
    "adaptive": (5, "step", (0.25, 0.5, 1, 2)),
}
CURVES = {"one-slack": (3, 8, 15), "subgradient": (3, 10, 30), "printed": (1, 2, 3), "adaptive": (1, 2, 3)}
TRIAL_ITERATIONS, BOUNDARY_ITERATIONS = 10, 25


def thinned(lessons: Lessons, step: int) -> Lessons:
    return lessons_in(lessons.records[::step], len(lessons.counts))


def tuned(name: str, lessons: Lessons) -> Settings:
    """The value that scores best on some of the CRF's own images."""
    iterations, option, values = LEARNERS[name]
    few = thinned(lessons, max(1, len(lessons.records) // 12))
    scale = lessons.counts.sum() / few.counts.sum() if name == "printed" else 1  # its step is for a sum over pixels

    def settings(value: float) -> Settings:
        return replace(PAPER.rivals([name])[0], **{option: value})

    def merit(value: float) -> float:
        return sum(accuracy(few, learn(few, settings(scale * value), min(iterations, TRIAL_ITERATIONS))[0][-1]))

    return settings(max(values, key=merit))


def one_split(crf: Lessons, test: Lessons, results: dict[tuple, list]) -> None:
    unsmoothed, sample = pack_weights(1, 0, 0, len(crf.counts)), thinned(test, 4)
    results["table", "unary"].append([*accuracy(test, unsmoothed), 0, 0])
    chosen = {name: tuned(name, crf) for name in LEARNERS}
    for name, settings in chosen.items():
        kept, seconds = learn(crf, settings, LEARNERS[name][0])
        results["table", name].append([*accuracy(test, kept[-1]), len(kept) - 1, seconds])
        if name in CURVES:
            points = [unsmoothed, *(kept[min(number, len(kept) - 1)] for number in CURVES[name]), kept[-1]]
            results["curve", name].append([accuracy(sample, weights) for weights in points])
    few = without_boundaries(thinned(crf, max(1, len(crf.records) // 15)))
    for name in ("one-slack", "subgradient", "printed"):
        for partial in ("predicted", "discard"):
            iterations = min(LEARNERS[name][0], BOUNDARY_ITERATIONS)
            kept, _ = learn(few, replace(chosen[name], partial=partial), iterations)
            results["boundaries", name, partial].append(accuracy(sample, kept[-1]))


def run(scratch: Path) -> None:
    panels = {}
    for data in ("camvid", "msrc21"):
        images, results = all_images(data), defaultdict(list)
        for seed in range(SPLITS):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                one_split(*split(images, seed, Path(folder)), results)
        mean = {key: np.mean(values, axis=0) for key, values in results.items()}
        gains = {
            key[1]: np.subtract(v, results["table", "unary"])[:, 0] for key, v in results.items() if "table" in key
        }
        table(
            [f"`{data}`", "Global", "Class average", "Iterations", "Seconds", "Global gain, least to most"],
            (
                [
                    name,
                    *"{:.3f} {:.3f} {:.0f} {:.1f}".format(*mean["table", name]).split(),
                    f"{g.min():+.3f} to {g.max():+.3f}",
                ]
                for name, g in gains.items()
            ),
        )
        table(
            [f"`{data}`, boundaries unlabelled", "Eq. 20", "Discarding"],
            (
                [name, *("{:.3f} / {:.3f}".format(*mean["boundaries", name, way]) for way in ("predicted", "discard"))]
                for name in ("one-slack", "subgradient", "printed")
            ),
        )
        for column, kind in enumerate(("global", "class-average")):
            panels[f"{data}: {kind} error"] = {
                name: ((0, *numbers, LEARNERS[name][0]), 1 - mean["curve", name][:, column])
                for name, numbers in CURVES.items()
            }
        chart("zhang-error", panels, "iteration", xscale="symlog")
