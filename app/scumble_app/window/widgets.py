"""Small helpers for building widgets."""

from typing import TypeVar

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex

T = TypeVar("T", bound=QObject)
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


def having(widget: T, **properties: object) -> T:
    """Qt's constructors take inherited properties too, but its type stubs do not know that."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget
