"""The choices that a user can make about training."""

from dataclasses import dataclass

from scumble.errors import ScumbleError

# Image pixels to a patch of the network, for each size of structure.
PATCHES = {"small": 4, "medium": 6, "large": 12, "huge": 24}
CHOICES = {
    "learner": ("adaptive",),
    "features": ("auto", "filters"),
    "partial": ("grown", "predicted"),
    "structures": tuple(PATCHES),
}
MOST_ITERATIONS = 8  # when the user names no number


@dataclass(frozen=True)
class Settings:
    learner: str = "adaptive"
    features: str = "auto"
    partial: str = "grown"
    iterations: int | None = None  # None stops when the loss is flat
    seed: int = 0
    structures: str = "medium"
    channels: tuple[int, ...] = ()  # to train on, counted from 0; none means all

    @property
    def patch(self) -> int:
        return PATCHES[self.structures]

    def __post_init__(self) -> None:
        object.__setattr__(self, "channels", tuple(sorted(set(map(int, self.channels)))))
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise ScumbleError(f"Unknown {name} {getattr(self, name)!r}: choose from {', '.join(choices)}.")
        if self.iterations is not None and self.iterations < 1:
            raise ScumbleError(f"The number of iterations must be at least 1, not {self.iterations}.")
