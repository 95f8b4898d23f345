"""Training and parsing beside the ilastik recipe. Set ILASTIK_PYTHON to a Python that has VIGRA."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import DATA, SHARED, examples, new_project, scumble, table, trained, training_split

from scumble.files.images import find_images
from scumble.images import Example
from scumble.parsing import parse_image
from scumble.workers import shared_workers

SETS = ("steel", "aerial", "camvid")


def ilastik(train: Path, images: Path, scratch: Path) -> dict[str, float]:
    words = [os.environ["ILASTIK_PYTHON"], SHARED / "peers" / "ilastik_recipe.py", train, images, scratch / "peer"]
    return json.loads(subprocess.check_output(words))


def retrain_seconds(painted: Sequence[Example]) -> float:
    """Train and parse the first image twice, as a user who adds a stroke would, and time the second."""
    for _ in range(2):
        start = time.perf_counter()
        parse_image(trained(painted), painted[0].pixels(), painted[0].labels(), shared_workers(), store=True)
    return time.perf_counter() - start


def timings(scratch: Path) -> Iterator[tuple[str, str, float, float]]:
    for name in SETS:
        test, painted = DATA / name / "test" / "images", examples(training_split(name))
        peer = ilastik(training_split(name), test, scratch)
        one_image = peer["predict_s"] / peer["megapixels"] * painted[0].labels().size / 1e6
        yield "Retrain and parse one image", name, peer["fit_s"] + one_image, retrain_seconds(painted)
        project = new_project(name, scratch)
        scumble("train", project)
        yield "Parse the test split", name, peer["predict_s"], scumble("parse", project, test, "--out", scratch / name)

    split, theirs, ours = DATA / "objects" / "train", [], []
    for path, one in zip(find_images([split / "images"]), examples(split), strict=True):
        alone = scratch / path.stem
        for source in (path, split / "scribbles" / f"{path.stem}.png"):
            (alone / source.parent.name).mkdir(parents=True)
            shutil.copy(source, alone / source.parent.name)
        peer = ilastik(alone, alone / "images", scratch)
        theirs.append(peer["fit_s"] + peer["predict_s"])
        ours.append(retrain_seconds([one]))
    yield "Retrain on a lone image and parse it", "objects (mean)", statistics.mean(theirs), statistics.mean(ours)


def run(scratch: Path) -> None:
    if "ILASTIK_PYTHON" not in os.environ:
        print("\nSkipped: ILASTIK_PYTHON is not set.")
        return
    rows = list(timings(scratch))
    for work in sorted({row[0] for row in rows if row[1] in SETS}):
        means = (statistics.geometric_mean(row[column] for row in rows if row[0] == work) for column in (2, 3))
        rows.append((work, "geometric mean", *means))
    rows.sort(key=lambda row: row[0])
    table(
        ["Work", "Set", "ilastik recipe, s", "Scumble, s", "Ratio"],
        ((work, name, f"{peer:.2f}", f"{own:.2f}", f"{peer / own:.1f}") for work, name, peer, own in rows),
    )
