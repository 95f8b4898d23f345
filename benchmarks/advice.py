"""A simulated user who paints where the window advises, beside one who paints at random.

Both start from the strokes of enough training images to show every class, and work in live mode. In each round
they label the middle of each class's region inside one square, by the truth. The score is on the test split.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from common import DATA, examples, scores_on, table, training_split
from skimage.morphology import skeletonize

from scumble.advice import SIDE, Spot, best_spot
from scumble.arrays import UNPAINTED, Labels
from scumble.images import Example
from scumble.layers import Request
from scumble.live import LiveFitter
from scumble.model import Model
from scumble.parsing import ImageParser
from scumble.settings import Settings
from scumble.tiling import Box
from scumble.workers import shared_workers

SETS = {"steel": 8, "aerial": 6, "camvid": 12}  # training images to choose among
ROUNDS, DRAWS = 10, 4
Chooser = Callable[[Model, list[Example]], tuple[int, Box]]


def advised(model: Model, images: list[Example]) -> tuple[int, Box]:
    def spot(image: Example) -> Spot:
        parser = ImageParser(model, image.pixels(), shared_workers(), store=True)
        ((_, layers),) = parser.layers(Request(frozenset({"crf", "uncertainty"})), image.labels(), parser.cores())
        return best_spot(layers["crf"], layers["uncertainty"], image.labels())

    with ThreadPoolExecutor(shared_workers().count + 1) as threads:
        spots = list(threads.map(spot, images))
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


def taught_by(choose: Chooser, split: Path, count: int, seed: int) -> Model:
    order = np.random.default_rng(seed).permutation(count)
    images, truths = ([each[i] for i in order] for each in (examples(split), examples(split, "truth")))
    missing = set(np.concatenate([np.unique(image.labels()) for image in images]))
    for index, image in enumerate(images):
        labels = image.labels().copy()
        if missing & set(np.unique(labels)):
            missing -= set(np.unique(labels))
        else:
            labels[:] = UNPAINTED
        images[index] = image._replace(labels=lambda labels=labels: labels)
    fitter = LiveFitter(Settings(), None, shared_workers())
    for _ in range(ROUNDS):
        index, box = choose(fitter.refit([each for each in images if each.labels().min() < UNPAINTED]), images)
        paint(images[index].labels()[box.slices], truths[index].labels()[box.slices])
        images[index] = images[index]._replace(version=images[index].version + 1)
    return fitter.refit([each for each in images if each.labels().min() < UNPAINTED])


def rows() -> Iterator[list[str]]:
    for name, count in SETS.items():
        test, scores = examples(DATA / name / "test", "truth")[:16], np.zeros((2, DRAWS))
        for seed in range(DRAWS):
            for row, choose in enumerate((advised, at_random(seed))):
                model = taught_by(choose, training_split(name), count, seed)
                scores[row, seed] = scores_on(model, test).mean_iou
        wins = f"{(scores[0] > scores[1]).sum()} of {DRAWS}"
        yield [name, *(f"{row.mean():.3f} ({row.min():.3f} to {row.max():.3f})" for row in scores), wins]


def run(scratch: Path) -> None:
    table(["Set", "Advised", "At random", "Advice wins"], rows())
