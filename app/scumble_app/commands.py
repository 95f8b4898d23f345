"""What each command does. Each imports only what it needs, so that it starts quickly."""

import json
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from scumble.errors import ScumbleError
from scumble.settings import Settings
from scumble_app.bars import Bars

if TYPE_CHECKING:
    from scumble.project.store import Project
    from scumble.training import Step
    from scumble.workers import Workers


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
    from scumble.project.store import Project

    names = read_class_names(arguments.classes) if arguments.classes else {}
    project = Project.create(arguments.project)
    try:
        with project:
            for class_id, name in names.items():
                project.put_class(project.new_class(name, class_id))
            return _take_in(project, arguments)
    except BaseException:
        arguments.project.unlink()  # a half-made project would only block the next try
        raise


def run_import(arguments: Namespace) -> int:
    from scumble.project.store import Project

    if not (arguments.images or arguments.labels or arguments.truth):
        raise ScumbleError("Say what to import: --images, --labels or --truth.")
    with Project(arguments.project) as project:
        return _take_in(project, arguments)


def _take_in(project: "Project", arguments: Namespace) -> int:
    from scumble.files.images import find_images
    from scumble.files.legend import parse_legend
    from scumble.project.importing import Import, Meaning

    # An ilastik project brings its images with it.
    ilastik = [path for path in arguments.images if path.suffix.lower() == ".ilp"]
    paths = find_images(path for path in arguments.images if path not in ilastik)
    meaning = Meaning(arguments.zero, parse_legend(arguments.map))
    with project.database.transaction(), Bars() as bars:
        failures = project.images.add_all(paths, bars)
        if failures and not project.images.all():
            raise ScumbleError(" ".join(map(str, failures.values())))
        for source, truth in dict.fromkeys(
            [*((p, False) for p in (*ilastik, arguments.labels)), (arguments.truth, True)]
        ):
            if source:
                Import(project, source, meaning, {path.stem for path in failures}, bars).save(truth)
        if not (images := len(project.images.all())):
            raise ScumbleError("Name the images with --images.")
    print(f"{project.path}: {images} images, {len(project.labels.painted())} painted, {len(project.classes())} classes")
    return _name_failures(list(failures.values()))


def run_train(arguments: Namespace) -> None:
    from scumble.project.store import Project

    with Project(arguments.project) as project:
        settings = _settings(arguments, project.settings())
        with _workers(arguments) as workers, Bars() as bars:
            for step in project.train(settings, workers, bars):
                if not step.latest.iteration:
                    project.put_settings(settings)
                _print_step(step, settings, arguments.json, bars)


def run_compare(arguments: Namespace) -> None:
    from scumble.project.store import Project
    from scumble.training import compare_steps

    with Project(arguments.project) as project:
        rivals = _settings(arguments, project.settings()).rivals(arguments.learners)
        with _workers(arguments) as workers, Bars() as bars:
            for settings, step in compare_steps(project.examples(), rivals, workers, bars):
                _print_step(step, settings, arguments.json, bars, f"{settings.name}, ")


def _workers(arguments: Namespace) -> "Workers":
    if arguments.scheduler:
        from scumble.cluster import Cluster

        return Cluster(arguments.scheduler)
    from scumble.workers import Workers

    return Workers()


def _settings(arguments: Namespace, stored: Settings) -> Settings:
    # These two describe the images, so they hold until the user changes them.
    channels = stored.channels if arguments.channels is None else tuple(n - 1 for n in arguments.channels)
    given = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    return Settings(**{**given, "structures": arguments.structures or stored.structures, "channels": channels})


def _print_step(step: "Step", settings: Settings, as_json: bool, bars: Bars, prefix: str = "") -> None:
    latest = step.latest
    if as_json:
        facts = {**latest._asdict(), "best": step.best, "learner": settings.name, "scored_on": settings.scored_on}
        del facts["roc"]
        if latest.iteration:
            bars.print(json.dumps(facts, default=lambda array: array.tolist()))
        return
    line = prefix + (f"iteration {latest.iteration}" if latest.iteration or settings.raw else "unaries alone")
    line += f": loss {latest.loss:.4f}"
    if latest.accuracy is not None:
        line += f", {settings.scored_on} accuracy {latest.accuracy:.3f} (class average {latest.class_accuracy:.3f})"
    bars.print(line + ("" if latest.inconsistency is None else f", inconsistency {latest.inconsistency:.2g}"))


def run_parse(arguments: Namespace) -> int:
    with ExitStack() as stack:
        workers = stack.enter_context(_workers(arguments))
        from scumble.files.images import find_images
        from scumble.files.model import read_model
        from scumble.project.batch import parse_files, parse_outputs
        from scumble.project.database import is_project
        from scumble.project.store import Project

        source: Path = arguments.project_or_model
        project = stack.enter_context(Project(source)) if is_project(source) else None
        model = project.trained_model() if project else read_model(source)
        paths = find_images(arguments.paths)
        bars = stack.enter_context(Bars())
        outputs = parse_outputs(model, arguments.out, arguments.format)
        failures = parse_files(model, project, paths, outputs, workers, not arguments.no_crf, bars)
    print(f"{arguments.out}: {len(paths) - len(failures)} of {len(paths)} files parsed")
    return _name_failures(failures)


def run_evaluate(arguments: Namespace) -> None:
    from scumble.files.evaluation import evaluate

    scores = evaluate(arguments.parse_dir, arguments.truth_dir, arguments.zero)
    text = "global accuracy {:.4f}, class-average accuracy {:.4f}, mean IoU {:.4f}".format(*scores)
    print(json.dumps(dict(zip(("ga", "caa", "miou"), scores, strict=True))) if arguments.json else text)


def run_export(arguments: Namespace) -> None:
    from scumble.project.exporting import export_labels, export_model, label_outputs
    from scumble.project.store import Project

    if not (arguments.labels or arguments.model or arguments.report):
        raise ScumbleError("Say what to export: --labels DIR, --model FILE or --report FILE.")
    with Project(arguments.project) as project, Bars() as bars:
        if arguments.model:
            export_model(project, arguments.model)
            bars.print(f"{arguments.model}: model written")
        if arguments.labels:
            count = export_labels(project, label_outputs(project, arguments.labels, arguments.format), bars)
            bars.print(f"{arguments.labels}: {count} masks written")
        if arguments.report:
            from scumble.project.report import write_report
            from scumble.workers import Workers

            with Workers() as workers:
                write_report(project, arguments.report, workers, bars)
            bars.print(f"{arguments.report}: report written")


def _name_failures(failures: list[ScumbleError]) -> int:
    for failure in failures:
        print(f"scumble: {failure}", file=sys.stderr)
    return 1 if failures else 0
