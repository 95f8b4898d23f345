"""What a file says of its pixels' size and of their place on Earth."""

import math
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import tifffile

from scumble.files import tiff
from scumble.files.images import is_hdf5, is_tiff, plane_axes, reading

GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737)
LINEAR_UNITS = {9001: "m", 9002: "ft", 9003: "US ft"}
MICRONS = "micron", "microns", "\u00b5m", "\u03bcm", r"\u00b5m", r"\u03bcm"  # ImageJ writes escapes
SCREEN_DPI = (1, 72, 96)  # what programs write when they know nothing


class Scale(NamedTuple):
    x: float
    y: float
    unit: str


class Placement(NamedTuple):
    axes: list[tuple[str, int]]  # of the stack
    scale: Scale | None = None
    steps: tuple[tuple[str, float], ...] = ()  # between planes, by ImageJ's names
    geo_tags: tuple[tuple[Any, ...], ...] = ()


def placement_of(path: Path) -> Placement:
    axes = plane_axes(path)
    with reading(path):
        if is_hdf5(path):
            from scumble.files import hdf5

            with hdf5.opened(path) as dataset:
                *_, y, x = dataset.attrs.get("element_size_um", (0, 0))
            return Placement(axes, _checked(Scale(float(x), float(y), "um")))
        if not is_tiff(path):
            return Placement(axes)
        with tiff.opened(path) as file:
            tags = file.series[0].keyframe.tags
            scale, steps = _scale(file)
            if scale and tags.valueof("Orientation", 1) > 4:
                scale = Scale(scale.y, scale.x, scale.unit)
            geo = tuple((tag.code, tag.dtype, tag.count, tag.value, True) for tag in tags if tag.code in GEO_TAGS)
            return Placement(axes, _checked(scale), tuple(steps.items()), geo)


def _scale(file: tifffile.TiffFile) -> tuple[Scale | None, dict[str, float]]:
    page = file.series[0].keyframe
    if geo := page.geotiff_tags:
        # Degrees are no length: a pixel's area would depend on its latitude.
        unit = LINEAR_UNITS.get(geo.get("ProjLinearUnitsGeoKey", 9001 if geo.get("GTModelTypeGeoKey") == 1 else 0))
        x, y, *_ = geo.get("ModelPixelScale", (0, 0))
        if matrix := geo.get("ModelTransformation"):
            x, y = (math.hypot(matrix[0][axis], matrix[1][axis]) for axis in (0, 1))
        return Scale(abs(x), abs(y), unit) if unit else None, {}
    pixels = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels") if file.ome_metadata else None
    if pixels is not None and "PhysicalSizeX" in pixels.attrib:
        x, y, z = (float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "XYZ")
        return Scale(x, y or x, pixels.get("PhysicalSizeXUnit", "um")), {"spacing": z} if z else {}
    across, down = page.get_resolution()
    imagej = file.imagej_metadata or {}
    steps: dict[str, float] = {name: float(imagej[name]) for name in ("spacing", "finterval") if name in imagej}
    unit = str(imagej.get("unit", {2: "inch", 3: "cm"}.get(page.resolutionunit, "pixel")))
    dpi = round(across * {"inch": 1, "cm": 2.54}.get(unit, 0))
    if not (across and down) or unit in ("pixel", "pixels") or ("unit" not in imagej and dpi in SCREEN_DPI):
        return None, steps
    return Scale(1 / across, 1 / down, unit), steps


def _checked(scale: Scale | None) -> Scale | None:
    if scale is None or not all(1e-9 < size < 1e9 for size in scale[:2]):
        return None
    return scale._replace(unit="um") if scale.unit.lower() in MICRONS else scale
