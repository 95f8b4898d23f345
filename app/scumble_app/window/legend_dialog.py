"""Shows what each value of grey or colour masks will become, before they are imported."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QLabel, QScrollArea, QVBoxLayout, QWidget

from scumble.arrays import UNPAINTED
from scumble.files.legend import Legend, spell
from scumble.files.masks import COLOUR
from scumble.project.store import LabelClass
from scumble_app.window.dialogs import answer_buttons


class LegendDialog(QDialog):
    def __init__(self, parent: QWidget, values: Sequence[int], classes: Mapping[int, LabelClass]) -> None:
        super().__init__(parent)
        self.setWindowTitle("What the masks mean")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        page, self.choices = QWidget(), dict[int, QComboBox]()
        grid, as_ids = QGridLayout(page), max(values) <= UNPAINTED
        for row, value in enumerate(values):
            swatch, box = QPixmap(34, 17), self.choices.setdefault(value, QComboBox())
            swatch.fill(QColor(spell(value)) if value >= COLOUR else QColor(*[min(value, 255)] * 3))
            box.addItem("Unpainted", UNPAINTED)
            for entry in classes.values():
                box.addItem(entry.name, entry.id)
            free = as_ids and value != UNPAINTED and value not in classes
            box.addItem("A new class", value if free else f"Class {spell(value)}")
            box.setCurrentIndex(box.findData(value) if as_ids else box.count() - 1)
            for column, widget in enumerate((QLabel(pixmap=swatch), QLabel(spell(value)), box)):
                grid.addWidget(widget, row, column)
        grid.setColumnStretch(2, 1)
        scroll, layout = QScrollArea(widgetResizable=True), QVBoxLayout(self)
        scroll.setWidget(page)
        layout.addWidget(QLabel("In masks from ilastik and napari, 0 is unpainted. In those from Weka, it is a class."))
        layout.addWidget(scroll)
        layout.addWidget(answer_buttons(self))

    def legend(self) -> Legend:
        return {value: box.currentData() for value, box in self.choices.items()}
