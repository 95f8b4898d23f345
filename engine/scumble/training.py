"""The training pipeline that the window, the command line and the Python API share."""

import itertools
import tempfile
import time
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scumble import cache
from scumble.crf.energy import pack_weights
from scumble.features.weights import network_ready
from scumble.history import Iteration
from scumble.images import Example
from scumble.intake import choose_intake
from scumble.learning.adaptive import descend
from scumble.lessons import Lessons, prepare_lessons
from scumble.model import Model
from scumble.progress import Report, silent
from scumble.scores import summarise
from scumble.settings import MOST_ITERATIONS, Settings
from scumble.unary.fitting import fit_cues
from scumble.unary.folds import assign_folds
from scumble.unary.measure import measure
from scumble.unary.samples import draw_samples, require_classes
from scumble.workers import Workers

FLAT = 0.003  # a smaller change in the loss, as a share of the first loss, is no progress


class Step(NamedTuple):
    latest: Iteration
    best: int  # the iteration whose weights the model has
    model: Model


def train_steps(
    examples: Sequence[Example], settings: Settings, workers: Workers, report: Report = silent
) -> Generator[Step]:
    """Fit the cues, then learn the CRF's weights. Each step holds the best model so far."""
    started = time.perf_counter()
    workers.start()
    generator = np.random.default_rng(settings.seed)
    report("Reading the strokes", 0, 0)
    samples = draw_samples(examples, generator)
    require_classes(len(samples.class_ids))
    folds, fold_count = assign_folds(samples, examples)
    intake = choose_intake(examples, samples, settings.channels)
    read = intake.reader(examples)
    use_deep = settings.features == "auto" and network_ready(report)

    measured = measure(samples, read, len(intake.used), settings.patch if use_deep else None, workers, report)
    cues = fit_cues(measured, samples, folds, fold_count, settings.seed, workers, report)
    unsmoothed = pack_weights(1, 0, 0, len(samples.class_ids))
    model = Model(samples.class_ids, intake, settings.patch, measured.contrast, cues.final, unsmoothed)
    del measured
    with tempfile.TemporaryDirectory(prefix="scumble-", ignore_cleanup_errors=True) as scratch:
        lessons = prepare_lessons(
            model, cues.without_fold, examples, read, samples, folds, settings.partial == "grown",
            Path(scratch), generator, workers, report,
        )  # fmt: skip
        cache.prune()
        yield from _learn(model, lessons, settings.iterations, started, report)


def _learn(model: Model, lessons: Lessons, iterations: int | None, started: float, report: Report) -> Generator[Step]:
    most = iterations or MOST_ITERATIONS
    history: list[Iteration] = []
    report("Learning the CRF", 0, most)
    for number, iterate in enumerate(itertools.islice(descend(lessons.oracle, len(model.class_ids)), most + 1)):
        scores = summarise(lessons.confusion)
        overall, by_class = scores[:2] if scores else (None, None)
        seconds = time.perf_counter() - started
        figures = iterate.loss, overall, by_class, iterate.step, seconds
        history.append(Iteration(number, *figures, iterate.weights, lessons.confusion))
        best = min(history, key=lambda past: past.loss)
        report("Learning the CRF", number, most)
        yield Step(history[-1], best.iteration, replace(model, weights=best.weights))
        recent = [past.loss for past in history[-3:]]
        if iterations is None and len(recent) == 3 and np.ptp(recent) <= FLAT * history[0].loss:
            break
