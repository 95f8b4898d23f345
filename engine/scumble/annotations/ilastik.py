"""The strokes of an ilastik project. Only plain arrays and text are read, never its pickles."""

import functools
import math
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import h5py
import numpy as np

from scumble.annotations.drawing import Drawing, Named, Shape, named
from scumble.arrays import Mask
from scumble.errors import ScumbleError
from scumble.files import hdf5
from scumble.files.names import safe_name
from scumble.files.placement import Placement
from scumble.files.stacks import write_stack
from scumble.images import MOST_PIXELS
from scumble.tiling import Box, Region


def read(path: Path) -> list[Drawing]:
    with h5py.File(path, locking=False) as file:
        if "PixelClassification/LabelSets" not in file:
            workflow = _text(file["workflowName"]) if "workflowName" in file else "unknown"
            raise ScumbleError(f"{path} has no pixel classification strokes: its workflow is {workflow}.")
        applet, lanes = file["PixelClassification"], file["Input Data/infos"]
        names = applet["LabelNames"].asstr("utf-8")[:255] if applet["LabelNames"].dtype.kind in "SO" else []
        classes = [named(name, k, applet["LabelColors"][k].tolist()) for k, name in enumerate(names)]
        drawings = []
        for number, lane in enumerate(sorted(lanes)):
            info, blocks = lanes[lane]["Raw Data"], applet["LabelSets"].get(f"labels{number:03}", {})
            axes = hdf5.tagged_axes(_text(info["axistags"]))
            shapes = [shape for block in blocks.values() for shape in _shapes(block, axes, classes)]
            nickname, (outer, inner) = _text(info["nickname"]), _location(_text(info["filePath"]))
            embedded = _text(info["location"]) == "ProjectInternal"
            if embedded:
                outer, inner = path.name, f"Input Data/local_data/{_text(info['datasetId'])}"
            fetch = functools.partial(_fetch, path.parent / outer, inner, axes, nickname)
            size = None
            if "shape" in info:
                sizes = dict(zip(axes, info["shape"][:5].tolist(), strict=True))
                size = sizes["y"], sizes["x"]
            known_as = (nickname, safe_name(nickname), *[PureWindowsPath(outer).name] * (not embedded))
            drawings.append(Drawing(path, known_as, shapes, size, classes=tuple(classes), fetch=fetch))
    return drawings


def _text(dataset: Any) -> str:
    return str(dataset.asstr("utf-8")[()])


def _location(text: str) -> tuple[str, str]:
    """A file, and for HDF5 the dataset in it."""
    match = re.fullmatch(r"(.*?\.(?:h5|hdf5))/(.*)", text := text.replace("\\", "/"))
    return (match[1], match[2]) if match else (text, "")


def _shapes(block: Any, image_axes: str, classes: list[Named]) -> Iterator[Shape]:
    # Workflows that go on to objects keep untagged blocks in five axes, whatever the image has.
    axes = image_axes if block.ndim == len(image_axes) else "txyzc"
    axes = hdf5.tagged_axes(block.attrs["axistags"]) if "axistags" in block.attrs else axes
    starts = re.findall(r"([0-9]+):", np.asarray(block.attrs["blockSlice"]).astype(str).item())
    start = dict(zip(axes, map(int, starts), strict=True))
    if block.size > MOST_PIXELS or block.dtype != np.uint8:
        raise ValueError("a block of strokes is too large or of an unknown type")
    values = hdf5.standard(block[()], axes)[..., 0]
    box = Box(start["y"], start["x"], start["y"] + values.shape[2], start["x"] + values.shape[3])
    for t, z in np.argwhere(values.any((2, 3))).tolist():
        for value in np.setdiff1d(values[t, z], [0]):
            place = start.get("t", 0) + t, start.get("z", 0) + z
            yield Shape(classes[value - 1], functools.partial(_placed, box, values[t, z] == value), place)


def _placed(box: Box, mask: Mask, shape: tuple[int, int]) -> Region:
    if box.padded(0, shape) != box:
        raise ValueError(f"its strokes reach outside an image of {shape[1]} x {shape[0]}")
    return Region(box, mask)


def _fetch(path: Path, inner: str, axes: str, nickname: str, folder: Path) -> Path:
    """The image's own file if Scumble reads it as ilastik did, and otherwise a copy as TIFF."""
    if not path.is_file():
        raise ScumbleError(f"The ilastik project's image {path} is missing. Add it to the project, then import again.")
    if not inner:
        return path
    with h5py.File(path, locking=False) as file:
        dataset = file[inner]
        if path.suffix != ".ilp" and len(hdf5.images_in(file)) == 1 and hdf5.axes_of(dataset) == axes:
            return path
        outer, channels = hdf5.outer_axes(dataset.shape, axes), dataset.shape[axes.index("c")] if "c" in axes else 1
        planes = (hdf5.plane_of(dataset, axes, plane, nickname) for plane in range(math.prod(n for _, n in outer)))
        kind = dataset.dtype if dataset.dtype in (np.uint8, np.uint16) else np.float32  # the types that ImageJ has
        pages = (page.astype(kind) for plane in planes for page in plane.transpose(2, 0, 1))
        copy = folder / f"{safe_name(nickname)}.tif"
        if copy.exists():
            raise ScumbleError(
                f"{copy} is in the way of the ilastik project's image. Add it to the project, or move it."
            )
        write_stack(copy, pages, Placement(outer), channels)
    return copy
