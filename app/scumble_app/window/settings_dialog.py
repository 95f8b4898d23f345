"""The settings of training, in plain words."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scumble.settings import CHOICES, Settings
from scumble_app.window.channel_list import ChannelList
from scumble_app.window.widgets import having

QUESTIONS = {
    "structures": "The finest structures are",
    "features": "Features",
    "learner": "Learner",
    "partial": "Unpainted pixels",
}
WORDS = {
    "small": "small: under 5 pixels wide (slower)",
    "medium": "medium: 5 to 50 pixels wide (suits most images)",
    "large": "large: 50 to 200 pixels wide (faster)",
    "huge": "huge: over 200 pixels wide (fastest)",
    "auto": "auto: filters and the deep network",
    "filters": "filters: faster, usually less accurate",
    "grown": "grown: spread the strokes over their regions",
    "predicted": "predicted: fill in with the model's own guess",
}


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, settings: Settings, channels: int) -> None:
        super().__init__(parent)
        having(self, windowTitle="Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.channels = ChannelList()
        self.channels.show_channels(channels, set(range(channels)) - set(settings.channels or range(channels)))
        self.choices = {name: _choice(name, getattr(settings, name)) for name in QUESTIONS}
        self.iterations = QSpinBox(maximum=10_000, value=settings.iterations or 0)
        self.iterations.setSpecialValueText("until the loss is flat")
        self.seed = QSpinBox(maximum=1_000_000, value=settings.seed)

        plain, research = QFormLayout(), having(QWidget(), visible=False)
        plain.addRow("Train on", self.channels)
        folded = QFormLayout(research)
        for name, question in QUESTIONS.items():
            (plain if name == "structures" else folded).addRow(question, self.choices[name])
        folded.addRow("Iterations", self.iterations)
        folded.addRow("Random seed", self.seed)
        fold = having(QToolButton(arrowType=Qt.ArrowType.RightArrow), text="Research options", checkable=True)
        fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        fold.toggled.connect(research.setVisible)
        fold.toggled.connect(lambda on: fold.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.addLayout(plain)
        for widget in (fold, research, buttons):
            layout.addWidget(widget)

    def settings(self) -> Settings:
        unchecked = self.channels.unchecked()
        used = tuple(channel for channel in range(self.channels.count()) if unchecked and channel not in unchecked)
        chosen = {name: box.currentData() for name, box in self.choices.items()}
        return Settings(**chosen, iterations=self.iterations.value() or None, seed=self.seed.value(), channels=used)


def _choice(name: str, current: str) -> QComboBox:
    box = QComboBox()
    for value in CHOICES[name]:
        box.addItem(WORDS.get(value, value), value)
    box.setCurrentIndex(CHOICES[name].index(current))
    return box
