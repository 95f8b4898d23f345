"""The canvas: an image under its coats, and the mouse that zooms, pans and works the tools."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from scumble.display import Picture
from scumble.tiling import Box
from scumble_app.brush import Point
from scumble_app.window.pictures import Coat, draw
from scumble_app.window.viewport import ZOOM_STEP, Viewport

POLYGON_KEYS = Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Backspace


class Stage(QObject):
    """What the canvases have in common. Points are (y, x) in image pixels."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)
    released = Signal()
    double_clicked = Signal()
    hovered = Signal()
    keyed = Signal(int)  # one of POLYGON_KEYS, while there are corners
    changed = Signal()
    touched = Signal(QRectF)

    def __init__(self) -> None:
        super().__init__()
        self.viewport = Viewport()
        self.picture: Picture | None = None
        self.message = ""
        self.pointer: QPointF | None = None
        self.brush_width = 0.0  # of the outline; none for tools that have no brush
        self.corners: list[Point] = []  # of an unfinished polygon
        self.mark: Box | None = None
        self.viewport.moved.connect(self.changed)

    def show(self, picture: Picture | None, message: str = "") -> None:
        self.picture, self.message = picture, message
        self.changed.emit()

    def touch(self, box: Box) -> None:
        self.touched.emit(self.viewport.rect_of(box))


class Canvas(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage
        self.coats: list[Coat] = []
        self._pressing = self._space = False
        self._grip: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(200, 200)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        stage.changed.connect(self.update)
        stage.touched.connect(self._redraw)

    def paintEvent(self, event: QPaintEvent) -> None:
        stage = self.stage
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self.palette().shadow())
            if stage.picture is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 24, -24, -24), flags, stage.message)
                return
            draw(painter, event.rect(), stage.viewport, stage.picture, self.coats)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            guides = self._guides()
            for colour, width in (("black", 3), ("white", 1)):  # visible on any image
                painter.strokePath(guides, QPen(QColor(colour), width))

    def _guides(self) -> QPainterPath:
        stage, viewport, path = self.stage, self.stage.viewport, QPainterPath()
        if stage.pointer is not None and not self._space:
            path.addEllipse(stage.pointer, *[stage.brush_width * viewport.zoom / 2] * 2)
            if not self.underMouse():
                path.addRect(QRectF(stage.pointer, stage.pointer).adjusted(-1, -1, 1, 1))
        if corners := [viewport.to_canvas(*corner) for corner in stage.corners]:
            path.addEllipse(corners[0], 4, 4)
            path.addPolygon(QPolygonF(corners + ([] if stage.pointer is None else [stage.pointer])))
        if stage.mark:
            path.addRoundedRect(viewport.rect_of(stage.mark), 6, 6)
        return path

    def _redraw(self, rect: QRectF) -> None:
        self.update(rect.adjusted(-4, -4, 4, 4).intersected(QRectF(self.rect())).toAlignedRect())

    def resizeEvent(self, event: QEvent) -> None:
        if self.isVisible():  # the viewport is shared, and a hidden canvas has no real size
            self.stage.viewport.set_size(self.size())

    def showEvent(self, event: QEvent) -> None:
        self.resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.stage.picture is not None:
            self.stage.viewport.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._pressing or self.stage.picture is None:
            return
        if event.button() != Qt.MouseButton.LeftButton or self._space:
            self._grip = event.position() - self.stage.viewport.origin
        else:
            self._pressing = True
            self.stage.pressed.emit(*self.stage.viewport.to_image(event.position()))
            self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.stage.double_clicked.emit() if self.stage.corners else self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        stage, position = self.stage, event.position()
        if self._grip is not None:
            stage.viewport.pan_to(position - self._grip)
        elif self._pressing:
            stage.dragged.emit(*stage.viewport.to_image(position))
        reach = (stage.brush_width / 2 + 2) * stage.viewport.zoom
        swept = QRectF(position, position if stage.pointer is None else stage.pointer).normalized()
        stage.changed.emit() if stage.corners else stage.touched.emit(swept.adjusted(-reach, -reach, reach, reach))
        stage.pointer = position
        stage.hovered.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        if self._pressing and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._release()

    def leaveEvent(self, event: QEvent) -> None:
        self.stage.pointer = None
        self.stage.hovered.emit()
        self.stage.changed.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and self.stage.corners and event.key() in POLYGON_KEYS:
            if event.type() == QEvent.Type.KeyPress:
                self.stage.keyed.emit(event.key())
            event.accept()  # or Esc would be taken for Stop
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hold_space(True) if event.key() == Qt.Key.Key_Space else event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A dialog or another program that takes the mouse would swallow the release."""
        self._hold_space(False)
        self._release()

    def _release(self) -> None:
        if self._pressing:
            self._pressing = False
            self.stage.released.emit()

    def _hold_space(self, held: bool) -> None:
        self._space = held
        self.setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.CrossCursor)
        self.update()
