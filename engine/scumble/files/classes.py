"""Class lists: one name a line, in order of id."""

from pathlib import Path

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError


def read_class_names(path: Path) -> list[str]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise ScumbleError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if any("\0" in line for line in lines):
        raise ScumbleError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    names = [name for line in lines if (name := line.strip()) and name != "__ignore__"]
    if not 0 < len(names) <= UNPAINTED:
        raise ScumbleError(f"{path} names {len(names)} classes; there must be from 1 to {UNPAINTED}.")
    return names
