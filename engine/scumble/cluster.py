"""Workers on a Dask cluster, behind the same seam as the local ones."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from scumble import cache
from scumble.errors import ScumbleError
from scumble.workers import T, Workers

try:
    import dask
    import distributed
except ImportError as error:
    raise ScumbleError("--scheduler needs Dask. Install Scumble with its extra: pip install '.[cluster]'.") from error

PATIENCE = 10  # seconds to reach the scheduler


class Cluster(Workers):
    """Dask runs a lost worker's tasks again elsewhere, which is safe because they keep no state."""

    def __init__(self, address: str) -> None:
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})  # tiles travel with their tasks
        try:
            self._client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ScumbleError(f"No Dask scheduler answers at {address}.") from error
        # A queueing system may not have started any worker yet.
        super().__init__(max(sum(self._client.nthreads().values()), 2), self._client.get_executor(pure=False))

    def map(self, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        try:
            yield from super().map(function, jobs)
        except distributed.KilledWorker as error:
            raise ScumbleError("One task has killed several Dask workers. Give each 2 GB of memory.") from error
        except (CancelledError, distributed.client.ClosedClientError) as error:
            raise ScumbleError("The connection to the Dask scheduler was lost.") from error

    def shared_folder(self) -> Path:
        folder = cache.folder().absolute() / "lessons"
        with cache.scratch(folder) as probe:
            if not all(self._client.run(Path(probe).exists).values()):
                raise ScumbleError(f"The Dask workers cannot see {folder}. Set SCUMBLE_CACHE to a shared folder.")
        return folder

    def __exit__(self, *_: object) -> None:
        self._client.close()
