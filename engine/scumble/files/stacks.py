"""Writing planes as a TIFF that keeps the axes, pixel size and place of the image that they came from."""

import math
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import tifffile

from scumble.arrays import Array
from scumble.files.atomic import replacing
from scumble.files.placement import Placement
from scumble.files.tiff import SOFTWARE

CLASSIC = 3_900_000_000  # bytes, past which ImageJ's form of TIFF cannot reach


def write_stack(path: Path, pages: Iterable[Array], placement: Placement, channels: int = 1, **options: Any) -> None:
    """`pages` are (H, W) or RGB: for each plane in turn, each of its `channels`. They are taken one at a time."""
    pages = iter(pages)
    first = next(pages)
    names, sizes = "".join(name for name, _ in placement.axes), [size for _, size in placement.axes]
    if names not in ("", "T", "Z", "TZ", "ZT"):
        names, sizes = "Z", [math.prod(sizes)]
    shape = (*sizes, *[channels] * (channels > 1), *first.shape)
    metadata: dict[str, Any] = {"axes": names + "C" * (channels > 1) + "YXS"[: first.ndim], **dict(placement.steps)}
    if scale := placement.scale:
        metadata["unit"] = scale.unit.encode("ascii", "backslashreplace").decode()
        options |= {"resolution": (1 / scale.x, 1 / scale.y), "resolutionunit": {"inch": 2, "cm": 3}.get(scale.unit, 1)}
    large = math.prod(shape) * first.itemsize > CLASSIC
    ome = large or names == "ZT"  # ImageJ's own order is fixed
    if ome and scale:
        unit = scale.unit.replace("um", "\u00b5m").replace("inch", "in").replace("US ", "")
        metadata |= {
            f"PhysicalSize{k}": v for k, v in {"X": scale.x, "Y": scale.y, "XUnit": unit, "YUnit": unit}.items()
        }
    options.setdefault("photometric", "rgb" if first.ndim == 3 else "minisblack")
    with replacing(path) as file, tifffile.TiffWriter(file, imagej=not ome, ome=ome, bigtiff=large) as writer:
        writer.write(
            chain([first], pages), shape=shape, dtype=first.dtype, compression="zlib", compressionargs={"level": 3},
            software=SOFTWARE, metadata=metadata, extratags=placement.geo_tags, **options,
        )  # fmt: skip
