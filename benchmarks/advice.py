"""A simulated user who paints where the window advises, beside one who paints at random.

Both start from the strokes of the first training images that show every class. In each round they label
the middle of each class's region inside one square, by the truth. The score is on the test split.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from accuracy import mean_iou
from common import DATA, examples, table, trained, training_split
from skimage.morphology import skeletonize

from scumble.advice import SIDE, best_spot
from scumble.arrays import UNPAINTED, Labels
from scumble.images import Example
from scumble.layers import Request
from scumble.live import LiveFitter
from scumble.model import Model
from scumble.parsing import ImageParser, parse_image
from scumble.settings import Settings
from scumble.tiling import Box
from scumble.workers import shared_workers

SETS = {"steel": 8, "aerial": 6, "horses": 16}  # training images to choose among
ROUNDS, DRAWS = 10, 3
Chooser = Callable[[Model, list[Example]], tuple[int, Box]]


def advised(model: Model, images: list[Example]) -> tuple[int, Box]:
    spots = []
    for image in images:
        parser = ImageParser(model, image.pixels(), shared_workers(), store=True)
        ((_, layers),) = parser.layers(Request(frozenset({"crf", "uncertainty"})), image.labels(), parser.cores())
        spots.append(best_spot(layers["crf"], layers["uncertainty"], image.labels()))
    best = int(np.argmax([spot.worth for spot in spots]))
    return best, spots[best].box


def at_random(seed: int) -> Chooser:
    generator = np.random.default_rng(seed)

    def choose(_: Model, images: list[Example]) -> tuple[int, Box]:
        index = int(generator.integers(len(images)))
        top, left = generator.integers(np.maximum(np.subtract(images[index].labels().shape, SIDE), 1)).tolist()
        return index, Box(top, left, top + SIDE, left + SIDE)

    return choose


def paint(labels: Labels, truth: Labels) -> None:
    for class_id in set(np.unique(truth)) - {UNPAINTED}:
        inside = (truth == class_id).astype(np.uint8)
        middle = skeletonize(cv2.erode(inside, np.ones((5, 5), np.uint8)))
        labels[(cv2.dilate(middle.astype(np.uint8), np.ones((3, 3), np.uint8)) & inside) > 0] = class_id


def painted_by(choose: Chooser, split: Path, count: int, rounds: int) -> list[Example]:
    images, truths = examples(split)[:count], examples(split, "truth")
    missing = set(np.concatenate([np.unique(image.labels()) for image in images]))
    for index, image in enumerate(images):
        labels = image.labels().copy()
        if missing & set(np.unique(labels)):
            missing -= set(np.unique(labels))
        else:
            labels[:] = UNPAINTED
        images[index] = image._replace(labels=lambda labels=labels: labels)
    fitter = LiveFitter(Settings(), None, shared_workers())
    for _ in range(rounds):
        index, box = choose(fitter.refit([each for each in images if each.labels().min() < UNPAINTED]), images)
        paint(images[index].labels()[box.slices], truths[index].labels()[box.slices])
        images[index] = images[index]._replace(version=images[index].version + 1)
    return images


def rows() -> Iterator[list[str]]:
    for name, count in SETS.items():
        test = examples(DATA / name / "test", "truth")[:30]
        scores = []
        for choose, rounds in [(advised, 0), (advised, ROUNDS), *((at_random(seed), ROUNDS) for seed in range(DRAWS))]:
            model = trained(painted_by(choose, training_split(name), count, rounds))
            parses = [parse_image(model, each.pixels(), None, shared_workers(), store=True) for each in test]
            scores.append(mean_iou([(each.labels(), parse) for each, parse in zip(test, parses, strict=True)]))
        start, led, *drawn = scores
        yield [name, f"{start:.3f}", f"{led:.3f}", f"{np.mean(drawn):.3f} ({min(drawn):.3f} to {max(drawn):.3f})"]


def run(scratch: Path) -> None:
    table(["Set", "At the start", "Advised", "At random"], rows())
