"""GeoJSON as QuPath reads and writes it, in pixels from the image's top left corner."""

import functools
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from scumble.annotations.drawing import Drawing, Named, Shape, named
from scumble.annotations.outlines import along, as_points, enclosed, trace
from scumble.arrays import Labels
from scumble.scores import present

LINE_WIDTH = 1


def read(path: Path, data: Any) -> Drawing:
    features = data if isinstance(data, list) else data.get("features", [data])
    kinds = [_kind(feature.get("properties") or {}) for feature in features]
    if kinds and not any(kinds):
        raise ValueError("none of its shapes has a classification")
    if None in kinds:
        logging.getLogger("scumble").warning("%s: %d shape(s) without a class were left out.", path, kinds.count(None))
    shapes: list[Shape] = []
    for feature, kind in zip(features, kinds, strict=True):
        if kind:
            plane = feature["geometry"].get("plane", {})
            shapes += _shapes(feature["geometry"], kind, (int(plane.get("t", 0)), int(plane.get("z", 0))))
    return Drawing(path, (path.stem,), shapes)


def _kind(properties: dict[str, Any]) -> Named | None:
    given = properties.get("classification")
    if not isinstance(given, dict):
        return named(given) if given else None
    colour = list((given["colorRGB"] & 0xFFFFFF).to_bytes(3)) if "colorRGB" in given else given.get("color")
    return named(given.get("name") or ": ".join(given["names"]), properties.get("metadata", {}).get("class_id"), colour)


def _shapes(geometry: dict[str, Any], kind: Named, place: tuple[int, int]) -> Iterator[Shape]:
    form = geometry["type"]
    if form == "GeometryCollection":
        yield from (shape for part in geometry["geometries"] for shape in _shapes(part, kind, place))
        return
    for part in geometry["coordinates"] if form.startswith("Multi") else [geometry["coordinates"]]:
        if form.endswith("Polygon"):
            yield Shape(kind, functools.partial(enclosed, [as_points(ring) for ring in part]), place)
        else:
            yield Shape(kind, functools.partial(along, as_points(part), LINE_WIDTH), place)


def features(
    labels: Labels, place: tuple[int, int], names: Mapping[int, str], colours: Mapping[int, list[int]]
) -> Iterator[dict[str, Any]]:
    """One annotation for each class. The rings stay arrays, since as lists they take many times the memory."""
    for k in present(labels):
        plane = {"plane": {"c": -1, "t": place[0], "z": place[1]}} if any(place) else {}
        kind = {"name": names[k], "color": colours[k]}
        yield {
            "type": "Feature",
            "geometry": {"type": "MultiPolygon", "coordinates": list(trace(labels == k)), **plane},
            "properties": {"objectType": "annotation", "classification": kind, "metadata": {"class_id": str(k)}},
        }
