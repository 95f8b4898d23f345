"""The canvas: an image with its parse and labels, and the mouse that zooms, pans and paints.

Each frame samples only the visible part of each layer, so its cost follows the screen, not the image.
"""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from scumble.arrays import Labels
from scumble.tiling import Box
from scumble_app.window.pictures import Picture, argb_table, to_qimage

BACKDROP = QColor("#1b1d21")
ZOOM_STEP = 1.25
LARGEST_ZOOM = 64.0


class Canvas(QWidget):
    stroke_started = Signal()
    stroke_moved = Signal(float, float)  # y, x in image pixels
    stroke_ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.labels: Labels | None = None
        self.parse: Labels | None = None
        self.message = ""
        self.opacity = 0.45
        self.brush_width = 7
        self.zoom = 1.0
        self.origin = QPointF()  # of the image, on the widget
        self._table = argb_table({})
        self._fitted = True
        self._painting = self._space = False
        self._grip: QPointF | None = None
        self._pointer: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(320, 240)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_message(self, message: str) -> None:
        self.picture, self.message = None, message
        self.update()

    def show_image(self, picture: Picture, labels: Labels) -> None:
        """An image of the same size keeps the view, which is what stepping through a stack needs."""
        same_size = self.labels is not None and self.labels.shape == labels.shape
        self.picture, self.labels = picture, labels
        self.update() if same_size and not self._fitted else self.fit()

    def set_colours(self, colours: dict[int, str]) -> None:
        self._table = argb_table(colours)
        self.update()

    def fit(self) -> None:
        if self.picture is not None:
            height, width = self.picture.shape[:2]
            self.zoom, self._fitted = self._fitting_zoom(self.picture), True
            self.origin = QPointF(self.width() - width * self.zoom, self.height() - height * self.zoom) / 2
        self.update()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        if self.picture is None:
            return
        anchor = QPointF(self.rect().center()) if anchor is None else anchor
        zoom = min(max(self.zoom * factor, min(self._fitting_zoom(self.picture), 1) / 2), LARGEST_ZOOM)
        self.origin = anchor - (anchor - self.origin) * (zoom / self.zoom)
        self.zoom, self._fitted = zoom, False
        self.update()

    def to_image(self, position: QPointF) -> QPointF:
        return (position - self.origin) / self.zoom

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), BACKDROP)
            if self.picture is None:
                painter.setPen(QColor("#b8bcc4"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 24, -24, -24), flags, self.message)
                return
            self._draw_layers(painter, self.picture, QRectF(event.rect()))
            if self._pointer is not None and not self._space:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for colour, width in (("black", 3), ("white", 1)):
                    painter.setPen(QPen(QColor(colour), width))
                    painter.drawEllipse(self._pointer, *[self.brush_width * self.zoom / 2] * 2)

    def _draw_layers(self, painter: QPainter, picture: Picture, area: QRectF) -> None:
        stride = max(1, int(1 / (self.zoom * self.devicePixelRatioF())))
        first, last = self.to_image(area.topLeft()), self.to_image(area.bottomRight())
        box = Box(math.floor(first.y()), math.floor(first.x()), math.ceil(last.y()), math.ceil(last.x()))
        box = box.in_units(stride).scaled(stride).padded(2 * stride, picture.shape)
        if not box.area:
            return
        painter.save()
        painter.translate(self.origin + QPointF(box.left, box.top) * self.zoom)
        painter.scale(self.zoom * stride, self.zoom * stride)
        layers = (picture, None, 1.0), (self.parse, self._table, self.opacity), (self.labels, self._table, 1.0)
        for layer, table, opacity in layers:
            if layer is not None and opacity:
                painter.setOpacity(opacity)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, table is None and self.zoom < 3)
                painter.drawImage(0, 0, to_qimage(layer[box.slices][::stride, ::stride], table))
        painter.restore()

    def _fitting_zoom(self, picture: Picture) -> float:
        return min(self.width() / picture.shape[1], self.height() / picture.shape[0], LARGEST_ZOOM)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._painting or self.picture is None:
            return
        if event.button() != Qt.MouseButton.LeftButton or self._space:
            self._grip = event.position() - self.origin
        else:
            self._painting = True
            self.stroke_started.emit()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._grip is not None:
            self.origin, self._fitted = position - self._grip, False
            self.update()
        elif self._painting:
            point = self.to_image(position)
            self.stroke_moved.emit(point.y(), point.x())
        reach = (self.brush_width / 2 + 2) * self.zoom + 4
        swept = QRectF(position, position if self._pointer is None else self._pointer).normalized()
        self.update(swept.adjusted(-reach, -reach, reach, reach).toAlignedRect())
        self._pointer = position

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        if self._painting and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._painting = False
            self.stroke_ended.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hold_space(True) if event.key() == Qt.Key.Key_Space else event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A dialog or another program that takes the mouse would swallow the release."""
        self._hold_space(False)
        if self._painting:
            self._painting = False
            self.stroke_ended.emit()

    def _hold_space(self, held: bool) -> None:
        self._space = held
        self.setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.CrossCursor)
        self.update()
