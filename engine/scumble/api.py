"""The functions that `import scumble` offers."""

import os
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from scumble.errors import ScumbleError
from scumble.files.model import read_model
from scumble.history import Iteration
from scumble.images import Example, as_image, as_labels
from scumble.model import Model
from scumble.project.database import is_project
from scumble.project.store import Project
from scumble.settings import Settings
from scumble.training import compare_steps, train_steps
from scumble.workers import shared_workers


def train(images: Sequence[ArrayLike], labels: Sequence[ArrayLike], **settings: Any) -> Model:
    """Learn a model from (H, W) or (H, W, C) images and their (H, W) labels, in which 255 is unpainted.

    The keywords are the fields of `Settings`, such as `learner`, `features`, `partial` and `iterations`.
    """
    return deque(train_steps(_examples(images, labels), Settings(**settings), shared_workers()), maxlen=1)[0].model


def compare(
    images: Sequence[ArrayLike], labels: Sequence[ArrayLike], learners: Sequence[str], **settings: Any
) -> dict[str, tuple[Model, list[Iteration]]]:
    """Each learner's model and iterations, on the same cues. The name "printed" is `adaptive` with that rule."""
    rivals = Settings(**settings).rivals(learners)
    results: dict[str, tuple[Model, list[Iteration]]] = {}
    for rival, step in compare_steps(_examples(images, labels), rivals, shared_workers()):
        earlier = results[rival.name][1] if rival.name in results else []
        results[rival.name] = step.model, [*earlier, step.latest]
    return results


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


def _examples(images: Sequence[ArrayLike], labels: Sequence[ArrayLike]) -> list[Example]:
    if len(images) != len(labels):
        raise ScumbleError(f"There are {len(images)} images but {len(labels)} label arrays.")
    return [example(f"image {i}", *pair) for i, pair in enumerate(zip(images, labels, strict=True))]
