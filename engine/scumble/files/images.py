"""Reading image files at their full depth, one 2D plane at a time."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.images import as_image, check_size

TIFF_SUFFIXES = (".tif", ".tiff")
HDF5_SUFFIXES = (".h5", ".hdf5")
SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".gif", *TIFF_SUFFIXES, *HDF5_SUFFIXES)

Image.MAX_IMAGE_PIXELS = None  # check_size is the limit, and its message names the size
logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng warns of every interlaced file


def find_images(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the images directly inside the folders named, in natural order."""
    found = []
    for path in paths:
        if path.is_dir():
            inside = [p for p in path.iterdir() if p.suffix.lower() in SUFFIXES and p.name[0] != "." and p.is_file()]
            if not inside:
                raise ScumbleError(f"There are no images in {path}.")
            found += sorted(inside, key=_natural)
        elif path.exists():
            found.append(path)
        else:
            raise ScumbleError(f"{path} does not exist.")
    return list({path.resolve(): path for path in found}.values())


def count_planes(path: Path) -> int:
    return math.prod(size for _, size in plane_axes(path))


def plane_axes(path: Path) -> list[tuple[str, int]]:
    """The name and length of each axis of a stack, slowest first."""
    with reading(path):
        if is_tiff(path):
            from scumble.files import tiff

            return tiff.plane_axes(path)
        if is_hdf5(path):
            from scumble.files import hdf5

            return hdf5.plane_axes(path)
        return []


def plane_place(plane: int, axes: list[tuple[str, int]]) -> tuple[int, int]:
    """A plane's T and Z. Planes along any other axis count as Z."""
    names, sizes = [name for name, _ in axes], [size for _, size in axes]
    if not set(names) <= {"T", "Z"}:
        return 0, plane
    place = dict(zip(names, map(int, np.unravel_index(plane, sizes)) if axes else (), strict=True))
    return place.get("T", 0), place.get("Z", 0)


def plane_number(place: tuple[int, int], axes: list[tuple[str, int]]) -> int:
    """The reverse of `plane_place`, or -1. With one axis, programs differ on whether it is T or Z."""
    sizes = dict(axes)
    if sizes.keys() != {"T", "Z"} or len(axes) != 2:
        return -1 if all(place) else sum(place)
    t, z = place
    if not (0 <= t < sizes["T"] and 0 <= z < sizes["Z"]):
        return -1
    return t * sizes["Z"] + z if axes[0][0] == "T" else z * sizes["T"] + t


def read_image(path: Path, plane: int = 0) -> Array:
    """Upright (H, W, C) pixels, without alpha."""
    with reading(path):
        if is_tiff(path):
            from scumble.files import tiff

            return as_image(upright(*tiff.read_plane(path, plane)), path.name)
        if is_hdf5(path):
            from scumble.files import hdf5

            return as_image(hdf5.read_plane(path, plane), path.name)
        with Image.open(path) as picture:
            check_size(path.name, picture.height, picture.width, 1)
            return as_image(upright(_decode(picture, path), orientation_of(picture)), path.name)


def is_hdf5(path: Path) -> bool:
    return path.suffix.lower() in HDF5_SUFFIXES


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in TIFF_SUFFIXES


def orientation_of(picture: Image.Image) -> int:
    return int(picture.getexif().get(ExifTags.Base.Orientation, 1))


def upright(pixels: Array, orientation: int) -> Array:
    """Apply an EXIF or TIFF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever its decoder raises."""
    try:
        yield
    except ScumbleError:
        raise
    except UnidentifiedImageError as error:
        raise ScumbleError(f"Cannot read {path}: it is not an image in a known format.") from error
    except Exception as error:  # decoders report damage with every kind of exception
        if isinstance(error, KeyError):
            raise ScumbleError(f"Cannot read {path}: something is missing ({error}).") from error
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise ScumbleError(f"Cannot read {path}: {cause}.") from error


def _decode(picture: ImageFile.ImageFile, path: Path) -> Array:
    if picture.format == "PNG" and picture.mode in ("RGB", "RGBA") and ";16" in str(picture.tile[0].args):
        import imagecodecs

        deep = np.asarray(imagecodecs.png_decode(path.read_bytes()))  # Pillow would keep only 8 of the 16 bits
        return deep[..., : 1 if deep.shape[2] == 2 else 3]
    if picture.mode in ("L", "RGB", "F") or picture.mode.startswith("I"):
        return np.asarray(picture)
    return np.asarray(picture.convert("RGBA"))[..., :3]


def _natural(path: Path) -> list[Any]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", path.name.lower()))]
