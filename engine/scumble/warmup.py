"""Compile every kernel ahead of the first Train: `python -m scumble.warmup`."""

import numpy as np

from scumble.api import train
from scumble.arrays import UNPAINTED
from scumble.crf.segments import segment
from scumble.unary.upsample import upsample


def load_segments() -> None:
    """The smart brush needs this kernel within a frame."""
    segment(*np.ones((2, 2, 2), np.float32))


def warm_up() -> None:
    image = np.random.default_rng(0).random((32, 32)) + (np.arange(32) >= 16)
    labels = np.full(image.shape, UNPAINTED, np.uint8)
    labels[:, 4], labels[:, 28] = 0, 1
    train([image], [labels], features="filters", iterations=1).parse(image)
    upsample(np.zeros((2, 1, 1), np.float32), 8, np.zeros((1, 8, 8), np.float32), 1.0)


if __name__ == "__main__":
    warm_up()
