"""Every action of the window in one table, from which menus, toolbars and shortcuts are made."""

from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QIcon, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu


class Entry(NamedTuple):
    menu: str
    text: str
    keys: tuple[str, ...] = ()
    icon: str = ""
    group: str = ""  # actions of a group are checkable, one at a time


TABLE = {
    "open_images": Entry("&File", "Open &images\u2026", ("Ctrl+N",)),
    "open_project": Entry("&File", "&Open project\u2026", ("Ctrl+O",)),
    "open_demo": Entry("&File", "Open the &demo"),
    "add_images": Entry("&File", "&Add images\u2026", ("Ctrl+I",), "add"),
    "remove_image": Entry("&File", "&Remove image from the project", (), "delete"),
    "save_as": Entry("&File", "&Save project as\u2026", ("Ctrl+Shift+S",)),
    "quit": Entry("&File", "&Quit", ("Ctrl+Q",)),
    "undo": Entry("&Edit", "&Undo", ("Ctrl+Z",), "undo"),
    "redo": Entry("&Edit", "&Redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "redo"),
    "brush": Entry("&Edit", "&Brush", ("B",), "brush", "tool"),
    "eraser": Entry("&Edit", "&Eraser", ("E",), "eraser", "tool"),
    "smaller_brush": Entry("&Edit", "&Smaller brush", ("[", ",")),
    "larger_brush": Entry("&Edit", "&Larger brush", ("]", ".")),
    "add_class": Entry("&Classes", "&Add class", ("N",), "add"),
    "rename_class": Entry("&Classes", "&Rename class", ("F2",), "rename"),
    "recolour_class": Entry("&Classes", "Change &colour\u2026", (), "colour"),
    "delete_class": Entry("&Classes", "&Delete class and its strokes", (), "delete"),
    **{f"class_{n}": Entry("", f"Class {n}", (str(n),)) for n in range(1, 10)},
    "show_parse": Entry("&View", "Show &parse", ("S",), "eye", "parse"),
    "show_unary": Entry("&View", "&Unary only", (), "", "layer"),
    "show_crf": Entry("&View", "&CRF", (), "", "layer"),
    "zoom_in": Entry("&View", "Zoom &in", ("Ctrl++", "Ctrl+=")),
    "zoom_out": Entry("&View", "Zoom &out", ("Ctrl+-",)),
    "fit": Entry("&View", "&Fit image", ("Ctrl+0",)),
    "previous_image": Entry("&View", "Pre&vious image", ("PgUp",)),
    "next_image": Entry("&View", "&Next image", ("PgDown",)),
    "train": Entry("&Model", "&Train", ("Ctrl+T",), "train"),
    "stop": Entry("&Model", "&Stop", ("Esc",), "stop"),
}
ALWAYS = ("open_images", "open_project", "open_demo", "quit")  # the rest need a project


def icon(name: str) -> QIcon:
    return QIcon(str(files("scumble_resources") / "icons" / f"{name}.svg"))


def build_actions(window: QMainWindow, perform: Callable[[str], None]) -> dict[str, QAction]:
    menus: dict[str, QMenu] = {}
    groups: dict[str, QActionGroup] = {}
    actions = {}
    for name, entry in TABLE.items():
        action = actions[name] = QAction(entry.text, window)
        action.setShortcuts([QKeySequence(key) for key in entry.keys])
        action.setToolTip(action.iconText() + "".join(f" ({key})" for key in entry.keys[:1]))
        action.triggered.connect(lambda _=False, name=name: perform(name))
        if entry.icon:
            action.setIcon(icon(entry.icon))
        if entry.group:
            action.setCheckable(True)
            if sum(other.group == entry.group for other in TABLE.values()) > 1:
                groups.setdefault(entry.group, QActionGroup(window)).addAction(action)
        if entry.menu and entry.menu not in menus:
            menus[entry.menu] = window.menuBar().addMenu(entry.menu)
        menus.get(entry.menu, window).addAction(action)
    for name in ("brush", "show_parse", "show_crf"):
        actions[name].setChecked(True)
    return actions
