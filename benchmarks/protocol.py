"""The protocol of Zhang et al.: unaries on 45% of the images, the CRF on 10%, and the score on the other 45%."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from common import DATA, examples, field_of

from scumble.arrays import UNPAINTED, Floats
from scumble.courses.margin import course, score
from scumble.images import Example
from scumble.lessons import Lessons
from scumble.model import Model
from scumble.progress import silent
from scumble.records import Record
from scumble.scores import areas, summarise
from scumble.settings import Settings
from scumble.training import lay_groundwork
from scumble.workers import shared_workers

PAPER = Settings(features="texton-sift", partial="predicted")
BATCH = 16  # images to a job, since the forest travels with each


def all_images(name: str) -> list[Example]:
    return [each for split in sorted((DATA / name).glob("*/truth")) for each in examples(split.parent, "truth")]


def split(images: Sequence[Example], seed: int, scratch: Path) -> tuple[Lessons, Lessons]:
    """Fit the unaries, and return the CRF's part and the test part under them."""
    generator = np.random.default_rng(seed)
    order = [images[index] for index in generator.permutation(len(images))]
    first, second = round(0.45 * len(order)), round(0.55 * len(order))
    model = lay_groundwork(order[:first], PAPER, generator, shared_workers(), silent).model
    return as_lessons(model, order[first:second], scratch / "crf"), as_lessons(model, order[second:], scratch / "test")


def as_lessons(model: Model, images: Sequence[Example], root: Path) -> Lessons:
    root.mkdir()
    rows = [(root / str(index), each.pixels(), each.labels()) for index, each in enumerate(images)]
    jobs = [(model, rows[start : start + BATCH]) for start in range(0, len(rows), BATCH)]
    return lessons_in([each for part in shared_workers().map(_write, jobs) for each in part], len(model.class_ids))


def lessons_in(records: list[Record], classes: int) -> Lessons:
    return Lessons(records, sum(areas(*each.load("labels")) for each in records)[:classes] * 1.0, np.ones(classes))


def _write(model: Model, rows: list[tuple[Path, np.ndarray, np.ndarray]]) -> list[Record]:
    records = []
    for path, pixels, truth in rows:
        labels = model.positions(truth)
        known = np.nonzero(labels != UNPAINTED)
        probes = np.array([*known, labels[known]], np.int16)
        records.append(Record.save(path, {**field_of(model, pixels)._asdict(), "labels": labels, "probes": probes}))
    return records


def without_boundaries(lessons: Lessons) -> Lessons:
    """Unlabel the pixels within 2 of another class, in place, as in the VOC masks."""
    for record in lessons.records:
        labels, square = np.memmap(record.path, record.layout, shape=())["labels"], np.ones((5, 5), np.uint8)
        highest = cv2.dilate(np.where(labels == UNPAINTED, 0, labels).astype(np.uint8), square)
        labels[highest != cv2.erode(labels, square)] = UNPAINTED
    return lessons_in(lessons.records, len(lessons.counts))


def learn(lessons: Lessons, settings: Settings, iterations: int) -> tuple[list[Floats], float]:
    """The weights that the learner would keep after each iteration, and its seconds."""
    start = time.perf_counter()
    iterates = [
        each for each, _ in itertools.islice(course(lessons, settings, shared_workers(), False), iterations + 1)
    ]
    kept = [min(iterates[: count + 1], key=lambda each: each.loss).weights for count in range(len(iterates))]
    return kept, time.perf_counter() - start


def accuracy(lessons: Lessons, weights: Floats) -> tuple[float, float]:
    """Global and class-average."""
    return summarise(sum(shared_workers().map(score, [(each, weights) for each in lessons.records])))[:2]
