"""What the window shows before a project is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QListWidget, QPushButton, QVBoxLayout, QWidget

from scumble_app.window.preferences import recent_projects
from scumble_app.window.theme import icon
from scumble_app.window.widgets import having


def start_page(actions: dict[str, QAction], open_project: Callable[[Path], object]) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setSpacing(10)
    widgets: list[QWidget] = [
        QLabel(pixmap=icon("scumble", "").pixmap(88, 88)),
        having(QLabel("Scumble"), objectName="title"),
        QLabel("Paint a few strokes, press Train, get every image parsed."),
    ]
    for name in ("open_demo", "open_images", "open_folder", "open_project"):
        button = having(QPushButton(actions[name].iconText()), objectName=name)
        button.setMinimumSize(240, 34)
        button.clicked.connect(actions[name].trigger)
        widgets.append(button)
    widgets.append(QLabel("You can also drop images, a folder or a project here."))
    if paths := recent_projects():
        recent = having(QListWidget(), objectName="recent", textElideMode=Qt.TextElideMode.ElideMiddle)
        recent.addItems([f"{path.stem}    ({path.parent})" for path in paths])
        recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        recent.setFixedSize(480, (recent.fontMetrics().height() + 8) * len(paths))
        # Queued, because opening a project destroys this list.
        recent.clicked.connect(lambda index: open_project(paths[index.row()]), Qt.ConnectionType.QueuedConnection)
        widgets += [having(QLabel("Recent projects"), objectName="heading"), recent]
    layout.addStretch()
    for widget in widgets:
        layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
    layout.addStretch()
    return page
