"""How long jobs tell their caller where they are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

Report = Callable[[str, int, int], None]
"""Called with a stage's name, the units done and their total. It may raise `Stopped` to end the job."""


def silent(stage: str, done: int, total: int) -> None:
    """The report that goes nowhere."""


def counted(items: Iterable[T], total: int, stage: str, report: Report) -> Iterator[T]:
    report(stage, 0, total)
    for done, item in enumerate(items, 1):
        report(stage, done, total)
        yield item
