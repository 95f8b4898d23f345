"""Slow file work, off the GUI thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from scumble.errors import EXPECTED, Stopped, explain

T = TypeVar("T")


class Loader(QObject):
    """Runs jobs one after another, and hands each outcome to its callback on the GUI thread."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self.closed = False
        self._finished.connect(self._deliver)

    def run(self, job: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object]) -> None:
        def work() -> None:
            try:
                self._finished.emit(done, job())
            except Stopped:
                pass  # a newer job has taken its place
            except EXPECTED as error:
                self._finished.emit(failed, explain(error))

        if not self.closed:
            self._thread.submit(work)

    def close(self) -> None:
        self.closed = True
        self._thread.shutdown(cancel_futures=True)

    def _deliver(self, callback: Callable[[Any], object], outcome: object) -> None:
        if not self.closed:
            callback(outcome)
