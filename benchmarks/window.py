"""Train in the window on `steel`: the wait, and the longest time that the GUI thread does not answer."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import new_project, table
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from scumble import cache
from scumble_app.window.launch import prepare
from scumble_app.window.main_window import MainWindow


def spin(until: Callable[[], bool]) -> float:
    """Run the event loop, and return the longest gap between the ticks of a 2 ms timer."""
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    return float(np.diff(ticks).max())


def rows(window: MainWindow) -> Iterator[tuple[str, str, str]]:
    space, opened = window.workspace, time.perf_counter()
    spin(lambda: time.perf_counter() > opened + 2)  # about the time that a user takes to reach the button
    shutil.rmtree(cache.folder() / "features", ignore_errors=True)
    for name in ("Train, cold features", "Train, features cached"):
        start = time.perf_counter()
        window.action["train"].trigger()
        stall = spin(lambda: not space.training)
        yield name, f"{time.perf_counter() - start:.1f}", f"{stall * 1000:.0f}"
        spin(lambda start=start: time.perf_counter() > start + 20)
    window.action["train"].trigger()
    start = time.perf_counter() + 1.5
    spin(lambda: time.perf_counter() > start)
    QTimer.singleShot(0, window.action["stop"].trigger)
    stall = spin(lambda: not space.training)
    yield "Stop", f"{time.perf_counter() - start:.2f}", f"{stall * 1000:.0f}"


def run(scratch: Path) -> None:
    if "DISPLAY" not in os.environ and os.name == "posix":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(QApplication([]))
    window = MainWindow()
    window.open([new_project("steel", scratch)])
    window.show()
    table(["Work", "Seconds", "Longest GUI stall, ms"], rows(window))
    window.close()
