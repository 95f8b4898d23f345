"""Deep features on a grid of patches. The network sees an image through overlapping windows."""

import functools
import os
from itertools import product
from typing import Any

import cv2
import numpy as np

from scumble import cache
from scumble.arrays import Array, Floats, Ints
from scumble.features.weights import NETWORK, network_file
from scumble.tiling import Box

NETWORK_PATCH = 14
DEPTH = 768  # features a patch and view: the middle layer, then the last
# In patches. Attention is quadratic in a window's area, but a small image is best seen whole.
WINDOW = 32
WHOLE = 40
OVERLAP = 2


def views(channels: int) -> list[list[int]]:
    """The channels that stand for red, green and blue in each pass through the network."""
    if channels < 3:
        return [[channel] * 3 for channel in range(channels)]
    starts = [min(start, channels - 3) for start in range(0, channels, 3)]
    return [[start, start + 1, start + 2] for start in starts]


def windows(grid: tuple[int, int]) -> list[Box]:
    """Overlapping boxes that cover a grid of patches."""
    spans = []
    for length in grid:
        count = 1 if length <= WHOLE else -(-(length - OVERLAP) // (WINDOW - OVERLAP))
        side = -(-(length + OVERLAP * (count - 1)) // count)
        spans.append([(int(start), int(start) + side) for start in np.linspace(0, length - side, count)])
    return [Box(top, left, bottom, right) for (top, bottom), (left, right) in product(*spans)]


def blend_weights(window: Box) -> Floats:
    """(h, w) weights that fade towards a window's rim, so that neighbours meet without a seam."""
    rows, columns = (np.minimum(np.arange(1, n + 1), np.arange(n, 0, -1)) for n in window.shape)
    return np.outer(np.minimum(rows, OVERLAP + 1), np.minimum(columns, OVERLAP + 1)).astype(np.float32)


def patch_features(view: Floats, patch: int, store: bool) -> Array:
    """(h, w, DEPTH) float16 for one window's (H, W, 3) normalised pixels, cached if `store`."""
    spare = [(0, -length % patch) for length in view.shape[:2]]
    padded = np.pad(view, [*spare, (0, 0)], mode="symmetric")
    return cache.cached(f"{NETWORK} {patch}", functools.partial(_run, patch=patch), padded, store)


def widened(rows: Array) -> Array:
    """(N, DEPTH) features as float32. OpenCV uses the processor's instruction for it, and numpy does not."""
    return np.asarray(cv2.add(rows, 0.0, dtype=cv2.CV_32F))


def features_at(features: Array, ys: Ints, xs: Ints, patch: int) -> Array:
    """(N, DEPTH) float32: patch features interpolated at pixels."""
    total = np.zeros((len(ys), features.shape[2]), np.float32)
    axes = []
    for pixels, length in zip((ys, xs), features.shape, strict=False):
        place = np.clip((pixels + 0.5) / patch - 0.5, 0, length - 1).astype(np.float32)
        share = place - np.floor(place)
        axes.append([(np.floor(place).astype(int), 1 - share), (np.ceil(place).astype(int), share)])
    for (rows, row_share), (columns, column_share) in product(*axes):
        total += widened(features[rows, columns]) * (row_share * column_share)[:, None]
    return total


@functools.cache
def position_spread() -> Floats:
    """(DEPTH, DEPTH) covariance of the part of the features that only says where in a window a patch is.

    It is what remains when the features of several noise pictures are averaged.
    """
    side = 24
    generator = np.random.default_rng(0)
    total = np.zeros((side, side, DEPTH), np.float32)
    for grain, channels in (pictures := list(product((96, 48, 24), (1, 3)))):
        noise = generator.normal(0.5, 0.15, (grain, grain, channels)).astype(np.float32).repeat(3 // channels, 2)
        total += patch_features(np.asarray(cv2.resize(noise, (4 * side,) * 2), np.float32), 4, store=True)
    rows = total.reshape(side // 3, 3, side // 3, 3, DEPTH).mean((1, 3)).reshape(-1, DEPTH) / len(pictures)
    return np.cov(rows.T, dtype=np.float32)


def _run(view: Array, patch: int) -> Array:
    rows, columns = view.shape[0] // patch, view.shape[1] // patch
    size = (columns * NETWORK_PATCH, rows * NETWORK_PATCH)
    enlarged = np.clip(cv2.resize(view, size, interpolation=cv2.INTER_CUBIC), -0.1, 1.2)
    (features,) = _session().run(None, {"image": enlarged.transpose(2, 0, 1)[None].copy()})
    return np.asarray(features, np.float16).reshape(rows, columns, DEPTH)


@functools.cache
def _session() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it makes an id for this computer and reports to its makers
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network_file(), options, providers=["CPUExecutionProvider"])
