"""Measurements of parses, as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from scumble.arrays import Labels
from scumble.files.atomic import replacing
from scumble.files.placement import Scale
from scumble.scores import present

FIRST = "image", "plane", "class_id", "class"
HEADERS = {
    "areas": (*FIRST, "pixels", "share", "objects", "area", "unit"),
    "objects": (*FIRST, "object", "pixels", "x_pixels", "y_pixels", "area", "x", "y", "unit"),
}
Row = tuple[object, ...]


def measure(
    table: str, image: str, plane: int, labels: Labels, names: Mapping[int, str], scale: Scale | None
) -> Iterator[Row]:
    """Objects are joined across corners too. Positions are from the image's top left corner."""
    x, y, unit = scale or Scale(1, 1, "pixel")
    found = present(labels)
    for class_id, name in names.items():
        sizes, centres = np.zeros(0, int), np.zeros((0, 2))
        if class_id in found:
            *_, stats, middles = cv2.connectedComponentsWithStats((labels == class_id).view(np.uint8))
            sizes, centres = stats[1:, cv2.CC_STAT_AREA], middles[1:] + 0.5
        first, total = (image, plane + 1, class_id, name), int(sizes.sum())
        if table == "areas":
            yield *first, total, total / labels.size, len(sizes), total * x * y, unit
            continue
        for number, (size, (across, down)) in enumerate(zip(sizes.tolist(), centres.tolist(), strict=True), 1):
            yield *first, number, size, across, down, size * x * y, across * x, down * y, unit


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def write_table(path: Path, table: str, parts: Iterable[str]) -> None:
    with replacing(path) as file:
        # Without the mark, Excel misreads accents.
        file.writelines(part.encode(errors="replace") for part in ("\ufeff", as_csv([HEADERS[table]]), *parts))


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return format(value, ".10g") if isinstance(value, float) else value
