"""What can be shown of a tile once its unaries are known. Layers are (H, W) uint8."""

import functools
from typing import NamedTuple

import numpy as np

from scumble.arrays import CERTAIN, UNPAINTED, Array, Floats, Labels
from scumble.crf.energy import LINK_CONTRAST, Field, links
from scumble.crf.inference import clamp, infer
from scumble.crf.marginals import marginals
from scumble.crf.segments import segment
from scumble.features.edges import edge_kinds
from scumble.features.tile import Contrast, Tile
from scumble.learning.objective import grow
from scumble.model import Model

BELIEFS = frozenset({"probability", "confidence", "uncertainty", "probabilities"})

Layers = dict[str, Array]


class Request(NamedTuple):
    """The layers wanted, among:

    `unary`, `crf` and `grown`: class ids. `segments`: a number that differs between neighbours.
    `probability` of `class_id`, `confidence` (the probability of the parse's class) and `uncertainty`
    (one less the lead of the likeliest class): 0 to CERTAIN. `probabilities`: (K, H, W) float32.
    The last four are the marginals if the model has them, and otherwise by the unaries.
    """

    names: frozenset[str]
    class_id: int = UNPAINTED
    crf: bool = True  # whether marginals may be used


def make_field(unary: Floats, tile: Tile, contrast: Contrast) -> Field:
    right, down = links(tile.guide, LINK_CONTRAST * contrast.near)
    return Field(unary, right, down, segment(right, down))


def linear_inputs(model: Model, tile: Tile, unary: Floats | None) -> tuple[Floats, Labels]:
    """The (H, W, F) pixel features of a marginal model, and the kinds of its edges. A raw one has no `unary`."""
    bank = model.cues.bank
    if unary is None:
        features = np.ascontiguousarray(bank.of(tile).transpose(1, 2, 0))
    else:
        features = np.pad(-unary, [(0, 0), (0, 0), (0, 1)], constant_values=1)
    return features, edge_kinds(bank.name, tile, model.contrast)


def make_layers(model: Model, tile: Tile, unary: Floats | None, labels: Labels | None, request: Request) -> Layers:
    """`unary` has the cues' costs, unless the model is raw. Painted pixels keep their class in the parses."""
    names = request.names
    field = functools.cache(
        lambda: make_field(costs.astype(np.float32) if unary is None else unary, tile, model.contrast)
    )
    strokes = np.full(tile.pixels.shape[:2], UNPAINTED, np.uint8) if labels is None else model.positions(labels)
    found: Layers = {}
    beliefs = None
    if model.schedule:
        potentials = model.layout.potentials(model.weights, *linear_inputs(model, tile, unary))
        costs = potentials.nodes.max(2, keepdims=True) - potentials.nodes
        if request.crf and names & {"crf", *BELIEFS}:
            beliefs = marginals(potentials, model.schedule, strokes)
            found["crf"] = beliefs.argmax(2).astype(np.uint8)
    else:
        assert unary is not None
        costs = unary
        if "crf" in names:
            found["crf"] = infer(field(), model.weights, clamp(strokes, len(model.class_ids)))
    if "crf" not in found or "unary" in names:
        found["unary"] = costs.argmin(2).astype(np.uint8)
    if "grown" in names:
        found["grown"] = grow(field(), strokes)

    ids = np.pad(model.class_ids, (0, 256 - len(model.class_ids)), constant_values=UNPAINTED)
    layers = {name: ids.take(positions) for name, positions in found.items()}
    if labels is not None:
        layers = {name: np.where(labels == UNPAINTED, layer, labels) for name, layer in layers.items()}
    if "segments" in names:
        layers["segments"] = (field().segments % 251).astype(np.uint8)
    if names & BELIEFS:
        odds = np.ascontiguousarray((np.exp(-costs) if beliefs is None else beliefs).transpose(2, 0, 1), np.float32)
        parse = found["crf" if "crf" in found else "unary"]
        layers |= _beliefs(odds, parse, np.flatnonzero(model.class_ids == request.class_id).tolist())
    return {name: layers[name] for name in names}


def _beliefs(odds: Floats, parse: Labels, chosen: list[int]) -> Layers:
    odds /= odds.sum(0)
    first, second, own = np.zeros((3, *parse.shape), np.float32)
    for k, plane in enumerate(odds):
        np.maximum(second, np.minimum(first, plane), out=second)
        np.maximum(first, plane, out=first)
        np.copyto(own, plane, where=parse == k)
    shares = {"probability": odds[chosen].sum(0), "confidence": own, "uncertainty": 1 - first + second}
    return {name: (share * CERTAIN + 0.5).astype(np.uint8) for name, share in shares.items()} | {"probabilities": odds}
