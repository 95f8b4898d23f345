"""Where the image lies on the screen. Canvases side by side share one, which links their zoom."""

import math

from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Signal

from scumble.tiling import Box

ZOOM_STEP = 1.25
LARGEST_ZOOM = 64.0


class Viewport(QObject):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.zoom = 1.0
        self.origin = QPointF()  # of the image, on a canvas
        self._shape, self._size, self._fitted = (1, 1), QSize(1, 1), True

    def set_shape(self, shape: tuple[int, int]) -> None:
        """An image of the same size keeps the view, which is what stepping through a stack needs."""
        if shape != self._shape:
            self._shape = shape
            self.fit()

    def set_size(self, size: QSize) -> None:
        growth, self._size = size - self._size, size
        self.fit() if self._fitted else self.pan_to(self.origin + QPointF(growth.width(), growth.height()) / 2)

    def fit(self) -> None:
        self._centre(Box(0, 0, *self._shape), self._fitting_zoom())
        self._fitted = True

    def focus(self, box: Box) -> None:
        """Show a region in the middle, with its surroundings."""
        zoom = min(self._size.width(), self._size.height()) / (4 * max(box.shape))
        self.fit() if zoom <= 1.2 * self._fitting_zoom() else self._centre(box, zoom)

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        anchor = QPointF(self._size.width(), self._size.height()) / 2 if anchor is None else anchor
        old, self.zoom = self.zoom, min(max(self.zoom * factor, min(self._fitting_zoom(), 1) / 2), LARGEST_ZOOM)
        self.pan_to(anchor - (anchor - self.origin) * (self.zoom / old))

    def pan_to(self, origin: QPointF) -> None:
        self.origin, self._fitted = origin, False
        self.moved.emit()

    def to_image(self, position: QPointF) -> tuple[float, float]:
        point = (position - self.origin) / self.zoom
        return point.y(), point.x()

    def to_canvas(self, y: float, x: float) -> QPointF:
        return self.origin + QPointF(x, y) * self.zoom

    def rect_of(self, box: Box) -> QRectF:
        return QRectF(self.to_canvas(box.top, box.left), self.to_canvas(box.bottom, box.right))

    def box_of(self, rect: QRectF) -> Box:
        first, last = self.to_image(rect.topLeft()), self.to_image(rect.bottomRight())
        return Box(*map(math.floor, first), *map(math.ceil, last)).padded(1, self._shape)

    def visible(self) -> Box:
        return self.box_of(QRectF(QPointF(), self._size.toSizeF()))

    def _centre(self, box: Box, zoom: float) -> None:
        self.zoom = zoom
        middle = QPointF(box.left + box.right, box.top + box.bottom) * zoom
        self.pan_to((QPointF(self._size.width(), self._size.height()) - middle) / 2)

    def _fitting_zoom(self) -> float:
        return min(self._size.width() / self._shape[1], self._size.height() / self._shape[0], LARGEST_ZOOM)
