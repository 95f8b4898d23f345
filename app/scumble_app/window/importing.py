"""Importing labels and truth. The engine thread reads them, so Stop cancels it."""

from pathlib import Path
from typing import TYPE_CHECKING

from scumble.files.legend import Ambiguous, Legend
from scumble.progress import Report
from scumble_app.document import Edit
from scumble_app.window import dialogs
from scumble_app.window.legend_dialog import LegendDialog

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace


class Importing:
    def __init__(self, space: "Workspace") -> None:
        self._space, self._document, self._panels = space, space.document, space.panels

    def commands(self) -> "Commands":
        return {
            "import_file": lambda: self.take(dialogs.choose_labels(self._panels)),
            "import_folder": lambda: self.take(dialogs.choose_folder(self._panels, "The folder of labels")),
            "import_truth": lambda: self.take(dialogs.choose_folder(self._panels, "The folder of truth"), truth=True),
        }

    def take(self, path: Path | None, truth: bool = False, legend: Legend | None = None) -> None:
        """Labels come as one step of the undo history."""
        if path is None or not self._space.all_saved():
            return
        project = self._document.project

        def job(report: Report) -> Edit | Ambiguous | None:
            from scumble.project.importing import Import, Meaning

            try:
                found = Import(project, path, Meaning(None, legend, ask=True), report=report)
            except Ambiguous as question:
                return question
            if not truth:
                return Edit(list(found.changes()), {each.id: each for each in found.new_classes})
            found.save(truth=True)
            return None

        def done(outcome: Edit | Ambiguous | None) -> None:
            if isinstance(outcome, Ambiguous):
                dialog = LegendDialog(self._panels, outcome.values, self._document.classes)
                dialog.accepted.connect(lambda: self.take(path, truth, dialog.legend()))
                dialog.open()
                return
            self._document.find_classes()
            self._space.browsing.list_images()
            self._document.take(outcome) if outcome else self._space.browsing.rescore()

        self._space.engine.run(job, done)
