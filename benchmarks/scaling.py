"""Time and memory against pixels and against images."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from common import DATA, command, examples, new_project, scumble, table
from PIL import Image

from scumble.files.masks import write_mask


def watched(*words: object) -> tuple[str, str]:
    """Seconds, and the peak of the resident memory of the command and its workers together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command(*words), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return f"{time.perf_counter() - start:.1f}", f"{peak / 1e9:.2f}"


def rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    yield "`scumble --help`", f"{min(scumble('--help') for _ in range(3)):.2f}", ""
    project = new_project("aerial", scratch)
    scumble("train", project)
    sources = examples(DATA / "aerial" / "test", "truth")
    for side in (1000, 3163, 10_000):
        mosaic = np.pad(sources[0].pixels(), [(0, side), (0, side), (0, 0)], mode="symmetric")[:side, :side]
        Image.fromarray(mosaic).save(scratch / "large.jpg", quality=92)
        yield f"Parse {side**2 / 1e6:.0f} MP", *watched("parse", project, scratch / "large.jpg", "--out", scratch / "o")

    rng = np.random.default_rng(0)
    for count in (10, 100, 1000):
        folder = scratch / str(count)
        (folder / "images").mkdir(parents=True)
        for index in range(count):
            source, (y, x) = sources[index % len(sources)], rng.integers(400, size=2)
            Image.fromarray(source.pixels()[y : y + 224, x : x + 224]).save(folder / "images" / f"{index}.jpg")
            write_mask(folder / "masks" / str(index), [source.labels()[y : y + 224, x : x + 224]], 1, {})
        yield f"Parse {count} images of 224 x 224", *watched("parse", project, folder / "images", "--out", folder / "o")
        scumble("new", folder / "p", "--images", folder / "images", "--labels", folder / "masks")
        yield f"Train on {count} dense masks, cold", *watched("train", folder / "p")


def run(scratch: Path) -> None:
    table(["Work", "Seconds", "Peak memory, GB"], rows(scratch))
