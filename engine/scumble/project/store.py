"""A project on disk. Every change is saved as it is made."""

import functools
import json
from collections.abc import Generator, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from scumble.arrays import UNPAINTED, Labels
from scumble.errors import ScumbleError
from scumble.files.atomic import replacing
from scumble.images import Example
from scumble.palette import default_colour
from scumble.progress import Report, silent
from scumble.project.catalogue import Catalogue, ImageEntry
from scumble.project.database import Database, blank_project
from scumble.project.labels import LabelStore
from scumble.project.runs import KEPT_IN_VIEW, RunStore
from scumble.settings import Settings

if TYPE_CHECKING:
    from scumble.model import Model
    from scumble.training import Step
    from scumble.workers import Workers

SUFFIX = ".scumble"


class LabelClass(NamedTuple):
    id: int
    name: str
    colour: str
    hidden: bool = False
    locked: bool = False


class Project:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = Database(path)
        self.images = Catalogue(self.database)
        self.labels = LabelStore(self.database, "labels")
        self.truth = LabelStore(self.database, "truth")
        self.runs = RunStore(self.database)
        try:
            self.settings()
            self.runs.recent(KEPT_IN_VIEW)
        except ScumbleError:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path, source: "Project | None" = None) -> Self:
        """A new project, empty or as a copy of `source`. An existing file is never replaced."""
        if path.exists():
            raise ScumbleError(f"{path} already exists. Choose another name.")
        with replacing(path) as file:
            file.write(source.database.snapshot() if source else blank_project())
        project = cls(path)
        project.images.rebase({image.id: image.path for image in source.images.all(removed_too=True)} if source else {})
        return project

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def files(self) -> list[Path]:
        """Those that no export may replace."""
        return [self.path, *{image.path for image in self.images.all(removed_too=True)}]

    def classes(self) -> list[LabelClass]:
        rows = self.database.rows("SELECT * FROM classes ORDER BY id")
        return [LabelClass(id_, name, colour, bool(hidden), bool(locked)) for id_, name, colour, hidden, locked in rows]

    def new_class(self, name: str | None = None, class_id: int | None = None, taken: Iterable[int] = ()) -> LabelClass:
        """A class, not yet saved. A deleted class's id comes last, since the model may still give it."""
        if class_id is None:
            (start,) = self.database.rows("SELECT value FROM facts WHERE name = 'next_class'")[0]
            used = {*taken, *(each.id for each in self.classes())}
            class_id = next((i for i in (*range(start, UNPAINTED), *range(start)) if i not in used), None)
        if class_id is None:
            raise ScumbleError(f"A project holds at most {UNPAINTED} classes.")
        return LabelClass(class_id, name or f"Class {class_id + 1}", default_colour(class_id))

    def put_class(self, entry: LabelClass) -> None:
        with self.database.transaction():
            self.database.rows("REPLACE INTO classes VALUES (?, ?, ?, ?, ?)", *entry)
            self.database.rows("UPDATE facts SET value = max(value, ?) WHERE name = 'next_class'", entry.id + 1)

    def drop_class(self, class_id: int) -> None:
        """Forget a class. Its strokes are the caller's to erase, in the same transaction."""
        self.database.rows("DELETE FROM classes WHERE id = ?", class_id)

    def settings(self) -> Settings:
        with self.database.decoding():
            return Settings(**json.loads(self.database.rows("SELECT value FROM facts WHERE name = 'settings'")[0][0]))

    def put_settings(self, settings: Settings) -> None:
        self.database.rows("REPLACE INTO facts VALUES ('settings', ?)", json.dumps(asdict(settings)))

    def origin(self) -> Path | None:
        """The folder or ilastik project that the window made this project for."""
        rows = self.database.rows("SELECT value FROM facts WHERE name = 'origin'")
        return Path(str(rows[0][0])) if rows else None

    def put_origin(self, path: Path) -> None:
        self.database.rows("REPLACE INTO facts VALUES ('origin', ?)", str(path))

    def examples(self) -> list[Example]:
        """The painted images other than test images, with their labels as they are now."""
        frozen, tests = self.labels.freeze(), self.images.tests()
        return [
            Example(
                image.name,
                functools.partial(self.images.read, image),
                functools.partial(self.labels.read, image, frozen[image.id]),
                image.channels,
                str(image.path),
                image.plane,
                hash((image.id, *frozen[image.id])),
            )
            for image in self.images.all()
            if image.id in frozen and image.id not in tests
        ]

    def strokes_and_truth(self, image: ImageEntry) -> tuple[Labels | None, Labels | None]:
        """What a parse of the image must keep, and what it is scored against.

        A test image's labels are never given to the parse. They are its truth, unless it has a mask for that.
        """
        truth = self.truth.read(image) if image.id in self.truth.painted() else None
        labels = self.labels.read(image) if image.id in self.labels.painted() else None
        return (None, labels if truth is None else truth) if image.id in self.images.tests() else (labels, truth)

    def train(self, settings: Settings, workers: "Workers", report: Report = silent) -> Generator["Step"]:
        """Train on the labels as they are now, saving each step. Painting may go on meanwhile."""
        from scumble.training import train_steps

        with self.database.transaction():
            revision, examples = self.labels.revision(), self.examples()
        run = None
        for step in train_steps(examples, settings, workers, report):
            run = self.runs.record(run, step, settings, revision)
            yield step

    def trained_model(self) -> "Model":
        """The model, with the classes' present names and colours."""
        model = self.runs.model()
        if model is None:
            raise ScumbleError(f"{self.path} has no model yet. Train it first.")
        classes = self.classes()
        return replace(model, names={c.id: c.name for c in classes}, colours={c.id: c.colour for c in classes})
