"""Contrast, gamma and channels, for the screen only."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLabel, QPushButton, QSlider, QWidget

from scumble.display import Display
from scumble_app.window.channel_list import ChannelList
from scumble_app.window.widgets import having

# Each slider's least, usual and greatest value, in hundredths. Gamma's are powers of 2.
SLIDERS = {"Black": (-25, 0, 95), "White": (2, 100, 200), "Gamma": (-200, 0, 200)}


class DisplayPanel(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        form = QFormLayout(self)
        form.addRow(QLabel("These change what you see, not what the model learns.", wordWrap=True))
        self.sliders = {}
        for name, (least, usual, greatest) in SLIDERS.items():
            slider = self.sliders[name] = having(QSlider(Qt.Orientation.Horizontal), focusPolicy=Qt.FocusPolicy.NoFocus)
            slider.setRange(least, greatest)
            slider.setValue(usual)
            slider.valueChanged.connect(self.changed)
            form.addRow(name, slider)
        self.channels = ChannelList()
        self.channels.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.channels.changed.connect(self.changed)
        reset = having(QPushButton("Reset"), focusPolicy=Qt.FocusPolicy.NoFocus)
        reset.clicked.connect(self._reset)
        form.addRow(reset)
        form.addRow(self.channels)

    def display(self) -> Display:
        black, white, gamma = (slider.value() / 100 for slider in self.sliders.values())
        return Display(black, white, 2**gamma, self.channels.unchecked())

    def set_channels(self, count: int) -> None:
        if count != self.channels.count():
            self.channels.show_channels(count, ())

    def _reset(self) -> None:
        self.channels.show_channels(self.channels.count(), ())
        for name, slider in self.sliders.items():
            slider.setValue(SLIDERS[name][1])
        self.changed.emit()
