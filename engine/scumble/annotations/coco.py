"""COCO's JSON: polygons, and run lengths down the columns."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np

from scumble.annotations.drawing import Drawing, Named, Shape, named
from scumble.annotations.outlines import as_points, enclosed
from scumble.arrays import Labels
from scumble.scores import present
from scumble.tiling import Region, whole

Page = tuple[dict[str, Any], list[dict[str, Any]]]  # an image and its annotations, as yet without ids


def read(path: Path, data: dict[str, Any]) -> list[Drawing]:
    classes = {each["id"]: named(each["name"], each["id"], each.get("color")) for each in data["categories"]}
    images = {image["id"]: image for image in data["images"]}
    drawings = {
        image["file_name"]: Drawing(
            path, (PureWindowsPath(image["file_name"]).name,), [], (int(image["height"]), int(image["width"])),
            classes=tuple(classes.values()),
        )
        for image in images.values()
    }  # fmt: skip
    for annotation in data["annotations"]:
        image = images[annotation["image_id"]]
        shapes = _shapes(annotation.get("segmentation"), classes[annotation["category_id"]], int(image.get("plane", 0)))
        drawings[image["file_name"]].shapes.extend(shapes)
    return list(drawings.values())


def _shapes(segmentation: Any, kind: Named, plane: int) -> Iterator[Shape]:
    if not segmentation:
        raise ValueError("an annotation has no segmentation, and a box alone does not say which pixels are meant")
    if isinstance(segmentation, dict):
        yield Shape(kind, functools.partial(_decode, segmentation), plane)
        return
    for ring in segmentation:
        yield Shape(kind, functools.partial(enclosed, [as_points(np.reshape(ring, (-1, 2)))]), plane)


def _decode(segmentation: dict[str, Any], shape: tuple[int, int]) -> Region:
    counts = segmentation["counts"]
    runs = _unpack(counts) if isinstance(counts, str) else counts
    if tuple(segmentation["size"]) != shape or min(runs) < 0 or sum(runs) != shape[0] * shape[1]:
        raise ValueError("a mask's runs do not cover its image")
    return Region(whole(shape), np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape, order="F"))


def _unpack(text: str) -> list[int]:
    """Five bits a character, signed; from the fourth on, a run is given as its difference from the last but one."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, min(shift + 5, 64)
        if not code & 32:
            runs.append(value - (bool(code & 16) << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def page(name: str, plane: int | None, labels: Labels) -> Page:
    """One annotation for each class."""
    annotations, columns = [], labels.ravel("F")
    for class_id in present(labels):
        mask = labels == class_id
        changes = np.flatnonzero(np.diff(columns == class_id, prepend=False))
        runs = {"size": labels.shape, "counts": np.diff(changes, prepend=0, append=mask.size).tolist()}
        box, area = cv2.boundingRect(mask.view(np.uint8)), int(mask.sum())
        annotations.append({"category_id": class_id, "segmentation": runs, "area": area, "bbox": box, "iscrowd": 1})
    image = {"file_name": name, "height": labels.shape[0], "width": labels.shape[1]}
    return image | ({} if plane is None else {"plane": plane}), annotations


def document(pages: Sequence[Page], names: Mapping[int, str], colours: Mapping[int, list[int]]) -> dict[str, Any]:
    annotations = [{"image_id": number, **each} for number, (_, own) in enumerate(pages, 1) for each in own]
    return {
        "info": {"description": "Exported by Scumble"},
        "licenses": [],
        "images": [{"id": number, **image} for number, (image, _) in enumerate(pages, 1)],
        "annotations": [{"id": number, **each} for number, each in enumerate(annotations, 1)],
        "categories": [{"id": k, "name": name, "color": colours[k]} for k, name in names.items()],
    }
