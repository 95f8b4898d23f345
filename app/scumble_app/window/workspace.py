"""An open project in the window: it joins the document, the engine thread and the widgets."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QObject, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QColorDialog

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError, Stopped
from scumble.project.store import LabelClass
from scumble.settings import Settings
from scumble.workers import Workers
from scumble_app.document import Document, Edit
from scumble_app.window import dialogs
from scumble_app.window.canvas import ZOOM_STEP
from scumble_app.window.engine import Engine
from scumble_app.window.image_list import ImageRows
from scumble_app.window.loader import Loader
from scumble_app.window.panels import Panels
from scumble_app.window.pictures import Picture, picture_of

if TYPE_CHECKING:
    from scumble.parsing import Parse
    from scumble.training import Step


UNSAVED = "Your strokes are still in this window: keep them with File > Save project as."


class Workspace(QObject):
    _adding = Signal(str, int, int)

    def __init__(self, document: Document, actions: dict[str, QAction], workers: Workers) -> None:
        super().__init__()
        self.document, self._actions = document, actions
        self.run = document.project.runs.latest()
        self.training = False
        self.parse: Parse | None = None
        self._parse_is_old = self._warned = False
        self.rows = ImageRows(lambda image: document.project.images.read(image), self)
        self.panels = Panels(actions, self.rows)
        self.engine = Engine(document.project, workers)
        self._viewer, self._adder = Loader(self), Loader(self)
        self._connect()
        self.panels.plots.show_run(self.run.iterations if self.run else [])
        self._list_images()
        self.engine.start()

    def _connect(self) -> None:
        panels, canvas, engine = self.panels, self.panels.canvas, self.engine
        canvas.stroke_started.connect(self._begin_stroke)
        canvas.stroke_moved.connect(lambda y, x: self.document.extend_stroke((y, x)))
        canvas.stroke_ended.connect(self.end_stroke)
        panels.images.selectionModel().currentChanged.connect(self._select)
        panels.classes.renamed.connect(lambda entry: self._edit(self.document.change_class, entry))
        panels.classes.clicked.connect(lambda: self._actions["brush"].setChecked(True))
        panels.brush_width.valueChanged.connect(self._update_canvas)
        panels.brush_width.editingFinished.connect(canvas.setFocus)
        panels.opacity.valueChanged.connect(self._update_canvas)
        self._adding.connect(panels.show_progress)
        engine.progressed.connect(self._progressed)
        engine.stepped.connect(self._stepped)
        engine.parsed.connect(self._parsed)
        engine.training_ended.connect(self._training_ended)
        engine.idle.connect(self._progress_over)
        engine.noted.connect(panels.show_notice)
        engine.failed.connect(self._tell)

    def commands(self) -> dict[str, Callable[[], object]]:
        """What each action of the table does here."""
        panels, document = self.panels, self.document
        return {
            "add_images": lambda: self.add_images(dialogs.choose_images(panels)),
            "remove_image": self._remove_image,
            "undo": lambda: self._step_history(document.undoable, document.undo),
            "redo": lambda: self._step_history(document.redoable, document.redo),
            "smaller_brush": lambda: panels.brush_width.stepBy(-1 - panels.brush_width.value() // 6),
            "larger_brush": lambda: panels.brush_width.stepBy(1 + panels.brush_width.value() // 5),
            "add_class": lambda: self._edit(document.add_class),
            "rename_class": panels.classes.rename,
            "recolour_class": lambda: self._with_class(self._recolour),
            "delete_class": lambda: self._with_class(lambda entry: document.delete_class(entry.id)),
            **{f"class_{row + 1}": functools.partial(self._choose_class, row) for row in range(9)},
            **dict.fromkeys(["brush", "eraser", "show_parse", "show_unary", "show_crf"], self._update_canvas),
            "zoom_in": lambda: panels.canvas.zoom_by(ZOOM_STEP),
            "zoom_out": lambda: panels.canvas.zoom_by(1 / ZOOM_STEP),
            "fit": panels.canvas.fit,
            "previous_image": lambda: self._go_to(panels.images.currentIndex().row() - 1),
            "next_image": lambda: self._go_to(panels.images.currentIndex().row() + 1),
            "train": self._train,
            "stop": self.engine.stop,
        }

    def close(self) -> None:
        self.engine.blockSignals(True)
        self.engine.close()
        for loader in (self._viewer, self._adder, self.rows.loader):
            loader.close()
        self.panels.plots.close()
        self.panels.deleteLater()
        self.deleteLater()

    # Images

    def add_images(self, paths: Sequence[Path]) -> None:
        def report(stage: str, done: int, total: int) -> None:
            if self._adder.closed:
                raise Stopped
            self._adding.emit(stage, done, total)

        def added(failures: dict[Path, ScumbleError]) -> None:
            self._progress_over()
            self._list_images()
            if lines := [str(error) for error in failures.values()]:
                self._tell("\n".join(lines[:10] + [f"\u2026 and {len(lines) - 10} more."] * (len(lines) > 10)))

        if paths:
            self._adder.run(lambda: self.document.project.images.add_all(paths, report), added, self._tell)

    def _remove_image(self) -> None:
        if self.document.image:
            self.end_stroke()
            self.document.project.images.remove(self.document.image)
            self._list_images()

    def _list_images(self) -> None:
        self.end_stroke()
        row = max(self.panels.images.currentIndex().row(), 0)
        self.document.image = None
        self.panels.canvas.show_message("Add images with Ctrl+I, or drop them here.")
        self.document.images = self.document.project.images.all()
        self.rows.set_images(self.document.images)
        self._go_to(min(row, self.rows.rowCount() - 1))
        self._refresh()

    def _go_to(self, row: int) -> None:
        if 0 <= row < self.rows.rowCount():
            self.panels.images.setCurrentIndex(self.rows.index(row))

    def _select(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        document, canvas, image = self.document, self.panels.canvas, self.rows.images[index.row()]

        def load() -> Picture | None:
            return picture_of(document.project.images.read(image)) if document.image is image else None

        def loaded(picture: Picture | None) -> None:
            if document.image is image and picture is not None:
                canvas.show_image(picture, document.labels)

        def failed(message: str) -> None:
            if document.image is image:
                canvas.show_message(message)

        self.end_stroke()
        self.parse = None
        canvas.show_message(f"Opening {image.name}\u2026")
        self._edit(document.select, image)
        self._viewer.run(load, loaded, failed)
        self.engine.show(image, document.images)

    # Painting and classes

    def _begin_stroke(self) -> None:
        entry = self.panels.classes.current()
        if self._actions["eraser"].isChecked():
            self.document.begin_stroke(UNPAINTED, self.panels.canvas.brush_width)
        elif entry:
            self.document.begin_stroke(entry.id, self.panels.canvas.brush_width)

    def end_stroke(self) -> None:
        self._edit(self.document.end_stroke)

    def _choose_class(self, row: int) -> None:
        if row < self.panels.classes.count():
            self.panels.classes.setCurrentRow(row)
            self._actions["brush"].setChecked(True)

    def _with_class(self, change: Callable[[LabelClass], None]) -> None:
        if entry := self.panels.classes.current():
            self._edit(change, entry)

    def _recolour(self, entry: LabelClass) -> None:
        colour = QColorDialog.getColor(QColor(entry.colour), self.panels)
        if colour.isValid():
            self.document.change_class(entry._replace(colour=colour.name()))

    def _step_history(self, edits: list[Edit], step: Callable[[], None]) -> None:
        """A stroke is undone in view: the window goes to its image."""
        if edits and edits[-1].changes and not edits[-1].classes:
            rows = {image.id: row for row, image in enumerate(self.rows.images)}
            self._go_to(rows.get(edits[-1].changes[0].image.id, -1))
        self._edit(step)

    def _edit(self, change: Callable[..., object], *arguments: object) -> None:
        try:
            change(*arguments)
        except ScumbleError as error:
            if not (self.document.unsaved and self._warned):
                self._tell(f"{error} {UNSAVED}" if self.document.unsaved else str(error))
        self._warned = bool(self.document.unsaved)
        self._refresh()

    # Training

    def _train(self) -> None:
        self._warned = False
        self.end_stroke()
        self._edit(self.document.save)
        if not self.document.unsaved:
            self.training = True
            self.panels.show_notice("")
            self.engine.train(Settings())
            self._refresh()

    def _progressed(self, stage: str, done: int, total: int) -> None:
        self.panels.show_progress(stage, done, total)
        self._actions["stop"].setEnabled(True)

    def _progress_over(self) -> None:
        if not self.training:
            self.panels.progress.hide()
            self._actions["stop"].setEnabled(False)

    def _stepped(self, step: "Step") -> None:
        self.run = self.document.project.runs.latest()
        self.panels.plots.show_run(self.run.iterations if self.run else [])
        if step.best == step.latest.iteration:
            self._parse_is_old = True
            self.rows.clear_parses()

    def _training_ended(self) -> None:
        self.training = False
        self._progress_over()
        self._refresh()

    def _parsed(self, image_id: int, parse: "Parse") -> None:
        self.rows.set_parse(image_id, parse.crf)
        if self.document.image and self.document.image.id == image_id:
            self.parse, self._parse_is_old = parse, False
            self._progress_over()
            self._refresh()

    # Showing the state

    def _tell(self, message: str) -> None:
        dialogs.tell(self.panels, message)

    def _update_canvas(self) -> None:
        canvas = self.panels.canvas
        canvas.parse = None
        if self.parse and self._actions["show_parse"].isChecked():
            canvas.parse = self.parse.crf if self._actions["show_crf"].isChecked() else self.parse.unary
        canvas.opacity, canvas.brush_width = self.panels.opacity.value() / 100, self.panels.brush_width.value()
        canvas.update()

    def _refresh(self) -> None:
        document = self.document
        colours = {each.id: each.colour for each in document.classes.values()}
        painted = document.project.labels.painted()
        self.panels.classes.set_classes(list(document.classes.values()))
        self.panels.canvas.set_colours(colours)
        self.rows.set_marks(painted, colours)
        self.panels.status.setText(self._hint(bool(painted)))
        enabled = {
            "undo": document.undoable,
            "redo": document.redoable,
            "remove_image": document.images,
            "train": not self.training,
            "stop": self.training or self.panels.progress.isVisible(),
            **dict.fromkeys(["rename_class", "recolour_class", "delete_class"], document.classes),
        }
        for name, state in enabled.items():
            self._actions[name].setEnabled(bool(state))
        self._update_canvas()

    def _hint(self, painted: bool) -> str:
        if self.document.unsaved:
            return f"Not saved. {UNSAVED}"
        if self.training:
            return "Training. You can go on painting: new strokes count the next time you train."
        if len(self.document.classes) < 2:
            return "Add a class (N) for each kind of thing in the images, the background too."
        if not painted:
            return "Choose a class and paint a stroke on it. Do that for each class, then press Train."
        if self.run is None:
            return "Press Train when each class has a stroke. Strokes are saved as you paint."
        if self.run.revision != self.document.project.labels.revision():
            return "The labels have changed, so the parse and plots are out of date. Press Train."
        if self._parse_is_old and self.parse:
            return "The parse shown is from an earlier model."
        best = self.run.iterations[self.run.best]
        if best.accuracy is None:
            return "Trained. The strokes are too small to hold any out, so there is no accuracy to plot."
        return f"Trained: {best.accuracy:.1%} right on held-out strokes. Paint over mistakes and train again."
