"""The engine thread: it trains, keeps the parses up to date, and tells the window by signals."""

import importlib
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal

from scumble.arrays import UNPAINTED, Floats
from scumble.errors import EXPECTED, Stopped, explain
from scumble.progress import Report, counted
from scumble.project.catalogue import ImageEntry
from scumble.project.store import Project
from scumble.settings import Settings
from scumble.tiling import LARGE, Box
from scumble.workers import Workers
from scumble_app.window.jobs import Job, JobThread

if TYPE_CHECKING:
    from scumble.layers import Layers
    from scumble.live import LiveFitter
    from scumble.model import Model
    from scumble_app.overlays import Overlays, Summary


class View(NamedTuple):
    """What the user looks at."""

    image: ImageEntry
    extras: frozenset[str] = frozenset()  # layers besides the usual ones
    class_id: int = UNPAINTED
    weights: Floats | None = None  # of another iteration than the best


class Engine(JobThread):
    stepped = Signal(object)  # a training Step
    training_ended = Signal(bool)  # whether it ran to its end
    adopted = Signal(object, bool)  # the Model that parses now come from, and whether it is live
    tiled = Signal(int, object, object)  # an image's id, a Box and its Layers
    shown = Signal(object)  # the View whose layers are now complete
    summarised = Signal(int, object)  # an image's id and its Summary

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__(workers)
        self.visible = Box(0, 0, 0, 0)
        self._project = project
        self._view: View | None = None
        self._ahead: Sequence[ImageEntry] = ()
        self._refit: Settings | None = None
        # From here on, the thread's own.
        self._trained: Model | None = None
        self._fitter: LiveFitter | None = None
        self._overlays: Overlays | None = None
        self._shown: View | None = None
        self._submit(self._prepare)

    # Requests, from the GUI thread

    def train(self, settings: Settings) -> None:
        self._submit(lambda: self.training_ended.emit(self._attempt(lambda: self._learn(settings))))

    def refit(self, settings: Settings) -> None:
        """A live update. It takes the place of any that is waiting or under way."""
        with self._wake:
            self._refit = settings
            self._wake.notify()

    def survey(self, images: Sequence[ImageEntry], done: Callable[..., object]) -> None:
        def job(report: Report) -> None:
            for image in counted(images, len(images), "Looking through the images", report):
                self._summarise(image, lambda *_: self._check())

        self.run(job, done)

    def show(self, view: View | None) -> None:
        with self._wake:
            self._view = view
            self._wake.notify()

    def look_ahead(self, images: Sequence[ImageEntry]) -> None:
        """The images to parse when there is nothing else to do."""
        with self._wake:
            self._ahead = [image for image in images if _quick(image)]
            self._wake.notify()

    def forget(self) -> None:
        """The truth or the test images have changed, and with them the scores."""
        self._submit(lambda: self._adopt(self._overlays.model, self._overlays.live) if self._overlays else None)

    def return_to_trained(self) -> None:
        self._submit(lambda: self._adopt(self._trained) if self._trained else None)

    # The thread

    def _drop_chores(self) -> None:
        self._refit, self._ahead = None, ()

    def _recover(self) -> None:
        self._overlays = None

    def _chore(self, stopped: bool) -> Job | None:
        if stopped:
            self._shown = self._view
        if settings := self._refit:
            self._refit = None
            return lambda: self._follow_strokes(settings)
        if self._overlays is None:
            return None
        if self._view and self._shown is not self._view:
            return self._show
        # Live models come and go too quickly, and work on them would hold up the next.
        for image in () if self._overlays.live else self._ahead:
            if image.id not in self._overlays.summarised:
                return lambda: self._summarise(image, lambda *_: self._give_way(self._shown))
        return None

    def _prepare(self) -> None:
        self._workers.start()
        importlib.import_module("scumble.warmup").load_segments()
        self._trained = self._project.runs.model()
        if self._trained:
            self._adopt(self._trained)

    def _adopt(self, model: "Model", live: bool = False) -> None:
        from scumble_app.overlays import Overlays

        if self._overlays and self._overlays.model.cues.head is model.cues.head:
            self._overlays.adopt(model)
        else:
            self._overlays = Overlays(self._project, model, self._workers, self, live)
        self._shown = None
        self.adopted.emit(model, live)

    def _learn(self, settings: Settings) -> None:
        overlay_due = 0.0
        with closing(self._project.train(settings, self._workers, self._report)) as steps:
            for step in steps:
                self.stepped.emit(step)
                if step.best == step.latest.iteration:
                    self._trained, self._fitter = step.model, None
                    self._adopt(step.model)
                view, started = self._view, time.perf_counter()
                if view and _quick(view.image) and self._shown is not view and started >= overlay_due:
                    self._show(lambda *_: self._check())
                    # The overlay may take at most a third of the time, or it would slow the learning it shows.
                    overlay_due = time.perf_counter() + 2 * (time.perf_counter() - started)

    def _follow_strokes(self, settings: Settings) -> None:
        from scumble.live import LiveFitter
        from scumble_app.overlays import Overlays

        overlays = None

        def sketch(draft: "Model") -> None:
            nonlocal overlays
            overlays = Overlays(self._project, draft, self._workers, self, live=True)
            if view := self._view:
                overlays.sketch(view.image, self.visible, self._report)
            if self._refit:
                raise Stopped

        if self._fitter is None or self._fitter.settings != settings:
            self._fitter = LiveFitter(settings, self._trained, self._workers)
        try:
            model = self._fitter.refit(self._project.examples(), sketch, self._report)
            self._overlays = overlays  # it has the deep cue's scores already
            self._adopt(model, live=True)
        except EXPECTED as error:
            self.noted.emit(explain(error))

    def _show(self, progress: Report | None = None) -> None:
        from scumble.layers import Request

        view = self._view
        if view is None or self._overlays is None:
            return

        def report(stage: str, done: int, total: int) -> None:
            self._give_way(view)
            self.progressed.emit(stage, done, total)

        try:
            request = Request(view.extras, view.class_id)
            self._overlays.show(view.image, request, view.weights, lambda: self.visible, progress or report)
            self.shown.emit(view)
        except EXPECTED as error:
            self.noted.emit(explain(error))
        self._shown = view

    def _summarise(self, image: ImageEntry, report: Report) -> None:
        if self._overlays and image.id not in self._overlays.summarised:
            try:
                self._overlays.summarise(image, report)
            except EXPECTED:  # explained if the user turns to this image
                self._overlays.summarised.add(image.id)

    def tile(self, image: ImageEntry, box: Box, layers: "Layers") -> None:
        self.tiled.emit(image.id, box, layers)

    def summary(self, image: ImageEntry, summary: "Summary") -> None:
        self.summarised.emit(image.id, summary)

    def _give_way(self, view: View | None) -> None:
        """Leave a parse for something more urgent. It is still due afterwards."""
        self._check()
        if self._jobs or self._refit or self._view is not view:
            raise Stopped


def _quick(image: ImageEntry) -> bool:
    """A larger image is parsed only when it is on screen and training is over."""
    return image.height * image.width <= LARGE
