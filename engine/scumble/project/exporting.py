"""A project's labels and model as files."""

from collections.abc import Collection
from pathlib import Path

from scumble.errors import ScumbleError
from scumble.files.names import refuse_overwriting
from scumble.formats import USUAL
from scumble.progress import Report, counted, silent
from scumble.project.catalogue import by_stem
from scumble.project.outputs import NEED_IMAGE, Outputs
from scumble.project.store import Project


def label_outputs(project: Project, folder: Path, formats: Collection[str] = USUAL) -> Outputs:
    if "probabilities" in formats:
        raise ScumbleError("Labels have no probabilities: only parses do.")
    classes = project.classes()
    return Outputs(folder, formats, {c.id: c.name for c in classes}, {c.id: c.colour for c in classes})


def export_labels(project: Project, outputs: Outputs, report: Report = silent) -> int:
    """Write each file that has labels, under the name by which an import finds it. Returns how many."""
    painted, images = project.labels.painted(), project.images.all()
    files = {stem: planes for stem, planes in by_stem(images).items() if painted & {p.id for p in planes}}
    refuse_overwriting(outputs.paths(list(files)), project.files())
    for stem, planes in counted(files.items(), len(files), "Writing labels", report):
        source = None
        try:
            source = project.images.locate(planes[0])
        except ScumbleError:
            if NEED_IMAGE & set(outputs.formats):  # in the other formats, strokes get out even without it
                raise
        outputs.write(
            source, stem, planes[0].path.suffix, ((project.labels.read(image), None) for image in planes), len(planes)
        )
    outputs.finish(list(files))
    return len(files)


def export_model(project: Project, path: Path) -> None:
    refuse_overwriting([path], project.files())
    project.trained_model().save(path)
