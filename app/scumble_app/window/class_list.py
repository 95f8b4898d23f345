"""The list of classes. The selected one is what the brush paints."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from scumble.project.store import LabelClass
from scumble_app.window.theme import drawing, untinted


class ClassList(QListWidget):
    renamed = Signal(object)  # the LabelClass with its new name

    def __init__(self) -> None:
        super().__init__()
        self._classes: list[LabelClass] = []
        self.setEditTriggers(QListWidget.EditTrigger.DoubleClicked)
        self.setIconSize(QSize(34, 17))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Queued, because the list may be rebuilt in answer, and Qt is still using the item.
        self.itemDelegate().closeEditor.connect(self._edited, Qt.ConnectionType.QueuedConnection)

    def current(self) -> LabelClass | None:
        return self._classes[self.currentRow()] if 0 <= self.currentRow() < len(self._classes) else None

    def choose(self, class_id: int) -> None:
        for row, each in enumerate(self._classes):
            if each.id == class_id:
                self.setCurrentRow(row)

    def set_classes(self, classes: list[LabelClass]) -> None:
        """A class that has just appeared becomes the selected one."""
        if classes == self._classes:
            return
        old_ids = [each.id for each in self._classes]
        new = [row for row, each in enumerate(classes) if each.id not in old_ids]
        row = new[0] if new else min(self.currentRow(), len(classes) - 1)
        self._classes = []
        self.clear()
        self._classes = classes
        for each in classes:
            item = QListWidgetItem(untinted(_swatch(each)), each.name, self)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setCurrentRow(row)

    def rename(self) -> None:
        if self.current():
            self.editItem(self.currentItem())

    def _edited(self) -> None:
        for row, each in enumerate(self._classes):
            name = self.item(row).text().strip()
            self.item(row).setText(each.name)
            if name and name != each.name:
                self.renamed.emit(each._replace(name=name))
                return


def _swatch(entry: LabelClass) -> QPixmap:
    """The class's colour, with marks if it is hidden or locked."""
    swatch, colour = QPixmap(136, 68), QColor(entry.colour)
    swatch.fill(colour)
    ink = "black" if colour.lightnessF() > 0.3 else "white"
    with QPainter(swatch) as painter:
        for place, name in enumerate(["hidden"] * entry.hidden + ["lock"] * entry.locked):
            painter.drawPixmap(QRect(2 + 66 * place, 2, 64, 64), drawing(name, ink))
    return swatch
