"""The widgets round an open project, and where they sit."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDockWidget,
    QLabel,
    QMainWindow,
    QProgressBar,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QTabWidget,
    QToolBar,
    QWidget,
)

from scumble_app.window import preferences
from scumble_app.window.actions import LAYERS
from scumble_app.window.canvas import Canvas, Stage
from scumble_app.window.class_list import ClassList
from scumble_app.window.display_panel import DisplayPanel
from scumble_app.window.figures import ScoresPanel, WeightsPanel
from scumble_app.window.image_list import ImageRows, image_view
from scumble_app.window.plane_sliders import PlaneSliders
from scumble_app.window.plots import Plots
from scumble_app.window.widgets import having

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
ACROSS, DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class LayerView(QWidget):
    """A canvas under the choice of its layer."""

    def __init__(self, stage: Stage, layer: str) -> None:
        super().__init__()
        self.canvas, self.legend = Canvas(stage), _line()
        self.choice = having(QComboBox(), focusPolicy=Qt.FocusPolicy.NoFocus, toolTip="The layer over the image")
        for name, (text, _) in LAYERS.items():
            self.choice.addItem(text, name)
        self.choose(layer)
        header = _packed(QWidget(), ACROSS, (self.choice, 0), (self.legend, 1), gap=4)
        _packed(self, DOWN, (header, 0), (self.canvas, 1))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # so that two are equally wide

    def layer(self) -> str:
        return str(self.choice.currentData())

    def choose(self, layer: str) -> None:
        self.choice.setCurrentIndex(self.choice.findData(layer))


class Panels(QMainWindow):
    def __init__(self, actions: dict[str, QAction], rows: ImageRows) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._actions = actions
        self.stage = Stage()
        self.views = LayerView(self.stage, "crf"), LayerView(self.stage, "unary")
        self.classes, self.images, self.planes = ClassList(), image_view(rows), PlaneSliders()
        self.plots, self.scores, self.weights, self.display = Plots(), ScoresPanel(), WeightsPanel(), DisplayPanel()
        self.brush_width = having(
            QSpinBox(minimum=1, maximum=500, value=7, suffix=" px"), toolTip="Brush size ([ and ])"
        )
        self.brush_width.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.opacity = having(QSlider(Qt.Orientation.Horizontal), toolTip="Opacity of the overlay")
        self.opacity.setMaximum(100)
        self.opacity.setValue(45)
        self.opacity.setFixedWidth(90)
        self.opacity.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.notice = having(
            QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True), objectName="notice", visible=False
        )
        self.status, self.readout, self.progress = _line(), QLabel(textFormat=Qt.TextFormat.PlainText), QProgressBar()
        self.progress.setFixedWidth(260)

        pair = _packed(QWidget(), ACROSS, *((view, 1) for view in self.views))
        self.setCentralWidget(_packed(QWidget(), DOWN, (self.notice, 0), (pair, 1), (self.planes, 0)))
        pair.setMinimumWidth(420)
        self._add_tools()
        self._add_docks()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.readout)
        self.statusBar().addPermanentWidget(self.progress)
        self.progress.hide()
        self._usual_layout = self.saveState()
        self.restoreState(preferences.layout("panels"))

    def reset_layout(self) -> None:
        self.restoreState(self._usual_layout)

    def remember_layout(self) -> None:
        preferences.remember("panels", self.saveState())

    def show_progress(self, stage: str, done: int, total: int) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.progress.setFormat(f"{stage}: %p%")
        self.progress.show()

    def show_notice(self, message: str) -> None:
        self.notice.setText(message)
        self.notice.setVisible(bool(message))

    def _add_tools(self) -> None:
        tools = self._toolbar(
            "train", "stop", "live", None, "brush", "smart_brush", "eraser", "fill", "polygon", "accept", "picker",
            self.brush_width, None, "undo", "redo", None, "show_parse", self.opacity, "show_labels", "outline",
            "side_by_side", None, "advise", "settings", "export_parses",
        )  # fmt: skip
        tools.setObjectName("tools")
        for name in ("train", "stop", "live", "advise", "settings"):
            tools.widgetForAction(self._actions[name]).setProperty(
                "toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            )
        tools.widgetForAction(self._actions["train"]).setObjectName("train")
        self.addToolBar(tools)

    def _add_docks(self) -> None:
        image_tools = self._toolbar("add_images", "test_image", "remove_image")
        verbs = "add", "rename", "recolour", "hide", "lock", "merge", "delete"
        class_tools = self._toolbar(*(f"{verb}_class" for verb in verbs))
        self.images.setMinimumWidth(250)
        left = [
            self._dock("Images", LEFT, _packed(QWidget(), DOWN, (self.images, 1), (image_tools, 0))),
            self._dock("Classes", LEFT, _packed(QWidget(), DOWN, (self.classes, 1), (class_tools, 0))),
        ]
        self.resizeDocks(left, [3, 2], Qt.Orientation.Vertical)
        pages: dict[str, QWidget] = {
            "Training": self.plots,
            "Scores": self.scores,
            "Weights": self.weights,
            "Display": self.display,
        }
        first, *others = [self._dock(title, RIGHT, page) for title, page in pages.items()]
        for dock in others:
            self.tabifyDockWidget(first, dock)
        self.setTabPosition(RIGHT, QTabWidget.TabPosition.North)
        first.raise_()
        self.resizeDocks([left[0], first], [250, 320], Qt.Orientation.Horizontal)

    def _toolbar(self, *items: str | QWidget | None) -> QToolBar:
        bar = QToolBar(movable=False, iconSize=QSize(18, 18))
        for item in items:
            if isinstance(item, str):
                bar.addAction(self._actions[item])
            else:
                bar.addSeparator() if item is None else bar.addWidget(item)
        return bar

    def _dock(self, title: str, area: Qt.DockWidgetArea, content: QWidget) -> QDockWidget:
        dock = having(QDockWidget(title), objectName=title)
        dock.setFeatures(dock.features() & ~QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        return dock


def _line() -> QLabel:
    """A label whose text never widens the window."""
    return having(QLabel(textFormat=Qt.TextFormat.PlainText), minimumWidth=1)


def _packed(box: QWidget, direction: QBoxLayout.Direction, *parts: tuple[QWidget, int], gap: int = 0) -> QWidget:
    layout = QBoxLayout(direction, box)
    layout.setContentsMargins(gap, gap, gap, gap)
    layout.setSpacing(2 * gap or 1)
    for widget, stretch in parts:
        layout.addWidget(widget, stretch)
    return box
