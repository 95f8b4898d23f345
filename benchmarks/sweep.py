"""The main features through the command line, Python and the window, on a tiny input and on four large ones."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

from common import scumble as run_command
from common import table
from inputs import SHAPES, Input, make
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from window import LEFT, new_window, spin

import scumble
from scumble.formats import FORMATS
from scumble_app.window import dialogs
from scumble_app.window.main_window import MainWindow

Cell = tuple[str, str]
COMMANDS = {
    "`new`": "new @p --images @a.tif --labels @labels",
    "`train`, cold": "train @p",
    "`compare`: `one-slack` and `marginal`, 2 iterations": "compare @p --learners one-slack marginal --iterations 2",
    "`parse`, all nine formats": f"parse @p @a.tif --out @out --format {' '.join(FORMATS)}",
    "`evaluate`": "evaluate @out @labels",
    "`export`: labels as GeoJSON and COCO, and the model": "export @p --labels @json --format geojson coco --model @m",
    "`new`, from GeoJSON": "new @q --images @a.tif --labels @json/a.geojson",
    "`export --report`": "export @p --report @r.html",
}


def on_command_line(given: Input) -> Iterator[Cell]:
    for name, line in COMMANDS.items():
        yield name, f"{run_command(*(word.replace('@', f'{given.folder}/') for word in line.split())):.1f}"


def in_python(given: Input) -> Iterator[Cell]:
    def timed(work: Callable[[], object]) -> str:
        start = time.perf_counter()
        results.append(work())
        return f"{time.perf_counter() - start:.2f}"

    results, path = [], given.folder / "m"
    yield "Python: `train`", timed(lambda: scumble.train(given.images, given.labels))
    yield "Python: `parse`", timed(lambda: [results[0].parse(image) for image in given.images])
    yield "Python: `save` and `load`", timed(lambda: (results[0].save(path), scumble.load(path)))


def in_window(window: MainWindow, given: Input) -> Iterator[Cell]:
    def timed(begin: Callable[[], object] | str, ended: Callable[[], object] = lambda: True) -> str:
        """Seconds, and the longest stall of the GUI thread."""
        begun, start = [], time.perf_counter()
        act = window.action[begin].trigger if isinstance(begin, str) else begin
        QTimer.singleShot(0, lambda: (act(), begun.append(True)))
        stall = spin(lambda: begun and ended())
        return f"{time.perf_counter() - start:.2f} ({stall:.2f})"

    def stroke() -> None:
        canvas = space.panels.views[0].canvas
        QTest.mousePress(canvas, LEFT, pos=canvas.rect().center())
        QTest.mouseRelease(canvas, LEFT, pos=canvas.rect().center() + QPoint(40, 40))

    def follows_stroke() -> str:
        model = space.learning.model
        return timed(stroke, lambda: space.learning.model is not model and space.viewing.complete)

    yield (
        "Window: open, to the parse",
        timed(lambda: window.open([given.folder / "p"]), lambda: window.workspace.viewing.complete),
    )
    space, told = window.workspace, []
    yield "Window: train", timed("train", lambda: not space.learning.training and space.viewing.complete)
    yield "Window: advice", timed("advise", lambda: space.panels.stage.mark)
    window.action["live"].trigger()
    yield "Window: first live update", follows_stroke()
    window.action["class_2"].trigger()
    yield "Window: later live update", follows_stroke()
    window.action["live"].trigger()
    yield "Window: delete a class", timed("delete_class")
    yield "Window: accept the whole parse", timed("accept_all")
    yield "Window: undo both", timed(lambda: [window.action["undo"].trigger() for _ in range(2)])
    answers = {"choose_folder": lambda _, title: given.folder / ("labels" if "of labels" in title else "window")}
    with patch.multiple(dialogs, **answers, choose_formats=lambda *_: ["png"], tell=lambda *_, **__: told.append(1)):
        edits = len(space.document.undoable)
        yield "Window: import labels", timed("import_folder", lambda: len(space.document.undoable) > edits)
        yield "Window: export labels", timed("export_labels", lambda: told)
    window.close()


def run(scratch: Path) -> None:
    columns = []
    for name in SHAPES:
        given = make(name, scratch)
        columns.append({})
        for cells in (on_command_line(given), in_python(given), in_window(new_window(scratch), given)):
            for work, cell in cells:
                columns[-1][work] = cell
                print(f"{name}: {work}: {cell}", file=sys.stderr)
    table(["Work", *SHAPES], ([work, *(column[work] for column in columns)] for work in columns[0]))
