"""Small read-only tables. Their cells and headers are plain text."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from scumble_app.window.theme import ACCENT
from scumble_app.window.widgets import ROOT, Index, having

Role = Qt.ItemDataRole
ROW_HEIGHT, MOST_ROWS, LONGEST_NAME = 21, 14, 22


class Row(NamedTuple):
    name: str
    cells: Sequence[str]
    colour: str = ""
    heat: Sequence[float] = ()  # 0 to 1 for each cell


class _Rows(QAbstractTableModel):
    header: Sequence[str] = ()
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row = self.rows[index.row()]
        if role == Role.DisplayRole:
            return row.cells[index.column()]
        if role == Role.BackgroundRole and row.heat:
            colour = QColor(ACCENT)
            colour.setAlphaF(0.75 * row.heat[index.column()] ** 0.6)
            return colour
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        row = Row(self.header[section], ()) if orientation == Qt.Orientation.Horizontal else self.rows[section]
        if role == Role.DisplayRole:
            return row.name if len(row.name) <= LONGEST_NAME else f"{row.name[:LONGEST_NAME]}\u2026"
        return QColor(row.colour) if role == Role.DecorationRole and row.colour else None


class Table(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False)
        having(self, selectionMode=QTableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.content = _Rows(self)
        self.setModel(self.content)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(32)
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.setCornerButtonEnabled(False)

    def show_rows(self, header: Sequence[str], rows: Sequence[Row]) -> None:
        self.content.beginResetModel()
        self.content.header, self.content.rows = header, rows
        self.content.endResetModel()
        self.setVisible(bool(rows))
        self.setFixedHeight(ROW_HEIGHT * (min(len(rows), MOST_ROWS) + 1) + (20 if len(header) > 5 else 4))

    def sizeHint(self) -> QSize:
        return QSize(260, self.height())
