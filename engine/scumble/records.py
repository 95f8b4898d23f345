"""Named arrays in one scratch file, which the workers map into memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scumble.arrays import Array


class Record(NamedTuple):
    """The layout travels with the path, since reading a header would cost more than solving a small lesson."""

    path: Path
    layout: np.dtype[Any]

    @classmethod
    def save(cls, path: Path, arrays: Mapping[str, Array]) -> "Record":
        layout = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
        np.array(tuple(arrays.values()), layout).tofile(path)
        return cls(path, layout)

    def load(self, *names: str) -> list[Array]:
        # Copy-on-write: numba would compile every kernel a second time for read-only arrays.
        whole = np.asarray(np.memmap(str(self.path), self.layout, "c", shape=()))
        return [whole[name] for name in names]
