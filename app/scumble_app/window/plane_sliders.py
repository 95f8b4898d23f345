"""One slider for each axis of a stack."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QWidget

from scumble_app.window.widgets import having

MOST_AXES = 4


class PlaneSliders(QWidget):
    chosen = Signal(int)  # a plane

    def __init__(self) -> None:
        super().__init__()
        having(self, visible=False)
        self.axes: list[tuple[str, int]] = []
        self.sliders, self._labels = [], []
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 3, 8, 3)
        for _ in range(MOST_AXES):
            self._labels.append(label := having(QLabel(), minimumWidth=80))
            self.sliders.append(
                slider := having(QSlider(Qt.Orientation.Horizontal), focusPolicy=Qt.FocusPolicy.NoFocus)
            )
            slider.setPageStep(1)
            slider.valueChanged.connect(self._moved)
            row.addWidget(label)
            row.addWidget(slider, 1)

    def show_plane(self, axes: list[tuple[str, int]], plane: int) -> None:
        self.axes = axes if len(axes) <= MOST_AXES else [("Plane", int(np.prod([size for _, size in axes])))]
        self.setVisible(bool(axes))
        for index, (label, slider) in enumerate(zip(self._labels, self.sliders, strict=True)):
            for widget in (label, slider):
                widget.setVisible(index < len(self.axes))
            if index < len(self.axes):
                (name, size), place = self.axes[index], int(np.unravel_index(plane, self._sizes())[index])
                label.setText(f"{name} {place + 1}/{size}")
                with QSignalBlocker(slider):
                    slider.setRange(0, size - 1)
                    slider.setValue(place)

    def _sizes(self) -> list[int]:
        return [size for _, size in self.axes]

    def _moved(self) -> None:
        places = [slider.value() for slider in self.sliders[: len(self.axes)]]
        self.chosen.emit(int(np.ravel_multi_index(places, self._sizes())))
