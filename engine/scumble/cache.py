"""A bounded store of derived arrays in the user's cache folder. It may be deleted at any time."""

import functools
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
import psutil

from scumble.arrays import Array
from scumble.files.atomic import replacing

LIMIT = 4 << 30  # bytes
ABANDONED = 86_400  # seconds


def folder() -> Path:
    return Path(os.environ.get("SCUMBLE_CACHE") or platformdirs.user_cache_dir("scumble"))


def cached(name: str, function: Callable[[Array], Array], argument: Array, store: bool) -> Array:
    """`function(argument)`, looked up by `name` and the argument's content."""
    digest = hashlib.sha256(f"{name} {argument.shape} {argument.dtype}".encode())
    digest.update(np.ascontiguousarray(argument).data)
    path = folder() / "features" / f"{digest.hexdigest()[:32]}.npy"
    with suppress(OSError, ValueError, EOFError):
        os.utime(path)
        return np.asarray(np.load(path, mmap_mode="r"))
    result = function(argument)
    if store:
        # A full or read-only cache costs time, but must not stop the work.
        with suppress(OSError), replacing(path, durable=False) as file:
            np.save(file, result)
    return result


def prune(limit: int = LIMIT) -> None:
    """Delete the least recently used arrays until the rest fit in `limit` bytes."""
    with suppress(OSError):
        features = folder() / "features"
        _prune(features, limit, features.stat().st_mtime_ns)


@functools.lru_cache(maxsize=1)
def _prune(features: Path, limit: int, changed: int) -> None:
    """Remembered by the time that the folder `changed`, since a full one takes long to list."""
    for entry in sorted(os.scandir(features), key=lambda entry: -entry.stat().st_mtime):
        limit -= entry.stat().st_size
        if limit < 0:
            Path(entry).unlink()


def scratch(parent: Path) -> tempfile.TemporaryDirectory[str]:
    """A folder for one job. Those that killed processes left behind go now."""
    parent.mkdir(parents=True, exist_ok=True)
    for old in parent.glob("scumble-lessons-*"):
        with suppress(OSError, ValueError):
            # The age guards the jobs of another machine, whose processes cannot be seen from here.
            if not psutil.pid_exists(int(old.name.split("-")[2])) and time.time() - old.stat().st_mtime > ABANDONED:
                shutil.rmtree(old)
    return tempfile.TemporaryDirectory(prefix=f"scumble-lessons-{os.getpid()}-", dir=parent, ignore_cleanup_errors=True)
