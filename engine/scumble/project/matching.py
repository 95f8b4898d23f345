"""Which of a project's images each mask and drawing is for."""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from scumble.annotations.drawing import Drawing
from scumble.annotations.reading import read_drawings
from scumble.errors import ScumbleError
from scumble.files.images import SUFFIXES, reading
from scumble.files.versions import content_hash
from scumble.formats import LABEL_SUFFIXES
from scumble.project.catalogue import ImageEntry, by_stem
from scumble.project.store import Project

Planes = list[ImageEntry]


class Matches(NamedTuple):
    drawn: list[tuple[Drawing, Planes]]
    masked: list[tuple[Path, Planes]]


def match_sources(project: Project, path: Path, skip: Container[str]) -> Matches:
    """For a file or folder. Images that a drawing brings with it are added to the project."""
    drawings, masks = _sources(path)
    _fetch_images(project, drawings)
    index = _index(project)
    own = {planes[0].hash for planes in index.values() if planes}
    covered = {name for drawing in drawings for name in drawing.names}
    # labelme keeps the images beside their labels.
    masks = [m for m in masks if not (drawings and ({m.stem, m.name} & covered or content_hash(m) in own))]
    taken: dict[int, str] = {}
    strays = []

    def claim(title: str, names: tuple[str, ...], needed: bool = True) -> Planes:
        planes = _find(index, names)
        if planes and planes[0].id in taken:
            raise ScumbleError(f"{taken[planes[0].id]} and {title} are both for {planes[0].path.name}.")
        if planes:
            taken[planes[0].id] = title
        elif needed and names[0] not in skip and Path(names[-1]).stem not in skip:
            strays.append(title)
        return planes

    matches = Matches(
        [(d, ps) for d in drawings if (ps := claim(f"{d.source.name} (for {d.names[-1]})", d.names, bool(d.shapes)))],
        [(mask, planes) for mask in masks if (planes := claim(mask.name, (mask.stem,)))],
    )
    if strays:
        raise ScumbleError(f"These labels match no single image by name: {', '.join(strays[:20])}.")
    return matches


def _fetch_images(project: Project, drawings: list[Drawing]) -> None:
    index = _index(project)
    for drawing in drawings:
        if drawing.fetch and not _find(index, drawing.names):
            with reading(drawing.source):
                project.images.add(drawing.fetch(project.path.with_name(f"{project.path.stem} images")))


def _sources(path: Path) -> tuple[list[Drawing], list[Path]]:
    if not path.exists():
        raise ScumbleError(f"{path} does not exist.")
    files = (
        sorted(each for each in path.iterdir() if each.name[0] != "." and each.is_file()) if path.is_dir() else [path]
    )
    found = [read_drawings(each) for each in files if each.suffix.lower() in LABEL_SUFFIXES]
    masks = [each for each in files if each.suffix.lower() in SUFFIXES]
    if not masks and all(each is None for each in found):
        raise ScumbleError(f"{path} holds no masks, labelme, COCO or QuPath JSON, and no ilastik project.")
    return [drawing for each in found for drawing in each or ()], masks


def _index(project: Project) -> dict[str, Planes]:
    """Each file by the stem that exports give it, and by its whole name if no other has that."""
    stems, names = by_stem(project.images.all()), dict[str, Planes]()
    for stem, planes in stems.items():
        for name in {planes[0].path.name, stem + planes[0].path.suffix, stem.removesuffix(".ome")}:
            names[name] = [] if name in names else planes
    return names | stems


def _find(index: dict[str, Planes], names: tuple[str, ...]) -> Planes:
    return next((index[name] for name in names if index.get(name)), [])
