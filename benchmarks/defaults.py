"""The defaults on dense truth, and the default learner beside Algorithm 1 as printed."""

from collections.abc import Iterator
from pathlib import Path

from common import DATA, examples, scores_on, table, training_split

from scumble.settings import Settings
from scumble.training import compare_steps
from scumble.workers import shared_workers

STROKES = ("membranes", "steel", "horses")


def rows(name: str, split: Path, labels: str) -> Iterator[list[str]]:
    rivals = [Settings(), Settings(rule="printed", partial="predicted")]
    models = {key: step.model for key, step in compare_steps(examples(split, labels), rivals, shared_workers())}
    test = examples(DATA / name / "test", "truth")
    yield [name, labels, *("{:.3f} / {:.3f} / {:.3f}".format(*scores_on(model, test)) for model in models.values())]


def run(scratch: Path) -> None:
    jobs = [
        *((name, training_split(name), "scribbles") for name in STROKES),
        ("msrc21", DATA / "msrc21" / "train", "truth"),
    ]
    table(["Set", "Labels", "Default", "As printed"], (row for job in jobs for row in rows(*job)))
