"""The functions that `import scumble` offers."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from scumble.errors import ScumbleError
from scumble.files.model import read_model
from scumble.images import Example, as_image, as_labels
from scumble.model import Model
from scumble.project.database import is_project
from scumble.project.store import Project
from scumble.settings import Settings
from scumble.training import train_steps
from scumble.workers import shared_workers


def train(
    images: Sequence[ArrayLike],
    labels: Sequence[ArrayLike],
    *,
    learner: str = Settings.learner,
    features: str = Settings.features,
    partial: str = Settings.partial,
    iterations: int | None = None,
    seed: int = 0,
    structures: str = Settings.structures,
    channels: Sequence[int] = (),
) -> Model:
    """Learn a model from (H, W) or (H, W, C) images and their (H, W) labels, in which 255 is unpainted."""
    settings = Settings(learner, features, partial, iterations, seed, structures, tuple(channels))
    if len(images) != len(labels):
        raise ScumbleError(f"There are {len(images)} images but {len(labels)} label arrays.")
    examples = [example(f"image {i}", *pair) for i, pair in enumerate(zip(images, labels, strict=True))]
    return deque(train_steps(examples, settings, shared_workers()), maxlen=1)[0].model


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a model file, or the one that a project holds."""
    if not is_project(Path(path)):
        return read_model(Path(path))
    with Project(Path(path)) as project:
        return project.trained_model()


def example(name: str, image: ArrayLike, labels: ArrayLike) -> Example:
    pixels = as_image(image, name)
    strokes = as_labels(labels, pixels.shape, name)
    return Example(name, lambda: pixels, lambda: strokes, pixels.shape[2], stack=name)
