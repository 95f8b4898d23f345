"""Class lists: one name a line, in order of id."""

from collections.abc import Mapping
from pathlib import Path

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError
from scumble.files.atomic import replacing

CLASS_LIST = "scumble-classes.txt"  # beside exported masks; a plainer name might be a file of the user's
UNUSED = "__unused__"  # holds the line of an id that no class has


def read_class_names(path: Path) -> dict[int, str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise ScumbleError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if any("\0" in line for line in lines):
        raise ScumbleError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    names = [name for line in lines if (name := line.strip()) and name != "__ignore__"]
    if not 0 < len(names) <= UNPAINTED:
        raise ScumbleError(f"{path} names {len(names)} classes; there must be from 1 to {UNPAINTED}.")
    return {class_id: name for class_id, name in enumerate(names) if name != UNUSED}


def write_class_names(path: Path, names: Mapping[int, str]) -> None:
    lines = (
        " ".join(names.get(k, "").split()).replace("__ignore__", "ignore") for k in range(max(names, default=0) + 1)
    )
    with replacing(path) as file:
        file.write("".join(f"{line or UNUSED}\n" for line in lines).encode())
