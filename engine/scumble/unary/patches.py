"""The deep cue's scores on the grid of patches."""

import numpy as np

from scumble.arrays import Array, Floats
from scumble.features import deep
from scumble.features.exposure import Levels
from scumble.progress import Report, counted, silent
from scumble.tiling import Box, whole
from scumble.workers import Workers

CACHED_WINDOWS = 750  # of one image, about 1.2 GB: more would push all else out of the cache


class PatchScores:
    """A head's scores on one image. Each window of the network is computed once, when first needed."""

    def __init__(self, image: Array, levels: Levels, head: Floats, patch: int, workers: Workers, store: bool) -> None:
        self._image, self._levels, self._head, self._patch = image, levels, head, patch
        self._workers, self._store = workers, store
        self._windows = deep.windows(whole(image.shape).in_units(patch).shape)
        self._known: dict[Box, Floats] = {}

    def within(self, box: Box, report: Report = silent) -> Floats | None:
        """(K, h, w) on the patches that `box` touches, or None without a deep cue."""
        if not len(self._head):
            return None
        wanted, patch = box.in_units(self._patch), self._patch
        windows = [window for window in self._windows if window.overlap(wanted).area]
        missing = [window for window in windows if window not in self._known]
        store = self._store and len(self._known) < CACHED_WINDOWS
        jobs = ((self._image[w.scaled(patch).slices], self._levels, self._head, patch, store) for w in missing)
        results = counted(self._workers.map(_window_scores, jobs), len(missing), "Computing features", report)
        self._known.update(zip(missing, results, strict=True))

        total = np.zeros((*wanted.shape, self._head.shape[2]), np.float32)
        weight = np.zeros((*wanted.shape, 1), np.float32)
        for window in windows:
            shared = window.overlap(wanted)
            source, target = shared.within(window).slices, shared.within(wanted).slices
            fade = deep.blend_weights(window)[source][..., None]
            total[target] += fade * self._known[window][source]
            weight[target] += fade
        return np.ascontiguousarray((total / weight).transpose(2, 0, 1))


def _window_scores(pixels: Array, levels: Levels, head: Floats, patch: int, store: bool) -> Floats:
    normal = levels.apply(pixels)
    total = np.zeros((*whole(pixels.shape).in_units(patch).shape, head.shape[2]), np.float32)
    for view, matrix in zip(deep.views(pixels.shape[2]), head, strict=True):
        if matrix.any():
            features = deep.patch_features(normal[..., view], patch, store)
            total += (deep.widened(features.reshape(-1, deep.DEPTH)) @ matrix[:-1]).reshape(total.shape)
            total += matrix[-1]
    return total
