"""The project's images: where they are, and whether they are still the ones that were painted."""

import glob
import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.files.images import SUFFIXES, count_planes, read_image
from scumble.files.names import distinct_stems
from scumble.files.versions import content_hash
from scumble.progress import Report, counted, silent
from scumble.project.database import Database, StorageError

SAME_FILE = "(path, hash) = (SELECT path, hash FROM images WHERE id = ?)"
# No part of the format: without it, adding many files is only slower.
BY_HASH = "CREATE INDEX IF NOT EXISTS images_by_hash ON images (hash)"
HAS_LABELS = "SELECT 1 FROM tiles WHERE image = ? AND layer = 'labels' LIMIT 1"


class ImageEntry(NamedTuple):
    id: int
    path: Path
    hash: str  # of the file
    plane: int
    planes: int
    height: int
    width: int
    channels: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def name(self) -> str:
        return self.path.name if self.planes == 1 else f"{self.path.name} [{self.plane + 1}/{self.planes}]"


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.path.resolve().parent
        self._in_use: WeakValueDictionary[tuple[str, int], Array] = WeakValueDictionary()

    def all(self, removed_too: bool = False) -> list[ImageEntry]:
        query = f"SELECT {', '.join(ImageEntry._fields)} FROM images WHERE removed <= ? ORDER BY id"
        rows = self._database.rows(query, removed_too)
        return [ImageEntry(id_, Path(os.path.normpath(self._folder / path)), *rest) for id_, path, *rest in rows]

    def add_all(self, paths: Sequence[Path], report: Report = silent) -> dict[Path, ScumbleError]:
        """Add what can be read, and return the rest with the reasons."""
        failures = {}
        for path in counted(paths, len(paths), "Adding images", report):
            try:
                self.add(path)
            except StorageError:
                raise
            except ScumbleError as error:
                failures[path] = error
        return failures

    def add(self, path: Path) -> None:
        """Add each plane of a file. A file that the project has lost is found again this way."""
        path, digest = path.resolve(), content_hash(path)
        if self._relink(path, digest):
            return
        planes = count_planes(path)
        shapes = [read_image(path, plane).shape for plane in range(planes)]
        with self._database.transaction():
            self._database.rows(BY_HASH)
            if self._relink(path, digest):  # another window may have added it meanwhile
                return
            for plane, shape in enumerate(shapes):
                values = self._stored(path), digest, plane, planes, *shape
                self._database.rows("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, 0)", *values)

    def _relink(self, path: Path, digest: str) -> bool:
        """Whether the project knows this file, which is then listed under its present path."""
        stored = self._stored(path)
        for known, removed in self._database.rows("SELECT DISTINCT path, removed FROM images WHERE hash = ?", digest):
            if known == stored or not _holds(self._folder / known, digest):
                if removed or known != stored:
                    query = "UPDATE images SET path = ?, removed = 0 WHERE path = ? AND hash = ?"
                    self._database.rows(query, stored, known, digest)
                if removed:
                    self._database.count_revision()
                return True
        return False

    def tests(self) -> set[int]:
        """The ids of the test images, which are scored and never trained on."""
        return {image for (image,) in self._database.rows("SELECT id FROM images WHERE test AND NOT removed")}

    def mark_test(self, image: ImageEntry, test: bool) -> None:
        """All of a file's planes together, since neighbouring planes are near copies."""
        with self._database.transaction():
            changed = self._database.rows(f"UPDATE images SET test = ? WHERE {SAME_FILE} RETURNING id", test, image.id)
            if any(self._database.rows(HAS_LABELS, *row) for row in changed):
                self._database.count_revision()

    def remove(self, image: ImageEntry) -> None:
        """Take a file's planes off the list. Their labels stay, and return if the file is added again."""
        with self._database.transaction():
            self._database.rows(f"UPDATE images SET removed = 1 WHERE {SAME_FILE}", image.id)
            self._database.count_revision()

    def read(self, image: ImageEntry) -> Array:
        """An image that is in use elsewhere, as on screen, is shared and not decoded again."""
        pixels = self._in_use.get((image.hash, image.plane))
        if pixels is None:
            pixels = self._in_use[image.hash, image.plane] = read_image(self.locate(image), image.plane)
        return pixels

    def locate(self, image: ImageEntry) -> Path:
        """The file with the content that was added, which may have been renamed or moved nearby."""
        if _holds(image.path, image.hash):
            return image.path
        (recorded,) = self._database.rows("SELECT path FROM images WHERE id = ?", image.id)[0]
        (origin,) = self._database.rows("SELECT ifnull(max(value), '') FROM facts WHERE name = 'folder'")[0]
        for path in (self._folder / recorded, Path(os.path.normpath(Path(origin) / recorded))):
            if _holds(path, image.hash):
                return path
        for folder in (image.path.parent, self._folder):
            for path in (*folder.glob("*"), *folder.glob(f"*/{glob.escape(image.path.name)}")):
                if path.suffix.lower() in SUFFIXES and _holds(path, image.hash):
                    return path
        problem = "has changed since it was added" if image.path.exists() else "is missing"
        raise ScumbleError(
            f"{image.path} {problem}. Its labels are kept: put the original back, add it from where it is now, "
            "or remove the image."
        )

    def rebase(self, paths: dict[int, Path]) -> None:
        """Record where each image is, as seen from the project's present folder."""
        with self._database.transaction():
            self._database.rows("REPLACE INTO facts VALUES ('folder', ?)", str(self._folder))
            for image_id, path in paths.items():
                self._database.rows("UPDATE images SET path = ? WHERE id = ?", self._stored(path), image_id)

    def _stored(self, path: Path) -> str:
        same_drive = path.drive == self._folder.drive
        return (Path(os.path.relpath(path, self._folder)) if same_drive else path).as_posix()


def by_file(images: Sequence[ImageEntry]) -> list[list[ImageEntry]]:
    """Each file's planes."""
    return [list(planes) for _, planes in groupby(images, lambda image: (image.path, image.hash))]


def by_stem(images: Sequence[ImageEntry]) -> dict[str, list[ImageEntry]]:
    """Each file's planes, under the name that its exports have."""
    files = by_file(images)
    return dict(zip(distinct_stems([planes[0].path for planes in files]), files, strict=True))


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and content_hash(path) == digest
