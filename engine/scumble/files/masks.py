"""Labels, truth and parses as files: a palette PNG for an image, a TIFF for a stack."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from scumble.arrays import Array, Labels
from scumble.errors import ScumbleError
from scumble.files.atomic import replacing
from scumble.files.images import is_hdf5, is_tiff, orientation_of, reading, upright
from scumble.images import check_size
from scumble.palette import colour_table

COLOUR = 1 << 24  # added to a packed colour, so that it differs from every grey value


def read_values(path: Path, plane: int = 0) -> tuple[Array, bool]:
    """A mask's values, and whether they index a palette, which makes them class ids for certain."""
    indexed = alpha = False
    with reading(path):
        if is_tiff(path):
            from scumble.files import tiff

            values, indexed = upright(*tiff.read_plane(path, plane, indices=True)), tiff.has_palette(path)
            alpha = tiff.has_alpha(path)
        elif is_hdf5(path):
            from scumble.files import hdf5

            values = hdf5.read_plane(path, plane)
        else:
            with Image.open(path) as picture:
                check_size(path.name, picture.height, picture.width, 1)
                values = np.atleast_3d(upright(np.asarray(picture), orientation_of(picture)))
                indexed, alpha = picture.mode == "P", picture.mode in ("LA", "RGBA")
    if values.dtype == bool:
        values = values.astype(np.uint8) * np.uint8(255)
    if alpha:
        values = values[..., :-1] * (values[..., -1:] != 0)  # what lies under clear pixels is arbitrary
    if (values != values[..., :1]).any():
        if values.shape[2] != 3 or values.dtype != np.uint8:
            raise ScumbleError(f"{path} is no mask: it has {values.shape[2]} channels of {values.dtype}.")
        grey = (values == values[..., :1]).all(2)
        return np.where(grey, values[..., 0], values @ np.array([1 << 16, 1 << 8, 1], np.int32) + COLOUR), False
    with np.errstate(invalid="ignore"):
        whole = values[..., 0].astype(np.uint8 if values.dtype == np.uint8 else np.uint16)
    if (whole != values[..., 0]).any():
        raise ScumbleError(f"{path} has values other than whole numbers from 0 to 65535.")
    return whole, indexed and whole.max() < 256


def read_mask(path: Path, plane: int = 0) -> tuple[Labels, bool]:
    """As `read_values`, for a mask whose values must be bytes."""
    values, indexed = read_values(path, plane)
    if values.max() > 255:
        raise ScumbleError(f"{path} has colours, or values above 255. Save it as a palette PNG of class ids.")
    return values.astype(np.uint8, copy=False), indexed


def write_mask(stem: Path, planes: Iterable[Labels], count: int, colours: Mapping[int, str]) -> Path:
    """Write `count` planes to `stem` plus its suffix."""
    path = mask_path(stem, count)
    if count == 1:
        picture = Image.fromarray(next(iter(planes)))
        picture.putpalette(colour_table(colours)[:, :3].tobytes())
        write_png(path, picture)
    else:
        from scumble.files.placement import Placement
        from scumble.files.stacks import write_stack

        write_stack(path, planes, Placement([("Z", count)]), photometric="palette", colormap=colour_map(colours))
    return path


def write_png(path: Path, picture: Image.Image) -> None:
    with replacing(path) as file:
        picture.save(file, "PNG", compress_level=3)


def colour_map(colours: Mapping[int, str]) -> Array:
    """A TIFF's palette."""
    return colour_table(colours)[:, :3].T.astype(np.uint16) * 257


def mask_path(stem: Path, count: int) -> Path:
    return stem.with_name(stem.name + (".png" if count == 1 else ".tif"))
