"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Labels = NDArray[np.uint8]
"""One class a pixel, or UNPAINTED."""

UNPAINTED = 255
CERTAIN = UNPAINTED - 1  # a probability of 1, in a layer of bytes
