"""What the values of grey and colour masks mean."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError
from scumble.files.masks import COLOUR

Legend = dict[int, int | str]
"""From a mask's value to a class's id or name, or to UNPAINTED."""


class Ambiguous(ScumbleError):
    """Only the user knows what these `values` mean."""

    def __init__(self, message: str, values: Collection[int]) -> None:
        super().__init__(message)
        self.values = sorted(values)


def spell(value: int) -> str:
    return f"#{value - COLOUR:06x}" if value >= COLOUR else str(value)


def parse_legend(entries: Iterable[str]) -> Legend:
    """From words such as `128=2`, `#ff0000=nucleus` and `0=unpainted`."""
    legend: Legend = {}
    for entry in entries:
        match = re.fullmatch(r"(?:([0-9]{1,5})|#?([0-9a-fA-F]{6}))=(.+)", entry)
        if not match or (match[3].isdecimal() and int(match[3]) >= UNPAINTED):
            raise ScumbleError(
                f"Cannot understand {entry!r}: write VALUE=CLASS, as in 128=2, ff0000=cell or 0=unpainted."
            )
        grey, colour, target = match.groups()
        rgb = bytes.fromhex(colour or "")
        value = int(grey) if grey else rgb[0] if len(set(rgb)) == 1 else int(colour, 16) + COLOUR
        legend[value] = UNPAINTED if target == "unpainted" else int(target) if target.isdecimal() else target
    return legend


def complete(values: set[int], example: Path, zero: str | None, given: Legend) -> Legend:
    """The meaning of all the masks' `values`. `zero` is "class", "unpainted" or unknown."""
    legend: Legend = {}
    if max(values, default=0) <= 255 and not given:
        legend = {value: value for value in values if value or zero or values <= {0, 255}}
        if values <= {0, 255}:
            legend[255] = 1
    if zero:
        legend[0] = UNPAINTED if zero == "unpainted" else 0
    legend |= given
    if unknown := sorted(values - legend.keys()):
        if unknown == [0]:
            problem = "0 may be a class or unpainted. Say which with --zero class or --zero unpainted"
        else:
            listed = ", ".join(map(spell, unknown[:12])) + ", \u2026" * (len(unknown) > 12)
            problem = f"the colours or values {listed} could be any class. Give each one with --map VALUE=CLASS"
        raise Ambiguous(f"In masks such as {example}, {problem}.", values)
    return legend
