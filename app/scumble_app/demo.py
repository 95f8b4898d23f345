"""The demo project: pictures that ship inside scikit-image, with model-labelled strokes."""

import json
import shutil
from importlib.resources import as_file, files
from pathlib import Path

from scumble.project.store import SUFFIX, Project
from scumble_app.document import Document
from scumble_app.places import projects_folder


def demo_project() -> Path:
    """Make the demo on first use. After that it is the user's, with whatever they have painted."""
    path = projects_folder() / "Demo" / f"Demo{SUFFIX}"
    if path.exists():
        return path
    recipe = json.loads(files("scumble_resources").joinpath("demo.json").read_text(encoding="utf-8"))
    draft = path.with_suffix(".part")
    draft.unlink(missing_ok=True)
    with Project.create(draft) as project, project.database.transaction():
        for class_id, name in enumerate(recipe["classes"]):
            project.put_class(project.new_class(name, class_id))
        for name in recipe["images"]:
            with as_file(files("skimage") / "data" / name) as source:
                project.images.add(Path(shutil.copyfile(source, path.parent / name)))
        document = Document(project)
        for image in document.images:
            document.select(image)
            for name, *corners in recipe["images"][image.name]:
                document.begin_stroke(recipe["classes"].index(name), recipe["brush"])
                for x, y in corners:
                    document.extend_stroke((y, x))
                document.end_stroke()
    return draft.replace(path)
