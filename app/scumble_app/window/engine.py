"""The engine thread: it trains, keeps parses up to date, and tells the window by signals."""

import importlib
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scumble import cache
from scumble.errors import ScumbleError, Stopped
from scumble.progress import Report, silent
from scumble.project.catalogue import ImageEntry
from scumble.project.store import Project
from scumble.settings import Settings
from scumble.workers import Workers

if TYPE_CHECKING:
    from scumble.model import Model
    from scumble.parsing import Parse

KEPT_PIXELS = 128_000_000  # of parses held in memory
QUICK_PIXELS = 4_000_000  # a larger image is parsed only when it is on screen and training is over
AHEAD = 50  # images parsed in the background, nearest first

log = logging.getLogger("scumble")


class Engine(QObject):
    progressed = Signal(str, int, int)
    stepped = Signal(object)  # a training Step
    parsed = Signal(int, object)  # an image's id and its Parse
    training_ended = Signal(bool)  # whether it ran to its end
    idle = Signal()
    failed = Signal(str)
    noted = Signal(str)

    def __init__(self, project: Project, workers: Workers) -> None:
        super().__init__()
        self._project, self._workers = project, workers
        self._wake = threading.Condition()
        self._job: Callable[[], None] | None = None
        self._wanted: list[ImageEntry] = []  # the one on screen first
        self._stopping = self._closing = False
        # From here on, the thread's own.
        self._model: Model | None = None
        self._parses: OrderedDict[int, Parse] = OrderedDict()
        self._sent: set[int] = set()
        self._shown: list[ImageEntry] = []
        self._thread = threading.Thread(target=self._serve, name="engine", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def train(self, settings: Settings) -> None:
        with self._wake:
            self._job, self._stopping = lambda: self._train(settings), False
            self._wake.notify()

    def show(self, image: ImageEntry, images: list[ImageEntry]) -> None:
        """Ask for the parse of the image on screen, and after it those of its neighbours."""
        others = (other for other in images if other.id != image.id and _quick(other))
        with self._wake:
            self._wanted = [image, *sorted(others, key=lambda other: abs(other.id - image.id))[:AHEAD]]
            self._wake.notify()

    def stop(self) -> None:
        self._stopping = True
        self._workers.kill()

    def close(self) -> None:
        with self._wake:
            self._closing = True
            self._wake.notify()
        self._workers.kill()
        self._thread.join(5)  # only a stalled download or disk outlasts this, and it cannot harm the project

    def _serve(self) -> None:
        notices = _Notices(self.noted.emit)
        log.addHandler(notices)
        self._attempt(self._prepare)
        while True:
            with self._wake:
                while not (self._closing or self._job or self._due()):
                    self._stopping = False
                    self.idle.emit()
                    self._wake.wait()
                if self._closing:
                    break
                job, self._job = self._job or self._parse_next, None
            self._attempt(job)
        log.removeHandler(notices)

    def _attempt(self, job: Callable[[], None]) -> bool:
        try:
            job()
        except Stopped:
            return False
        except Exception as error:  # whatever it is, the window and the labels must outlive it
            if not isinstance(error, ScumbleError | OSError | MemoryError):
                log.exception("Unexpected error")
            self.failed.emit(str(error) or type(error).__name__)
            return False
        return True

    def _prepare(self) -> None:
        self._workers.start()
        importlib.import_module("scumble.training")
        self._model = self._project.runs.model()

    def _train(self, settings: Settings) -> None:
        self.training_ended.emit(self._attempt(lambda: self._learn(settings)))
        self._stopping = False

    def _learn(self, settings: Settings) -> None:
        overlay_due = 0.0
        with closing(self._project.train(settings, self._workers, self._report)) as steps:
            for step in steps:
                if step.best == step.latest.iteration:
                    self._model, self._shown = step.model, []
                    self._parses.clear()
                    self._sent.clear()
                self.stepped.emit(step)
                wanted, started = self._wanted, time.perf_counter()
                if wanted and _quick(wanted[0]) and self._shown is not wanted and started >= overlay_due:
                    self._parse_next(silent)
                    # The overlay may take at most a third of the time, or it would slow the learning it shows.
                    overlay_due = time.perf_counter() + 2 * (time.perf_counter() - started)

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._stopping or self._closing:
            raise Stopped
        self.progressed.emit(stage, done, total)

    def _due(self) -> ImageEntry | None:
        if self._model is None or not self._wanted:
            return None
        if self._shown is not self._wanted:
            return self._wanted[0]
        return next((image for image in self._wanted if image.id not in self._sent), None)

    def _parse_next(self, progress: Report | None = None) -> None:
        from scumble.images import with_channels
        from scumble.parsing import parse_image

        with self._wake:
            wanted, image = self._wanted, self._due()
        if image is None or self._model is None:
            return
        on_screen = image is wanted[0]

        def report(stage: str, done: int, total: int) -> None:
            if self._job or self._stopping or self._closing or self._wanted is not wanted:
                raise Stopped
            if on_screen:
                self.progressed.emit(stage, done, total)

        try:
            if image.id not in self._parses:
                pixels = with_channels(self._project.images.read(image), self._model.channels, image.name)
                labels = self._project.labels.read(image)
                self._parses[image.id] = parse_image(
                    self._model, pixels, labels, self._workers, store=True, report=progress or report
                )
                cache.prune()
            self._parses.move_to_end(image.id)
            self.parsed.emit(image.id, self._parses[image.id])
        except Stopped:
            if self._stopping:  # otherwise something more urgent came up, and this image is still due
                self._shown, self._stopping = wanted, bool(progress)
                self._sent.update(other.id for other in wanted)
            raise
        except (ScumbleError, OSError, MemoryError) as error:
            if on_screen:
                self.noted.emit(str(error))
        except Exception:
            self._model = None  # or the same fault would be met again at once, for ever
            raise
        self._shown = wanted
        self._sent.add(image.id)
        while len(self._parses) > 1 and sum(parse.crf.size for parse in self._parses.values()) > KEPT_PIXELS:
            self._parses.popitem(last=False)


def _quick(image: ImageEntry) -> bool:
    return image.height * image.width <= QUICK_PIXELS


class _Notices(logging.Handler):
    """Passes the engine's warnings on to the window."""

    def __init__(self, send: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())
