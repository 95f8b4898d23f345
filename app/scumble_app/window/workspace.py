"""An open project in the window: the document, the engine thread, the widgets, and the parts that join them."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal
from PySide6.QtGui import QAction

from scumble.errors import ScumbleError
from scumble.formats import LABEL_SUFFIXES
from scumble.workers import Workers
from scumble_app.document import Document
from scumble_app.window import dialogs
from scumble_app.window.advising import Advising
from scumble_app.window.browsing import Browsing
from scumble_app.window.charts import Chart
from scumble_app.window.classing import Classing
from scumble_app.window.comparing import Comparing
from scumble_app.window.engine import Engine
from scumble_app.window.exporting import Exporting
from scumble_app.window.image_list import ImageRows
from scumble_app.window.importing import Importing
from scumble_app.window.inspecting import Inspecting
from scumble_app.window.learning import Learning
from scumble_app.window.painting import Painting
from scumble_app.window.panels import Panels
from scumble_app.window.viewing import Viewing

UNSAVED = "Your strokes are still in this window: keep them with File > Save project as."

Commands = dict[str, Callable[[], object]]
"""What actions of the table do."""


class Workspace(QObject):
    changed = Signal()  # the document, or the choice of image

    def __init__(self, document: Document, actions: dict[str, QAction], workers: Workers) -> None:
        super().__init__()
        self.document, self.action, self.workers = document, actions, workers
        self._warned = False
        self.rows = ImageRows(lambda image: document.project.images.read(image), self)
        self.panels = Panels(actions, self.rows)
        self.engine = Engine(document.project, workers)
        # Each part connects to the signals of those before it.
        self.browsing: Browsing = Browsing(self)
        self.painting: Painting = Painting(self)
        self.classing: Classing = Classing(self)
        self.learning: Learning = Learning(self)
        self.viewing: Viewing = Viewing(self)
        self.inspecting: Inspecting = Inspecting(self)
        self.advising: Advising = Advising(self)
        self.exporting: Exporting = Exporting(self)
        self.importing: Importing = Importing(self)
        self.comparing: Comparing = Comparing(self)
        self.engine.noted.connect(self.panels.show_notice)
        self.engine.failed.connect(self.tell)
        self.engine.finished.connect(self._deliver)
        self.browsing.list_images()
        self.engine.start()

    def commands(self) -> Commands:
        parts = (
            self.browsing, self.painting, self.classing, self.learning, self.viewing, self.advising, self.exporting,
            self.importing, self.comparing,
        )  # fmt: skip
        commands = {name: command for part in parts for name, command in part.commands().items()}
        return commands | {"reset_panels": self.panels.reset_layout}

    def close(self) -> None:
        self.engine.blockSignals(True)
        self.blockSignals(True)
        self.learning.close()
        self.inspecting.close()
        self.engine.close()
        self.browsing.close()
        for part in (self, self.panels, *self.children()):
            QCoreApplication.removePostedEvents(part, QEvent.Type.MetaCall)  # the engine's last signals
        self.panels.remember_layout()
        for chart in self.panels.findChildren(Chart):
            chart.close()
        self.panels.deleteLater()
        self.deleteLater()

    def edit(self, change: Callable[..., object], *arguments: object) -> None:
        """Change the document. While it cannot be saved, the user is told once and not at every stroke."""
        try:
            change(*arguments)
        except ScumbleError as error:
            if not (self.document.unsaved and self._warned):
                self.tell(f"{error} {UNSAVED}" if self.document.unsaved else str(error))
        self._warned = bool(self.document.unsaved)
        self.changed.emit()

    def take_files(self, paths: Sequence[Path]) -> None:
        """Images, and annotations for those that are here already or that bring their own."""
        self.browsing.add_images([path for path in paths if path.suffix.lower() not in LABEL_SUFFIXES])
        for path in paths:
            if path.suffix.lower() in LABEL_SUFFIXES:
                self.browsing.after_adding(functools.partial(self.importing.take, path))

    def all_saved(self) -> bool:
        """For work that reads the labels from the file."""
        self._warned = False
        self.painting.finish()
        self.edit(self.document.save)
        return not self.document.unsaved

    def tell(self, message: str) -> None:
        dialogs.tell(self.panels, message)

    def enable(self, **states: object) -> None:
        for name, state in states.items():
            self.action[name].setEnabled(bool(state))

    def _deliver(self, callback: Callable[[object], object], result: object) -> None:
        self.edit(callback, result)
