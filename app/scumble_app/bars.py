"""Progress bars for the terminal."""

import sys
from typing import NoReturn, Self

from tqdm import tqdm


class Bars:
    """A `Report` that shows one bar for the present stage, on standard error if that is a terminal."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._bar is None or stage != self._stage:
            self.__exit__()
            layout = "{l_bar}{bar}| {n}/{total} [{elapsed}<{remaining}]"
            self._bar, self._stage = tqdm(desc=stage, total=total, leave=False, disable=None, bar_format=layout), stage
        self._bar.update(done - self._bar.n)

    def print(self, line: str) -> None:
        tqdm.write(line)
        sys.stdout.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
