"""Keeps the parses in step with the model and with what the user looks at. It runs on the engine thread."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from scumble import cache
from scumble.advice import Spot, best_spot
from scumble.arrays import UNPAINTED, Floats, Ints, Labels
from scumble.layers import Layers, Request
from scumble.model import Model
from scumble.parsing import ImageParser
from scumble.progress import Report
from scumble.project.catalogue import ImageEntry
from scumble.project.store import Project
from scumble.scores import against_truth, areas
from scumble.tiling import LARGE, Box, whole
from scumble.workers import Workers

USUAL = frozenset({"unary", "crf", "confidence", "uncertainty"})
KEPT_PIXELS = 32_000_000  # of parses held in memory, besides the one on screen
LIVE_SIDE = 512  # small tiles, so that one image keeps all the workers busy
THUMBNAIL_SIDE = 176


class Summary(NamedTuple):
    """What the window keeps of every parsed image."""

    thumbnail: Labels
    areas: Ints
    confusion: Ints | None  # against the truth, by class id
    spot: Spot


class Sink(Protocol):
    def tile(self, image: ImageEntry, box: Box, layers: Layers) -> None: ...
    def summary(self, image: ImageEntry, summary: Summary) -> None: ...


class Overlays:
    """The parses of one model. A `live` one trades exact agreement with `scumble parse` for speed."""

    def __init__(self, project: Project, model: Model, workers: Workers, sink: Sink, live: bool = False) -> None:
        self.model, self.live = model, live
        self.summarised: set[int] = set()
        self._project, self._workers, self._sink = project, workers, sink
        self._kept: OrderedDict[int, Layers] = OrderedDict()
        self._parser: tuple[int, ImageParser] | None = None

    def adopt(self, model: Model) -> None:
        """Take other weights or another forest for the same deep cue, whose scores stay valid."""
        self.model = model
        self.forget()

    def forget(self) -> None:
        self._kept.clear()
        self.summarised.clear()

    def sketch(self, image: ImageEntry, visible: Box, report: Report) -> None:
        box = visible.overlap(whole(image.shape))
        if 0 < box.area <= LARGE:
            box, parse = self._parser_of(image).sketch(box, report)
            self._sink.tile(image, box, {"unary": parse, "crf": parse})

    def show(
        self, image: ImageEntry, extra: Request, weights: Floats | None, visible: Callable[[], Box], report: Report
    ) -> None:
        """Send the usual layers and the `extra` ones, what is visible first. `weights` replace the model's."""
        kept = None if weights is not None else self._kept.get(image.id)
        if kept:
            self._kept.move_to_end(image.id)
            self._sink.tile(image, whole(image.shape), kept)
        if names := extra.names | (frozenset() if kept else USUAL):
            parser = self._parser_of(image)
            if weights is not None:
                parser.model = replace(self.model, weights=weights)
            cores = _visible_first(parser.cores(LIVE_SIDE if self.live else None), visible)
            self._parse(image, parser, extra._replace(names=names), cores, not kept and weights is None, report)

    def summarise(self, image: ImageEntry, report: Report) -> None:
        parser = self._new_parser(image)
        self._parse(image, parser, Request(USUAL), iter(parser.cores()), True, report)

    def _parse(
        self, image: ImageEntry, parser: ImageParser, request: Request, cores: Iterator[Box], keep: bool, report: Report
    ) -> None:
        labels, truth = self._project.strokes_and_truth(image)
        layers = {name: np.empty(image.shape, np.uint8) for name in USUAL if keep}
        on_screen = self._parser is not None and parser is self._parser[1]
        for core, parts in parser.layers(request, labels, cores, report, keep=on_screen and not self.live):
            self._sink.tile(image, core, parts)
            for name, layer in layers.items():
                layer[core.slices] = parts[name]
        if keep:
            self._sink.summary(image, _summary(layers, labels, truth))
            self.summarised.add(image.id)
            self._kept[image.id] = layers
            while len(self._kept) > 1 and sum(each["crf"].size for each in self._kept.values()) > KEPT_PIXELS:
                self._kept.popitem(last=False)
        cache.prune()

    def _parser_of(self, image: ImageEntry) -> ImageParser:
        if self._parser is None or self._parser[0] != image.id:
            self._parser = image.id, self._new_parser(image)
        self._parser[1].model = self.model
        return self._parser[1]

    def _new_parser(self, image: ImageEntry) -> ImageParser:
        return ImageParser(self.model, self._project.images.read(image), self._workers, store=True, name=image.name)


def _visible_first(cores: list[Box], visible: Callable[[], Box]) -> Iterator[Box]:
    while cores:
        view = visible()
        nearest = min(cores, key=lambda core: (not core.overlap(view).area, core.distance(view)))
        cores.remove(nearest)
        yield nearest


def _summary(layers: Layers, labels: Labels | None, truth: Labels | None) -> Summary:
    parse = layers["crf"]
    stride = max(1, max(parse.shape) // THUMBNAIL_SIDE)
    counts = None if truth is None else against_truth(truth, parse).astype(np.int32)
    strokes = np.full_like(parse, UNPAINTED) if labels is None else labels
    spot = best_spot(parse, layers["uncertainty"], strokes)
    return Summary(parse[::stride, ::stride].copy(), areas(parse), counts, spot)
