"""A trained model: everything that parsing needs, and nothing of the training images."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from scumble.arrays import UNPAINTED, Floats, Labels
from scumble.intake import Intake
from scumble.unary.cues import Contrast, Cues


@dataclass(frozen=True, eq=False)
class Model:
    class_ids: Labels  # (K,) ascending; the engine's class k has the id class_ids[k]
    intake: Intake
    patch: int  # the feature scale: image pixels to a patch of the network
    contrast: Contrast
    cues: Cues
    weights: Floats  # w_u, each class's w_p, w_c
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, str] = field(default_factory=dict)

    def parse(self, image: ArrayLike, labels: ArrayLike | None = None, *, crf: bool = True) -> Labels:
        """The class id of each pixel of an (H, W) or (H, W, C) image, as (H, W) uint8.

        Painted pixels of `labels` keep their class. Without `crf`, the unaries alone decide.
        """
        from scumble.images import as_image, as_labels
        from scumble.parsing import parse_image
        from scumble.workers import shared_workers

        pixels = as_image(image)
        strokes = None if labels is None else as_labels(labels, pixels.shape)
        return parse_image(self, pixels, strokes, shared_workers(), crf=crf)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a stand-alone file for `scumble.load` and `scumble parse`."""
        from scumble.files.model import write_model

        write_model(self, Path(path))

    def positions(self, labels: Labels) -> Labels:
        """Class ids as positions in `class_ids`. Classes that the model lacks become unpainted."""
        table = np.full(256, UNPAINTED, np.uint8)
        table[self.class_ids] = np.arange(len(self.class_ids))
        return table[labels]
