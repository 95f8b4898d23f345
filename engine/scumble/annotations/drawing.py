"""What every annotation format is read into."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from scumble.tiling import Region


class Named(NamedTuple):
    """A class as a file knows it. Its id and colour are kept where the project allows."""

    name: str
    id: int | None = None
    colour: str | None = None


class Shape(NamedTuple):
    kind: Named | None  # None takes labels off
    draw: Callable[[tuple[int, int]], Region]  # on an image of this height and width
    place: int | tuple[int, int] = 0  # the plane's number, or its T and Z


class Drawing(NamedTuple):
    """One image's labels. Later shapes cover earlier ones."""

    source: Path
    names: tuple[str, ...]  # by which its image may be known
    shapes: list[Shape]
    size: tuple[int, int] | None = None  # height and width, if the file gives them
    filled: bool = False  # whether the format means the rest to be background
    classes: tuple[Named, ...] = ()  # that exist even if no shape has them
    fetch: Callable[[Path], Path] | None = None  # finds the image, or writes it into the folder given


def named(name: object, class_id: object = None, rgb: object = None) -> Named:
    if not isinstance(name, str | int) or not (text := str(name).encode(errors="replace").decode().strip()):
        raise ValueError(f"{name!r} is no name for a class")
    digits = str(class_id).removesuffix(".0")
    number = int(digits) if digits.isdecimal() else None
    return Named(text, number, f"#{bytes(rgb[:3]).hex()}" if isinstance(rgb, list) and len(rgb) >= 3 else None)
