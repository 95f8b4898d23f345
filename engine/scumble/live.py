"""Refitting the cues between strokes, quickly enough to follow the brush.

Nothing is held out and no weight is learned: those of the last trained model are used again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scumble.arrays import UNPAINTED, Array, Floats, Labels
from scumble.crf.energy import pack_weights
from scumble.features.banks import Bank
from scumble.features.tile import Contrast
from scumble.features.weights import network_ready
from scumble.images import Example
from scumble.intake import Intake, choose_intake
from scumble.model import Model
from scumble.progress import Report, silent
from scumble.settings import Settings
from scumble.unary.cues import Cues
from scumble.unary.fitting import mix_heads, usual_weights, view_heads
from scumble.unary.folds import ALWAYS
from scumble.unary.forest import USUAL_FOREST, Forest, fit_forest, join
from scumble.unary.measure import Measurements, measure
from scumble.unary.samples import Samples, draw_samples, require_classes, sampling_rates
from scumble.workers import Workers

MOST_SAMPLES = 6_000
UNTRAINED_SMOOTHING = 2.0  # w_p / w_u
FOREST_JOBS = 2


@dataclass
class _Batch:
    """Samples that were measured together. They serve until their image's labels change."""

    examples: Sequence[Example]
    samples: Samples
    deep: Array
    filtered: Measurements | None = None

    def current(self, keys: set[tuple[str, int, int]]) -> Array:
        return np.array([_key(example) in keys for example in self.examples])[self.samples.example]


class LiveFitter:
    """Keeps the features of the strokes, so that a refit measures only the image that changed."""

    def __init__(self, settings: Settings, trained: Model | None, workers: Workers) -> None:
        self.settings, self._workers = settings, workers
        # The preview is always of the usual cues and graph cuts, which cannot use other kinds of weight.
        self._trained = trained if trained and not trained.schedule and trained.cues.bank.name == "filters" else None
        self._batches: list[_Batch] = []
        self._seen: set[tuple[str, int, int]] = set()
        self._intake: Intake | None = None
        self._patch: int | None = None

    def refit(
        self, examples: Sequence[Example], sketch: Callable[[Model], object] = id, report: Report = silent
    ) -> Model:
        """`sketch` is given a draft that has only the deep cue, as soon as that is fitted."""
        generator = np.random.default_rng(self.settings.seed)
        intake = self._measure_changes(examples, generator, report)
        class_ids, picks = self._pick(generator)
        ids = np.concatenate([b.samples.class_ids[b.samples.classes[pick]] for b, pick in picks])
        classes, count = np.searchsorted(class_ids, ids).astype(np.uint8), len(class_ids)

        rows = np.concatenate([batch.deep[:, pick] for batch, pick in picks], axis=1)
        forest_weight, head_weights = self._cue_weights(len(rows))
        folds = np.full(len(classes), ALWAYS)
        heads = list(self._workers.map(view_heads, [(view, classes, folds, 0) for view in rows]))
        cues = Cues(_stump(count), 0.0, mix_heads(heads, 0, head_weights, count), head_weights)
        model = Model(class_ids, intake, self.settings.patch, Contrast(1, 1), cues, self._crf_weights(class_ids))
        if heads:
            sketch(model)

        measured = [self._filters(batch, intake, report) for batch, _ in picks]
        if forest_weight:
            filters = np.hstack([each.filters[:, pick] for each, (_, pick) in zip(measured, picks, strict=True)])
            jobs = [(filters, classes, count, USUAL_FOREST.trees // FOREST_JOBS, seed) for seed in range(FOREST_JOBS)]
            cues = cues._replace(forest=join(list(self._workers.map(fit_forest, jobs))), forest_weight=forest_weight)
        differences = np.average([1 / np.array(each.contrast) for each in measured], 0, [len(p) for _, p in picks])
        return replace(model, cues=cues, contrast=Contrast(*(1 / differences).tolist()))

    def _measure_changes(self, examples: Sequence[Example], generator: np.random.Generator, report: Report) -> Intake:
        if self._intake is None or self._intake.channels != max((each.channels for each in examples), default=0):
            self._intake, self._batches, self._seen = None, [], set()
        keys = set(map(_key, examples))
        self._seen &= keys
        self._batches = [batch for batch in self._batches if batch.current(self._seen).any()]
        changed = [example for example in examples if _key(example) not in self._seen]
        if changed or self._intake is None:
            samples = draw_samples(changed, generator, USUAL_FOREST.samples)
            if self._intake is None:
                self._patch = (
                    self.settings.patch if self.settings.features != "filters" and network_ready(report) else None
                )
                self._intake = choose_intake(changed, samples, self.settings.channels)
            read, channels = self._intake.reader(changed), len(self._intake.used)
            measured = measure(samples, read, channels, None, self._patch, self._workers, report)
            # Undo brings an old version back, and its earlier samples must not count a second time.
            for batch in self._batches:
                batch.examples = [e if _key(e) in self._seen else e._replace(plane=-1) for e in batch.examples]
            self._batches.append(_Batch(changed, samples, measured.deep))
            self._seen = keys
        return self._intake

    def _pick(self, generator: np.random.Generator) -> tuple[Labels, list[tuple[_Batch, Array]]]:
        """The painted classes, and samples in the proportions that training would draw."""
        ids = [batch.samples.class_ids[batch.samples.classes] for batch in self._batches]
        worth = [b.samples.stands_for[b.samples.classes] * b.current(self._seen) for b in self._batches]
        painted = np.bincount(np.concatenate(ids), np.concatenate(worth), UNPAINTED)
        class_ids = np.flatnonzero(painted)
        require_classes(len(class_ids))
        rates = np.zeros(UNPAINTED)
        rates[class_ids] = sampling_rates(painted[class_ids], MOST_SAMPLES)
        picks = [np.flatnonzero(generator.random(len(w)) < rates[i] * w) for i, w in zip(ids, worth, strict=True)]
        return class_ids.astype(np.uint8), [(b, p) for b, p in zip(self._batches, picks, strict=True) if len(p)]

    def _filters(self, batch: _Batch, intake: Intake, report: Report) -> Measurements:
        if batch.filtered is None:
            read = intake.reader(batch.examples)
            batch.filtered = measure(batch.samples, read, len(intake.used), Bank(), None, self._workers, report)
        return batch.filtered

    def _cue_weights(self, views: int) -> tuple[float, tuple[float, ...]]:
        forest, *heads = usual_weights(views).tolist()
        if (
            self._trained
            and len(self._trained.cues.head) == views
            and len(self._trained.cues.head_weights) == len(heads)
        ):
            return self._trained.cues.forest_weight, self._trained.cues.head_weights
        return forest, tuple(heads)

    def _crf_weights(self, class_ids: Labels) -> Floats:
        if self._trained is None:
            return pack_weights(1.0, UNTRAINED_SMOOTHING, 0.0, len(class_ids))
        unary, *pairwise, segments = self._trained.weights
        known = dict(zip(self._trained.class_ids, pairwise, strict=True))
        return np.array([unary, *(known.get(class_id, np.median(pairwise)) for class_id in class_ids), segments])


def _key(example: Example) -> tuple[str, int, int]:
    return example.stack, example.plane, example.version


def _stump(classes: int) -> Forest:
    """A forest that knows nothing."""
    zero = np.zeros(1, np.uint32)
    return Forest(zero, zero, np.full(1, np.inf, np.float32), zero, np.full((1, classes), 1 / classes, np.float32))
