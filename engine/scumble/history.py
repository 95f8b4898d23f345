"""What a run of training leaves behind."""

from typing import NamedTuple

from scumble.arrays import Floats
from scumble.settings import Settings


class Iteration(NamedTuple):
    """One point on the plots. Iteration 0 is the unaries alone."""

    iteration: int
    loss: float
    accuracy: float | None  # on held-out strokes; None if they are too small to hold any out
    class_accuracy: float | None
    step: float
    seconds: float
    weights: Floats
    confusion: Floats  # (K, K) held-out painted pixels, by their class and the one that they were given


class Run(NamedTuple):
    settings: Settings
    class_ids: list[int]
    revision: int  # of the labels that it learned from
    best: int  # the iteration whose weights the model has
    iterations: list[Iteration]
