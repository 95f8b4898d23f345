"""Where the window keeps a project that the user has not named."""

import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from scumble.errors import ScumbleError
from scumble.project.store import SUFFIX, Project


def projects_folder() -> Path:
    """Not beside the images: folders of raw data are often shared or read-only."""
    return Path(os.environ.get("SCUMBLE_PROJECTS") or platformdirs.user_documents_path() / "Scumble")


def project_for(images: Sequence[Path]) -> Project:
    """The project made earlier for images of this folder, so that their strokes come back, or a new one."""
    brings_classes = images[0].suffix.lower() == ".ilp"
    folder = images[0].resolve() if brings_classes else images[0].resolve().parent
    for number in itertools.count(1):
        path = projects_folder() / f"{folder.name or 'Images'}{f' {number}' if number > 1 else ''}{SUFFIX}"
        if not path.exists():
            break
        with suppress(ScumbleError), Project(path) as project:
            entries = project.images.all()
            if folder in (project.origin(), entries[0].path.parent if entries else None):
                return Project(path)
    project = Project.create(path)
    project.put_origin(folder)
    for _ in range(0 if brings_classes else 2):
        project.put_class(project.new_class())
    return project
