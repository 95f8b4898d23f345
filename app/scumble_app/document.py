"""An open project with its undo history. It knows nothing of Qt."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scumble.arrays import Labels
from scumble.errors import ScumbleError
from scumble.project.catalogue import ImageEntry
from scumble.project.labels import Change
from scumble.project.store import LabelClass, Project
from scumble_app.brush import Point, Stroke


class Edit(NamedTuple):
    """One step of the history: labels that change, and classes that take a new form or go (None)."""

    changes: list[Change]
    classes: dict[int, LabelClass | None]


class Document:
    """Edits take effect in memory and are then saved. One that cannot be saved waits in `unsaved`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.images = project.images.all()
        self.classes = {each.id: each for each in project.classes()}
        self.image: ImageEntry | None = None
        self.labels: Labels = np.empty((0, 0), np.uint8)
        self.unsaved: list[Edit] = []
        self.undoable: list[Edit] = []
        self.redoable: list[Edit] = []
        self._stroke: Stroke | None = None

    def select(self, image: ImageEntry) -> None:
        self.image, self.labels = image, self._read(image)

    def begin_stroke(self, value: int, width: float) -> None:
        if self.image:
            self._stroke = Stroke(self.image, self.labels, value, width)

    def extend_stroke(self, point: Point) -> None:
        if self._stroke:
            self._stroke.extend(point)

    def end_stroke(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke and (changes := stroke.lift()):
            self._do(Edit(changes, {}))

    def add_class(self) -> LabelClass:
        entry = self.project.new_class(taken=self.classes)
        self.change_class(entry)
        return entry

    def change_class(self, entry: LabelClass) -> None:
        self._do(Edit([], {entry.id: entry}))

    def delete_class(self, class_id: int) -> None:
        self.save()  # its strokes are looked up in the file
        painted = self.project.labels.painted()
        changes = [
            c
            for i in self.project.images.all(removed_too=True)
            if i.id in painted
            for c in self.project.labels.erasure(i, class_id)
        ]
        self._do(Edit(changes, {class_id: None}))

    def undo(self) -> None:
        self._replay(self.undoable, self.redoable)

    def redo(self) -> None:
        self._replay(self.redoable, self.undoable)

    def save(self) -> None:
        """Write what is unsaved, in one transaction."""
        if not self.unsaved:
            return
        with self.project.database.transaction():
            for changes, classes in self.unsaved:
                for change in changes:
                    self.project.labels.apply(change)
                for class_id, entry in classes.items():
                    self.project.put_class(entry) if entry else self.project.drop_class(class_id)
            # Another window may have deleted a class that was painted here since.
            used = {int(k) for edit in self.unsaved for change in edit.changes for k in np.unique(change.values)}
            for class_id in (used & set(self.classes)) - {each.id for each in self.project.classes()}:
                self.project.put_class(self.classes[class_id])
        self.unsaved.clear()

    def save_as(self, path: Path) -> None:
        """Carry on in a copy of the project, unsaved edits included. The old one is the caller's to close."""
        old, self.project = self.project, Project.create(path, self.project)
        try:
            self.save()
        except ScumbleError:
            self.project.close()
            self.project = old
            raise

    def _do(self, edit: Edit) -> None:
        self.end_stroke()
        self.redoable.clear()
        self._replay([edit], self.undoable)

    def _replay(self, source: list[Edit], target: list[Edit]) -> None:
        self.end_stroke()
        if not source:
            return
        edit = source.pop()
        inverse = Edit([], {class_id: self.classes.get(class_id) for class_id in edit.classes})
        for image, changes in groupby(edit.changes, lambda change: change.image):
            labels = self.labels if self.image and image.id == self.image.id else self._read(image)
            inverse.changes.extend(change.apply_to(labels) for change in changes)
        self.classes = {k: entry for k, entry in sorted({**self.classes, **edit.classes}.items()) if entry}
        target.append(inverse)
        self.unsaved.append(edit)
        self.save()

    def _read(self, image: ImageEntry) -> Labels:
        labels = self.project.labels.read(image)
        for change in (change for edit in self.unsaved for change in edit.changes if change.image.id == image.id):
            change.apply_to(labels)
        return labels
