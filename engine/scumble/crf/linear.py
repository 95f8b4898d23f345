"""The model of Fan, Yao and Huang (2016): log-potentials that are linear in pixel and edge features."""

from typing import NamedTuple

import numpy as np

from scumble.arrays import Floats, Labels
from scumble.crf.marginals import Potentials


class Layout(NamedTuple):
    """A weight vector is (F, K) for the pixels, then (G, K, K) for the edges.

    A constant's weight for equal classes stays at 0, since it would only move a class's bias to the edges.
    """

    classes: int
    features: int
    edges: Floats  # (kinds, G)

    @property
    def size(self) -> int:
        return self.classes * (self.features + self.classes * len(self.edges.T))

    def split(self, weights: Floats) -> tuple[Floats, Floats]:
        """Views of the two parts."""
        nodes, pairs = np.split(weights, [self.features * self.classes])
        return nodes.reshape(-1, self.classes), pairs.reshape(-1, self.classes, self.classes)

    def potentials(self, weights: Floats, features: Floats, kinds: Labels) -> Potentials:
        """For (H, W, F) features."""
        nodes, pairs = self.split(weights)
        scores = features.reshape(-1, self.features) @ nodes.astype(features.dtype)
        return Potentials(scores.reshape(*features.shape[:2], -1), kinds, np.tensordot(self.edges, pairs, 1))

    def gradient(self, features: Floats, node_slopes: Floats, table_slopes: Floats) -> Floats:
        """The reverse of `potentials`."""
        nodes = features.reshape(-1, self.features).T @ node_slopes.reshape(-1, self.classes).astype(features.dtype)
        pairs = np.tensordot(self.edges.T, table_slopes, 1)
        pairs[(self.edges == self.edges**2).all(0)] *= 1 - np.eye(self.classes)
        return np.concatenate([nodes.ravel(), pairs.ravel()])
