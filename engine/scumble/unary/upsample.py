"""From the patch grid to pixels, along the image's edges."""

import cv2
import numpy as np

from scumble.arrays import Floats
from scumble.kernels import kernel

REACHES = (16, 8, 4, 2, 1)  # pixels to the neighbours that each pass averages; those within a patch are used
SHARPNESS = 4.0


def upsample(scores: Floats, patch: int, guide: Floats, contrast: float) -> Floats:
    """(K, H, W) from (K, h, w) patch scores: interpolate, then average over pixels that look alike.

    `guide` is (C, H, W), and `contrast` one over its mean squared difference across a few pixels.
    """
    _, height, width = guide.shape
    size = (scores.shape[2] * patch, scores.shape[1] * patch)
    result = np.empty((len(scores), height, width), np.float32)
    for plane, coarse in zip(result, scores, strict=True):
        plane[:] = cv2.resize(coarse, size)[:height, :width]
    spare = np.empty_like(result)
    for reach in (reach for reach in REACHES if reach < patch):
        _average(result, guide, reach, np.float32(SHARPNESS * contrast), spare)
        result, spare = spare, result
    return result


@kernel
def _average(scores: Floats, guide: Floats, reach: int, sharpness: np.float32, result: Floats) -> None:
    classes, height, width = scores.shape
    one = np.float32(1)
    likeness, total = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(height):
        total[:] = 0
        result[:, y] = 0
        for v in range(y - reach, y + reach + 1, reach):
            for shift in range(-reach, reach + 1, reach):
                # Slices rather than offset indices, so that the loops vectorise.
                here, there, length = max(0, -shift), max(0, shift), width - abs(shift)
                if v < 0 or v >= height or length <= 0:
                    continue
                likeness[:] = 0
                for channel in range(len(guide)):
                    own, other = guide[channel, y, here:], guide[channel, v, there:]
                    for x in range(length):
                        likeness[x] += (own[x] - other[x]) * (own[x] - other[x])
                sums = total[here:]
                for x in range(length):
                    root = one / (one + sharpness * likeness[x])
                    likeness[x] = root * root
                    sums[x] += root * root
                for k in range(classes):
                    sums, other = result[k, y, here:], scores[k, v, there:]
                    for x in range(length):
                        sums[x] += likeness[x] * other[x]
        for k in range(classes):
            sums = result[k, y]
            for x in range(width):
                sums[x] /= total[x]
