"""A folder of parses or labels, in the formats that the user has chosen."""

import json
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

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
        self._pages: dict[str, list[coco.Page]] = {}
        self._rows: dict[tuple[str, str], bytes] = {}

    def paths(self, stems: Sequence[str]) -> list[Path]:
        """Every file that could be written."""
        folders = {"png": [""], "overlay": ["overlay"], "masks": [self._class_folder(k) for k in self._names]}
        names = [f"{f}/{{}}{s}" for form in self.formats for f in folders.get(form, ()) for s in (".png", ".tif")]
        singles = {"tiff": "/{}.tif", "probabilities": "probabilities/{}.tif", "geojson": "/{}.geojson"}
        names += [singles[form] for form in self.formats if form in singles]
        each = [self.folder / name.format(stem).removeprefix("/") for name in names for stem in stems]
        return each + [self.folder / TOGETHER[form] for form in self.formats if form in TOGETHER]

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
        if "coco" in self.formats:
            self._pages[stem] = [coco.page(name, i if count > 1 else None, each) for i, each in enumerate(again())]
        for table in tables.HEADERS.keys() & self.formats:
            measured = (
                tables.measure(table, name, i, each, self._names, placement.scale) for i, each in enumerate(again())
            )
            self._rows[table, stem] = b"".join(map(tables.as_csv, measured))

    def finish(self, stems: Sequence[str]) -> None:
        write_class_names(self.folder / CLASS_LIST, self._names)
        if "coco" in self.formats:
            pages = [page for stem in stems for page in self._pages.get(stem, ())]
            self._json(TOGETHER["coco"], coco.document(pages, self._names, self._rgb))
        for table in tables.HEADERS.keys() & self.formats:
            tables.write_table(self.folder / TOGETHER[table], table, (self._rows.get((table, s), b"") for s in stems))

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
            file.write(json.dumps(content, separators=(",", ":")).encode())
