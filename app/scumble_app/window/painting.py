"""The tools, and undo."""

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from scumble.arrays import UNPAINTED
from scumble.tiling import whole
from scumble_app import regions
from scumble_app.brush import Point
from scumble_app.document import Edit
from scumble_app.window.actions import TABLE

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace

TOOLS = [name for name, entry in TABLE.items() if entry.group == "tool"]
SNAP = 8  # screen pixels from its first corner within which a click closes a polygon


class Painting(QObject):
    began = Signal()

    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels, self._stage = space, space.document, space.panels, space.panels.stage
        self._smart: regions.SmartBrush | None = None
        self.drawing = False
        self._stage.pressed.connect(lambda y, x: self._press((y, x)))
        self._stage.dragged.connect(lambda y, x: self._drag((y, x)))
        self._stage.released.connect(self.lift)
        self._stage.double_clicked.connect(self._close_polygon)
        self._stage.keyed.connect(self._polygon_key)
        self._panels.classes.clicked.connect(self._ready_to_paint)
        self._panels.brush_width.valueChanged.connect(self._tool_chosen)
        self._panels.brush_width.editingFinished.connect(self._panels.views[0].canvas.setFocus)
        space.changed.connect(self._refresh)
        self._tool_chosen()

    def commands(self) -> "Commands":
        document, width = self._document, self._panels.brush_width
        return {
            **dict.fromkeys(TOOLS, self._tool_chosen),
            "accept_all": lambda: self._accept(None),
            "undo": lambda: self._step_history(document.undoable, document.undo),
            "redo": lambda: self._step_history(document.redoable, document.redo),
            "smaller_brush": lambda: width.stepBy(-1 - width.value() // 6),
            "larger_brush": lambda: width.stepBy(1 + width.value() // 5),
            **{f"class_{row + 1}": functools.partial(self._choose_row, row) for row in range(9)},
        }

    def tool(self) -> str:
        return next(name for name in TOOLS if self._space.action[name].isChecked())

    def finish(self) -> None:
        """End the stroke in hand. A polygon is closed, since its corners are work too."""
        self.lift()
        self._close_polygon()

    def _tool_chosen(self) -> None:
        if self.tool() != "polygon":
            self._close_polygon()
        self._stage.brush_width = self._panels.brush_width.value() * (self.tool() in ("brush", "smart_brush", "eraser"))
        self._stage.changed.emit()

    def _press(self, point: Point) -> None:
        document, tool, picture = self._document, self.tool(), self._stage.picture
        if document.image is None or picture is None or self._space.browsing.pixels is None:
            return
        y, x = map(math.floor, point)
        inside = 0 <= y < document.image.height and 0 <= x < document.image.width
        if tool == "picker" and inside:
            self._pick(y, x)
        elif tool == "accept" and inside:
            self._accept((y, x))
        elif tool == "polygon":
            self._add_corner(point)
        elif (tool in ("brush", "smart_brush", "eraser") or (tool == "fill" and inside)) and self._begin():
            self._smart = regions.SmartBrush(picture, self._stage.brush_width) if tool == "smart_brush" else None
            if tool == "fill":
                document.cover(*regions.connected(document.labels, y, x))
                self.lift()

    def _begin(self, erasing: bool | None = None) -> bool:
        entry, erasing = self._panels.classes.current(), self.tool() == "eraser" if erasing is None else erasing
        if not erasing and (entry is None or entry.id in self._document.protected()):
            state = "locked (K unlocks it)" if entry and entry.locked else "hidden (H shows it)"
            self._space.tell(f"{entry.name} is {state}." if entry else "Add a class first (N).")
            return False
        self._document.begin_stroke(UNPAINTED if erasing or entry is None else entry.id, self._stage.brush_width)
        self.drawing = True
        self._show_labels()
        self.began.emit()
        return True

    def _drag(self, point: Point) -> None:
        if self._smart is None:
            self._document.extend_stroke(point)
            return
        for region in self._smart.extend(point):
            self._document.cover(*region)
            self._stage.touch(region.box)

    def lift(self) -> None:
        if self.drawing:
            self._smart, self.drawing = None, False
            self._space.edit(self._document.end_stroke)

    def _add_corner(self, point: Point) -> None:
        corners = self._stage.corners
        if len(corners) > 2 and math.dist(point, corners[0]) * self._stage.viewport.zoom <= SNAP:
            self._close_polygon()
        else:
            corners.append(point)

    def _polygon_key(self, key: int) -> None:
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._close_polygon()
        del self._stage.corners[-1 if key == Qt.Key.Key_Backspace else 0 :]
        self._stage.changed.emit()

    def _close_polygon(self) -> None:
        corners, self._stage.corners = self._stage.corners, []
        if len(corners) > 2 and self._begin(erasing=False):
            self._document.cover(*regions.polygon(corners, self._document.labels.shape))
            self.lift()
        self._stage.changed.emit()

    def _pick(self, y: int, x: int) -> None:
        layers = self._document.labels, self._space.viewing.parse()
        found = [int(layer[y, x]) for layer in layers if layer is not None and layer[y, x] in self._document.classes]
        if found:
            self._panels.classes.choose(found[0])
            self._ready_to_paint()

    def _accept(self, pixel: tuple[int, int] | None) -> None:
        parse = self._space.viewing.parse()
        if parse is None:
            self._space.tell("There is no parse to accept yet. Press Train, or switch Live on.")
            return
        self._show_labels()
        region = regions.connected(parse, *pixel) if pixel else (whole(parse.shape),)
        self._space.edit(self._document.accept, parse, *region)

    def _show_labels(self) -> None:
        if not self._space.action["show_labels"].isChecked():
            self._space.action["show_labels"].trigger()

    def _choose_row(self, row: int) -> None:
        if row < self._panels.classes.count():
            self._panels.classes.setCurrentRow(row)
            self._ready_to_paint()

    def _ready_to_paint(self) -> None:
        if self.tool() in ("eraser", "picker", "accept"):
            self._space.action["brush"].trigger()

    def _step_history(self, edits: list[Edit], step: Callable[[], None]) -> None:
        """A stroke is undone in view: the window goes to its image."""
        self.finish()
        changes = edits[-1].changes if edits else []
        if changes and not edits[-1].classes:
            listed = [image for image in self._document.images if image.id == changes[0].image.id]
            self._space.browsing.select(listed[0] if listed else self._document.image)
        self._space.edit(step)
        if any(change.layer == "truth" for change in changes):
            self._space.browsing.rescore()

    def _refresh(self) -> None:
        self._space.enable(undo=self._document.undoable, redo=self._document.redoable)
