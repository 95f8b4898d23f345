"""The window in which learners are compared: their curves together, and their parses side by side."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from scumble.arrays import Labels
from scumble.display import Picture
from scumble.history import Iteration
from scumble.palette import FIRST
from scumble.settings import RIVALS, Settings
from scumble_app.window.canvas import Canvas, Stage
from scumble_app.window.charts import Chart, pen
from scumble_app.window.pictures import Coat
from scumble_app.window.widgets import having

FIELDS = {"loss": "Each learner's own loss", "accuracy": "Global accuracy", "class_accuracy": "Class-average accuracy"}
USUAL = "adaptive", "subgradient", "one-slack"


class Comparison(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare learners")
        self.learners = {name: having(QCheckBox(name), checked=name in USUAL) for name in RIVALS}
        self.learners["printed"].setToolTip("The adaptive learner as Zhang et al. print it")
        self.axis, self.start, self.stop = QComboBox(), QPushButton("Run"), QPushButton("Stop")
        self.axis.addItems(["against iterations", "against seconds"])
        self.axis.currentIndexChanged.connect(self._draw)
        self.note = QLabel("They learn from the same cues. The project keeps its own model.", wordWrap=True)
        self.histories: dict[str, list[Iteration]] = {}
        self.canvases: dict[str, Canvas] = {}
        self.chart, self._stage, self._grid = Chart(), Stage(), QGridLayout()
        self.chart.setFixedHeight(230)
        self.curves, self._columns = {}, 1
        for column, (field, title) in enumerate(FIELDS.items()):
            plot = self.chart.add(title, 0, column)
            for name, colour in zip(RIVALS, FIRST, strict=True):
                self.curves[name, field] = plot.plot(pen=pen(colour, width=2), antialias=True)
                self.learners[name].setStyleSheet(f"QCheckBox {{ border-bottom: 3px solid {colour}; }}")
        self.chart.dress()

        row = QHBoxLayout()
        for widget in (*self.learners.values(), self.start, self.stop, self.axis):
            row.addWidget(widget)
        column_of_all = QVBoxLayout(self)
        column_of_all.addLayout(row)
        column_of_all.addWidget(self.note)
        column_of_all.addWidget(self.chart)
        column_of_all.addWidget(having(QWidget(), layout=self._grid), 1)
        self.resize(1200, 690)
        self.set_running(False)

    def chosen(self) -> list[str]:
        return [name for name, box in self.learners.items() if box.isChecked()]

    def set_running(self, running: bool) -> None:
        self.start.setEnabled(not running)
        self.stop.setEnabled(running)

    def begin(self, rivals: list[Settings]) -> None:
        self.histories, self.canvases = {}, {}
        while item := self._grid.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        for place in range(len(RIVALS)):
            self._grid.setRowStretch(place, 0)
            self._grid.setColumnStretch(place, 0)
        scored = "; ".join(f"{each.name} on training strokes" for each in rivals if each.raw)
        self.note.setText(
            f"Accuracy is on held-out strokes{'; ' * bool(scored)}{scored}. The parses are not held to the strokes."
        )
        self._columns = len(rivals) + 2 if len(rivals) < 4 else math.ceil((len(rivals) + 2) / 2)
        self.set_running(True)
        self._draw()

    def add_iteration(self, name: str, iteration: Iteration) -> None:
        self.histories.setdefault(name, []).append(iteration)
        self._draw()

    def show_picture(self, picture: Picture) -> None:
        self._stage.viewport.set_shape((picture.shape[0], picture.shape[1]))
        self._stage.show(picture)

    def add_parse(self, title: str, parse: Labels, table: list[int]) -> None:
        row, column = divmod(len(self.canvases), self._columns)
        canvas = self.canvases[title] = Canvas(self._stage)
        canvas.coats = [Coat(parse, table, 0.55)]
        canvas.setMinimumSize(100, 100)
        self._grid.addWidget(QLabel(title, alignment=Qt.AlignmentFlag.AlignCenter), 2 * row, column)
        self._grid.addWidget(canvas, 2 * row + 1, column)
        self._grid.setRowStretch(2 * row + 1, 1)
        self._grid.setColumnStretch(column, 1)

    def _draw(self) -> None:
        for (name, field), curve in self.curves.items():
            known = [each for each in self.histories.get(name, []) if getattr(each, field) is not None]
            places = [each.seconds - known[0].seconds if self.axis.currentIndex() else each.iteration for each in known]
            curve.setData(places, [getattr(each, field) for each in known])
