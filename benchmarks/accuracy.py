"""Mean IoU on the stroke task, with and without the CRF, and under a changing exposure."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import DATA, examples, new_project, scumble, table, trained, training_split

from scumble.arrays import UNPAINTED, Labels
from scumble.files.evaluation import evaluate
from scumble.scores import confusion, summarise

SETS = ("membranes", "nuclei", "steel", "aerial", "horses", "camvid", "msrc21")


def mean_iou(pairs: list[tuple[Labels, Labels]]) -> float:
    counts = sum(confusion(truth, parse) for truth, parse in pairs)
    counts[UNPAINTED] = 0
    return summarise(counts).mean_iou


def scores(scratch: Path) -> Iterator[tuple[str, float, float]]:
    for name in SETS:
        project, test = new_project(name, scratch), DATA / name / "test"
        scumble("train", project)
        figures = []
        for options in ([], ["--no-crf"]):
            scumble("parse", project, test / "images", "--out", scratch / name, *options)
            figures.append(evaluate(scratch / name, test / "truth").mean_iou)
        yield name, *figures

    split = DATA / "objects" / "train"
    jobs = [(trained([one]), one, full) for one, full in zip(examples(split), examples(split, "truth"), strict=True)]
    figures = [
        mean_iou([(full.labels(), model.parse(one.pixels(), one.labels(), crf=crf)) for model, one, full in jobs])
        for crf in (True, False)
    ]
    yield "objects", *figures


def exposures() -> Iterator[tuple[str, str]]:
    model, test = trained(examples(training_split("nuclei"))), examples(DATA / "nuclei" / "test", "truth")
    rng = np.random.default_rng(0)

    def exposed(image: np.ndarray) -> np.ndarray:
        return (image * rng.uniform(0.3, 2) + rng.uniform(0, 40)).round().clip(0, 255).astype(np.uint8)

    for name, change in (("as published", np.asarray), *[("random gain 0.3 to 2, offset 0 to 40", exposed)] * 2):
        yield name, f"{mean_iou([(each.labels(), model.parse(change(each.pixels()))) for each in test]):.3f}"


def run(scratch: Path) -> None:
    rows = ((name, f"{crf:.3f}", f"{alone:.3f}", f"{crf - alone:+.3f}") for name, crf, alone in scores(scratch))
    table(["Set", "Scumble", "`--no-crf`", "CRF adds"], rows)
    table(["`nuclei` test images", "Mean IoU"], exposures())
