"""The fitted cues, and the unary costs that they give a tile."""

from typing import NamedTuple

import cv2
import numpy as np

from scumble.arrays import Floats
from scumble.features.banks import Bank
from scumble.features.tile import Contrast, Tile
from scumble.unary.forest import DEEP_FOREST, USUAL_FOREST, Forest, Growth, predict
from scumble.unary.surroundings import add_surroundings
from scumble.unary.upsample import upsample

FOREST_FLOOR = 0.02  # added to a probability, so that no one cue can veto a class
DEEP_FLOOR = 0.001


class Cues(NamedTuple):
    forest: Forest
    forest_weight: float
    head: Floats  # (views, DEPTH + 1, K), cue weights included; no views without the deep cue
    head_weights: tuple[float, ...]  # those cue weights: view by view, one for each of HEADS
    bank: Bank = Bank()  # that the forest reads


def growth_for(bank: Bank) -> Growth:
    return DEEP_FOREST if bank.name == "texton-sift" else USUAL_FOREST


def forest_scores(forest: Forest, features: Floats, bank: Bank) -> Floats:
    scores = predict(forest, features, growth_for(bank).depth)
    scores += FOREST_FLOOR
    return np.log(scores, out=scores)


def unary_costs(cues: Cues, tile: Tile, scores: Floats | None, patch: int, contrast: Contrast) -> Floats:
    """(H, W, K) costs, 0 for each pixel's likeliest class. `scores` are the tile's `PatchScores`."""
    height, width = tile.pixels.shape[:2]
    total = np.zeros((cues.head.shape[2], height, width), np.float32)
    if scores is not None:
        odds = np.exp(scores - scores.max(0))
        total = upsample(odds / odds.sum(0) + np.float32(DEEP_FLOOR), patch, tile.guide, contrast.far)
        np.log(total, out=total)
    if cues.forest_weight:
        votes, stride = forest_scores(cues.forest, cues.bank.of(tile), cues.bank), cues.bank.stride
        if stride > 1:
            votes = np.array([cv2.resize(plane, None, fx=stride, fy=stride) for plane in votes])
        total += np.float32(cues.forest_weight) * votes[:, :height, :width]
    if cues.bank.name == "filters":  # the papers' features stay as the papers have them
        add_surroundings(total, tile.guide, contrast.far)
    return np.ascontiguousarray((total.max(0) - total).transpose(1, 2, 0))
