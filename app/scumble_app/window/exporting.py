"""Parsing folders and exporting. The engine thread does the work, so Stop cancels it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scumble.errors import ScumbleError
from scumble.files.images import find_images
from scumble.files.masks import distinct_stems, mask_path
from scumble.progress import Report
from scumble.project.catalogue import by_file
from scumble.project.exchange import export_labels, export_model
from scumble_app.window import dialogs

if TYPE_CHECKING:
    from scumble_app.window.workspace import Commands, Workspace

OLDER = "The model is older than your latest strokes or settings; Train brings it up to date. Use it as it is?"


class Exporting:
    def __init__(self, space: "Workspace") -> None:
        self._space, self._document, self._panels = space, space.document, space.panels

    def commands(self) -> "Commands":
        return {
            "parse_folder": self._parse_folder,
            "export_parses": self._export_parses,
            "export_labels": self._export_labels,
            "export_model": self._export_model,
        }

    def _parse_folder(self) -> None:
        if self._has_model() and (folder := dialogs.choose_folder(self._panels, "The folder of images to parse")):
            self._parse(find_images([folder]))

    def _export_parses(self) -> None:
        if self._has_model():
            self._parse([self._document.project.images.locate(planes[0]) for planes in by_file(self._document.images)])

    def _parse(self, paths: Sequence[Path]) -> None:
        project, workers = self._document.project, self._space.workers
        if (out := self._destination("Where to put the parses", paths)) is None:
            return

        def job(report: Report) -> list[ScumbleError]:
            from scumble.project.batch import parse_files

            return parse_files(project.trained_model(), project, paths, out, workers, report=report)

        def done(failures: list[ScumbleError]) -> None:
            message = f"{len(paths) - len(failures)} of {len(paths)} files parsed into {out}.\n"
            dialogs.tell(self._panels, (message + dialogs.abridged(failures)).strip(), bool(failures))

        self._space.engine.run(job, done)

    def _export_labels(self) -> None:
        project, paths = self._document.project, [planes[0].path for planes in by_file(self._document.images)]
        if self._space.all_saved() and (out := self._destination("Where to put the labels", paths)):
            self._space.engine.run(
                lambda report: export_labels(project, out, report),
                lambda masks: dialogs.tell(self._panels, f"{len(masks)} masks written to {out}.", trouble=False),
            )

    def _export_model(self) -> None:
        project = self._document.project
        if self._has_model() and (path := dialogs.choose_model_file(self._panels, project.path)):
            self._space.engine.run(
                lambda _: export_model(project, path),
                lambda _: dialogs.tell(self._panels, f"The model is in {path}.", trouble=False),
            )

    def _has_model(self) -> bool:
        learning = self._space.learning
        if not learning.runs:
            raise ScumbleError("There is no trained model yet. Press Train first.")
        return self._space.all_saved() and (
            learning.training or not learning.out_of_date() or dialogs.confirm(self._panels, OLDER)
        )

    def _destination(self, title: str, paths: Sequence[Path]) -> Path | None:
        out = dialogs.choose_folder(self._panels, title)
        taken = [s for s in distinct_stems(paths) if out and any(mask_path(out / s, n).exists() for n in (1, 2))]
        if taken and not dialogs.confirm(self._panels, f"Replace {len(taken)} file(s) in {out}, such as {taken[0]}?"):
            return None
        return out
