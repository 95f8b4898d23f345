"""A folder of parses or labels, in the formats that the user has chosen."""

import json
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from scumble.annotations import coco, geojson
from scumble.arrays import Array, Floats, Labels
from scumble.display import overlay, picture_of
from scumble.files import tables
from scumble.files.atomic import replacing
from scumble.files.classes import CLASS_LIST, write_class_names
from scumble.files.images import plane_place, read_image
from scumble.files.masks import colour_map, write_mask, write_png
from scumble.files.names import safe_name
from scumble.files.placement import Placement, placement_of
from scumble.files.stacks import write_stack
from scumble.palette import colour_table

TOGETHER = {"coco": "coco.json", "areas": "areas.csv", "objects": "objects.csv"}  # one file for all the images
NEED_IMAGE = {"overlay", "tiff", "areas", "objects", "probabilities"}  # for its pixels or their size
Plane = tuple[Labels, Floats | None]  # class ids, and (K, H, W) probabilities if they were asked for


class Outputs:
    """`write` may be called from several threads, and `finish` after them."""

    def __init__(
        self, folder: Path, formats: Collection[str], names: Mapping[int, str], colours: Mapping[int, str]
    ) -> None:
        self.formats, self.folder, self._names, self._colours = formats, folder, dict(sorted(names.items())), colours
        self._rgb = dict(enumerate(colour_table(colours)[:, :3].tolist()))
        self.parts: dict[str, dict[str, Any]] = {}  # by stem and format, its part of a file for all the images

    def signature(self) -> bytes:
        return json.dumps([sorted(self.formats), self._names, self._rgb]).encode()

    def paths(self, stems: Sequence[str]) -> list[Path]:
        """Every file that could be written."""
        together = [self.folder / TOGETHER[form] for form in self.formats if form in TOGETHER]
        return [path for stem in stems for path in self.paths_of(stem)] + together

    def paths_of(self, stem: str) -> list[Path]:
        folders = {"png": [""], "overlay": ["overlay"], "masks": [self._class_folder(k) for k in self._names]}
        places = [(f, s) for form in self.formats for f in folders.get(form, ()) for s in (".png", ".tif")]
        singles = {"tiff": ("", ".tif"), "probabilities": ("probabilities", ".tif"), "geojson": ("", ".geojson")}
        places += [singles[form] for form in self.formats if form in singles]
        return [self.folder / folder / (stem + suffix) for folder, suffix in places]

    def write(
        self, source: Path | None, stem: str, suffix: str, planes: Iterable[Plane], count: int, channels: int = 0
    ) -> None:
        """`source` is the image's file, and `channels` the number of probabilities."""
        placement = Placement([("Z", count)] * (count > 1))
        if source and (count > 1 or NEED_IMAGE & set(self.formats)):
            placement = placement_of(source)
        again = self._spool(stem, planes, placement, channels)
        name = stem + suffix
        if "png" in self.formats and count == 1:
            write_mask(self.folder / stem, again(), 1, self._colours)
        if "tiff" in self.formats or ("png" in self.formats and count > 1):
            palette = colour_map(self._colours)
            write_stack(self.folder / f"{stem}.tif", again(), placement, photometric="palette", colormap=palette)
        for k in self._names if "masks" in self.formats else ():
            self._picture(
                f"{self._class_folder(k)}/{stem}", ((each == k) * np.uint8(255) for each in again()), placement
            )
        if source and "overlay" in self.formats:
            pictures = (
                overlay(picture_of(read_image(source, i)), each, self._colours) for i, each in enumerate(again())
            )
            self._picture(f"overlay/{stem}", pictures, placement)
        if "geojson" in self.formats:
            places = ((each, plane_place(i, placement.axes)) for i, each in enumerate(again()))
            features = [f for each, place in places for f in geojson.features(each, place, self._names, self._rgb)]
            self._json(f"{stem}.geojson", {"type": "FeatureCollection", "features": features})
        parts: dict[str, Any] = {}
        if "coco" in self.formats:
            parts["coco"] = [coco.page(name, i if count > 1 else None, each) for i, each in enumerate(again())]
        for table in tables.HEADERS.keys() & self.formats:
            measured = (
                tables.measure(table, name, i, each, self._names, placement.scale) for i, each in enumerate(again())
            )
            parts[table] = "".join(map(tables.as_csv, measured))
        self.parts[stem] = parts

    def finish(self, stems: Sequence[str]) -> None:
        done = [self.parts[stem] for stem in stems if stem in self.parts]
        write_class_names(self.folder / CLASS_LIST, self._names)
        if "coco" in self.formats:
            pages = [page for parts in done for page in parts["coco"]]
            self._json(TOGETHER["coco"], coco.document(pages, self._names, self._rgb))
        for table in tables.HEADERS.keys() & self.formats:
            tables.write_table(self.folder / TOGETHER[table], table, (parts[table] for parts in done))

    def _spool(
        self, stem: str, planes: Iterable[Plane], placement: Placement, channels: int
    ) -> Callable[[], Iterator[Labels]]:
        """Write the probabilities as they come, and keep the class ids compressed, to be read as often as needed."""
        packed: list[tuple[bytes, tuple[int, ...]]] = []

        def probabilities() -> Iterator[Floats]:
            for labels, shares in planes:
                packed.append((zlib.compress(np.ascontiguousarray(labels).data, 1), labels.shape))
                yield from () if shares is None else shares

        if "probabilities" in self.formats:
            write_stack(self.folder / "probabilities" / f"{stem}.tif", probabilities(), placement, channels)
        else:
            list(probabilities())
        return lambda: (np.frombuffer(zlib.decompress(data), np.uint8).reshape(shape) for data, shape in packed)

    def _class_folder(self, class_id: int) -> str:
        return f"masks/{class_id} {safe_name(self._names[class_id])}"

    def _picture(self, name: str, planes: Iterator[Array], placement: Placement) -> None:
        if placement.axes:
            write_stack(self.folder / f"{name}.tif", planes, placement)
        else:
            write_png(self.folder / f"{name}.png", Image.fromarray(next(planes)))

    def _json(self, name: str, content: object) -> None:
        with replacing(self.folder / name) as file:
            file.write(json.dumps(content, separators=(",", ":"), default=np.ndarray.tolist).encode())
