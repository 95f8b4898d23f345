"""Parsing many files into a folder."""

import threading
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from scumble import cache
from scumble.errors import ScumbleError, Stopped
from scumble.features.weights import NETWORK, network_file
from scumble.files.images import count_planes, read_image
from scumble.files.model import encode_model
from scumble.files.names import distinct_stems, refuse_overwriting
from scumble.files.versions import content_hash
from scumble.formats import USUAL
from scumble.model import Model
from scumble.parsing import parse_image
from scumble.progress import Report, counted, silent
from scumble.project.ledger import Ledger
from scumble.project.outputs import Outputs, Plane
from scumble.project.store import Project
from scumble.tiling import LARGE
from scumble.workers import Workers


def parse_outputs(model: Model, folder: Path, formats: Collection[str] = USUAL) -> Outputs:
    unnamed = {class_id: f"Class {class_id}" for class_id in model.class_ids.tolist()}
    return Outputs(folder, formats, unnamed | model.names, model.colours)


def parse_files(
    model: Model,
    project: Project | None,
    paths: Sequence[Path],
    outputs: Outputs,
    workers: Workers,
    crf: bool = True,
    report: Report = silent,
) -> list[ScumbleError]:
    """Write each file's parse. A file that fails does not stop the others: its error is returned.

    Where a file is one of the project's own images, painted pixels keep their class.
    A batch that was interrupted goes on where it stopped.
    """
    stems = distinct_stems(paths)
    entries = project.images.all() if project else []
    refuse_overwriting(outputs.paths(stems), [*paths, *(project.files() if project else ())])
    classes = len(model.class_ids) * ("probabilities" in outputs.formats)
    painted = project.labels.painted() - project.images.tests() if project else set()
    own = {(entry.hash, entry.plane): entry for entry in entries if entry.id in painted}
    if len(model.cues.head):
        network_file(report)
    own_files = {digest for digest, _ in own}
    ledger = Ledger(outputs, encode_model(model) + f"{crf} {project and project.path.absolute()} {NETWORK}".encode())
    one_large, over = threading.Lock(), threading.Event()
    outcomes: list[ScumbleError | None] = []

    def parse_plane(path: Path, plane: int, count: int) -> Plane:
        def progress(*within: Any) -> None:
            if over.is_set():
                raise Stopped
            by_plane = ("Planes", plane, count) if count > 1 else within
            report(*(("Files", len(outcomes), len(paths)) if len(paths) > 1 else by_plane))

        entry = own.get((content_hash(path), plane))
        labels = project.labels.read(entry) if project and entry else None
        with ExitStack() as turn:
            # Small images overlap to keep the workers fed. Large ones take turns, to bound memory.
            turn.enter_context(one_large)
            image = read_image(path, plane)
            if image[..., 0].size < LARGE:
                turn.close()
            shares = np.empty((classes, *image.shape[:2]), np.float32) if classes else None
            parse = parse_image(
                model, image, labels, workers,
                crf=crf, store=bool(entry), report=progress, name=path.name, probabilities=shares,
            )  # fmt: skip
        return parse, shares

    def parse_file(path: Path, stem: str) -> ScumbleError | None:
        try:
            count, digest = count_planes(path), content_hash(path)
            source = f"{digest} {project.labels.revision() if project and digest in own_files else ''}"
            if ledger.resume(stem, source):
                return None
            planes = Workers(workers.count, readers).map(parse_plane, ((path, i, count) for i in range(count)))
            outputs.write(path, stem, path.suffix, planes, count, classes)
            ledger.record(stem, source)
        except ScumbleError as error:
            return error
        return None

    threads, readers = (ThreadPoolExecutor(workers.count + 1) for _ in range(2))
    try:
        outcomes.extend(counted(threads.map(parse_file, paths, stems), len(paths), "Files", report))
    finally:
        over.set()
        for pool in (threads, readers):
            pool.shutdown(wait=False, cancel_futures=True)
    outputs.finish(stems)
    ledger.close()
    cache.prune()
    return [error for error in outcomes if error]
