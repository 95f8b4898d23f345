"""One self-contained HTML page about a project's latest run."""

import base64
import io
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from scumble.arrays import Array, Labels
from scumble.display import Picture, overlay, picture_of
from scumble.files.atomic import replacing
from scumble.files.names import refuse_overwriting
from scumble.history import Iteration
from scumble.layers import Request
from scumble.parsing import ImageParser
from scumble.progress import Report, counted, silent
from scumble.project.store import Project
from scumble.scores import against_truth, by_class, summarise
from scumble.tiling import LARGE, Box, whole
from scumble.workers import Workers

SHOWN = 12  # images
SIDE = 640  # of a picture on the page
PLOTS = {
    "loss": "Loss",
    "accuracy": "Accuracy",
    "class_accuracy": "Class-average accuracy",
    "inconsistency": "Inconsistency",
}


def write_report(project: Project, path: Path, workers: Workers, report: Report = silent) -> None:
    refuse_overwriting([path], project.files())
    model, (run,) = project.trained_model(), project.runs.recent(1)
    tests, painted = project.images.tests(), project.labels.painted()
    images = sorted(project.images.all(), key=lambda image: (image.id not in tests, image.id not in painted))
    images = images[: max(SHOWN, len(tests))]
    on_truth, figures = np.zeros((256, 256)), list[dict[str, str]]()
    for image in counted(images, len(images), "Writing the report", report):
        pixels, (labels, truth) = project.images.read(image), project.strokes_and_truth(image)
        scored = truth is not None and image.id in tests
        parser = ImageParser(model, pixels, workers, store=True, name=image.name)
        box, parse = _shown_part(parser, labels, image.shape, scored)
        if scored and truth is not None:
            on_truth += against_truth(truth, parse)
        if len(figures) < SHOWN:
            role = "test image" if image.id in tests else "painted" if image.id in painted else "not painted"
            caption = f"{image.name}: {role}" + ", middle part" * (box.shape != image.shape)
            picture = picture_of(pixels[box.slices])
            coloured = overlay(picture, parse[box.slices], model.colours)
            figures.append({"caption": caption, "image": _jpeg(picture), "parse": _jpeg(coloured)})
    scores = {
        f"{run.settings.scored_on} strokes": run.confusion_by_id(run.best),
        "the truth of the test images": on_truth,
    }
    template = files("scumble_resources").joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        title=project.path.stem, run=run, model=model, figures=figures, settings=asdict(run.settings),
        stale=(run.revision, run.settings) != (project.labels.revision(), project.settings()),
        scores={basis: _table(counts) for basis, counts in scores.items() if counts.any()},
        plots={title: plot for field, title in PLOTS.items() if (plot := _plot(run.iterations, field))},
    )  # fmt: skip
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _shown_part(parser: ImageParser, labels: Labels | None, shape: tuple[int, int], scored: bool) -> tuple[Box, Labels]:
    """The box to show, which of a large image is the middle tile, and a parse that is known there at least."""
    box, cores, parse = whole(shape), parser.cores(), np.empty(shape, np.uint8)
    box = min(cores, key=box.distance) if box.area > LARGE else box
    wanted = [core for core in cores if scored or core.overlap(box).area]
    for core, layers in parser.layers(Request(frozenset({"crf"})), labels, wanted):
        parse[core.slices] = layers["crf"]
    return box, parse


def _jpeg(picture: Picture) -> str:
    small, data = Image.fromarray(picture), io.BytesIO()
    small.thumbnail((SIDE, SIDE))
    small.save(data, "JPEG", quality=85)
    return base64.b64encode(data.getvalue()).decode()


def _table(counts: Array) -> dict[str, Any]:
    accuracy, iou = by_class(counts)
    return {
        "overall": summarise(counts),
        "rows": [(int(k), accuracy[k], iou[k]) for k in np.flatnonzero(counts.sum(1))],
    }


def _plot(iterations: list[Iteration], field: str) -> dict[str, Any]:
    """Points in a square of side 100, whose top is the highest value."""
    values = [value for each in iterations if (value := getattr(each, field)) is not None]
    if not values:
        return {}
    low, high = min(values), max(values)
    points = (
        f"{100 * i / max(len(values) - 1, 1):.1f},{100 * (high - v) / (high - low or 1):.1f}"
        for i, v in enumerate(values)
    )
    return {"points": " ".join(points), "low": low, "high": high, "last": len(values) - 1}
