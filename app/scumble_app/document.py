"""An open project with its undo history. It knows nothing of Qt."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scumble.arrays import UNPAINTED, Labels, Mask
from scumble.errors import ScumbleError
from scumble.project.catalogue import ImageEntry
from scumble.project.labels import Change, LabelStore
from scumble.project.store import LabelClass, Project
from scumble.scores import present
from scumble.tiling import Box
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
        self.classes: dict[int, LabelClass] = {}
        self.find_classes()
        self.image: ImageEntry | None = None
        self.labels: Labels = np.empty((0, 0), np.uint8)
        self.unsaved: list[Edit] = []
        self.undoable: list[Edit] = []
        self.redoable: list[Edit] = []
        self._stroke: Stroke | None = None

    def find_classes(self) -> None:
        """Take in the classes that an import has added to the file."""
        self.classes = dict(sorted(({each.id: each for each in self.project.classes()} | self.classes).items()))

    def select(self, image: ImageEntry) -> None:
        self.image, self.labels = image, self._read(image)

    def begin_stroke(self, value: int, width: float = 1) -> None:
        if self.image:
            self._stroke = Stroke(self.image, self.labels, value, width, self.protected())

    def extend_stroke(self, point: Point) -> None:
        if self._stroke:
            self._stroke.extend(point)

    def cover(self, box: Box, mask: Mask) -> None:
        if self._stroke:
            self._stroke.cover(box, mask)

    def accept(self, parse: Labels, box: Box, mask: Mask | bool = True) -> None:
        """Take a part of the parse as labels, where nothing is painted yet."""
        if self.image is None:
            return
        allowed = np.zeros(256, bool)
        allowed[list(set(self.classes) - self.protected())] = True
        values = parse[box.slices]
        taken = allowed[values] & (self.labels[box.slices] == UNPAINTED) & mask
        if taken.any():
            self._do(Edit([Change(self.image, box, taken, values[taken])], {}))

    def protected(self) -> set[int]:
        """Hidden classes too: nobody means to change what they cannot see."""
        return {each.id for each in self.classes.values() if each.locked or each.hidden}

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

    def delete_class(self, class_id: int, heir: int = UNPAINTED) -> None:
        """Its strokes and truth go too, or pass to the class `heir`, which merges the two."""
        if locked := [each.name for each in self.classes.values() if each.id in (class_id, heir) and each.locked]:
            raise ScumbleError(f"{locked[0]} is locked. Unlock it first.")
        self.save()  # its strokes are looked up in the file
        images = {image.id: image for image in self.project.images.all(removed_too=True)}
        changes = [
            change
            for store in (self.project.labels, self.project.truth)
            for image_id in store.painted()
            for change in store.replacement(images[image_id], class_id, heir)
        ]
        self._do(Edit(changes, {class_id: None}))

    def take(self, edit: Edit) -> None:
        """Make an edit that was prepared while the user went on working. What they made meanwhile stays."""
        if edit.classes.keys() & self.classes.keys():
            raise ScumbleError("A class was added during the import. Nothing was changed: import again.")
        self.end_stroke()
        changes = []
        for change in edit.changes:
            free = self._read(change.image)[change.box.slices] == UNPAINTED
            changes.append(change._replace(mask=change.mask & free, values=change.values[free[change.mask]]))
        self._do(edit._replace(changes=changes))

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
                    self._store(change.layer).apply(change)
                for class_id, entry in classes.items():
                    self.project.put_class(entry) if entry else self.project.drop_class(class_id)
            # Another window may have deleted a class that was painted here since.
            used = {k for edit in self.unsaved for change in edit.changes for k in present(change.values)}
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
        for (image, layer), changes in groupby(edit.changes, lambda change: (change.image, change.layer)):
            on_screen = self.image and image.id == self.image.id and layer == "labels"
            labels = self.labels if on_screen else self._read(image, layer)
            inverse.changes.extend(change.apply_to(labels) for change in changes)
        self.classes = {k: entry for k, entry in sorted({**self.classes, **edit.classes}.items()) if entry}
        target.append(inverse)
        self.unsaved.append(edit)
        self.save()

    def _store(self, layer: str) -> LabelStore:
        return self.project.labels if layer == "labels" else self.project.truth

    def _read(self, image: ImageEntry, layer: str = "labels") -> Labels:
        labels = self._store(layer).read(image)
        for change in (change for edit in self.unsaved for change in edit.changes):
            if (change.image.id, change.layer) == (image.id, layer):
                change.apply_to(labels)
        return labels
