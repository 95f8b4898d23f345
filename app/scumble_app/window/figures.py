"""The panels of scores and of learned weights."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QScrollArea, QVBoxLayout, QWidget

from scumble.arrays import Array, Floats, Ints
from scumble.project.store import LabelClass
from scumble.scores import by_class, summarise
from scumble_app.window.plots import RocPlot
from scumble_app.window.tables import Row, Table
from scumble_app.window.widgets import having

if TYPE_CHECKING:
    from scumble.model import Model

SOURCES = {"held_out": "Strokes", "tests": "Truth of the test images", "image": "Truth of this image"}
Classes = Mapping[int, LabelClass]


class _Sheet(QScrollArea):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__(widgetResizable=True)
        having(self, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(6, 6, 6, 6)
        for widget in widgets:
            column.addWidget(widget)
        column.addStretch()
        self.setWidget(page)


class ScoresPanel(_Sheet):
    def __init__(self) -> None:
        source = having(QComboBox(), focusPolicy=Qt.FocusPolicy.NoFocus)
        for name, text in SOURCES.items():
            source.addItem(text, name)
        overall, headings, tables = _text(), [_text("heading") for _ in range(3)], [Table() for _ in range(3)]
        roc = RocPlot()
        super().__init__(source, overall, roc, *(each for pair in zip(headings, tables, strict=True) for each in pair))
        self.source, self.overall, self.roc, self._headings = source, overall, roc, headings
        roc.hide()
        self.per_class, self.confusion, self.areas = tables

    def show_scores(self, counts: Array | None, basis: str, classes: Classes) -> None:
        """`counts` is a confusion by class id. `basis` says what it was measured on, or why there is none."""
        scores = None if counts is None else summarise(counts)
        figures = "Accuracy {:.1%}, class average {:.1%}, mean IoU {:.3f}, on ".format(*scores) if scores else ""
        self.overall.setText(figures + basis)
        if counts is None:
            counts = np.zeros((0, 0))
        ids = np.flatnonzero(counts.sum(0) + counts.sum(1)).tolist()
        accuracy, iou = by_class(counts)
        shares = counts[np.ix_(ids, ids)] / np.maximum(counts.sum(1)[ids], 1e-9)[:, None]
        self._show(0, "By class", self.per_class, ["Accuracy", "IoU"], [
            _row(k, classes, [_figure(accuracy[k], ".1%"), _figure(iou[k], ".3f")]) for k in ids
        ])  # fmt: skip
        rows = [
            _row(k, classes, [f"{100 * share:.0f}" if share else "" for share in line], line.tolist(), f"{number} ")
            for number, (k, line) in enumerate(zip(ids, shares, strict=True), 1)
        ]
        header = [str(number + 1) for number in range(len(ids))]
        self._show(1, "Confusion: what each class is parsed as, in %", self.confusion, header, rows)

    def show_areas(self, areas: Ints | None, classes: Classes) -> None:
        rows = [] if areas is None else [
            _row(k, classes, [f"{areas[k]:,}", f"{areas[k] / areas.sum():.1%}"]) for k in np.flatnonzero(areas).tolist()
        ]  # fmt: skip
        self._show(2, "Areas in this image's parse", self.areas, ["Pixels", "Share"], rows)

    def _show(self, place: int, heading: str, table: Table, header: list[str], rows: list[Row]) -> None:
        self._headings[place].setText(heading if rows else "")
        table.show_rows(header, rows)


class WeightsPanel(_Sheet):
    def __init__(self) -> None:
        note, cues, crf = _text(), Table(), Table()
        super().__init__(note, cues, crf)
        self._note, self.cues, self.crf = note, cues, crf

    def show_weights(self, model: "Model | None", weights: Floats | None, classes: Classes) -> None:
        cues, crf = [], []
        if model is not None:
            from scumble.unary.head import HEAD_NAMES

            heads = np.reshape(model.cues.head_weights, (-1, len(HEAD_NAMES))).sum(0)
            cues = [Row(model.cues.bank.name.capitalize(), [f"{model.cues.forest_weight:.2f}"])]
            cues += [Row(f"Deep, {n}", [f"{w:.2f}"]) for n, w in zip(HEAD_NAMES, heads, strict=True) if heads.any()]
            weights = model.weights if weights is None else weights
            if model.schedule:
                cues, pairs = cues * (not model.raw), model.layout.split(weights)[1]
                # Against the other classes, on an edge without contrast.
                pairwise = -np.tensordot(model.layout.edges[1], pairs, 1).sum(1) / (len(model.class_ids) - 1)
            else:
                pairwise = weights[1:-1]
                crf = [Row("Unaries", [f"{weights[0]:.2f}"]), Row("Segments", [f"{weights[-1]:.2f}"])]
            crf += [_row(k, classes, [f"{w:.2f}"]) for k, w in zip(model.class_ids.tolist(), pairwise, strict=True)]
        self._note.setText(
            "A cue's weight is how far it is trusted. A class's weight is what its boundary costs in the CRF: "
            "the larger, the smoother the class."
            if model else "Train to see what the model has learned."
        )  # fmt: skip
        self.cues.show_rows(["Cue weight"], cues)
        self.crf.show_rows(["CRF weight"], crf)


def _text(name: str = "") -> QLabel:
    return having(QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText), objectName=name)


def _figure(value: float, layout: str) -> str:
    return "" if np.isnan(value) else format(value, layout)


def _row(class_id: int, classes: Classes, cells: list[str], heat: list[float] | None = None, prefix: str = "") -> Row:
    entry = classes.get(class_id, LabelClass(class_id, "(deleted)", ""))
    return Row(prefix + entry.name, cells, entry.colour, heat or ())
