"""The live plots of a run, over those of earlier runs."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from scumble.arrays import Floats
from scumble.history import Iteration, Run
from scumble.project.runs import KEPT_IN_VIEW
from scumble.settings import Settings
from scumble_app.window.charts import Chart, pen

# Each plot's title, then its curves: the field of Iteration, the name in the legend, the colour.
PLOTS: dict[str, list[tuple[str, str | None, str]]] = {
    "Loss per labelled pixel": [("loss", None, "#e08e00")],
    "Accuracy on {} strokes": [("accuracy", "global", "#3b9fdc"), ("class_accuracy", "class average", "#1fae82")],
    "Step size": [("step", None, "#cc79a7")],
    "Inconsistency per pixel": [("inconsistency", None, "#d55e00")],
}


class Plots(Chart):
    clicked = Signal(int)  # an iteration

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumWidth(290)
        self.setToolTip("Click an iteration to see its parse. Faint curves are earlier runs.")
        self.curves: dict[str, list[Any]] = {}  # by field, the latest run first
        self._cursors = []
        for row, (title, curves) in enumerate(PLOTS.items()):
            plot = self.add(title, row, legend=len(curves) > 1)
            for field, name, colour in curves:
                style = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": colour}
                self.curves[field] = [plot.plot(name=name, pen=pen(colour, width=2), antialias=True, **style)]
                for age in range(1, KEPT_IN_VIEW):
                    faded = QColor(colour)
                    faded.setAlphaF(0.55 / age)
                    self.curves[field].append(plot.plot(pen=pen(faded), antialias=True))
            self._cursors.append(plot.addLine(x=0, pen=pen("#888888", style=Qt.PenStyle.DashLine)))
        self.scene().sigMouseClicked.connect(self._click)
        self.dress()
        self.show_runs([])
        self.mark(None)

    def show_runs(self, runs: list[Run]) -> None:
        """Runs of the other family of learners, or scored on other strokes, are left out: they do not compare."""
        latest = runs[0].settings if runs else Settings()
        histories = [
            r.iterations for r in runs if (r.settings.marginal, r.settings.raw) == (latest.marginal, latest.raw)
        ]
        histories += [[]] * (KEPT_IN_VIEW - len(histories))
        last = max(6, *map(len, histories)) - 1
        for plot, (title, curves) in zip(self.plots, PLOTS.items(), strict=True):
            values = []
            for field, _, _ in curves:
                for curve, iterations in zip(self.curves[field], histories, strict=True):
                    values += _draw(curve, iterations, field)
            plot.setTitle(title.format(latest.scored_on))
            plot.setXRange(0, last)
            plot.getAxis("bottom").setTickSpacing(levels=[(math.ceil(last / 8), 0)])
            if len(curves) > 1:
                plot.setYRange(max(min(values, default=0) - 0.1, 0), 1)
            else:
                plot.setYRange(min([0, *values]), max(values, default=0) or 1)
        self.plots[-1].setVisible(latest.marginal)
        self.plots[-1].setMaximumHeight(10_000 * latest.marginal)
        for place in (-1, -2):
            self.plots[place].setLabel("bottom", "iteration" if (place == -1) == latest.marginal else None)

    def mark(self, iteration: int | None) -> None:
        """Point out the iteration whose parse is on screen."""
        for cursor in self._cursors:
            cursor.setVisible(iteration is not None)
            cursor.setValue(iteration or 0)

    def _click(self, event: Any) -> None:
        for plot in self.plots:
            if plot.isVisible() and plot.sceneBoundingRect().contains(event.scenePos()):
                self.clicked.emit(round(plot.vb.mapSceneToView(event.scenePos()).x()))


class RocPlot(Chart):
    """Each class against the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(250)
        plot = self.add("", 0)
        plot.setRange(xRange=(0, 1), yRange=(0, 1))
        plot.setLabels(bottom="false positive rate", left="true positive rate")
        self.dress()

    def show_curves(self, roc: Sequence[Floats], colours: Sequence[str], scored_on: str) -> None:
        self.plots[0].clear()
        self.plots[0].setTitle(f"ROC on {scored_on} strokes")
        for (false, true), colour in zip(roc, colours, strict=False):
            self.plots[0].plot(false, true, pen=pen(colour, width=2), antialias=True)
        self.setVisible(bool(roc))


def _draw(curve: Any, iterations: list[Iteration], field: str) -> list[float]:
    # Iteration 0 is where the weights start, so no step led there.
    known = [each for each in iterations[field == "step" :] if getattr(each, field) is not None]
    values = [getattr(each, field) for each in known]
    curve.setData([each.iteration for each in known], values)
    return values
