"""How a model takes an image in: which channels, and at what exposure."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from scumble.arrays import Array
from scumble.errors import ScumbleError
from scumble.features.exposure import Exposure, Levels
from scumble.images import Example, with_channels
from scumble.unary.samples import Samples

Reader = Callable[[int], tuple[Array, Levels]]
"""From an example's position to its raw pixels and the levels that normalise them."""


class Intake(NamedTuple):
    channels: int  # that an image must have
    used: tuple[int, ...]  # of those, ascending
    exposure: Exposure

    def take(self, image: Array, name: str = "The image") -> tuple[Array, Levels]:
        pixels = _select(with_channels(image, self.channels, name), self.used)
        return pixels, self.exposure.match(pixels)

    def reader(self, examples: Sequence[Example]) -> Reader:
        return functools.lru_cache(maxsize=1)(lambda index: self.take(examples[index].pixels(), examples[index].name))


def choose_intake(examples: Sequence[Example], samples: Samples, used: tuple[int, ...]) -> Intake:
    """No channels in `used` means all."""
    painted = [int(index) for index in np.unique(samples.example)]
    channels = max(examples[index].channels for index in painted)
    for example in (examples[index] for index in painted):
        if example.channels != channels and (example.channels, channels) != (1, 3):
            raise ScumbleError(
                f"{example.name} has {example.channels} channel(s), but other painted images have {channels}."
            )
    used = used or tuple(range(channels))
    if used[0] < 0 or used[-1] >= channels:
        raise ScumbleError(f"The settings name a channel that is not there: the painted images have {channels}.")

    # The image with the most classes is the likeliest to show the whole range of brightness.
    def richness(index: int) -> tuple[int, int]:
        return examples[index].channels, len(np.unique(samples.classes[samples.example == index]))

    return Intake(channels, used, Exposure.of(_select(examples[max(painted, key=richness)].pixels(), used)))


def _select(image: Array, used: tuple[int, ...]) -> Array:
    return image if len(used) == image.shape[2] else image[..., list(used)]
