"""What the engine accepts as an image and as labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scumble.arrays import UNPAINTED, Array, Labels
from scumble.errors import ScumbleError

MOST_PIXELS = 500_000_000
MOST_CHANNELS = 64


class Example(NamedTuple):
    """A training image. It is read only when needed, so that a large project need not fit in memory."""

    name: str
    pixels: Callable[[], Array]
    labels: Callable[[], Labels]
    channels: int
    stack: str  # planes of one stack share it
    plane: int = 0
    version: int = 0  # differs when the labels do


def check_size(name: str, height: int, width: int, channels: int) -> None:
    if height * width > MOST_PIXELS:
        raise ScumbleError(
            f"{name} is {width} x {height} pixels ({height * width / 1e6:.0f} MP); "
            f"the limit is {MOST_PIXELS // 10**6} MP."
        )
    if channels > MOST_CHANNELS:
        raise ScumbleError(f"{name} has {channels} channels; the limit is {MOST_CHANNELS}.")


def as_image(pixels: ArrayLike, name: str = "The image") -> Array:
    """(H, W, C) pixels at their own depth. Grey saved as RGB becomes grey."""
    image = np.asarray(pixels)
    if image.ndim not in (2, 3) or not image.size or image.dtype.kind not in "buif":
        raise ScumbleError(
            f"{name} must be a (height, width) or (height, width, channels) array of real numbers, "
            f"not {image.shape} of {image.dtype}."
        )
    image = np.atleast_3d(image)
    check_size(name, *image.shape)
    if image.dtype == bool:
        image = image.astype(np.uint8) * np.uint8(255)
    # A sparse look first, so that colour images are not compared in full.
    if image.shape[2] == 3 and all((part == part[..., :1]).all() for part in (image[::16, ::16], image)):
        return image[..., :1]
    return image


def as_labels(labels: ArrayLike, shape: tuple[int, ...], name: str = "the image") -> Labels:
    array = np.asarray(labels)
    if array.shape != shape[:2]:
        raise ScumbleError(f"The labels of {name} have shape {array.shape}, but it has {shape[:2]}.")
    if array.dtype.kind not in "bui" or array.min() < 0 or array.max() > UNPAINTED:
        raise ScumbleError(f"The labels of {name} must be integers: 0 to 254 a class, 255 unpainted.")
    return array.astype(np.uint8, copy=False)


def with_channels(image: Array, channels: int, name: str = "The image") -> Array:
    """The image as a model of `channels` channels takes it. Grey can stand in for colour."""
    if image.shape[2] != channels and (image.shape[2], channels) != (1, 3):
        raise ScumbleError(f"{name} has {image.shape[2]} channel(s), but the model takes {channels}.")
    return np.broadcast_to(image, (*image.shape[:2], channels))
