"""What a run of training leaves behind."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats
from scumble.settings import Settings

NO_ROC = np.zeros((0, 2, 0))


class Marks(NamedTuple):
    """How an iterate fares on the lessons' probes. The last two are the marginal learners'."""

    confusion: Floats
    inconsistency: float | None = None
    roc: Floats = NO_ROC


class Iteration(NamedTuple):
    """One point on the plots. Iteration 0 is the unaries alone."""

    iteration: int
    loss: float
    accuracy: float | None  # on the strokes that `Settings.scored_on` names; None if they are too small to hold any out
    class_accuracy: float | None
    step: float
    seconds: float
    weights: Floats
    confusion: Floats  # (K, K) held-out painted pixels, by their class and the one that they were given
    inconsistency: float | None = None  # per pixel
    roc: Floats = NO_ROC  # (K, 2, points) each class's false and true positive rates


class Run(NamedTuple):
    settings: Settings
    class_ids: list[int]
    revision: int  # of the labels that it learned from
    best: int  # the iteration whose weights the model has
    iterations: list[Iteration]

    def confusion_by_id(self, iteration: int) -> Floats:
        """(256, 256), and all 0 if no stroke was scored."""
        counts, own = np.zeros((256, 256)), self.iterations[iteration].confusion
        if own.any():
            counts[np.ix_(self.class_ids, self.class_ids)] = own
        return counts
