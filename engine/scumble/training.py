"""The training pipeline that the window, the command line and the Python API share."""

import copy
import itertools
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scumble import cache
from scumble.courses import margin, marginal
from scumble.crf.energy import pack_weights
from scumble.errors import ScumbleError
from scumble.features.banks import Bank
from scumble.features.descriptors import fit_textons
from scumble.features.weights import network_ready
from scumble.history import Iteration, Marks
from scumble.images import Example
from scumble.intake import choose_intake
from scumble.learning.iterates import Iterate
from scumble.lessons import Groundwork, prepare_lessons
from scumble.model import Model
from scumble.progress import Report, silent
from scumble.scores import summarise
from scumble.settings import LEARNERS, RAW, Settings
from scumble.unary.cues import growth_for
from scumble.unary.fitting import fit_cues
from scumble.unary.folds import assign_folds
from scumble.unary.measure import measure
from scumble.unary.samples import draw_samples, require_classes
from scumble.workers import Workers

FLAT = 0.003  # for the adaptive learner, a smaller change in the loss, as a share of the first loss, is no progress


class Step(NamedTuple):
    latest: Iteration
    best: int  # the iteration whose weights the model has
    model: Model


def train_steps(
    examples: Sequence[Example], settings: Settings, workers: Workers, report: Report = silent
) -> Generator[Step]:
    """Fit the cues, then learn the CRF's weights. Each step holds the best model so far."""
    with closing(compare_steps(examples, [settings], workers, report)) as steps:
        yield from (step for _, step in steps)


def compare_steps(
    examples: Sequence[Example], rivals: Sequence[Settings], workers: Workers, report: Report = silent
) -> Generator[tuple[Settings, Step]]:
    """Train one learner after another on the cues of the first. Each one's seconds include those of the cues."""
    started = time.perf_counter()
    generator = np.random.default_rng(rivals[0].seed)
    groundwork = lay_groundwork(examples, rivals[0], generator, workers, report)
    spent = time.perf_counter() - started
    for settings in rivals:
        started = time.perf_counter() - spent
        model = replace(groundwork.model, schedule=marginal.parsing_schedule(settings) if settings.marginal else None)
        with cache.scratch(workers.shared_folder()) as scratch:
            lessons = prepare_lessons(
                model, groundwork, settings, Path(scratch), copy.deepcopy(generator), workers, report
            )
            cache.prune()
            course = (
                marginal.course(lessons, model, settings, workers)
                if settings.marginal
                else margin.course(lessons, settings, workers)
            )
            with closing(course):
                yield from ((settings, step) for step in _follow(course, model, settings, started, report))


def lay_groundwork(
    examples: Sequence[Example], settings: Settings, generator: np.random.Generator, workers: Workers, report: Report
) -> Groundwork:
    workers.start()
    report("Reading the strokes", 0, 0)
    bank = Bank() if settings.features == "auto" else Bank(settings.features)
    samples = draw_samples(examples, generator, growth_for(bank).samples)
    require_classes(len(samples.class_ids))
    folds, fold_count = assign_folds(samples, examples)
    intake = choose_intake(examples, samples, settings.channels)
    read, channels = intake.reader(examples), len(intake.used)
    if bank.name in RAW and channels not in (1, 3):
        raise ScumbleError(f"The features {bank.name} are for grey or RGB. Choose 1 or 3 of the {channels} channels.")
    if bank.name == "texton-sift":
        responses = measure(samples, read, channels, Bank(), None, workers, report).filters
        bank = bank._replace(textons=fit_textons(responses, generator))
    patch = settings.patch if settings.features == "auto" and network_ready(report) else None
    measured = measure(samples, read, channels, bank, patch, workers, report)
    cues = fit_cues(measured, samples, folds, fold_count, settings.seed, workers, report)
    unsmoothed = pack_weights(1, 0, 0, len(samples.class_ids))
    model = Model(samples.class_ids, intake, settings.patch, measured.contrast, cues.final, unsmoothed)
    return Groundwork(examples, samples, folds, cues.without_fold, model)


def _follow(
    course: Iterator[tuple[Iterate, Marks]], model: Model, settings: Settings, started: float, report: Report
) -> Iterator[Step]:
    most = settings.iterations or LEARNERS[settings.learner]
    history: list[Iteration] = []
    report("Learning the CRF", 0, most)
    for number, ((weights, loss), marks) in enumerate(itertools.islice(course, most + 1)):
        scores = summarise(marks.confusion)
        overall, by_class = scores[:2] if scores else (None, None)
        step = float(np.linalg.norm(weights - history[-1].weights)) if history else 0.0
        history.append(Iteration(number, loss, overall, by_class, step, time.perf_counter() - started, weights, *marks))
        best = min(history, key=lambda past: past.loss)
        report("Learning the CRF", number, most)
        yield Step(history[-1], best.iteration, replace(model, weights=best.weights))
        recent = [past.loss for past in history[-3:]]
        flat = len(recent) == 3 and np.ptp(recent) <= FLAT * history[0].loss
        if flat and settings.iterations is None and settings.learner == "adaptive":
            break
