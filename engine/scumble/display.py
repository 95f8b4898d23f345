"""Raw pixels as a picture for the screen. Nothing here touches what the model sees."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scumble.arrays import Array, Labels
from scumble.features.exposure import own_levels
from scumble.palette import FIRST, colour_table
from scumble.progress import Report, counted, silent
from scumble.tiling import tiles

Picture = NDArray[np.uint8]
"""(H, W, 3) RGB."""


class Display(NamedTuple):
    black: float = 0.0  # black and white are shares of the image's own range
    white: float = 1.0
    gamma: float = 1.0
    hidden: frozenset[int] = frozenset()  # channels


PLAIN = Display()


def channel_names(channels: int) -> list[str]:
    colours = (" (red)", " (green)", " (blue)") if channels == 3 else ("",) * channels
    return [f"Channel {number}{colour}" for number, colour in enumerate(colours, 1)]


def picture_of(image: Array, display: Display = PLAIN, report: Report = silent) -> Picture:
    """One channel alone is grey. Channels that are not RGB are tinted and added up."""
    channels = image.shape[2]
    if image.dtype == np.uint8 and channels == 3 and display == PLAIN and own_levels(image).span[0] == 255:
        return np.ascontiguousarray(image)
    shown = [channel for channel in range(channels) if channel not in display.hidden] or list(range(channels))
    tints = np.zeros((channels, 3), np.float32)
    if len(shown) == 1:
        tints[shown] = 1
    elif channels == 3:
        tints[shown, shown] = 1
    else:
        tints[shown] = colour_table({k: FIRST[k % len(FIRST)] for k in shown})[shown, :3] / 85 / max(3, len(shown))

    levels = own_levels(image)
    span = levels.span * max(display.white - display.black, 0.01)
    levels = levels._replace(black=levels.black + display.black * levels.span, span=span)
    picture, boxes = np.empty((*image.shape[:2], 3), np.uint8), tiles(image.shape, 256)
    for box in counted(boxes, len(boxes), "Drawing", report):
        shares = levels.apply(image[box.slices]).clip(0, 1) ** np.float32(1 / display.gamma)
        mixed = shares.reshape(-1, channels) @ (255 * tints) + np.float32(0.5)
        picture[box.slices] = mixed.clip(0, 255).reshape(*box.shape, 3)
    return picture


def overlay(picture: Picture, labels: Labels, colours: Mapping[int, str]) -> Picture:
    table, result = colour_table(colours), picture.copy()
    for box in tiles(labels.shape, 1024):
        paint = table[labels[box.slices]]
        np.copyto(result[box.slices], picture[box.slices] // 2 + paint[..., :3] // 2, where=paint[..., 3:] > 0)
    return result
