"""What learners take and what they give."""

from collections.abc import Callable
from typing import NamedTuple

from scumble.arrays import Floats

Oracle = Callable[[Floats], tuple[Floats, Floats]]
"""From weights to each lesson's most violated constraint, as (n, D) gradients and (n,) margins.

The loss H per labelled pixel is the sum of `gradients @ weights + margins`.
"""


class Iterate(NamedTuple):
    weights: Floats
    loss: float  # the learner's objective per labelled pixel
