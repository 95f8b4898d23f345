"""The project's images: where they are, and whether they are still the ones that were painted."""

import functools
import glob
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.files.images import SUFFIXES, count_planes, read_image, reading
from scumble.progress import Report, counted, silent
from scumble.project.database import Database, StorageError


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
        path, digest, planes = path.resolve(), content_hash(path), count_planes(path)
        shapes = [read_image(path, plane).shape for plane in range(planes)]
        with self._database.transaction():
            for (known,) in self._database.rows("SELECT DISTINCT path FROM images WHERE hash = ?", digest):
                if known == self._stored(path) or not _holds(self._folder / known, digest):
                    self._database.rows(
                        "UPDATE images SET path = ?, removed = 0 WHERE path = ? AND hash = ?",
                        self._stored(path),
                        known,
                        digest,
                    )
                    return
            for plane, shape in enumerate(shapes):
                values = self._stored(path), digest, plane, planes, *shape
                self._database.rows("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)", *values)

    def remove(self, image: ImageEntry) -> None:
        """Take a file's planes off the list. Their labels stay, and return if the file is added again."""
        query = "UPDATE images SET removed = 1 WHERE (path, hash) = (SELECT path, hash FROM images WHERE id = ?)"
        with self._database.transaction():
            self._database.rows(query, image.id)
            self._database.count_revision()

    def read(self, image: ImageEntry) -> Array:
        return read_image(self.locate(image), image.plane)

    def locate(self, image: ImageEntry) -> Path:
        """The file with the content that was added, which may have been renamed or moved nearby."""
        if _holds(image.path, image.hash):
            return image.path
        (recorded,) = self._database.rows("SELECT path FROM images WHERE id = ?", image.id)[0]
        (origin,) = self._database.rows("SELECT value FROM facts WHERE name = 'folder'")[0]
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


def content_hash(path: Path) -> str:
    with reading(path):
        status = path.stat()
        return _hash(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(maxsize=1 << 14)
def _hash(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and content_hash(path) == digest
