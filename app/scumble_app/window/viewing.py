"""The layers over the image, and the readout under the cursor."""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from scumble.arrays import CERTAIN, UNPAINTED, Labels
from scumble.tiling import Box
from scumble_app.window.actions import LAYERS
from scumble_app.window.engine import View
from scumble_app.window.panels import LayerView
from scumble_app.window.pictures import Coat, argb_table, flat_table, heat_table
from scumble_app.window.viewport import ZOOM_STEP

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace

EXTRAS = frozenset({"probability", "grown", "segments"})  # computed only while they are shown
HEAT, WRONG, SEAM = heat_table(), flat_table(0xFFFF2A6D), flat_table(0xFFFFF176)
LEGENDS = {
    "unary": "each pixel by itself, before the CRF",
    "probability": "{}: purple is 0, yellow is 1",
    "uncertainty": "purple is sure, yellow is torn between classes",
    "grown": "the strokes, spread over the regions that they touch",
    "segments": "the CRF favours one class in each",
    "errors": "pink where the CRF parse is wrong",
}
SHOWN_VALUES = 6  # channels in the readout


class Viewing(QObject):
    def __init__(self, space: "Workspace") -> None:
        super().__init__(space)
        self._space, self._document, self._panels, self._stage = space, space.document, space.panels, space.panels.stage
        self.layers: dict[str, Labels] = {}  # of the image on screen; UNPAINTED where not yet parsed
        self.complete = False  # whether they are all from the present model
        self._view: View | None = None
        self._colours: tuple[dict[int, str], list[int]] = {}, argb_table({})
        for view in self._panels.views:
            view.choice.currentIndexChanged.connect(self.refresh)
        for signal in (
            space.changed,
            space.classing.rechosen,
            space.learning.changed,
            self._panels.opacity.valueChanged,
        ):
            signal.connect(self.refresh)
        space.browsing.switched.connect(self._switched)
        space.engine.tiled.connect(self._take_tile)
        space.learning.adopted.connect(self._outdated)
        space.engine.shown.connect(self._shown)
        self._stage.hovered.connect(self._read_out)
        self._stage.viewport.moved.connect(self._moved)

    def commands(self) -> "Commands":
        viewport = self._stage.viewport
        return {
            **{f"layer_{name}": functools.partial(self._choose, name) for name in LAYERS},
            **dict.fromkeys(["show_parse", "show_labels", "outline", "side_by_side"], self.refresh),
            "zoom_in": lambda: viewport.zoom_by(ZOOM_STEP),
            "zoom_out": lambda: viewport.zoom_by(1 / ZOOM_STEP),
            "fit": viewport.fit,
        }

    def parse(self) -> Labels | None:
        """The parse that the tools pick and accept from."""
        return self.layers.get("unary" if self._panels.views[0].layer() == "unary" else "crf")

    def refresh(self) -> None:
        action, (first, second) = self._space.action, self._panels.views
        second.setVisible(action["side_by_side"].isChecked())
        action[f"layer_{first.layer()}"].setChecked(True)
        colours = {each.id: each.colour for each in self._document.classes.values() if not each.hidden}
        if colours != self._colours[0]:
            self._colours = colours, argb_table(colours)
        self._ask(EXTRAS & {view.layer() for view in self._panels.views if not view.isHidden()})
        for view in self._panels.views:
            self._dress(view)
        self._stage.changed.emit()

    def _choose(self, layer: str) -> None:
        """A layer's key, pressed again, goes back to the parse."""
        view, show = self._panels.views[0], self._space.action["show_parse"]
        view.choose("crf" if view.layer() == layer and show.isChecked() else layer)
        show.setChecked(True)
        self.refresh()

    def _ask(self, extras: frozenset[str]) -> None:
        image, entry, old = self._document.image, self._panels.classes.current(), self._view
        class_id = entry.id if entry and "probability" in extras else UNPAINTED
        view = View(image, extras, class_id, self._space.learning.chosen_weights()) if image else None
        if view and old and view[:-1] == old[:-1] and view.weights is old.weights:
            return
        for name in EXTRAS - extras | ({"probability"} if old and old.class_id != class_id else set()):
            self.layers.pop(name, None)
        self._view, self.complete = view, False
        self._space.engine.show(view)

    def _dress(self, view: LayerView) -> None:
        action, name, table = self._space.action, view.layer(), self._colours[1]
        opacity, outline = self._panels.opacity.value() / 100, action["outline"].isChecked()
        labels, truth = self._document.labels, self._space.browsing.truth
        if truth is None and self._document.image and self._document.image.id in self._space.browsing.tests:
            truth = labels
        layer = truth if name == "truth" else self.layers.get("crf" if name == "errors" else name)
        entry = self._panels.classes.current()
        legend = LEGENDS.get(name, "").format(entry.name if entry else "")
        coats = []
        if name in ("truth", "errors") and truth is None:
            legend = "this image has no truth"
        elif layer is None:
            legend = "" if name == "none" or self._space.learning.model else "appears after training"
        elif not action["show_parse"].isChecked():
            legend = "hidden (S shows it)"
        elif name in ("probability", "uncertainty"):
            coats = [Coat(layer, HEAT, min(1.7 * opacity, 1))]
        elif name == "errors":
            coats = [Coat(layer, WRONG, min(1.7 * opacity, 1), outline, truth)]
        elif name == "segments":
            coats = [Coat(layer, SEAM, opacity, True)]
        else:
            coats = [Coat(layer, table, min(2.3 * opacity, 1) if outline else opacity, outline)]
        if self._document.image and action["show_labels"].isChecked():
            coats.append(Coat(labels, table))
        view.canvas.coats = coats
        view.legend.setText(legend)

    def _switched(self) -> None:
        self.layers, self._view = {}, None
        self._panels.show_notice("")
        self.refresh()

    def _outdated(self) -> None:
        self.complete = False

    def _shown(self, view: View) -> None:
        self.complete = view is self._view
        self._space.learning.rest()

    def _take_tile(self, image_id: int, box: Box, parts: dict[str, Labels]) -> None:
        image = self._document.image
        if image is None or image.id != image_id:
            return
        new = parts.keys() - self.layers.keys()
        for name, part in parts.items():
            if name in new:
                self.layers[name] = np.full(image.shape, UNPAINTED, np.uint8)
            self.layers[name][box.slices] = part
        self.refresh() if new else self._stage.touch(box)
        self._read_out()

    def _moved(self) -> None:
        self._space.engine.visible = self._stage.viewport.visible()

    def _read_out(self) -> None:
        pixels, pointer, words = self._space.browsing.pixels, self._stage.pointer, []
        y, x = (-1, -1) if pointer is None else map(math.floor, self._stage.viewport.to_image(pointer))
        if pixels is not None and 0 <= y < pixels.shape[0] and 0 <= x < pixels.shape[1]:
            layout = ".5g" if pixels.dtype.kind == "f" else "d"
            values = [format(value, layout) for value in pixels[y, x, :SHOWN_VALUES].tolist()]
            words = [f"x {x}, y {y}", " ".join(values) + " \u2026" * (pixels.shape[2] > SHOWN_VALUES)]
            here = {name: int(layer[y, x]) for name, layer in self.layers.items() if layer[y, x] != UNPAINTED}
            classes, chosen = self._document.classes, self._panels.classes.current()
            if entry := classes.get(int(self._document.labels[y, x])):
                words.append(f"painted {entry.name[:24]}")
            elif (entry := classes.get(here.get("crf", UNPAINTED))) and "confidence" in here:
                words.append(f"{entry.name[:24]}, p = {here['confidence'] / CERTAIN:.2f}")
            if chosen and chosen != entry and "probability" in here:
                words.append(f"{chosen.name[:24]}, p = {here['probability'] / CERTAIN:.2f}")
        self._panels.readout.setText("   |   ".join(words))
