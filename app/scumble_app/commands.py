"""What each command does. Each imports only what it needs, so that it starts quickly."""

import json
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from scumble.errors import ScumbleError
from scumble.settings import Settings
from scumble_app.bars import Bars


def run_open(arguments: Namespace) -> int:
    if missing := [path for path in arguments.paths if not path.exists()]:
        raise ScumbleError(f"{missing[0]} is neither a command nor a file or folder. See scumble --help.")
    from scumble_app.window.launch import launch

    return launch(arguments.paths)


def run_demo(arguments: Namespace) -> int:
    from scumble_app.demo import demo_project
    from scumble_app.window.launch import launch

    return launch([demo_project()])


def run_new(arguments: Namespace) -> int:
    from scumble.files.classes import read_class_names
    from scumble.files.images import find_images
    from scumble.project.exchange import import_labels
    from scumble.project.store import Project

    paths = find_images(arguments.images)
    names = read_class_names(arguments.classes) if arguments.classes else []
    project = Project.create(arguments.project)
    try:
        with project, project.database.transaction(), Bars() as bars:
            for class_id, name in enumerate(names):
                project.put_class(project.new_class(name, class_id))
            failures = project.images.add_all(paths, bars)
            images = len(project.images.all())
            if not images:
                raise ScumbleError(" ".join(map(str, failures.values())))
            if arguments.labels:
                import_labels(project, arguments.labels, arguments.zero, {path.stem for path in failures})
            if arguments.truth:
                import_labels(project, arguments.truth, arguments.zero, {path.stem for path in failures}, truth=True)
            summary = f"{images} images, {len(project.labels.painted())} painted, {len(project.classes())} classes"
    except BaseException:
        arguments.project.unlink()  # a half-made project would only block the next try
        raise
    print(f"{arguments.project}: {summary}")
    return _name_failures(list(failures.values()))


def run_train(arguments: Namespace) -> None:
    from scumble.project.store import Project
    from scumble.workers import Workers

    settings = Settings(arguments.learner, arguments.features, arguments.partial, arguments.iterations)
    with Project(arguments.project) as project, Workers() as workers, Bars() as bars:
        # These two describe the images, so they hold until the user changes them.
        stored = project.settings()
        channels = stored.channels if arguments.channels is None else tuple(n - 1 for n in arguments.channels)
        settings = replace(settings, structures=arguments.structures or stored.structures, channels=channels)
        for latest, best, _ in project.train(settings, workers, bars):
            if not latest.iteration:
                project.put_settings(settings)
            if arguments.json:
                if latest.iteration:
                    bars.print(json.dumps({**latest._asdict(), "best": best}, default=lambda array: array.tolist()))
                continue
            line = f"iteration {latest.iteration}" if latest.iteration else "unaries alone"
            line += f": loss {latest.loss:.4f}"
            if latest.accuracy is not None:
                line += f", held-out accuracy {latest.accuracy:.3f} (class average {latest.class_accuracy:.3f})"
            bars.print(line)


def run_parse(arguments: Namespace) -> int:
    from scumble.workers import Workers

    with ExitStack() as stack:
        workers = stack.enter_context(Workers())
        from scumble.files.images import find_images
        from scumble.files.model import read_model
        from scumble.project.batch import parse_files
        from scumble.project.database import is_project
        from scumble.project.store import Project

        source: Path = arguments.project_or_model
        project = stack.enter_context(Project(source)) if is_project(source) else None
        model = project.trained_model() if project else read_model(source)
        paths = find_images(arguments.paths)
        bars = stack.enter_context(Bars())
        failures = parse_files(model, project, paths, arguments.out, workers, not arguments.no_crf, bars)
    print(f"{arguments.out}: {len(paths) - len(failures)} of {len(paths)} files parsed")
    return _name_failures(failures)


def run_evaluate(arguments: Namespace) -> None:
    from scumble.files.evaluation import evaluate

    scores = evaluate(arguments.parse_dir, arguments.truth_dir, arguments.zero)
    text = "global accuracy {:.4f}, class-average accuracy {:.4f}, mean IoU {:.4f}".format(*scores)
    print(json.dumps(dict(zip(("ga", "caa", "miou"), scores, strict=True))) if arguments.json else text)


def run_export(arguments: Namespace) -> None:
    from scumble.project.exchange import export_labels, export_model
    from scumble.project.store import Project

    if not (arguments.labels or arguments.model):
        raise ScumbleError("Say what to export: --labels DIR, --model FILE, or both.")
    with Project(arguments.project) as project:
        if arguments.model:
            export_model(project, arguments.model)
            print(f"{arguments.model}: model written")
        if arguments.labels:
            print(f"{arguments.labels}: {len(export_labels(project, arguments.labels))} masks written")


def _name_failures(failures: list[ScumbleError]) -> int:
    for failure in failures:
        print(f"scumble: {failure}", file=sys.stderr)
    return 1 if failures else 0
