"""What the window shows before a project is open."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget

from scumble_app.window.actions import icon


def start_page(actions: dict[str, QAction]) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setSpacing(12)
    title = QLabel("Scumble")
    title.setObjectName("title")
    widgets: list[QWidget] = [
        QLabel(pixmap=icon("scumble").pixmap(96, 96)),
        title,
        QLabel("Paint a few strokes, press Train, get every image parsed."),
    ]
    for name in ("open_demo", "open_images", "open_project"):
        button = QPushButton(actions[name].iconText())
        button.setObjectName(name)
        button.setMinimumSize(240, 36)
        button.clicked.connect(actions[name].trigger)
        widgets.append(button)
    layout.addStretch()
    for widget in [*widgets, QLabel("You can also drop images, a folder or a project here.")]:
        layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
    layout.addStretch()
    return page
