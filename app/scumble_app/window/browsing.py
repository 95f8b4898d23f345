"""Adding, choosing and showing images."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QObject, QSignalBlocker, Signal

from scumble.arrays import Array, Labels
from scumble.display import Picture, picture_of
from scumble.errors import ScumbleError, Stopped
from scumble.files.images import plane_axes
from scumble.project.catalogue import ImageEntry
from scumble_app.window import dialogs
from scumble_app.window.loader import Loader

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace

AHEAD = 50  # images parsed in the background: the test images, then the nearest


class Browsing(QObject):
    switched = Signal()  # to another image, or to none
    _adding = Signal(str, int, int)

    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels, self._rows = space, space.document, space.panels, space.rows
        self.pixels: Array | None = None
        self.truth: Labels | None = None
        self.tests: set[int] = set()
        self._viewer, self._adder = Loader(self), Loader(self)
        self._request = 0
        self._adding.connect(self._panels.show_progress)
        self._panels.images.selectionModel().currentChanged.connect(self._row_chosen)
        self._panels.planes.chosen.connect(self._go_to_plane)
        self._panels.display.changed.connect(self.load)
        space.changed.connect(self._refresh)

    def commands(self) -> "Commands":
        return {
            "add_images": lambda: self.add_images(dialogs.choose_images(self._panels)),
            "remove_image": self._remove,
            "test_image": self._mark_test,
            "previous_image": lambda: self._go_to_row(self._row() - 1),
            "next_image": lambda: self._go_to_row(self._row() + 1),
            "previous_plane": lambda: self._go_to_plane(self._plane() - 1),
            "next_plane": lambda: self._go_to_plane(self._plane() + 1),
        }

    def close(self) -> None:
        self._request += 1
        for loader in (self._viewer, self._adder, self._rows.loader):
            loader.close()

    def add_images(self, paths: Sequence[Path]) -> None:
        """The first is listed at once, so that painting can start while the rest are read."""
        images, failures = self._document.project.images, dict[Path, ScumbleError]()

        def report(stage: str, done: int, total: int) -> None:
            if self._adder.closed:
                raise Stopped
            self._adding.emit(stage, done, total)

        def added(_: object) -> None:
            self._space.learning.rest()
            self.list_images()
            if failures:
                self._space.tell(dialogs.abridged(failures.values()))

        if paths:
            tell = self._space.tell
            self._adder.run(lambda: failures.update(images.add_all(paths[:1])), lambda _: self.list_images(), tell)
            self._adder.run(lambda: failures.update(images.add_all(paths[1:], report)), added, tell)

    def after_adding(self, callback: Callable[[], object]) -> None:
        self._adder.run(lambda: None, lambda _: callback(), self._space.tell)

    def list_images(self) -> None:
        document, row = self._document, max(self._row(), 0)
        document.images = document.project.images.all()
        self._rows.set_images(document.images)
        same = [image for image in document.images if document.image and image.id == document.image.id]
        files = self._rows.files
        self.select(same[0] if same else files[min(row, len(files) - 1)][0] if files else None)

    def select(self, image: ImageEntry | None) -> None:
        document, stage = self._document, self._panels.stage
        old = document.image
        if image != old or stage.picture is None:
            self._space.painting.finish()
            self.pixels = self.truth = document.image = None
            # Within a stack the last plane stays up until the next is read, or stepping would flicker.
            if not (image and old and image.path == old.path and image.shape == old.shape):
                stage.show(
                    None, f"Opening {image.name}\u2026" if image else "Add images with Ctrl+I, or drop them here."
                )
                self._panels.planes.show_plane([], 0)
            if image:
                self._space.edit(document.select, image)
                stage.viewport.set_shape(image.shape)
                self._panels.display.set_channels(image.channels)
            self.load()
            self.switched.emit()
        if image:
            with QSignalBlocker(self._panels.images.selectionModel()):
                self._panels.images.setCurrentIndex(self._rows.index(self._rows.row_of(image)))
            self._panels.images.scrollTo(self._panels.images.currentIndex())
            self._panels.images.viewport().update()
        self._space.changed.emit()
        self.look_ahead()

    def look_ahead(self) -> None:
        if image := self._document.image:
            nearest = sorted(self._document.images, key=lambda other: abs(other.id - image.id))
            tests = [other for other in nearest if other.id in self.tests]
            self._space.engine.look_ahead(tests + nearest[:AHEAD])

    def load(self) -> None:
        """Read and draw the chosen image off the GUI thread. A newer request ends an older one."""
        self._request = request = self._request + 1
        project, image, display = self._document.project, self._document.image, self._panels.display.display()
        if image is None:
            return

        def check(*_: object) -> None:
            if request != self._request:
                raise Stopped

        def read() -> tuple[Array, Picture, Labels | None, list[tuple[str, int]]]:
            check()
            pixels = project.images.read(image)
            axes = plane_axes(project.images.locate(image)) if image.planes > 1 else []
            truth = project.truth.read(image) if image.id in project.truth.painted() else None
            return pixels, picture_of(pixels, display, check), truth, axes

        def loaded(result: tuple[Array, Picture, Labels | None, list[tuple[str, int]]]) -> None:
            if image == self._document.image:
                self.pixels, picture, self.truth, axes = result
                self._panels.planes.show_plane(axes, image.plane)
                self._panels.stage.show(picture)
                self._space.changed.emit()

        def failed(message: str) -> None:
            if request == self._request:
                self._panels.stage.show(None, message)

        self._viewer.run(read, loaded, failed)

    def rescore(self) -> None:
        """The truth or the test images have changed."""
        self._refresh()
        self.load()
        self._space.engine.forget()
        self.look_ahead()

    def _row(self) -> int:
        return self._panels.images.currentIndex().row()

    def _plane(self) -> int:
        return self._document.image.plane if self._document.image else 0

    def _row_chosen(self, index: QModelIndex) -> None:
        self._go_to_row(index.row())

    def _go_to_row(self, row: int) -> None:
        if 0 <= row < len(self._rows.files):
            self.select(self._rows.files[row][0])

    def _go_to_plane(self, plane: int) -> None:
        if self._document.image and 0 <= plane < self._document.image.planes:
            self.select(self._rows.files[self._row()][plane])

    def _remove(self) -> None:
        if self._document.image:
            self._space.painting.finish()
            self._document.project.images.remove(self._document.image)
            self.list_images()

    def _mark_test(self) -> None:
        if image := self._document.image:
            self._space.edit(self._document.project.images.mark_test, image, image.id not in self.tests)
            self.rescore()

    def _refresh(self) -> None:
        document, project = self._document, self._document.project
        self.tests = project.images.tests()
        marks = {"painted": project.labels.painted(), "truth": project.truth.painted(), "test": self.tests}
        self._rows.set_marks(marks, {each.id: each.colour for each in document.classes.values() if not each.hidden})
        self._space.enable(remove_image=document.image, test_image=document.image)
        self._space.action["test_image"].setChecked(bool(document.image and document.image.id in self.tests))
