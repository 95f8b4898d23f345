"""Labels, truth and parses as files: a palette PNG for an image, a TIFF for a stack."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from scumble.arrays import UNPAINTED, Array, Labels
from scumble.errors import ScumbleError
from scumble.files.atomic import replacing
from scumble.files.images import is_tiff, orientation_of, reading, upright
from scumble.images import check_size
from scumble.palette import colour_table


class AmbiguousZero(ScumbleError):
    """Only the user knows whether 0 is a class."""


def read_mask(path: Path, plane: int = 0) -> tuple[Labels, bool]:
    """A mask's values, and whether they index a palette, which makes them class ids for certain."""
    values: Array
    with reading(path):
        if is_tiff(path):
            import tifffile

            from scumble.files import tiff

            values = upright(*tiff.read_plane(path, plane, indices=True))
            with tifffile.TiffFile(path) as file:
                indexed = file.series[0].keyframe.colormap is not None
        else:
            with Image.open(path) as picture:
                check_size(path.name, picture.height, picture.width, 1)
                values = np.atleast_3d(upright(np.asarray(picture), orientation_of(picture)))
                indexed = picture.mode == "P"
    if values.dtype == bool:
        values = values.astype(np.uint8) * np.uint8(255)
    if values.shape[2] > 2 and (values[..., :3] != values[..., :1]).any():
        raise ScumbleError(f"{path} is a colour picture. Save it as a palette PNG whose indices are class ids.")
    with np.errstate(invalid="ignore"):
        labels = values[..., 0].astype(np.uint8)
    if (labels != values[..., 0]).any():
        raise ScumbleError(f"{path} has values other than whole numbers from 0 to 255.")
    return labels, indexed


def grey_meaning(values: set[int], example: Path, zero: str | None) -> Labels:
    """The table from grey masks' `values` to class ids. `zero` is "class", "unpainted" or unknown."""
    table = np.arange(256, dtype=np.uint8)
    if values <= {0, 255}:
        table[255] = 1
    elif 0 in values and zero is None:
        raise AmbiguousZero(
            f"In grey masks such as {example}, 0 may be a class or unpainted. "
            "Say which with --zero class or --zero unpainted."
        )
    if zero == "unpainted":
        table[0] = UNPAINTED
    return table


def write_mask(stem: Path, planes: Iterable[Labels], count: int, colours: Mapping[int, str]) -> Path:
    """Write `count` planes to `stem` plus its suffix."""
    path = mask_path(stem, count)
    palette = colour_table(colours)[:, :3]
    with replacing(path) as file:
        if count == 1:
            picture = Image.fromarray(next(iter(planes)))
            picture.putpalette(palette.tobytes())
            picture.save(file, "PNG", compress_level=3)
        else:
            import tifffile

            colormap = palette.T.astype(np.uint16) * 257
            with tifffile.TiffWriter(file) as writer:
                for plane in planes:
                    writer.write(plane, photometric="palette", colormap=colormap, compression="zlib", metadata=None)
    return path


def mask_path(stem: Path, count: int) -> Path:
    return stem.with_name(stem.name + (".png" if count == 1 else ".tif"))


def distinct_stems(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with as much of its extension and folders as it takes to tell the files apart."""

    def name(path: Path, detail: int) -> str:
        rivals = {other.suffix.lower() for other in by_stem[path.stem.casefold()] if other.parent == path.parent}
        folders = path.absolute().parts[1:-1][-(detail - 1) :] if detail > 1 else ()
        return "_".join([*folders, path.stem, *([path.suffix[1:]] if detail and len(rivals) > 1 else [])])

    by_stem: dict[str, list[Path]] = {}
    for path in paths:
        by_stem.setdefault(path.stem.casefold(), []).append(path)
    names = [path.stem for path in paths]
    deepest = max((len(path.absolute().parts) for path in paths), default=0)
    detail = 0
    # Case is ignored, because the folder written to may ignore it.
    while (uses := Counter(n.casefold() for n in names)) and max(uses.values()) > 1:
        detail += 1
        for index, path in enumerate(paths):
            if uses[names[index].casefold()] > 1:
                names[index] = name(path, detail) if detail <= deepest else f"{names[index]}_{index + 1}"
    return names


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        status = path.stat()
        return status.st_dev, status.st_ino

    precious = {identity(path) for path in inputs if path.exists()}
    for path in outputs:
        if path.exists() and identity(path) in precious:
            raise ScumbleError(f"{path} is an input and would be overwritten. Choose another place for the output.")
