"""`scumble parse` on a Dask cluster on loopback, beside the local workers."""

import sys
from collections.abc import Iterator
from pathlib import Path

from common import DATA, new_project, scumble, table
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

SMALL = 100


def rows(scratch: Path) -> Iterator[list[str]]:
    from test_batches import cluster

    project, images = new_project("horses", scratch), sorted((DATA / "horses" / "test" / "images").iterdir())[:30]
    scumble("train", project)
    (scratch / "small").mkdir()
    for index in range(SMALL):
        Image.open(images[index % len(images)]).resize((12, 12)).save(scratch / "small" / f"{index}.png")

    def timed(*options: str) -> list[str]:
        _, photos, one, small = (
            scumble("parse", project, *paths, "--out", scratch / "out", *options)
            for paths in (images[:4], images, [scratch / "small" / "0.png"], [scratch / "small"])
        )
        return [f"{photos:.1f}", f"{1000 * (small - one) / (SMALL - 1):.0f}"]

    yield ["2 local", *timed()]
    for count in (1, 2):
        with cluster(scratch, count) as (address, _):
            yield [f"{count} on Dask", *timed("--scheduler", address)]


def run(scratch: Path) -> None:
    table(["Workers", "30 photographs, s", "Each image of 12 x 12, ms"], rows(scratch))
