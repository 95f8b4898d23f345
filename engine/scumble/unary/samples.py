"""The painted pixels that the cues learn from: a bounded number, however much is painted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Ints, Labels
from scumble.errors import ScumbleError
from scumble.images import Example
from scumble.tiling import Box, tiles

SIDE = 512
MOST_PIXELS = 32_000_000  # of image to compute features for
FEWEST = 4_000  # samples
THINNING = 8  # painted pixels a sample, between that and the most
BALANCE = 0.75  # a class's share of the samples grows as this power of its painted area


class Piece(NamedTuple):
    """A tile of a training image that has paint on it."""

    example: int
    box: Box
    counts: Ints  # painted pixels of each class id


class Samples(NamedTuple):
    """N painted pixels, in order of their examples."""

    class_ids: Labels  # (K,) the painted classes, ascending
    stands_for: Floats  # (K,) painted pixels that a sample of each class represents
    pieces: list[Piece]
    example: Ints
    y: Ints
    x: Ints
    classes: Labels  # positions in class_ids


def draw_samples(examples: Sequence[Example], generator: np.random.Generator, most: int) -> Samples:
    pieces = [piece for index, example in enumerate(examples) for piece in _pieces(index, example.labels())]
    class_ids = np.flatnonzero(sum((piece.counts for piece in pieces), np.zeros(UNPAINTED))).astype(np.uint8)
    if not pieces:
        require_classes(0)
    pieces = choose_pieces(pieces, MOST_PIXELS, generator, cover=True)
    painted = np.sum([piece.counts for piece in pieces], axis=0)[class_ids]
    rates = sampling_rates(painted, most)

    columns: list[tuple[Array, ...]] = []
    for index in sorted({piece.example for piece in pieces}):
        labels = examples[index].labels()
        for _, box, counts in (piece for piece in pieces if piece.example == index):
            for k in np.flatnonzero(counts[class_ids]):
                spots = np.flatnonzero(labels[box.slices] == class_ids[k])
                kept = np.sort(generator.choice(spots, int(np.ceil(rates[k] * len(spots))), replace=False))
                y, x = np.divmod(kept, box.shape[1])
                columns.append((np.full_like(y, index), y + box.top, x + box.left, np.full_like(y, k)))
    example, y, x, classes = map(np.concatenate, zip(*columns, strict=True))
    return Samples(class_ids, painted / np.bincount(classes), pieces, example, y, x, classes.astype(np.uint8))


def require_classes(count: int) -> None:
    if count < 2:
        start = "Only one class is painted" if count else "Nothing is painted yet"
        raise ScumbleError(f"{start}. Paint a stroke in each of at least two classes, then train.")


def sampling_rates(painted: Array, most: int) -> Floats:
    """The share of each class's `painted` pixels to learn from."""
    shares = painted**BALANCE / (painted**BALANCE).sum()
    return np.asarray(np.minimum(np.clip(painted.sum() / THINNING, FEWEST, most) * shares / painted, 1))


def choose_pieces(pieces: list[Piece], budget: int, generator: np.random.Generator, cover: bool) -> list[Piece]:
    """Pieces of about `budget` pixels in all, taken for the least served class first.

    With `cover`, every class gets a piece even if that passes the budget.
    """
    counts = np.array([piece.counts for piece in pieces], np.float64)
    served, left = np.zeros(counts.shape[1]), np.count_nonzero(counts, axis=0)
    chosen = []
    while left.any():
        neediest = int(np.where(left > 0, served, np.inf).argmin())
        if budget <= 0 and (served[neediest] or not cover):
            break
        odds = np.sqrt(counts[:, neediest])
        pick = int(generator.choice(len(pieces), p=odds / odds.sum()))
        chosen.append(pick)
        budget -= pieces[pick].box.area
        served += np.sqrt(counts[pick])
        left -= counts[pick] > 0
        counts[pick] = 0
    return [pieces[index] for index in sorted(chosen)]


def _pieces(example: int, labels: Labels) -> list[Piece]:
    pieces = []
    for box in tiles(labels.shape, SIDE):
        part = labels[box.slices]
        if len(paint := part[part != UNPAINTED]):
            pieces.append(Piece(example, box, np.bincount(paint, minlength=UNPAINTED)))
    return pieces
