"""Adding, changing and removing classes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from scumble.project.store import LabelClass
from scumble_app.window import dialogs

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace


class Classing(QObject):
    rechosen = Signal()  # the class

    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels = space, space.document, space.panels
        self._panels.classes.renamed.connect(lambda entry: space.edit(self._document.change_class, entry))
        self._panels.classes.currentRowChanged.connect(self._class_chosen)
        space.changed.connect(self._refresh)

    def commands(self) -> "Commands":
        document = self._document
        return {
            "add_class": lambda: self._space.edit(document.add_class),
            "rename_class": self._panels.classes.rename,
            "recolour_class": lambda: self._with_class(self._recolour),
            "hide_class": lambda: self._with_class(lambda c: document.change_class(c._replace(hidden=not c.hidden))),
            "lock_class": lambda: self._with_class(lambda c: document.change_class(c._replace(locked=not c.locked))),
            "merge_class": lambda: self._with_class(self._merge),
            "delete_class": lambda: self._with_class(lambda entry: document.delete_class(entry.id)),
        }

    def _class_chosen(self) -> None:
        entry = self._panels.classes.current()
        self._space.action["hide_class"].setChecked(bool(entry and entry.hidden))
        self._space.action["lock_class"].setChecked(bool(entry and entry.locked))
        self.rechosen.emit()

    def _with_class(self, change: Callable[[LabelClass], None]) -> None:
        self._space.painting.lift()
        if entry := self._panels.classes.current():
            self._space.edit(change, entry)

    def _recolour(self, entry: LabelClass) -> None:
        colour = QColorDialog.getColor(QColor(entry.colour), self._panels)
        if colour.isValid():
            self._document.change_class(entry._replace(colour=colour.name()))

    def _merge(self, entry: LabelClass) -> None:
        others = [other for other in self._document.classes.values() if other.id != entry.id]
        heir = dialogs.choose_one(self._panels, "Merge the chosen class into:", [other.name for other in others])
        if heir is not None:
            self._document.delete_class(entry.id, others[heir].id)
            self._space.browsing.rescore()

    def _refresh(self) -> None:
        classes = self._document.classes
        self._panels.classes.set_classes(list(classes.values()))
        self._class_chosen()
        verbs = "rename", "recolour", "hide", "lock", "delete"
        self._space.enable(merge_class=len(classes) > 1, **{f"{verb}_class": classes for verb in verbs})
