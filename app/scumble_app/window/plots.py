"""The live plots of a run, over those of earlier runs."""

import math
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from scumble.history import Iteration, Run

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it uses that binding

# Each plot's title, then its curves: the field of Iteration, the name in the legend, the colour.
PLOTS: dict[str, list[tuple[str, str | None, str]]] = {
    "Loss per labelled pixel": [("loss", None, "#e08e00")],
    "Accuracy on held-out strokes": [("accuracy", "global", "#3b9fdc"), ("class_accuracy", "class average", "#1fae82")],
    "Step size": [("step", None, "#cc79a7")],
}
RUNS = 4  # shown together; the earlier ones are fainter


class Plots(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    clicked = Signal(int)  # an iteration

    def __init__(self) -> None:
        self._plots: dict[str, Any] = {}
        super().__init__()
        self.setMinimumWidth(290)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip("Click an iteration to see its parse. Faint curves are earlier runs.")
        self.curves: dict[str, list[Any]] = {}  # by field, the latest run first
        self._cursors = []
        for row, (title, curves) in enumerate(PLOTS.items()):
            plot = self._plots[title] = self.addPlot(row, 0, enableMenu=False)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.getAxis("left").setWidth(48)
            for side in ("left", "bottom"):
                plot.getAxis(side).enableAutoSIPrefix(False)
            if len(curves) > 1:
                plot.addLegend(offset=(-4, -4), verSpacing=-8)
            for field, name, colour in curves:
                style = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": colour}
                self.curves[field] = [plot.plot(name=name, pen=pg.mkPen(colour, width=2), antialias=True, **style)]
                for age in range(1, RUNS):
                    faded = QColor(colour)
                    faded.setAlphaF(0.55 / age)
                    self.curves[field].append(plot.plot(pen=pg.mkPen(faded), antialias=True))
            self._cursors.append(plot.addLine(x=0, pen=pg.mkPen("#888888", style=Qt.PenStyle.DashLine)))
        self.scene().sigMouseClicked.connect(self._click)
        self._dress()
        self.show_runs([])
        self.mark(None)

    def show_runs(self, runs: list[Run]) -> None:
        histories = [run.iterations for run in runs] + [[]] * (RUNS - len(runs))
        last = max(6, *map(len, histories)) - 1
        for title, curves in PLOTS.items():
            plot, values = self._plots[title], []
            for field, _, _ in curves:
                for curve, iterations in zip(self.curves[field], histories, strict=True):
                    values += _draw(curve, iterations, field)
            plot.setXRange(0, last)
            plot.getAxis("bottom").setTickSpacing(levels=[(math.ceil(last / 8), 0)])
            if len(curves) > 1:
                plot.setYRange(max(min(values, default=0) - 0.1, 0), 1)
            else:
                plot.setYRange(0, max(values, default=0) or 1)

    def mark(self, iteration: int | None) -> None:
        """Point out the iteration whose parse is on screen."""
        for cursor in self._cursors:
            cursor.setVisible(iteration is not None)
            cursor.setValue(iteration or 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._plots:
            self._dress()
        super().changeEvent(event)

    def _dress(self) -> None:
        palette = QApplication.palette()
        ink = palette.text().color()
        self.setBackground(palette.base().color())
        for title, plot in self._plots.items():
            plot.setTitle(title, color=ink, size="10pt")
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(ink)
            for _, label in plot.legend.items if plot.legend else ():
                label.setText(label.text, color=ink)
        plot.setLabel("bottom", "iteration", color=ink.name())

    def _click(self, event: Any) -> None:
        for plot in self._plots.values():
            if plot.sceneBoundingRect().contains(event.scenePos()):
                self.clicked.emit(round(plot.vb.mapSceneToView(event.scenePos()).x()))


def _draw(curve: Any, iterations: list[Iteration], field: str) -> list[float]:
    # Iteration 0 is where the weights start, so no step led there.
    known = [each for each in iterations[field == "step" :] if getattr(each, field) is not None]
    values = [getattr(each, field) for each in known]
    curve.setData([each.iteration for each in known], values)
    return values
