"""Takes the user from one place worth painting to the next."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from scumble.project.catalogue import ImageEntry
from scumble_app.window.browsing import AHEAD

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace


class Advising(QObject):
    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels = space, space.document, space.panels
        self._summaries = space.inspecting.summaries
        self._advice: list[ImageEntry] = []  # still to be visited
        space.learning.adopted.connect(self._forget)
        space.engine.stepped.connect(self._forget)
        space.browsing.switched.connect(self._unmark)
        self._panels.stage.released.connect(self._unmark)

    def commands(self) -> "Commands":
        return {"advise": self._advise}

    def _forget(self) -> None:
        self._advice = []
        self._space.rows.set_ranks({})

    def _candidates(self) -> list[ImageEntry]:
        """Of a large project, those nearest the image on screen."""
        here = self._document.image.id if self._document.image else 0
        images = [image for image in self._document.images if image.id not in self._space.browsing.tests]
        return sorted(images, key=lambda image: abs(image.id - here))[:AHEAD]

    def _advise(self) -> None:
        if self._space.learning.model is None:
            self._space.tell("The advice comes from the model's doubts. Press Train first, or switch Live on.")
        elif self._advice:
            self._visit()
        else:
            self._space.engine.survey(self._candidates(), self._rank)

    def _rank(self, _: object) -> None:
        known = [image for image in self._candidates() if image.id in self._summaries]
        self._advice = sorted(known, key=lambda image: -self._summaries[image.id].spot.worth)
        self._space.rows.set_ranks({image.id: rank for rank, image in enumerate(self._advice, 1)})
        self._visit()

    def _visit(self) -> None:
        self._advice = [image for image in self._advice if image in self._document.images]
        if self._advice:
            image, stage = self._advice.pop(0), self._panels.stage
            self._space.browsing.select(image)
            stage.mark = self._summaries[image.id].spot.box
            stage.viewport.focus(stage.mark)

    def _unmark(self) -> None:
        if self._panels.stage.mark:
            self._panels.stage.mark = None
            self._panels.stage.changed.emit()
