"""Telling the annotation formats apart."""

import json
from pathlib import Path

from scumble.annotations import coco, geojson, labelme
from scumble.annotations.drawing import Drawing
from scumble.files.images import reading


def read_drawings(path: Path) -> list[Drawing] | None:
    """None for JSON that holds no labels."""
    with reading(path):
        if path.suffix.lower() == ".ilp":
            from scumble.annotations import ilastik

            return ilastik.read(path)
        data = json.loads(path.read_bytes())
        first = data[0] if isinstance(data, list) and data else data
        if isinstance(data, dict) and "shapes" in data:
            return [labelme.read(path, data)]
        if isinstance(data, dict) and "annotations" in data:
            return coco.read(path, data)
        if data == [] or (isinstance(first, dict) and first.get("type") in ("Feature", "FeatureCollection")):
            return [geojson.read(path, data)]
        return None
