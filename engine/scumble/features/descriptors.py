"""The features of the two papers. Each function gives (F, h, w) float32."""

import itertools

import cv2
import numpy as np

from scumble.arrays import Array, Floats
from scumble.features.filters import blur
from scumble.features.tile import Tile
from scumble.tiling import whole

STRIDE = 4  # pixels between the patches that textons and SIFT describe
TEXTONS = 48
WINDOWS = (1.5, 4.0, 11.0)  # sigmas, in patches, over which textons and colours are averaged
SIFT_CELL, HOG_CELL = 8, 12  # pixels


def quadratic_rgb(tile: Tile) -> Floats:
    """Every product of two of 1, R, G and B."""
    terms = [np.ones(tile.pixels.shape[:2], np.float32), *_rgb(tile)]
    return np.array([a * b for a, b in itertools.combinations_with_replacement(terms, 2)])


def sinusoid_hog(tile: Tile) -> Floats:
    """Sine and cosine of pi times each sum of some of R, G, B, x and y, then a histogram of gradients."""
    height, width = tile.pixels.shape[:2]
    frame = tile.frame or whole(tile.pixels.shape)
    y, x = np.indices((height, width), np.float32)
    base = np.array([*_rgb(tile), (x - frame.left) / frame.shape[1], (y - frame.top) / frame.shape[0]])
    angles = np.tensordot(np.float32(np.pi) * np.indices((2,) * 5, np.float32).reshape(5, -1).T, base, 1)
    return np.concatenate([np.cos(angles), np.sin(angles), _histograms(tile, 9, np.pi, HOG_CELL, 2, 1)])


def texton_sift(tile: Tile, textons: Floats) -> Floats:
    """For each patch: SIFT, and the shares of the textons and the mean colour in windows round it."""
    responses = tile.filters[:, ::2, ::2]
    nearest = (np.moveaxis(responses, 0, -1) @ textons[:-1] + textons[-1]).argmax(2)
    y, x = np.indices(nearest.shape) // (STRIDE // 2)
    height, width = y.max() + 1, x.max() + 1
    counts = np.bincount(((nearest * height + y) * width + x).ravel(), minlength=TEXTONS * height * width)
    colours = [_reduced(plane, STRIDE, (height, width)) for plane in tile.planes]
    planes = [*counts.reshape(TEXTONS, height, width).astype(np.float32), *colours]
    sift = _histograms(tile, 8, 2 * np.pi, SIFT_CELL, 4, STRIDE, (height, width))
    return np.concatenate([[blur(plane, sigma) for sigma in WINDOWS for plane in planes], sift])


def fit_textons(responses: Floats, generator: np.random.Generator) -> Floats:
    """From (F, N) filter responses to (F + 1, TEXTONS) linear scores, the highest being the nearest centre's."""
    from scipy.cluster.vq import vq

    rows = generator.permutation(responses.T)[:20_000]
    scale = 1 / (rows.std(0) + np.float32(1e-6))
    rows = rows * scale
    centres = np.resize(rows, (TEXTONS, rows.shape[1]))
    for _ in range(15):  # scipy's own loop warns of empty clusters, which a few strokes always leave
        members = np.eye(TEXTONS, dtype=np.float32)[vq(rows, centres)[0]]
        centres = (members.T @ rows + centres) / (members.sum(0)[:, None] + 1)
    return np.vstack([(centres * scale).T, -np.square(centres).sum(1) / 2]).astype(np.float32)


def _rgb(tile: Tile) -> Floats:
    return np.broadcast_to(tile.pixels.transpose(2, 0, 1), (3, *tile.pixels.shape[:2]))


def _reduced(plane: Array, stride: int, shape: tuple[int, int]) -> Array:
    padded = np.pad(plane, [(0, stride * n - length) for n, length in zip(shape, plane.shape, strict=True)], "edge")
    return cv2.resize(padded, shape[::-1], interpolation=cv2.INTER_AREA)


def _histograms(
    tile: Tile, bins: int, turn: float, cell: int, cells: int, stride: int, shape: tuple[int, int] | None = None
) -> Floats:
    """Gradients by direction in a square of cells round each point, with unit length: dense SIFT, or HOG.

    OpenCV's own describe one keypoint at a time, and take a hundred times as long on a dense grid.
    """
    grey = tile.guide[0] if len(tile.guide) == 3 else tile.guide.mean(0)
    height, width = shape or grey.shape
    strength, angle = cv2.cartToPolar(*(cv2.Sobel(grey, -1, *order, ksize=1) for order in ((1, 0), (0, 1))))
    place = angle * np.float32(bins / turn)
    shares = (np.maximum(1 - np.abs((place - b + bins / 2) % bins - bins / 2), 0) for b in range(bins))
    step = cell // stride
    pooled = np.array([blur(_reduced(strength * share, stride, (height, width)), step / 2) for share in shares])
    padded = np.pad(pooled, [(0, 0), *[(step * (cells - 1) // 2,) * 2] * 2], "edge")
    corners = itertools.product(range(0, cells * step, step), repeat=2)
    stack = np.concatenate([padded[:, y : y + height, x : x + width] for y, x in corners])
    return np.asarray(np.sqrt(stack / (stack.sum(0) + np.float32(0.001 * len(stack)))), np.float32)
