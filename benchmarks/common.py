"""What the benchmarks share: the data sets, the command line, and printing tables."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np

from scumble.api import example
from scumble.arrays import Labels
from scumble.crf.energy import Field
from scumble.features.tile import Tile
from scumble.files.images import find_images, read_image
from scumble.files.masks import read_mask
from scumble.images import Example
from scumble.layers import make_field
from scumble.model import Model
from scumble.palette import FIRST
from scumble.parsing import parse_image
from scumble.scores import Scores, against_truth, summarise
from scumble.settings import Settings
from scumble.tiling import whole
from scumble.training import train_steps
from scumble.unary.cues import unary_costs
from scumble.unary.patches import PatchScores
from scumble.workers import shared_workers

SHARED = Path(os.environ.get("SCUMBLE_SHARED") or Path(__file__).resolve().parents[2] / "shared")
DATA = SHARED / "data"


def training_split(name: str) -> Path:
    return DATA / name / ("val" if name == "msrc21" else "train")


def examples(split: Path, labels: str = "scribbles") -> list[Example]:
    return [
        example(path.stem, read_image(path), read_mask(split / labels / f"{path.stem}.png")[0])
        for path in find_images([split / "images"])
    ]


def trained(painted: Sequence[Example], **settings: object) -> Model:
    *_, last = train_steps(painted, Settings(**settings), shared_workers())
    return last.model


def command(*words: object) -> list[str]:
    return [sys.executable, "-m", "scumble_app", *map(str, words)]


def scumble(*words: object) -> float:
    """Run the command line as a whole process, and return its seconds."""
    start = time.perf_counter()
    subprocess.run(command(*words), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def new_project(name: str, scratch: Path) -> Path:
    split, path = training_split(name), scratch / f"{name}.scumble"
    classes = DATA / name / "classes.txt"
    scumble("new", path, "--images", split / "images", "--labels", split / "scribbles", "--classes", classes)
    return path


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def chart(
    name: str, panels: dict[str, dict[str, tuple[Sequence[float], Sequence[float]]]], x: str, **axis: str
) -> None:
    """Draw each panel's named curves, into the docs. Needs matplotlib."""
    from matplotlib.figure import Figure

    figure = Figure((3.4 * len(panels) + 0.6, 3.2), dpi=90, layout="constrained")
    for plot, (title, curves) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for (label, points), colour in zip(curves.items(), cycle(FIRST[:3] + FIRST[4:]), strict=False):
            plot.plot(*points, label=label, color=colour)
        plot.set(title=title, xlabel=x, **axis)
    plot.legend(fontsize="small")
    figure.savefig(Path(__file__).resolve().parents[1] / "docs" / f"{name}.png")


def parses(model: Model, images: Sequence[Example]) -> list[Labels]:
    """Several at a time, since a small image is one worker's job. Their features stay in the cache."""
    with ThreadPoolExecutor(shared_workers().count + 1) as threads:
        return list(
            threads.map(lambda one: parse_image(model, one.pixels(), None, shared_workers(), store=True), images)
        )


def tile_and_unaries(model: Model, pixels: np.ndarray) -> tuple[Tile, np.ndarray]:
    """A whole image as one tile."""
    image, levels = model.intake.take(pixels)
    tile = Tile(levels.apply(image))
    scores = PatchScores(image, levels, model.cues.head, model.patch, shared_workers(), True).within(whole(image.shape))
    return tile, unary_costs(model.cues, tile, scores, model.patch, model.contrast)


def field_of(model: Model, pixels: np.ndarray) -> Field:
    tile, unary = tile_and_unaries(model, pixels)
    return make_field(unary, tile, model.contrast)


def scores_of(truths: Iterable[Labels], found: Iterable[Labels]) -> Scores:
    return summarise(sum(against_truth(truth, parse) for truth, parse in zip(truths, found, strict=True)))


def scores_on(model: Model, test: Sequence[Example]) -> Scores:
    return scores_of((each.labels() for each in test), parses(model, test))
