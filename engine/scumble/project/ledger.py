"""What an unfinished batch has written, so that it can go on from there."""

import hashlib
import json
import shutil
from contextlib import suppress

from scumble.files.atomic import replacing
from scumble.project.outputs import Outputs

FOLDER = ".scumble-unfinished"


class Ledger:
    """An entry counts only if the job, the input and the files written are all as they were."""

    def __init__(self, outputs: Outputs, job: bytes) -> None:
        self._outputs, self._job = outputs, hashlib.sha256(job + outputs.signature()).hexdigest()
        self._folder = outputs.folder / FOLDER

    def resume(self, stem: str, source: str) -> bool:
        """Whether this file is done. If so, its part of the tables is taken up again."""
        with suppress(OSError, ValueError):
            state, parts = json.loads((self._folder / stem).read_bytes())
            if state == self._state(stem, source):
                self._outputs.parts[stem] = parts
                return True
        return False

    def record(self, stem: str, source: str) -> None:
        with replacing(self._folder / stem, durable=False) as file:
            file.write(json.dumps([self._state(stem, source), self._outputs.parts[stem]]).encode())

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _state(self, stem: str, source: str) -> list[object]:
        written = (path.stat() for path in self._outputs.paths_of(stem) if path.exists())
        return [self._job, source, *([status.st_size, status.st_mtime_ns] for status in written)]
