"""HDF5 planes, with the axes that ilastik records."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.images import check_size

UNTAGGED = {2: "yx", 3: "zyx", 4: "zyxc", 5: "tzyxc"}  # as ilastik reads them
MOST_UNTAGGED_CHANNELS = 4


def plane_axes(path: Path) -> list[tuple[str, int]]:
    with opened(path) as dataset:
        return outer_axes(dataset.shape, axes_of(dataset))


def read_plane(path: Path, plane: int) -> Array:
    with opened(path) as dataset:
        return plane_of(dataset, axes_of(dataset), plane, path.name)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file's one image."""
    with h5py.File(path, locking=False) as file:
        found = images_in(file)
        if len(found) != 1:
            raise ScumbleError(f"{path} must hold one image, but has {len(found)}: {', '.join(found[:5]) or 'none'}.")
        yield file[found[0]]


def images_in(file: Any) -> list[str]:
    names: list[str] = []
    file.visit(names.append)
    datasets = (name for name in names if isinstance(file[name], h5py.Dataset))
    return [name for name in datasets if file[name].ndim in UNTAGGED and file[name].dtype.kind in "buif"]


def axes_of(dataset: Any) -> str:
    if "axistags" in dataset.attrs:
        return tagged_axes(dataset.attrs["axistags"])
    return "yxc" if dataset.ndim == 3 and dataset.shape[2] <= MOST_UNTAGGED_CHANNELS else UNTAGGED[dataset.ndim]


def tagged_axes(tags: str | bytes) -> str:
    return "".join(axis["key"] for axis in json.loads(tags)["axes"])


def outer_axes(shape: tuple[int, ...], axes: str) -> list[tuple[str, int]]:
    sizes = dict(zip(axes, shape, strict=True))
    return [(axis.upper(), sizes[axis]) for axis in "tz" if sizes.get(axis, 1) > 1]


def standard(array: Array, axes: str) -> Array:
    """With the axes t, z, y, x and c."""
    missing = "".join(axis for axis in "tzyxc" if axis not in axes)
    return array.reshape(*array.shape, *[1] * len(missing)).transpose([(axes + missing).index(a) for a in "tzyxc"])


def plane_of(dataset: Any, axes: str, plane: int, name: str) -> Array:
    sizes = dict(zip(axes, dataset.shape, strict=True))
    check_size(name, sizes["y"], sizes["x"], sizes.get("c", 1))
    place = dict(zip("tz", divmod(plane, sizes.get("z", 1)), strict=True))
    wanted = tuple(slice(place[axis], place[axis] + 1) if axis in place else slice(None) for axis in axes)
    return np.asarray(standard(dataset[wanted], axes)[0, 0])
