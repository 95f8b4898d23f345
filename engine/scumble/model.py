"""A trained model: everything that parsing needs, and nothing of the training images."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from scumble.arrays import UNPAINTED, Floats, Labels
from scumble.crf.linear import Layout
from scumble.crf.marginals import Schedule
from scumble.features.edges import edge_features
from scumble.features.tile import Contrast
from scumble.images import as_image, as_labels
from scumble.intake import Intake
from scumble.settings import RAW
from scumble.unary.cues import Cues


@dataclass(frozen=True, eq=False)
class Model:
    class_ids: Labels  # (K,) ascending; the engine's class k has the id class_ids[k]
    intake: Intake
    patch: int  # the feature scale: image pixels to a patch of the network
    contrast: Contrast
    cues: Cues
    weights: Floats  # w_u, each class's w_p and w_c; with a schedule, as `layout` says
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, str] = field(default_factory=dict)
    schedule: Schedule | None = None  # of message passing, if a marginal learner made the model

    @property
    def raw(self) -> bool:
        """Whether the potentials read the bank's features, and not the cues' unaries and a constant."""
        return self.schedule is not None and self.cues.bank.name in RAW

    @property
    def layout(self) -> Layout:
        bank, classes = self.cues.bank, len(self.class_ids)
        return Layout(classes, bank.size(3) if self.raw else classes + 1, edge_features(bank.name))

    def parse(self, image: ArrayLike, labels: ArrayLike | None = None, *, crf: bool = True) -> Labels:
        """The class id of each pixel of an (H, W) or (H, W, C) image, as (H, W) uint8.

        Painted pixels of `labels` keep their class. Without `crf`, the unaries alone decide.
        """
        return self._parse(image, labels, crf, None)

    def probabilities(self, image: ArrayLike, labels: ArrayLike | None = None, *, crf: bool = True) -> Floats:
        """(H, W, K) float32, in the order of `class_ids`: the marginals if the model has them, else the unaries'."""
        result = np.empty((len(self.class_ids), *as_image(image).shape[:2]), np.float32)
        self._parse(image, labels, crf, result)
        return result.transpose(1, 2, 0)

    def _parse(self, image: ArrayLike, labels: ArrayLike | None, crf: bool, probabilities: Floats | None) -> Labels:
        from scumble.parsing import parse_image
        from scumble.workers import shared_workers

        pixels = as_image(image)
        strokes = None if labels is None else as_labels(labels, pixels.shape)
        return parse_image(self, pixels, strokes, shared_workers(), crf=crf, probabilities=probabilities)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a stand-alone file for `scumble.load` and `scumble parse`."""
        from scumble.files.model import write_model

        write_model(self, Path(path))

    def positions(self, labels: Labels) -> Labels:
        """Class ids as positions in `class_ids`. Classes that the model lacks become unpainted."""
        table = np.full(256, UNPAINTED, np.uint8)
        table[self.class_ids] = np.arange(len(self.class_ids))
        return table[labels]
