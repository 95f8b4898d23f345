"""Knowing whether a file is still the same."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scumble.files.images import reading

T = TypeVar("T")


def until_changed(files: int) -> Callable[[Callable[[Path], T]], Callable[[Path], T]]:
    """Remember a function of a file, for so many `files`, until the file is written to or replaced."""

    def decorate(function: Callable[[Path], T]) -> Callable[[Path], T]:
        remembered = functools.lru_cache(files)(lambda path, *_: function(path))

        def call(path: Path) -> T:
            status = path.stat()
            return remembered(path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

        return call

    return decorate


def content_hash(path: Path) -> str:
    with reading(path):
        return _hash(path)


@until_changed(1 << 14)
def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
