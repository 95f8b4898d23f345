"""A list of an image's channels to tick. One always stays ticked."""

from collections.abc import Container

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from scumble.display import channel_names
from scumble_app.window.widgets import having


class ChannelList(QListWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        having(self, selectionMode=QListWidget.SelectionMode.NoSelection)
        self.itemChanged.connect(self._ticked)

    def show_channels(self, count: int, unchecked: Container[int]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for channel, name in enumerate(channel_names(count)):
                off = channel in unchecked and not all(other in unchecked for other in range(count))
                QListWidgetItem(name, self).setCheckState(Qt.CheckState.Unchecked if off else Qt.CheckState.Checked)
        self.updateGeometry()

    def unchecked(self) -> frozenset[int]:
        return frozenset(row for row in range(self.count()) if self.item(row).checkState() != Qt.CheckState.Checked)

    def sizeHint(self) -> QSize:
        return QSize(200, min(self.count(), 8) * (self.fontMetrics().height() + 8) + 4)

    def _ticked(self, item: QListWidgetItem) -> None:
        item.setCheckState(Qt.CheckState.Checked) if len(self.unchecked()) == self.count() else self.changed.emit()
