"""Parsing folders and exporting. The engine thread does the work, so Stop cancels it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scumble.errors import ScumbleError
from scumble.files.images import find_images
from scumble.files.names import distinct_stems
from scumble.formats import FORMATS
from scumble.progress import Report
from scumble.project.catalogue import by_file, by_stem
from scumble.project.exporting import export_labels, export_model, label_outputs
from scumble.project.outputs import Outputs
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
            "export_model": lambda: self._export_file(
                "model", ".model", lambda path, _: export_model(self._document.project, path)
            ),
            "export_report": lambda: self._export_file("report", ".html", self._write_report),
        }

    def _parse_folder(self) -> None:
        if self._has_model() and (folder := dialogs.choose_folder(self._panels, "The folder of images to parse")):
            self._parse(find_images([folder]))

    def _export_parses(self) -> None:
        if self._has_model():
            self._parse([self._document.project.images.locate(planes[0]) for planes in by_file(self._document.images)])

    def _parse(self, paths: Sequence[Path]) -> None:
        from scumble.project.batch import parse_files, parse_outputs

        project, workers = self._document.project, self._space.workers
        model = project.trained_model()
        outputs = self._choose("parses", FORMATS, distinct_stems(paths), lambda *place: parse_outputs(model, *place))
        if outputs is None:
            return

        def done(failures: list[ScumbleError]) -> None:
            message = f"{len(paths) - len(failures)} of {len(paths)} files parsed into {outputs.folder}.\n"
            dialogs.tell(self._panels, (message + dialogs.abridged(failures)).strip(), bool(failures))

        self._space.engine.run(lambda report: parse_files(model, project, paths, outputs, workers, report=report), done)

    def _export_labels(self) -> None:
        project, formats = self._document.project, [name for name in FORMATS if name != "probabilities"]
        stems = list(by_stem(self._document.images))
        if self._space.all_saved() and (
            outputs := self._choose("labels", formats, stems, lambda *place: label_outputs(project, *place))
        ):
            self._space.engine.run(
                lambda report: export_labels(project, outputs, report),
                lambda count: dialogs.tell(self._panels, f"{count} masks written to {outputs.folder}.", trouble=False),
            )

    def _export_file(self, what: str, suffix: str, write: Callable[[Path, Report], None]) -> None:
        proposal = self._document.project.path.with_suffix(suffix)
        if self._has_model() and (path := dialogs.choose_new_file(self._panels, f"Export the {what}", proposal)):
            self._space.engine.run(
                lambda report: write(path, report),
                lambda _: dialogs.tell(self._panels, f"The {what} is in {path}.", trouble=False),
            )

    def _write_report(self, path: Path, report: Report) -> None:
        from scumble.project.report import write_report

        write_report(self._document.project, path, self._space.workers, report)

    def _has_model(self) -> bool:
        learning = self._space.learning
        if not learning.runs:
            raise ScumbleError("There is no trained model yet. Press Train first.")
        return self._space.all_saved() and (
            learning.training or not learning.out_of_date() or dialogs.confirm(self._panels, OLDER)
        )

    def _choose(
        self, what: str, offered: Iterable[str], stems: Sequence[str], make: Callable[..., Outputs]
    ) -> Outputs | None:
        formats = dialogs.choose_formats(self._panels, offered)
        if not formats or (folder := dialogs.choose_folder(self._panels, f"Where to put the {what}")) is None:
            return None
        outputs = make(folder, formats)
        taken = [path.name for path in outputs.paths(stems) if path.exists()]
        replace = not taken or dialogs.confirm(
            self._panels, f"Replace {len(taken)} file(s) in {folder}, such as {taken[0]}?"
        )
        return outputs if replace else None
