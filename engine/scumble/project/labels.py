"""Labels and truth in compressed tiles, changed pixel by pixel so that two windows never overwrite each other."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Labels, Mask
from scumble.project.catalogue import ImageEntry
from scumble.project.database import Database, StorageError
from scumble.tiling import Box, squares

TILE = 256
Packed = tuple[int, int, bytes]  # a tile's top, left and data


class Change(NamedTuple):
    """Pixels of one image that take new values. Its inverse is a Change too, which is all that undo needs."""

    image: ImageEntry
    box: Box
    mask: Mask
    values: Labels  # one for each true pixel of the mask
    layer: str = "labels"  # or "truth"

    def apply_to(self, labels: Labels) -> "Change":
        """Make the change in an image's labels, and return the one that takes it back."""
        part = labels[self.box.slices]
        inverse = self._replace(values=part[self.mask])
        part[self.mask] = self.values
        return inverse


class LabelStore:
    def __init__(self, database: Database, layer: str) -> None:
        self._database, self.layer = database, layer

    def freeze(self) -> dict[int, list[Packed]]:
        """Each painted image's tiles as they are now, still compressed, for `read` to unpack later."""
        frozen: dict[int, list[Packed]] = {}
        query = "SELECT image, top, left, data FROM tiles WHERE layer = ? ORDER BY image, top, left"
        for image, top, left, data in self._database.rows(query, self.layer):
            frozen.setdefault(image, []).append((top, left, data))
        return frozen

    def read(self, image: ImageEntry, frozen: list[Packed] | None = None) -> Labels:
        labels = np.full(image.shape, UNPAINTED, np.uint8)
        for box, tile in self._tiles(image, frozen):
            labels[box.slices] = tile
        return labels

    def painted(self) -> set[int]:
        """The ids of the images that have labels."""
        query = "SELECT id FROM images WHERE EXISTS (SELECT 1 FROM tiles WHERE image = id AND layer = ?)"
        return {image for (image,) in self._database.rows(query, self.layer)}

    def revision(self) -> int:
        """A count that grows with every change, by which a run knows that it is out of date."""
        return int(self._database.rows("SELECT value FROM facts WHERE name = 'revision'")[0][0])

    def apply(self, change: Change) -> None:
        new = np.empty(change.box.shape, np.uint8)
        new[change.mask] = change.values
        with self._database.transaction():
            for box in squares(change.box, TILE, change.image.shape):
                shared = box.overlap(change.box)
                inner = shared.within(change.box).slices
                if not change.mask[inner].any():
                    continue
                tile = self._read_tile(change.image, box)
                np.copyto(tile[shared.within(box).slices], new[inner], where=change.mask[inner])
                self._write_tile(change.image, box, tile)
            if self.layer == "labels":
                self._database.count_revision()

    def replacement(self, image: ImageEntry, class_id: int, value: int) -> list[Change]:
        """The changes that would give `value` to a class's pixels."""
        masks = ((box, tile == class_id) for box, tile in self._tiles(image))
        return [Change(image, box, m, np.full(m.sum(), value, np.uint8), self.layer) for box, m in masks if m.any()]

    def _tiles(self, image: ImageEntry, frozen: list[Packed] | None = None) -> Iterator[tuple[Box, Labels]]:
        query = "SELECT top, left, data FROM tiles WHERE image = ? AND layer = ?"
        for top, left, data in frozen or self._database.rows(query, image.id, self.layer):
            box = Box(top, left, top + TILE, left + TILE).padded(0, image.shape)
            yield box, self._unpack(data, box)

    def _read_tile(self, image: ImageEntry, box: Box) -> Labels:
        query = "SELECT data FROM tiles WHERE image = ? AND layer = ? AND top = ? AND left = ?"
        found = self._database.rows(query, image.id, self.layer, box.top, box.left)
        return self._unpack(found[0][0], box).copy() if found else np.full(box.shape, UNPAINTED, np.uint8)

    def _write_tile(self, image: ImageEntry, box: Box, tile: Labels) -> None:
        key = image.id, self.layer, box.top, box.left
        if (tile == UNPAINTED).all():
            self._database.rows("DELETE FROM tiles WHERE image = ? AND layer = ? AND top = ? AND left = ?", *key)
        else:
            self._database.rows("REPLACE INTO tiles VALUES (?, ?, ?, ?, ?)", *key, zlib.compress(tile.data, 3))

    def _unpack(self, data: bytes, box: Box) -> Labels:
        try:
            return np.frombuffer(zlib.decompressobj().decompress(data, TILE * TILE + 1), np.uint8).reshape(box.shape)
        except (zlib.error, ValueError) as error:
            raise StorageError(f"{self._database.path} is damaged: some labels cannot be read.") from error
