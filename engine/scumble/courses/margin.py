"""The course of the max-margin learners."""

import operator
from collections.abc import Generator
from typing import Any

import numpy as np

from scumble.arrays import Floats, Ints
from scumble.crf.energy import Field
from scumble.crf.inference import infer
from scumble.history import Marks
from scumble.learning import adaptive, planes, subgradient
from scumble.learning.iterates import Iterate, Oracle
from scumble.learning.objective import discard, violation
from scumble.lessons import Lessons
from scumble.records import Record
from scumble.scores import confusion
from scumble.settings import Settings
from scumble.workers import Workers

BALANCE = 0.8  # a mistake costs this power of its class's rarity, so that thin classes are not smoothed away


def course(
    lessons: Lessons, settings: Settings, workers: Workers, scored: bool = True
) -> Generator[tuple[Iterate, Marks]]:
    records, counts, stands_for = lessons
    # The paper's learners have the paper's Hamming loss.
    balanced = (settings.learner, settings.rule) == ("adaptive", "scaled")
    rarity = np.minimum(counts.max() / np.maximum(counts, 1), 100) ** (BALANCE * balanced)
    costs = rarity * counts.sum() / (rarity @ counts)
    marks: list[Ints] = []

    def oracle(weights: Floats) -> tuple[Floats, Floats]:
        """Scores the weights too, to keep all the workers busy."""
        jobs: list[tuple[Any, ...]] = [(_violation, each, weights, costs, settings.partial) for each in records]
        results = workers.map_all(operator.call, jobs + [(score, each, weights) for each in records if scored])
        marks[:] = results[len(jobs) :]
        gradients, margins = zip(*results[: len(jobs)], strict=True)
        return np.array(gradients) / counts.sum(), np.array(margins) / counts.sum()

    for iterate in _learner(oracle, counts, settings):
        yield iterate, Marks(sum(marks, np.zeros((len(counts),) * 2)) * stands_for[:, None])


def score(lesson: Record, weights: Floats) -> Ints:
    (y, x, classes), *field = lesson.load("probes", *Field._fields)
    return confusion(classes, infer(Field(*field), weights)[y, x], len(weights) - 2)


def _learner(oracle: Oracle, counts: Floats, settings: Settings) -> Generator[Iterate]:
    if settings.learner == "adaptive":
        return adaptive.descend(oracle, len(counts), settings.step, counts.sum() * (settings.rule == "printed"))
    if settings.learner == "subgradient":
        return subgradient.descend(oracle, len(counts), settings.step, settings.cost)
    return planes.cut(oracle, len(counts), settings.learner == "one-slack", settings.cost)


def _violation(lesson: Record, weights: Floats, costs: Floats, partial: str) -> tuple[Floats, float]:
    labels, *parts = lesson.load("labels", *Field._fields)
    field = Field(*parts)
    return violation(discard(field, labels) if partial == "discard" else field, labels, weights, costs)
