"""A thread that runs jobs in turn, does chores when it has none, and can be stopped."""

import logging
import threading
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from scumble.errors import EXPECTED, Stopped, explain
from scumble.progress import Report
from scumble.workers import Workers

Job = Callable[[], None]
log = logging.getLogger("scumble")


class JobThread(QObject):
    """The public methods are for the GUI thread."""

    progressed = Signal(str, int, int)
    finished = Signal(object, object)  # a job's callback and its result
    idle = Signal()
    failed = Signal(str)
    noted = Signal(str)

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._wake = threading.Condition()
        self._jobs: deque[Job] = deque()
        self._stopping = self._closing = False
        self._thread = threading.Thread(target=self._serve, name="engine", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def run(self, job: Callable[[Report], object], done: Callable[..., object]) -> None:
        """Run a long job that Stop can end, and hand its result to `done` through `finished`."""
        self._submit(lambda: self.finished.emit(done, job(self._report)))

    def stop(self) -> None:
        with self._wake:
            self._stopping = True
            self._drop_chores()
            self._wake.notify()
        self._workers.kill(wait=False)

    def close(self) -> None:
        with self._wake:
            self._closing = True
            self._wake.notify()
        self._workers.kill()
        self._thread.join(5)  # only a stalled download or disk outlasts this, and it cannot harm the project

    def _submit(self, job: Job) -> None:
        with self._wake:
            if not self._jobs and self._stopping:  # a job asked for after Stop is not stopped by it
                self._jobs.append(lambda: setattr(self, "_stopping", False))
            self._jobs.append(job)
            self._wake.notify()

    def _serve(self) -> None:
        notices = _Notices(self.noted.emit)
        log.addHandler(notices)
        while True:
            with self._wake:
                while not self._closing and (job := self._next()) is None:
                    self.idle.emit()
                    self._wake.wait()
                if self._closing:
                    break
            self._attempt(job or self._check)
        log.removeHandler(notices)

    def _next(self) -> Job | None:
        if self._jobs:
            return self._jobs.popleft()
        stopped, self._stopping = self._stopping, False
        return self._chore(stopped)

    def _attempt(self, job: Job) -> bool:
        try:
            job()
        except Stopped:
            return False
        except Exception as error:  # whatever it is, the window and the labels must outlive it
            if not isinstance(error, EXPECTED):
                log.exception("Unexpected error")
                self._recover()
            self.failed.emit(explain(error))
            return False
        return True

    def _check(self) -> None:
        if self._stopping or self._closing:
            raise Stopped

    def _report(self, stage: str, done: int, total: int) -> None:
        self._check()
        self.progressed.emit(stage, done, total)

    def _chore(self, stopped: bool) -> Job | None:
        """What to do when no job waits. `stopped` says that the user has just ended all work."""
        raise NotImplementedError

    def _drop_chores(self) -> None:
        raise NotImplementedError

    def _recover(self) -> None:
        """After an unexpected error, make sure that no chore meets it again at once, for ever."""
        raise NotImplementedError


class _Notices(logging.Handler):
    """Passes the engine's warnings on to the window."""

    def __init__(self, send: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())
