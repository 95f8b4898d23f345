"""The processes that do all heavy work.

PyMaxflow holds the GIL for a whole cut and exits when out of memory, so it cannot share a process
with a window. Tasks keep no state, and any `concurrent.futures.Executor` can run them.
"""

import functools
import importlib
import os
import signal
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from multiprocessing import connection
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakSet

import loky
import psutil
from loky.process_executor import ShutdownExecutorError

from scumble.errors import ScumbleError, Stopped

T = TypeVar("T")

MOST = 8  # each worker needs up to 1 GB
BUNDLES = 16  # for each worker, so that all finish at about the same time
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "OPENCV_FOR_THREADS_NUM": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a loaded network for a leak and restart the worker
    # Without these, glibc returns each large array to the system and pays to fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


class Workers:
    """A pool that starts on demand, can be killed from any thread, and starts again when next used."""

    def __init__(self, count: int | None = None, executor: Executor | None = None) -> None:
        self.count = count or min(loky.cpu_count(), MOST)
        self._lent = executor
        self._pool: Any = None
        self._processes: list[psutil.Process] = []
        self._killed: WeakSet[Executor] = WeakSet()
        self._lock = threading.Lock()

    def start(self) -> Executor:
        """Start the processes if need be. Called early, their imports overlap with the caller's."""
        with self._lock:
            if self._lent is None and self._pool is None:
                # Unlike multiprocessing, loky does not run the user's script again in each worker.
                self._pool = loky.ProcessPoolExecutor(
                    self.count, initializer=_prepare, initargs=(os.getpid(),), env=ENVIRONMENT
                )
                self._pool.submit(int)
                self._processes = [psutil.Process(pid) for pid in self._pool._processes]
                watched = list(self._pool._processes.values()), self._processes, self._pool._result_queue._writer
                threading.Thread(target=_watch, args=watched, daemon=True).start()
            return self._lent or self._pool

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """`function(*job)` for each job, in order. Jobs are drawn only as needed, which bounds memory."""
        executor = self.start()
        running: deque[Future[T]] = deque()
        try:
            for job in jobs:
                running.append(executor.submit(function, *job))
                if len(running) > 2 * self.count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except (BrokenExecutor, ShutdownExecutorError) as error:
            if executor in self._killed:
                raise Stopped from error
            with self._lock:
                if self._pool is executor:
                    self._pool = None
            raise ScumbleError("A worker process died, perhaps for lack of memory. Try again.") from error
        finally:
            for future in running:
                future.cancel()

    def map_all(self, function: Callable[..., T], jobs: Sequence[tuple[Any, ...]]) -> list[T]:
        """As `map`, for light jobs. Where there are many they go in bundles, since each trip costs a millisecond."""
        size = max(1, len(jobs) // (BUNDLES * self.count))
        bundles = ((function, jobs[start : start + size]) for start in range(0, len(jobs), size))
        return [result for results in self.map(_run_all, bundles) for result in results]

    def shared_folder(self) -> Path:
        """A place for temporary files that every worker can read."""
        return Path(tempfile.gettempdir())

    def kill(self, wait: bool = True) -> None:
        """End all work at once. A `map` in progress raises `Stopped`."""
        with self._lock:
            pool, processes, self._pool = self._pool, self._processes, None
        if pool is not None:
            self._killed.add(pool)
            _kill(processes)  # loky's own way trips over cancelled jobs
            ending = threading.Thread(target=pool.shutdown)
            ending.start()
            ending.join(None if wait else 0)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        # loky does not wait for this thread, and warns of a leaked semaphore if the program ends before it.
        for thread in threading.enumerate():
            if thread.name == "QueueFeederThread":
                thread.join(0.2)


@functools.cache
def shared_workers() -> Workers:
    """The pool of the Python API, kept so that only the first call pays for starting it."""
    return Workers()


def _run_all(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]]) -> list[T]:
    return [function(*job) for job in jobs]


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _watch(workers: list[Any], processes: list[psutil.Process], results: Any) -> None:
    """If a worker dies halfway through sending a result, loky waits for the rest until every writer is closed."""
    connection.wait([worker.sentinel for worker in workers])
    _kill(processes)
    with suppress(OSError):
        results.close()


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    importlib.import_module("scumble.parsing")


def _follow(parent: int) -> None:
    """Leave when the parent has gone, even if it was killed."""
    process = psutil.Process(parent)
    try:
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
