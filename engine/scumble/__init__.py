"""Learn to parse images from a few painted strokes.

model = scumble.train(images, labels)
parse = model.parse(image)
"""

import importlib
from typing import TYPE_CHECKING, Any

from scumble.errors import ScumbleError

if TYPE_CHECKING:
    from scumble.api import compare, load, train
    from scumble.model import Model

__all__ = ["Model", "ScumbleError", "compare", "load", "train"]


def __getattr__(name: str) -> Any:
    # On demand, so that `scumble --help` and the first window do not wait for numba.
    if name in __all__:
        return getattr(importlib.import_module("scumble.api"), name)
    raise AttributeError(f"module 'scumble' has no attribute {name!r}")
