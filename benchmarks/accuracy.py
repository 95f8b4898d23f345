"""Mean IoU on the stroke task, with and without the CRF, and under a changing exposure."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import DATA, examples, new_project, scores_of, scumble, table, trained, training_split

from scumble.files.evaluation import evaluate

SETS = ("membranes", "nuclei", "steel", "aerial", "horses", "camvid", "msrc21")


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
    models = [(trained([one]), one) for one in examples(split)]
    truths = [each.labels() for each in examples(split, "truth")]
    figures = [
        scores_of(truths, (model.parse(one.pixels(), one.labels(), crf=crf) for model, one in models)).mean_iou
        for crf in (True, False)
    ]
    yield "objects", *figures


def exposures() -> Iterator[tuple[str, str]]:
    model, test = trained(examples(training_split("nuclei"))), examples(DATA / "nuclei" / "test", "truth")
    rng = np.random.default_rng(0)

    def exposed(image: np.ndarray) -> np.ndarray:
        return (image * rng.uniform(0.3, 2) + rng.uniform(0, 40)).round().clip(0, 255).astype(np.uint8)

    for name, change in (("as published", np.asarray), *[("random gain 0.3 to 2, offset 0 to 40", exposed)] * 2):
        found = (model.parse(change(each.pixels())) for each in test)
        yield name, f"{scores_of((each.labels() for each in test), found).mean_iou:.3f}"


def run(scratch: Path) -> None:
    rows = ((name, f"{crf:.3f}", f"{alone:.3f}", f"{crf - alone:+.3f}") for name, crf, alone in scores(scratch))
    table(["Set", "Scumble", "`--no-crf`", "CRF adds"], rows)
    table(["`nuclei` test images", "Mean IoU"], exposures())
