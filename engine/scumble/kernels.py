"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and keep the result on disk. Serial, since the workers already fill the cores."""
    options = {"fastmath": {"contract", "reassoc", "arcp", "nsz"}, "error_model": "numpy"}
    return cast(F, numba.njit(nogil=True, cache=True, **options)(function))
