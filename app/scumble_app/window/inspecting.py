"""Keeps the panels of scores and weights up to date."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer

from scumble.arrays import Array

if TYPE_CHECKING:
    from scumble_app.overlays import Summary
    from scumble_app.window.workspace import Workspace


class Inspecting(QObject):
    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels = space, space.document, space.panels
        self.summaries: dict[int, Summary] = {}  # by image id, all from the present model
        # Many summaries may arrive at once, and a stroke should not wait for tables.
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._refresh)
        for signal in (space.changed, space.learning.changed, self._panels.scores.source.currentIndexChanged):
            signal.connect(lambda: self._soon.start())
        space.learning.adopted.connect(self._forget)
        space.engine.summarised.connect(self._summarised)

    def close(self) -> None:
        self._soon.stop()

    def _forget(self) -> None:
        self.summaries.clear()
        self._space.rows.clear_parses()

    def _summarised(self, image_id: int, summary: "Summary") -> None:
        self.summaries[image_id] = summary
        self._space.rows.set_parse(image_id, summary.thumbnail)
        self._soon.start()

    def _refresh(self) -> None:
        learning, classes, image = self._space.learning, self._document.classes, self._document.image
        summary = self.summaries.get(image.id) if image else None
        scores = self._panels.scores
        counts, basis = {"held_out": self._held_out, "tests": self._tests, "image": self._here}[
            scores.source.currentData()
        ]()
        if counts is not None and learning.out_of_date() and not learning.is_live:
            basis += " The labels or settings have changed since."
        scores.show_scores(counts, basis, classes)
        iteration = learning.iteration() if scores.source.currentData() == "held_out" else None
        if iteration:
            run = learning.runs[0]
            colours = [classes[k].colour if k in classes else "#888888" for k in run.class_ids]
            scores.roc.show_curves(list(iteration.roc), colours, run.settings.scored_on)
        else:
            scores.roc.hide()
        scores.show_areas(summary.areas if summary else None, classes)
        self._panels.weights.show_weights(learning.model, learning.chosen_weights(), classes)

    def _held_out(self) -> tuple[Array | None, str]:
        iteration = self._space.learning.iteration()
        if iteration is None or not iteration.confusion.any():
            return None, "Press Train to score the model on strokes that it has not seen."
        run = self._space.learning.runs[0]
        basis = f"{run.settings.scored_on} strokes, at iteration {iteration.iteration}."
        return run.confusion_by_id(iteration.iteration), f"{basis} Whole images usually score lower."

    def _tests(self) -> tuple[Array | None, str]:
        tests = self._space.browsing.tests
        found = [c for i in tests & self.summaries.keys() if (c := self.summaries[i].confusion) is not None]
        if not found:
            advice = "Import truth, or label an image and mark it as a test image (T)."
            return None, "No test image with truth has been parsed by this model yet." if tests else advice
        return np.sum(found, axis=0), f"the truth of {len(found)} of {len(tests)} test images."

    def _here(self) -> tuple[Array | None, str]:
        image = self._document.image
        summary = self.summaries.get(image.id) if image else None
        if image is None or summary is None or summary.confusion is None:
            return None, "This image has no truth." if summary else "This image has not been parsed yet."
        seen = image.id in self._document.project.labels.painted() - self._space.browsing.tests
        return summary.confusion, "this image's truth." + " Its strokes were trained on." * seen
