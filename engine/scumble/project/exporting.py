"""Labels into and out of a project, as mask files."""

from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError
from scumble.files.images import count_planes, find_images
from scumble.files.masks import distinct_stems, grey_meaning, mask_path, read_mask, refuse_overwriting, write_mask
from scumble.progress import Report, counted, silent
from scumble.project.catalogue import ImageEntry, by_file
from scumble.project.labels import Change
from scumble.project.store import Project
from scumble.tiling import whole


def import_labels(
    project: Project, folder: Path, zero: str | None = None, skip: Container[str] = (), *, truth: bool = False
) -> None:
    """Paint each mask onto the image of the same stem: all of them, or none if one does not fit.

    `skip` has the stems of images that could not be read, which the user has been told of.
    As `truth`, the masks replace their images' truth, and files without strokes become test images.
    """
    files = _by_stem(project)
    masks = [mask for mask in find_images([folder]) if mask.stem in files or mask.stem not in skip]
    if strays := [mask.name for mask in masks if mask.stem not in files]:
        raise ScumbleError(f"These masks in {folder} match no single image by name: {', '.join(strays)}.")
    if len({mask.stem for mask in masks}) < len(masks):
        raise ScumbleError(f"Two masks in {folder} have the same stem, so they are for the same image.")
    for mask in masks:
        if count_planes(mask) != len(files[mask.stem]):
            raise ScumbleError(f"{mask} has {count_planes(mask)} plane(s), but its image has {len(files[mask.stem])}.")
    pairs = [(mask, image) for mask in masks for image in files[mask.stem]]

    grey: dict[Path, set[int]] = {}
    for mask, image in pairs:
        values, indexed = read_mask(mask, image.plane)
        if values.shape != image.shape:
            raise ScumbleError(
                f"{mask} is {values.shape[1]} x {values.shape[0]}, but its image is {image.width} x {image.height}."
            )
        if not indexed:
            grey.setdefault(mask, set()).update(np.unique(values).tolist())
    table = grey_meaning(set().union(*grey.values()), next(iter(grey), folder), zero)

    with project.database.transaction():
        known = {each.id for each in project.classes()}
        for mask, image in pairs:
            values, indexed = read_mask(mask, image.plane)
            labels = values if indexed else table[values]
            painted = labels != UNPAINTED
            if truth:
                project.truth.apply(Change(image, whole(image.shape), np.ones(image.shape, bool), labels.ravel()))
            else:
                project.labels.apply(Change(image, whole(image.shape), painted, labels[painted]))
            for class_id in set(np.flatnonzero(np.bincount(labels[painted])).tolist()) - known:
                project.put_class(project.new_class(f"Class {class_id}", class_id))
                known.add(class_id)
        with_strokes = project.labels.painted()
        for planes in (files[mask.stem] for mask in masks if truth):
            if not with_strokes & {image.id for image in planes}:
                project.images.mark_test(planes[0], True)


def export_labels(project: Project, folder: Path, report: Report = silent) -> list[Path]:
    """Write a mask for each file that has labels, under the name by which `import_labels` finds it."""
    colours = {each.id: each.colour for each in project.classes()}
    painted = project.labels.painted()
    files = {stem: planes for stem, planes in _by_stem(project).items() if painted & {p.id for p in planes}}
    outputs = [mask_path(folder / stem, len(planes)) for stem, planes in files.items()]
    refuse_overwriting(outputs, [image.path for image in project.images.all()])
    return [
        write_mask(folder / stem, map(project.labels.read, planes), len(planes), colours)
        for stem, planes in counted(files.items(), len(files), "Writing labels", report)
    ]


def export_model(project: Project, path: Path) -> None:
    refuse_overwriting([path], [project.path, *(image.path for image in project.images.all())])
    project.trained_model().save(path)


def _by_stem(project: Project) -> dict[str, Sequence[ImageEntry]]:
    files = by_file(project.images.all())
    return dict(zip(distinct_stems([planes[0].path for planes in files]), files, strict=True))
