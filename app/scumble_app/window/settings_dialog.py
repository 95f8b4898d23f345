"""The settings of training, in plain words."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLayout,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scumble.errors import ScumbleError
from scumble.settings import CHOICES, LEARNERS, OWNERS, Settings
from scumble_app.window import dialogs
from scumble_app.window.channel_list import ChannelList
from scumble_app.window.widgets import having

QUESTIONS = {
    "structures": "The finest structures are",
    "features": "Features",
    "partial": "Unpainted pixels",
    "learner": "Learner",
    "rule": "Step rule",
    "inference": "Inference",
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
    "discard": "discard: leave them and their links out",
    "scaled": "scaled: a metric that suits strokes",
    "printed": "printed: Algorithm 1 of Zhang et al.",
    "trw": "trw: tree-reweighted propagation",
    "bp": "bp: belief propagation",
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
        self.step, self.cost = (
            QDoubleSpinBox(maximum=1e9, decimals=4, value=x or 0) for x in (settings.step, settings.cost)
        )
        for box in (self.step, self.cost):
            box.setSpecialValueText("the learner's own")
        self.sweeps = QSpinBox(maximum=100, value=settings.sweeps)
        self.warm_start = having(QCheckBox(), checked=settings.warm_start)

        plain, research = QFormLayout(), having(QWidget(), visible=False)
        plain.addRow("Train on", self.channels)
        folded = self._folded = QFormLayout(research)
        for name, question in QUESTIONS.items():
            (plain if name == "structures" else folded).addRow(question, self.choices[name])
        for question, field in {
            "Step": self.step, "Cost of the loss": self.cost, "Sweeps": self.sweeps, "Warm start": self.warm_start,
            "Iterations": self.iterations, "Random seed": self.seed,
        }.items():  # fmt: skip
            folded.addRow(question, field)
        self.choices["learner"].currentIndexChanged.connect(self._show_own_settings)
        self._show_own_settings()
        fold = having(QToolButton(arrowType=Qt.ArrowType.RightArrow), text="Research options", checkable=True)
        fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        fold.toggled.connect(research.setVisible)
        fold.toggled.connect(lambda on: fold.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow))
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.addLayout(plain)
        for widget in (fold, research, dialogs.answer_buttons(self)):
            layout.addWidget(widget)

    def settings(self) -> Settings:
        unchecked = self.channels.unchecked()
        used = tuple(channel for channel in range(self.channels.count()) if unchecked and channel not in unchecked)
        chosen = {name: box.currentData() for name, box in self.choices.items()}
        chosen |= {name: getattr(self, name).value() or None for name in ("iterations", "step", "cost")}
        chosen |= {"seed": self.seed.value(), "sweeps": self.sweeps.value(), "warm_start": self.warm_start.isChecked()}
        own = {name: value for name, value in chosen.items() if chosen["learner"] in OWNERS.get(name, LEARNERS)}
        return Settings(**own, channels=used)

    def accept(self) -> None:
        try:
            self.settings()
        except ScumbleError as error:
            dialogs.tell(self, str(error))
        else:
            super().accept()

    def _show_own_settings(self) -> None:
        for name, owners in OWNERS.items():
            field = self.choices.get(name) or getattr(self, name)
            self._folded.setRowVisible(field, self.choices["learner"].currentData() in owners)


def _choice(name: str, current: str) -> QComboBox:
    box = QComboBox()
    for value in CHOICES[name]:
        box.addItem(WORDS.get(value, value), value)
    box.setCurrentIndex(CHOICES[name].index(current))
    return box
