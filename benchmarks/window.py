"""How quickly the window answers: starting, frames, live updates, training and Stop."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import DATA, examples, new_project, scumble, table
from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from scumble import cache
from scumble.files.masks import write_mask
from scumble_app.window.launch import prepare
from scumble_app.window.main_window import MainWindow

LEFT = Qt.MouseButton.LeftButton
Row = tuple[str, str]
# Prints a line when the start page, or the first image of a project, has been drawn.
FIRST_FRAME = """
import os, sys
from scumble_app import cli
from scumble_app.window import launch
from PySide6.QtCore import QTimer
def show(window):
    window.setVisible(True)
    def look():
        if not window.workspace or window.workspace.panels.stage.picture is not None:
            window.repaint()
            timer.stop()
            print(flush=True)
            window.close()
    timer = QTimer(window, interval=5)
    timer.timeout.connect(look)
    timer.start()
launch.MainWindow.show = show
cli.main(sys.argv[1:])
"""


def spin(until: Callable[[], object]) -> float:
    """Run the event loop, and return the longest gap between the ticks of a 2 ms timer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    return float(np.diff(ticks).max())


def wait(seconds: float) -> None:
    end = time.perf_counter() + seconds
    spin(lambda: time.perf_counter() > end)


def milliseconds(seconds: list[float]) -> str:
    return f"{np.median(seconds) * 1000:.0f} ms (worst {max(seconds) * 1000:.0f})"


def first_frame(*paths: Path) -> str:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, "-c", FIRST_FRAME, *paths], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            times.append(time.perf_counter() - start)
    return f"{np.median(times):.2f} s"


def starting(scratch: Path) -> Iterator[Row]:
    yield "From the command to the start page", first_frame()
    (scratch / "many").mkdir()
    pixels = examples(DATA / "aerial" / "train")[0].pixels()
    for index in range(1000):
        Image.fromarray(np.roll(pixels, index, 1)[index // 500 :]).save(scratch / "many" / f"{index}.jpg")
    scumble("new", scratch / "many.scumble", "--images", scratch / "many")
    yield "From the command to the first image of 1,000", first_frame(scratch / "many.scumble")


def mosaic_project(side: int, scratch: Path) -> Path:
    """One image of `side` pixels squared, mirrored out of an `aerial` one, with that one's strokes."""
    source, folder = examples(DATA / "aerial" / "train")[3], scratch / str(side)
    spare = [(0, side - length) for length in source.labels().shape]
    write_mask(folder / "strokes" / "a", [np.pad(source.labels(), spare, constant_values=255)], 1, {})
    Image.fromarray(np.pad(source.pixels(), [*spare, (0, 0)], mode="symmetric")).save(folder / "a.jpg", quality=92)
    scumble("new", folder / "p.scumble", "--images", folder / "a.jpg", "--labels", folder / "strokes")
    return folder / "p.scumble"


def frames(window: MainWindow, size: str) -> Iterator[Row]:
    """Each frame draws the image, a parse and the labels."""
    space = window.workspace
    canvas, viewport = space.panels.views[0].canvas, space.panels.stage.viewport

    def timed(step: Callable[[int], object]) -> str:
        times = []
        for index in range(60):
            start = time.perf_counter()
            step(index)
            QApplication.processEvents()
            times.append(time.perf_counter() - start)
            wait(0.004)
        return milliseconds(times)

    for name, button in (("Brush", LEFT), ("Pan", Qt.MouseButton.MiddleButton)):
        QTest.mousePress(canvas, button, pos=QPoint(200, 200))
        yield (
            f"{name} frame, {size}",
            timed(lambda index: QTest.mouseMove(canvas, QPoint(200 + 2 * index, 200 + index))),
        )
        QTest.mouseRelease(canvas, button, pos=QPoint(320, 260))
    yield (
        f"Zoom frame, {size}",
        timed(lambda index: viewport.zoom_by(1.1 if index < 30 else 1 / 1.1, QPointF(400, 300))),
    )
    window.action["undo"].trigger()
    viewport.fit()


def live(window: MainWindow) -> Iterator[Row]:
    """From the release of the mouse."""
    space, firsts, wholes = window.workspace, [], []
    canvas, events = space.panels.views[0].canvas, []
    space.engine.tiled.connect(lambda *_: events.append(time.perf_counter()))
    window.action["live"].trigger()
    for index in range(11):
        QTest.mousePress(canvas, LEFT, pos=QPoint(300, 100 + 40 * index))
        QTest.mouseMove(canvas, QPoint(380, 110 + 40 * index))
        events.clear()
        model, start = space.learning.model, time.perf_counter()
        QTest.mouseRelease(canvas, LEFT, pos=QPoint(380, 110 + 40 * index))
        spin(lambda model=model: space.learning.model is not model and space.viewing.complete)
        firsts.append(events[0] - start)
        wholes.append(events[-1] - start)
        wait(0.3)
    window.action["live"].trigger()
    yield "Live update on 1 MP: first overlay", milliseconds(firsts)
    yield "Live update on 1 MP: CRF parse", milliseconds(wholes)


def training(window: MainWindow) -> Iterator[Row]:
    learning = window.workspace.learning
    shutil.rmtree(cache.folder() / "features", ignore_errors=True)
    for name in ("cold features", "features cached"):
        start = time.perf_counter()
        window.action["train"].trigger()
        stall = spin(lambda: not learning.training)
        yield f"Train on `steel`, {name}", f"{time.perf_counter() - start:.1f} s, longest stall {stall * 1000:.0f} ms"
        spin(lambda: len(window.workspace.inspecting.summaries) == len(window.workspace.document.images))
    window.action["train"].trigger()
    wait(1.5)
    start = time.perf_counter()
    QTimer.singleShot(0, window.action["stop"].trigger)
    stall = spin(lambda: not learning.training)
    yield "Stop", f"{time.perf_counter() - start:.2f} s, longest stall {stall * 1000:.0f} ms"


def rows(window: MainWindow, scratch: Path) -> Iterator[Row]:
    yield from starting(scratch)
    window.open([new_project("steel", scratch)])
    wait(2)  # about the time that a user takes to reach the button
    yield from training(window)
    for side in (1000, 10_000):
        window.open([mosaic_project(side, scratch)])
        space = window.workspace
        spin(lambda space=space: space.browsing.pixels is not None)
        window.action["train"].trigger()
        spin(lambda space=space: space.viewing.layers and not space.learning.training)
        # A parse of 100 MP takes minutes, and drawing its first tile costs as much as drawing them all.
        spin(lambda space=space: space.viewing.complete) if side == 1000 else window.action["stop"].trigger()
        wait(1)
        yield from frames(window, f"{side**2 // 10**6} MP")
        if side == 1000:
            yield from live(window)


def new_window(scratch: Path) -> MainWindow:
    if not QApplication.instance():
        if "DISPLAY" not in os.environ and os.name == "posix":
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        prepare(QApplication([]))
    os.environ["SCUMBLE_CONFIG"] = str(scratch)
    window = MainWindow()
    window.show()
    return window


def run(scratch: Path) -> None:
    window = new_window(scratch)
    table(["Work", "Time"], rows(window, scratch))
    window.close()
