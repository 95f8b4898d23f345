"""The widgets round an open project, and where they sit."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QDockWidget,
    QLabel,
    QMainWindow,
    QProgressBar,
    QSlider,
    QSpinBox,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from scumble_app.window.canvas import Canvas
from scumble_app.window.class_list import ClassList
from scumble_app.window.image_list import ImageRows, image_view
from scumble_app.window.plots import Plots

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class Panels(QMainWindow):
    def __init__(self, actions: dict[str, QAction], rows: ImageRows) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._actions = actions
        self.canvas, self.classes, self.images, self.plots = Canvas(), ClassList(), image_view(rows), Plots()
        self.brush_width = QSpinBox(minimum=1, maximum=500, value=self.canvas.brush_width, suffix=" px")
        self.brush_width.setToolTip("Brush size ([ and ])")
        self.brush_width.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(round(100 * self.canvas.opacity))
        self.opacity.setToolTip("Opacity of the parse")
        self.opacity.setFixedWidth(110)
        self.opacity.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.status = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.status.setMinimumWidth(1)  # or a long hint would widen the window
        self.notice = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.notice.setObjectName("notice")
        self.notice.hide()
        self.progress = QProgressBar()
        self.progress.setFixedWidth(300)

        tools = self._toolbar(
            "train", "stop", None, "brush", "eraser", self.brush_width, None, "undo", "redo", None,
            "show_parse", self.opacity, "show_unary", "show_crf",
        )  # fmt: skip
        tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.widgetForAction(actions["train"]).setObjectName("train")
        self.addToolBar(tools)
        self.setCentralWidget(_column(self.notice, self.canvas))
        class_tools = self._toolbar("add_class", "rename_class", "recolour_class", "delete_class")
        docks = [
            self._dock("Images", LEFT, _column(self.images, self._toolbar("add_images", "remove_image"))),
            self._dock("Classes", LEFT, _column(self.classes, class_tools)),
            self._dock("Training", RIGHT, self.plots),
        ]
        self.images.setMinimumWidth(250)
        self.resizeDocks(docks[:2], [3, 2], Qt.Orientation.Vertical)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.progress)
        self.progress.hide()

    def show_progress(self, stage: str, done: int, total: int) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.progress.setFormat(f"{stage}: %p%")
        self.progress.show()

    def show_notice(self, message: str) -> None:
        self.notice.setText(message)
        self.notice.setVisible(bool(message))

    def _toolbar(self, *items: str | QWidget | None) -> QToolBar:
        bar = QToolBar(movable=False, iconSize=QSize(18, 18))
        for item in items:
            if isinstance(item, str):
                bar.addAction(self._actions[item])
            else:
                bar.addSeparator() if item is None else bar.addWidget(item)
        return bar

    def _dock(self, title: str, area: Qt.DockWidgetArea, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, features=QDockWidget.DockWidgetFeature.DockWidgetMovable)
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        return dock


def _column(*widgets: QWidget) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget, 0 if isinstance(widget, QLabel | QToolBar) else 1)
    return column
