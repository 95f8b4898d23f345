"""Labels and truth into a project, from masks and from other programs' annotations."""

import functools
import logging
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scumble.annotations.drawing import Drawing, Named, Shape
from scumble.arrays import UNPAINTED, Labels
from scumble.errors import ScumbleError
from scumble.files.classes import CLASS_LIST, read_class_names
from scumble.files.images import count_planes, plane_axes, plane_number, reading
from scumble.files.legend import Ambiguous, Legend, complete
from scumble.files.masks import read_values
from scumble.progress import Report, counted, silent
from scumble.project.catalogue import ImageEntry
from scumble.project.labels import Change
from scumble.project.matching import match_sources
from scumble.project.store import LabelClass, Project
from scumble.scores import present
from scumble.tiling import whole

BACKGROUND = Named("_background_", 0)


class Meaning(NamedTuple):
    """The user's word on what files leave open."""

    zero: str | None = None  # "class" or "unpainted": for 0 in masks, and for what lies outside the shapes
    legend: Legend | None = None
    ask: bool = False  # even where grey values could be taken as ids, since the user can be shown them


class Import:
    """The labels in a file or folder, matched to a project's images. Making one changes no label.

    `skip` has the stems of images that could not be read, which the user has been told of.
    """

    def __init__(
        self, project: Project, path: Path, meaning: Meaning, skip: Container[str] = (), report: Report = silent
    ) -> None:
        self._project, self._report = project, report
        self._classes = {each.id: each for each in project.classes()}
        self._old, self._ids = set(self._classes), dict[Named, int]()
        self._jobs: dict[int, tuple[ImageEntry, Callable[[], Labels]]] = {}
        self._drawn, self._masked = match_sources(project, path, skip)
        self._plan_masks(path, meaning)
        self._plan_drawings(meaning.zero)
        if not self._jobs:
            raise ScumbleError(f"There are no labels in {path}.")

    @property
    def new_classes(self) -> list[LabelClass]:
        return [each for each in self._classes.values() if each.id not in self._old]

    def changes(self) -> Iterator[Change]:
        """Strokes that the project has already stay as they are."""
        for image, labels in self._rendered():
            painted = (labels != UNPAINTED) & (self._project.labels.read(image) == UNPAINTED)
            yield Change(image, whole(image.shape), painted, labels[painted])

    def save(self, truth: bool = False) -> None:
        """All or nothing. As `truth`, it replaces its images' truth, and files without strokes become test images."""
        project = self._project
        with project.database.transaction():
            for entry in self.new_classes:
                project.put_class(entry)
            if not truth:
                for change in self.changes():
                    project.labels.apply(change)
                return
            for image, labels in self._rendered():
                project.truth.apply(Change(image, whole(image.shape), np.ones(image.shape, bool), labels.ravel()))
            with_strokes = project.labels.painted()
            for _, planes in (*self._drawn, *self._masked):
                if not with_strokes & {image.id for image in planes}:
                    project.images.mark_test(planes[0], True)

    def _rendered(self) -> Iterator[tuple[ImageEntry, Labels]]:
        for image, render in counted(self._jobs.values(), len(self._jobs), "Importing", self._report):
            yield image, render()

    def _class_for(self, kind: Named) -> int:
        if kind not in self._ids:
            # Two classes of a file may share a name if their ids tell them apart.
            claimed = {k for other, k in self._ids.items() if None not in (other.id, kind.id) and other.id != kind.id}
            same = [k for k, each in self._classes.items() if each.name == kind.name and k not in claimed]
            free = kind.id if kind.id in range(UNPAINTED) and kind.id not in self._classes else None
            if not same:
                entry = self._project.new_class(kind.name, free, self._classes)
                self._classes[entry.id], same = entry._replace(colour=kind.colour or entry.colour), [entry.id]
            self._ids[kind] = kind.id if kind.id in same else same[0]
        return self._ids[kind]

    def _plan_masks(self, path: Path, meaning: Meaning) -> None:
        ids: set[int] = set()
        values: set[int] = set()
        example = path
        for mask, planes in counted(self._masked, len(self._masked), "Reading the masks", self._report):
            if count_planes(mask) != len(planes):
                raise ScumbleError(f"{mask} has {count_planes(mask)} plane(s), but its image has {len(planes)}.")
            for image in planes:
                pixels, indexed = read_values(mask, image.plane)
                _check_size(mask, pixels.shape, image)
                if indexed:
                    ids.update(present(pixels))
                    continue
                example = mask
                values.update(np.flatnonzero(np.bincount(pixels.ravel())).tolist())
                if len(values) > 256:
                    raise ScumbleError(f"{mask} has too many colours for a mask. Save it without smoothing, as PNG.")
        if meaning.ask and not meaning.legend and values - {0, 255}:
            raise Ambiguous("", values)
        legend = complete(values, example, meaning.zero, meaning.legend or {})
        listed = (path if path.is_dir() else path.parent) / CLASS_LIST
        names = read_class_names(listed) if self._masked and listed.is_file() else {}
        numbered = {target for value in values if isinstance(target := legend[value], int)}
        for class_id in sorted((ids | numbered | names.keys()) - {UNPAINTED, *self._classes}):
            self._classes[class_id] = self._project.new_class(names.get(class_id, f"Class {class_id}"), class_id)
        table = np.zeros(max(values, default=0) + 1, np.uint8)
        for value in sorted(values):
            target = legend[value]
            table[value] = target if isinstance(target, int) else self._class_for(Named(target))
        for mask, planes in self._masked:
            self._jobs |= {
                image.id: (image, functools.partial(_translated, mask, image.plane, table)) for image in planes
            }

    def _plan_drawings(self, zero: str | None) -> None:
        def filled(drawing: Drawing) -> bool:
            return zero == "class" if zero else drawing.filled

        kinds = {shape.kind for drawing, _ in self._drawn for shape in drawing.shapes if shape.kind}
        kinds.update(kind for drawing, _ in self._drawn for kind in drawing.classes)
        known = {name.lower(): name for name in (*(k.name for k in kinds), *(c.name for c in self._classes.values()))}
        background = Named(known["background"]) if "background" in known else BACKGROUND
        if any(filled(drawing) for drawing, _ in self._drawn):
            kinds.add(background)
        for kind in sorted(kinds, key=lambda kind: (kind.id is None, kind.id or 0, kind.name, kind.colour or "")):
            self._class_for(kind)
        for drawing, planes in self._drawn:
            _check_size(drawing.source, drawing.size or planes[0].shape, planes[0])
            axes = plane_axes(self._project.images.locate(planes[0])) if len(planes) > 1 else []
            by_plane: dict[int, list[Shape]] = {} if len(planes) > 1 else {0: []}
            for shape in drawing.shapes:
                plane = shape.place if isinstance(shape.place, int) else plane_number(shape.place, axes)
                if plane not in range(len(planes)):
                    raise ScumbleError(f"{drawing.source} has labels on a plane that {planes[0].path.name} lacks.")
                by_plane.setdefault(plane, []).append(shape)
            rest = self._class_for(background) if filled(drawing) else UNPAINTED
            for plane, shapes in by_plane.items():
                render = functools.partial(self._drawn_on, planes[plane], drawing.source, shapes, rest)
                self._jobs[planes[plane].id] = planes[plane], render

    def _drawn_on(self, image: ImageEntry, source: Path, shapes: list[Shape], rest: int) -> Labels:
        labels, hits = np.full(image.shape, rest, np.uint8), 0
        with reading(source):
            for kind, draw, _ in shapes:
                box, mask = draw(image.shape)
                labels[box.slices][mask] = self._ids[kind] if kind else UNPAINTED
                hits += bool(mask.any())
        if shapes and not hits:
            raise ScumbleError(f"No shape of {source} covers a pixel of {image.name}. Its points must be in pixels.")
        if hits < len(shapes):
            logging.getLogger("scumble").warning("%s: %d shape(s) cover no pixel.", source, len(shapes) - hits)
        return labels


def _check_size(source: Path, shape: tuple[int, ...], image: ImageEntry) -> None:
    if shape != image.shape:
        raise ScumbleError(f"{source} is {shape[1]} x {shape[0]}, but its image is {image.width} x {image.height}.")


def _translated(mask: Path, plane: int, table: Labels) -> Labels:
    values, indexed = read_values(mask, plane)
    return values.astype(np.uint8, copy=False) if indexed else table[values]
