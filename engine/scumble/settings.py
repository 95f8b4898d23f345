"""The choices that a user can make about training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from scumble.errors import ScumbleError

# Image pixels to a patch of the network, for each size of structure.
PATCHES = {"small": 4, "medium": 6, "large": 12, "huge": 24}
# For each learner, the most iterations when the user names no number.
LEARNERS = {"adaptive": 8, "subgradient": 200, "one-slack": 50, "n-slack": 50, "marginal": 50, "marginal-dual": 50}
RIVALS = ("adaptive", "printed", *list(LEARNERS)[1:])  # the learners, and `adaptive` with its other rule
MARGINAL = ("marginal", "marginal-dual")
RAW = ("quadratic-rgb", "sinusoid-hog")  # features that the marginal learners read without a cue in between
CHOICES = {
    "learner": tuple(LEARNERS),
    "features": ("auto", "filters", "texton-sift", *RAW),
    "partial": ("grown", "predicted", "discard"),
    "structures": tuple(PATCHES),
    "rule": ("scaled", "printed"),
    "inference": ("trw", "bp", "mean-field"),
}
# The settings that only some learners have.
OWNERS = {
    "rule": ("adaptive",),
    "step": ("adaptive", "subgradient"),
    "cost": ("subgradient", "one-slack", "n-slack"),
    "inference": MARGINAL,
    "sweeps": MARGINAL,
    "warm_start": MARGINAL,
}


@dataclass(frozen=True)
class Settings:
    learner: str = "adaptive"
    features: str = "auto"
    partial: str = "grown"
    iterations: int | None = None  # None stops when the loss is flat
    seed: int = 0
    structures: str = "medium"
    channels: tuple[int, ...] = ()  # to train on, counted from 0; none means all
    rule: str = "scaled"  # "printed" is Algorithm 1 of Zhang et al. to the letter
    step: float | None = None  # their kappa, or the first step of the fixed schedule
    cost: float | None = None  # their lambda, for the loss per labelled pixel
    inference: str = "trw"
    sweeps: int = 10  # iterations of message passing in training; 0 leaves the edges out
    warm_start: bool = True

    @property
    def patch(self) -> int:
        return PATCHES[self.structures]

    @property
    def marginal(self) -> bool:
        return self.learner in MARGINAL

    @property
    def raw(self) -> bool:
        """Whether the learner fits the unaries itself, so that no stroke is held out."""
        return self.marginal and self.features in RAW

    @property
    def scored_on(self) -> str:
        return "training" if self.raw else "held-out"

    @property
    def name(self) -> str:
        """Among RIVALS."""
        return "printed" if self.rule == "printed" else self.learner

    def rivals(self, names: Sequence[str]) -> list["Settings"]:
        """The same job for each of the RIVALS named. A step or a cost suits only the learner that it was set for."""
        if not names:
            raise ScumbleError("Choose at least one learner to compare.")
        rivals = []
        for name in dict.fromkeys(names):
            learner, rule = ("adaptive", name) if name == "printed" else (name, Settings.rule)
            kept = name == self.name or (self.marginal and learner in MARGINAL)
            reset: dict[str, Any] = {} if kept else {option: getattr(Settings, option) for option in OWNERS}
            rivals.append(replace(self, **{**reset, "learner": learner, "rule": rule}))
        return rivals

    def __post_init__(self) -> None:
        object.__setattr__(self, "channels", tuple(sorted(set(map(int, self.channels)))))
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ScumbleError(f"Unknown {name} {getattr(self, name)!r}: choose from {', '.join(choices)}.")
        if self.iterations is not None and self.iterations < 1:
            raise ScumbleError(f"The number of iterations must be at least 1, not {self.iterations}.")
        if not 0 <= self.sweeps <= 100:
            raise ScumbleError(f"The number of sweeps must be from 0 to 100, not {self.sweeps}.")
        if self.seed < 0:
            raise ScumbleError(f"The seed must not be negative, as {self.seed} is.")
        for name in ("step", "cost"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ScumbleError(f"The {name} must be a positive number, not {value}.")
        for name, owners in OWNERS.items():
            if getattr(self, name) != getattr(Settings, name) and self.learner not in owners:
                raise ScumbleError(
                    f"The {self.learner} learner has no use for the setting {name.replace('_', ' ')!r}, "
                    f"which belongs to: {', '.join(owners)}."
                )
        if (self.learner, self.inference) == ("marginal-dual", "mean-field"):
            raise ScumbleError("Mean field's beliefs are always consistent, so it has no dual. Choose marginal.")
