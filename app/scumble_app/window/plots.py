"""The live plots of a run."""

import math

from PySide6.QtWidgets import QWidget

from scumble.history import Iteration

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it uses that binding

# Each plot's title, then its curves: the field of Iteration, the name in the legend, the colour.
PLOTS: dict[str, list[tuple[str, str | None, str]]] = {
    "Loss per labelled pixel": [("loss", None, "#e69f00")],
    "Accuracy on held-out strokes": [("accuracy", "global", "#56b4e9"), ("class_accuracy", "class average", "#4fd1a5")],
    "Step size": [("step", None, "#cc79a7")],
}
INK = "#c8ccd4"


class Plots(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setBackground("#24272c")
        self.setMinimumWidth(290)
        self.curves = {}
        self._plots = []
        for row, (title, curves) in enumerate(PLOTS.items()):
            plot = self.addPlot(row, 0, enableMenu=False)
            plot.setTitle(title, color=INK, size="10pt")
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            plot.showGrid(y=True, alpha=0.15)
            plot.getAxis("left").setWidth(48)
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(INK)
                plot.getAxis(side).enableAutoSIPrefix(False)
            if len(curves) > 1:
                plot.addLegend(offset=(-4, -4), labelTextColor=INK, verSpacing=-8)
            for field, name, colour in curves:
                style = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": colour}
                self.curves[field] = plot.plot(name=name, pen=pg.mkPen(colour, width=2), antialias=True, **style)
            self._plots.append(plot)
        self._plots[-1].setLabel("bottom", "iteration", color=INK)
        self.show_run([])

    def show_run(self, iterations: list[Iteration]) -> None:
        last = max(len(iterations) - 1, 5)
        for plot, curves in zip(self._plots, PLOTS.values(), strict=True):
            values = []
            for field, _, _ in curves:
                # Iteration 0 is where the weights start, so no step led there.
                known = [each for each in iterations[field == "step" :] if getattr(each, field) is not None]
                values += (ys := [getattr(each, field) for each in known])
                self.curves[field].setData([each.iteration for each in known], ys)
            plot.setXRange(0, last)
            plot.getAxis("bottom").setTickSpacing(levels=[(math.ceil(last / 8), 0)])
            if len(curves) > 1:
                plot.setYRange(max(min(values, default=0) - 0.1, 0), 1)
            else:
                plot.setYRange(0, max(values, default=0) or 1)
