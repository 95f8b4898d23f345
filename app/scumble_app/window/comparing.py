"""Runs the learners that the user wants to compare. The engine thread does the work, so Stop cancels it."""

from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scumble.arrays import Labels
from scumble.errors import ScumbleError
from scumble.progress import Report
from scumble_app.window.comparison import Comparison
from scumble_app.window.pictures import argb_table

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace


class Comparing(QObject):
    _stepped = Signal(str, object)
    _pictured = Signal(object)
    _parsed = Signal(str, object)
    _ended = Signal(bool)

    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document = space, space.document
        self.window: Comparison | None = None
        self._parsed.connect(self._show_parse)

    def commands(self) -> "Commands":
        return {"compare": self._open}

    def _open(self) -> None:
        if self.window is None:
            self.window = Comparison(self._space.panels)
            self.window.start.clicked.connect(lambda: self._space.edit(self._start))
            self.window.stop.clicked.connect(self._space.engine.stop)
            self._stepped.connect(self.window.add_iteration)
            self._pictured.connect(self.window.show_picture)
            self._ended.connect(self.window.set_running)
        self.window.show()
        self.window.raise_()

    def _start(self) -> None:
        assert self.window
        space, image, picture = self._space, self._document.image, self._space.panels.stage.picture
        rivals, project, view = (
            space.learning.settings.rivals(self.window.chosen()),
            self._document.project,
            space.engine.visible,
        )
        if image is None or picture is None:
            raise ScumbleError("Choose an image first: the learners' parses are shown on it.")

        def compare(report: Report) -> None:
            from scumble.layers import Request
            from scumble.parsing import ImageParser
            from scumble.training import compare_steps

            pixels, core = project.images.read(image), None
            with closing(compare_steps(project.examples(), rivals, space.workers, report)) as steps:
                for settings, run in groupby(steps, itemgetter(0)):
                    for _, step in run:
                        self._stepped.emit(settings.name, step.latest)
                    parser = ImageParser(step.model, pixels, space.workers, store=True, name=image.name)
                    # Of a large image, the tile nearest the view.
                    first, core = core is None, core or min(parser.cores(), key=view.distance)
                    ((_, layers),) = parser.layers(Request(frozenset({"unary", "crf"})), None, [core], report)
                    if first:
                        self._pictured.emit(picture[core.slices].copy())
                        self._parsed.emit("unaries", layers["unary"])
                    self._parsed.emit(f"{settings.name}, iteration {step.best}", layers["crf"])
            if core and (truth := project.strokes_and_truth(image)[1]) is not None:
                self._parsed.emit("truth", truth[core.slices].copy())

        def job(report: Report) -> None:
            try:
                compare(report)
            finally:
                self._ended.emit(False)

        if space.all_saved():
            self.window.begin(rivals)
            space.engine.run(job, id)

    def _show_parse(self, title: str, parse: Labels) -> None:
        if self.window:
            self.window.add_parse(title, parse, argb_table({k: c.colour for k, c in self._document.classes.items()}))
