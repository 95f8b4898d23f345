"""TIFF planes, with the axes that the file declares (plain, ImageJ or OME)."""

import bisect
import functools
import logging
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import accumulate
from pathlib import Path

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.files.versions import until_changed
from scumble.images import check_size

SOFTWARE = "Scumble"
WITHIN_PLANE = "YXCS"  # every other axis, such as Z or T, counts planes

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # what matters is raised as well


class _Index:
    """Kept for each file, or each plane of a long stack would cost as much as listing them all."""

    def __init__(self, path: Path) -> None:
        self.file, self.lock = tifffile.TiffFile(path), threading.Lock()

    @functools.cached_property
    def series(self) -> list[tifffile.TiffPageSeries]:
        """The first series and those like it. Others are thumbnails, slide labels and the like."""
        first = self.file.series[0].keyframe
        return [s for s in self.file.series if (s.keyframe.shape, s.keyframe.dtype) == (first.shape, first.dtype)]

    @functools.cached_property
    def starts(self) -> list[int]:
        """The first plane of each series, then the number of planes."""
        return list(accumulate((math.prod(_outer(series)) for series in self.series), initial=0))


_index_of = until_changed(8)(_Index)


@contextmanager
def _indexed(path: Path) -> Iterator[_Index]:
    index = _index_of(path)
    with index.lock, closing(index.file.filehandle):
        index.file.filehandle.open()
        yield index


@contextmanager
def opened(path: Path) -> Iterator[tifffile.TiffFile]:
    with _indexed(path) as index:
        yield index.file


def plane_axes(path: Path) -> list[tuple[str, int]]:
    """The axes along which planes are counted, slowest first, each with its length."""
    with _indexed(path) as index:
        if len(index.series) > 1:
            return [("Plane", index.starts[-1])]
        first = index.series[0]
        outer = [(axis, size) for axis, size in zip(first.axes, first.shape, strict=True) if axis not in WITHIN_PLANE]
        return [(axis if axis in "ZT" else "Plane", size) for axis, size in outer if size > 1]


def read_plane(path: Path, plane: int, indices: bool = False) -> tuple[Array, int]:
    """A plane's (H, W, C) pixels and its orientation. `indices` leaves a palette unapplied."""
    with _indexed(path) as index:
        if plane >= index.starts[-1]:
            raise ScumbleError(f"{path} has fewer planes than expected.")
        number = bisect.bisect(index.starts, plane) - 1
        page = index.series[number].keyframe
        pixels = _pixels(index.series[number], plane - index.starts[number], path.name)
        return pixels if indices else _interpret(pixels, page), int(page.tags.valueof("Orientation", 1))


def has_palette(path: Path) -> bool:
    """ImageJ's palettes only tint measured values, so there it takes the mark that Scumble leaves."""
    with opened(path) as file:
        page = file.series[0].keyframe
        return page.colormap is not None and (not file.is_imagej or page.software == SOFTWARE)


def has_alpha(path: Path) -> bool:
    with opened(path) as file:
        return any(kind != EXTRASAMPLE.UNSPECIFIED for kind in file.series[0].keyframe.extrasamples)


def _outer(series: tifffile.TiffPageSeries) -> list[int]:
    return [size for axis, size in zip(series.axes, series.shape, strict=True) if axis not in WITHIN_PLANE]


def _pixels(series: tifffile.TiffPageSeries, plane: int, name: str) -> Array:
    axes, shape = series.axes, series.shape
    sizes = dict(zip(axes, shape, strict=True))
    height, width = sizes.get("Y", 1), sizes.get("X", 1)
    check_size(name, height, width, sizes.get("C", 1) * sizes.get("S", 1))
    places = iter(np.unravel_index(plane, _outer(series) or [1]))
    wanted = tuple(slice(None) if axis in WITHIN_PLANE else int(next(places)) for axis in axes)
    kept = [axis for axis in axes if axis in WITHIN_PLANE]

    # Decode only this plane's pages, so that a long stack costs no more a plane than a short one.
    paged = len(shape) - len(series.keyframe.shape)
    if paged > 0 and shape[paged:] == series.keyframe.shape and math.prod(shape[:paged]) == len(series):
        pages = np.arange(len(series)).reshape(shape[:paged])[wanted[:paged]]
        decoded = series.parent.asarray(key=pages.ravel().tolist(), series=series)  # type: ignore[union-attr]
        pixels = decoded.reshape(*pages.shape, *shape[paged:])[..., *wanted[paged:]]
    else:
        # Such as ImageJ's largest stacks, which list only their first page.
        stack = series.asarray(out=None if series.dataoffset is None else "memmap")
        pixels = np.array(stack[wanted], stack.dtype.newbyteorder("="))
    order = [kept.index(axis) for axis in WITHIN_PLANE if axis in kept]
    return np.asarray(pixels).transpose(order).reshape(height, width, -1)


def _interpret(pixels: Array, page: tifffile.TiffPage) -> Array:
    extras = page.extrasamples
    if extras and pixels.shape[2] == page.samplesperpixel:
        first = pixels.shape[2] - len(extras)
        alpha = [first + i for i, kind in enumerate(extras) if kind != EXTRASAMPLE.UNSPECIFIED]
        pixels = np.delete(pixels, alpha, axis=2)
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None and not page.parent.is_imagej:
        # ImageJ's palettes only tint measured intensities.
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return np.asarray(palette.astype(np.uint8)[pixels[..., 0].astype(np.intp)])
    if page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind in "bu":
        return ~pixels if pixels.dtype == bool else np.asarray((1 << page.bitspersample) - 1 - pixels)
    if page.photometric == PHOTOMETRIC.SEPARATED and pixels.shape[2] == 4 and pixels.dtype.kind == "u":
        paper = ~pixels
        return (paper[..., :3] * (paper[..., 3:] / np.iinfo(pixels.dtype).max)).round().astype(pixels.dtype)
    return pixels
