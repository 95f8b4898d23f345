"""What every plot of the window has in common."""

from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it uses that binding

pen = pg.mkPen


class Chart(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Plots that the mouse cannot drag away, in the colours of the theme."""

    def __init__(self) -> None:
        self.plots: list[Any] = []
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def add(self, title: str, row: int, column: int = 0, legend: bool = False) -> Any:
        plot = self.addPlot(row, column, enableMenu=False, title=title)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.getAxis("left").setWidth(48)
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
        if legend:
            plot.addLegend(offset=(-4, -4), verSpacing=-8)
        self.plots.append(plot)
        return plot

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.plots:
            self.dress()
        super().changeEvent(event)

    def dress(self) -> None:
        palette = QApplication.palette()
        ink = palette.text().color()
        self.setBackground(palette.base().color())
        for plot in self.plots:
            plot.setTitle(plot.titleLabel.text, color=ink, size="10pt")
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(ink)
            for _, label in plot.legend.items if plot.legend else ():
                label.setText(label.text, color=ink)
