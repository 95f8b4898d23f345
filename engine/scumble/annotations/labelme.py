"""labelme's JSON, drawn as labelme draws it."""

import base64
import functools
import io
import math
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from scumble.annotations.drawing import Drawing, Shape, named
from scumble.annotations.outlines import as_points, bounds
from scumble.images import check_size
from scumble.tiling import Box, Region

LINE_WIDTH, POINT_RADIUS = 10, 5


def read(path: Path, data: dict[str, Any]) -> Drawing:
    shapes = [
        Shape(None if shape["label"] == "__ignore__" else named(shape["label"]), functools.partial(_draw, shape))
        for shape in data["shapes"]
    ]
    size = (int(data["imageHeight"]), int(data["imageWidth"])) if data.get("imageHeight") else None
    return Drawing(path, (path.stem, PureWindowsPath(data.get("imagePath") or path.stem).name), shapes, size, True)


def _draw(shape: dict[str, Any], size: tuple[int, int]) -> Region:
    kind, points = shape.get("shape_type") or "polygon", as_points(shape["points"])
    if kind == "mask":
        with Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as picture:
            check_size("A mask", picture.height, picture.width, 1)
            left, top = points[0].astype(int).tolist()
            placed = Box(top, left, top + picture.height, left + picture.width)
            box = placed.padded(0, size)
            return Region(box, np.asarray(picture.convert("L"))[box.within(placed).slices] > 0)
    radius = math.dist(*points) if kind == "circle" else POINT_RADIUS
    box = bounds(points, math.ceil(radius) + LINE_WIDTH, size)
    canvas = Image.new("1", box.shape[::-1])
    pen, points = ImageDraw.Draw(canvas), points - (box.left, box.top)
    if kind in ("circle", "point", "points"):
        for centre in points[:1] if kind == "circle" else points:
            pen.circle(centre.tolist(), min(radius, sum(size)), 1)
    elif kind == "rectangle":
        pen.rectangle([*points.min(0), *points.max(0)], 1)
    elif kind in ("line", "linestrip"):
        pen.line(points.ravel().tolist(), 1, LINE_WIDTH)
    elif kind in ("polygon", "oriented_rectangle"):
        pen.polygon(points.ravel().tolist(), 1, 1)
    else:
        raise ValueError(f"it has a shape of the unknown type {kind!r}")
    return Region(box, np.array(canvas.convert("L")).reshape(box.shape) > 0)
