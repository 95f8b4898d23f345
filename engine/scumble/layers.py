"""What can be shown of a tile once its unaries are known. Every layer is (H, W) uint8."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import CERTAIN, UNPAINTED, Floats, Labels
from scumble.crf.energy import Field, links
from scumble.crf.inference import clamp, infer
from scumble.crf.segments import segment
from scumble.learning.objective import grow
from scumble.model import Model
from scumble.unary.cues import Contrast, Tile

LINK_CONTRAST = 6.0  # eq. 22's constant, over the mean squared difference of neighbours

Layers = dict[str, Labels]


class Request(NamedTuple):
    """The layers wanted, among:

    `unary`, `crf` and `grown`: class ids. `segments`: a number that differs between neighbours.
    `probability` of `class_id`, `confidence` (the probability of the parse's class) and `uncertainty`
    (one less the lead of the likeliest class): 0 to CERTAIN, all by the unaries.
    """

    names: frozenset[str]
    class_id: int = UNPAINTED


def make_field(unary: Floats, tile: Tile, contrast: Contrast) -> Field:
    right, down = links(tile.guide, LINK_CONTRAST * contrast.near)
    return Field(unary, right, down, segment(right, down))


def make_layers(model: Model, tile: Tile, unary: Floats, labels: Labels | None, request: Request) -> Layers:
    """Painted pixels keep their class in the parses."""
    names = request.names
    strokes = np.full(unary.shape[:2], UNPAINTED, np.uint8) if labels is None else model.positions(labels)
    found: Layers = {}
    if "crf" not in names or "unary" in names:
        found["unary"] = unary.argmin(2).astype(np.uint8)
    if names & {"crf", "grown", "segments"}:
        field = make_field(unary, tile, model.contrast)
        if "crf" in names:
            found["crf"] = infer(field, model.weights, clamp(strokes, len(model.class_ids)))
        if "grown" in names:
            found["grown"] = grow(field, strokes)

    ids = np.pad(model.class_ids, (0, 256 - len(model.class_ids)), constant_values=UNPAINTED)
    layers = {name: ids.take(positions) for name, positions in found.items()}
    if labels is not None:
        layers = {name: np.where(labels == UNPAINTED, layer, labels) for name, layer in layers.items()}
    if "segments" in names:
        layers["segments"] = (field.segments % 251).astype(np.uint8)
    if names & {"probability", "confidence", "uncertainty"}:
        parse = found["crf" if "crf" in found else "unary"]
        layers |= _beliefs(unary, parse, np.flatnonzero(model.class_ids == request.class_id).tolist())
    return {name: layers[name] for name in names}


def _beliefs(unary: Floats, parse: Labels, chosen: list[int]) -> Layers:
    odds = np.exp(-np.ascontiguousarray(unary.transpose(2, 0, 1)))
    first, second, own = np.zeros((3, *parse.shape), np.float32)
    for k, plane in enumerate(odds):
        np.maximum(second, np.minimum(first, plane), out=second)
        np.maximum(first, plane, out=first)
        np.copyto(own, plane, where=parse == k)
    total = odds.sum(0)
    shares = {"probability": odds[chosen].sum(0), "confidence": own, "uncertainty": total - first + second}
    return {name: (share * (CERTAIN / total) + 0.5).astype(np.uint8) for name, share in shares.items()}
