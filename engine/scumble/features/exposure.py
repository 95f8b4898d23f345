"""Bringing images of any depth and exposure to the scale of the ones that a model learned from.

Stretching each image by itself would blow up the noise of an empty one, and would turn one phase
into another where the brightest is absent. Never stretching fails when the exposure changes. So a
model keeps the histogram of one reference image, and each image takes whichever reading explains
its pixels best: the same exposure, another offset, or another offset and gain.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scumble.arrays import Array, Floats

LOWEST, HIGHEST = -0.5, 2.0  # normalised values are clipped here, so that hot spots stay local
BINS = 160
QUANTILES = (0.002, 0.5, 0.998)
SAMPLES = 1 << 16
EVIDENCE = 0.1  # nats a pixel by which a changed exposure must win


class Levels(NamedTuple):
    """The raw value that becomes 0 and the range that becomes 1, for each channel."""

    black: Floats
    span: Floats

    def apply(self, pixels: Array) -> Floats:
        """Raw (H, W, C) pixels as float32, mostly in 0 to 1. Pixels that are not finite become 0."""
        exact = np.result_type(pixels.dtype, np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = ((pixels - self.black.astype(exact)) / self.span.astype(exact)).astype(np.float32)
        if pixels.dtype.kind == "f":
            scaled[~np.isfinite(pixels)] = 0
        return np.asarray(scaled.clip(LOWEST, HIGHEST, out=scaled))


@dataclass(frozen=True)
class Exposure:
    """The reference image in G groups of channels: one for a colour picture, otherwise one a channel."""

    levels: Floats  # (G, 2) black and span
    quantiles: Floats  # (G, 3), normalised
    density: Floats  # (G, BINS) log-density of the normalised values

    @classmethod
    def of(cls, image: Array) -> "Exposure":
        groups = _samples(image, linked=_is_colour(image))
        levels = np.array([_own_levels(values, image.dtype) for values in groups])
        normal = [(values - black) / span for values, (black, span) in zip(groups, levels, strict=True)]
        quantiles = np.array([_quantiles(values) for values in normal])
        return cls(levels, quantiles, np.array([_log_density(values) for values in normal]))

    def match(self, image: Array) -> Levels:
        groups = _samples(image, linked=len(self.levels) == 1)
        black, span = np.array([self._match(g, values, image.dtype) for g, values in enumerate(groups)]).T
        return Levels(black, span)

    def _match(self, group: int, values: Floats, dtype: np.dtype[np.generic]) -> tuple[float, float]:
        black, span = self.levels[group]
        if _own_levels(values, dtype) == (black, span):
            return black, span
        low, middle, high = _quantiles(values)
        usual_low, usual_middle, usual_high = self.quantiles[group]
        readings = [(black, span)]
        if high - low < span * (usual_high - usual_low) / 4:
            readings.append((middle - usual_middle * span, span))
        if high > low and usual_high > usual_low:
            stretched = (high - low) / (usual_high - usual_low)
            readings.append((low - usual_low * stretched, stretched))
        fits = [self._fit(group, values, *reading) for reading in readings]
        fits[0] += EVIDENCE
        return readings[int(np.argmax(fits))]

    def _fit(self, group: int, values: Floats, black: float, span: float) -> float:
        """The mean log-likelihood of raw values under one reading."""
        density = np.interp((values - black) / span, _CENTRES, self.density[group], left=-20, right=-20)
        return float(density.mean() - np.log(span))


def own_levels(image: Array) -> Levels:
    """The levels that show an image well by itself."""
    return Levels(*Exposure.of(image).levels.T)


_CENTRES = LOWEST + (np.arange(BINS) + 0.5) * (HIGHEST - LOWEST) / BINS


def _samples(image: Array, linked: bool) -> list[Floats]:
    """Each group's finite values, thinned and in ascending order."""
    stride = int(np.sqrt(image.shape[0] * image.shape[1] / SAMPLES)) | 1
    columns = image[::stride, ::stride].reshape(-1, 1 if linked else image.shape[2]).T
    ordered = np.sort(columns, kind="stable" if image.itemsize == 1 else None)  # a radix sort for bytes
    finite = [column[np.isfinite(column)] for column in ordered]
    return [values.astype(np.float64) if len(values) else np.zeros(1) for values in finite]


def _quantiles(ordered: Floats) -> Floats:
    return np.take(ordered, np.rint(np.multiply(QUANTILES, len(ordered) - 1)).astype(int))


def _is_colour(image: Array) -> bool:
    """Whether three channels share a scale, so that stretching them apart would change the colours."""
    if image.shape[2] != 3:
        return False
    highs = np.array([_quantiles(values)[-1] for values in _samples(image, linked=False)])
    return bool(image.dtype == np.uint8 or highs.max() <= 2 * highs.min())


def _own_levels(values: Floats, dtype: np.dtype[np.generic]) -> tuple[float, float]:
    low, _, high = _quantiles(values)
    if high == low:
        low, high = values.min(), values.max()
    if dtype == np.uint8 and (high - low >= 160 or high == low):
        return 0.0, 255.0  # well exposed already, and its cached features then suit any such reference
    return float(low), float(high - low) or max(abs(float(low)), 1.0)


def _log_density(values: Floats) -> Floats:
    counts, _ = np.histogram(np.clip(values, LOWEST, HIGHEST), BINS, (LOWEST, HIGHEST), density=True)
    # The floor leaves room for things that the reference image happens not to show.
    return np.log(np.convolve(counts, [0.1, 0.25, 0.3, 0.25, 0.1], "same") + 0.01)
