"""Every action of the window in one table, from which menus, toolbars, tooltips and the shortcut sheet are made."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow


class Entry(NamedTuple):
    text: str
    keys: tuple[str, ...] = ()
    icon: str = ""
    tip: str = ""
    group: str = ""  # actions of a group are checkable, one at a time
    on: bool | None = None  # for an action that can be checked, how it starts


# The layers that a view can show: name, text, key.
LAYERS = {
    "crf": ("CRF parse", "C"),
    "unary": ("Unary parse", ""),
    "probability": ("Probability of the class", "P"),
    "uncertainty": ("Uncertainty", "U"),
    "grown": ("Grown labels", ""),
    "segments": ("Segments", ""),
    "errors": ("Errors against truth", ""),
    "truth": ("Truth", ""),
    "none": ("Image alone", ""),
}


def _tool(text: str, key: str, icon: str, tip: str) -> Entry:
    return Entry(text, (key,), icon, tip, "tool", icon == "brush")


# Each menu is a list of sections.
MENUS: dict[str, list[dict[str, Entry]]] = {
    "&File": [
        {
            "open_images": Entry("Open &images\u2026", ("Ctrl+N",)),
            "open_folder": Entry("Open a &folder\u2026", ("Ctrl+Shift+N",)),
            "open_project": Entry("&Open project\u2026", ("Ctrl+O",)),
            "open_demo": Entry("Open the &demo"),
            "save_as": Entry("&Save project as\u2026", ("Ctrl+Shift+S",)),
        },
        {
            "import_file": Entry("Import labels from a file\u2026", tip="A mask, labelme, COCO, QuPath or ilastik."),
            "import_folder": Entry("Import labels from a folder\u2026"),
        },
        {
            "parse_folder": Entry("&Parse a folder\u2026", ("Ctrl+B",), "folder"),
            "export_parses": Entry("&Export parses\u2026", ("Ctrl+E",), "export"),
            "export_labels": Entry("Export &labels\u2026"),
            "export_model": Entry("Export &model\u2026"),
            "export_report": Entry("Export a &report\u2026"),
        },
        {"quit": Entry("&Quit", ("Ctrl+Q",))},
    ],
    "&Edit": [
        {"undo": Entry("&Undo", ("Ctrl+Z",), "undo"), "redo": Entry("&Redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "redo")},
        {
            "brush": _tool("&Brush", "B", "brush", "Drag to paint the chosen class."),
            "smart_brush": _tool("S&mart brush", "W", "smart", "Drag inside a region: paint spreads to its edges."),
            "eraser": _tool("&Eraser", "E", "eraser", "Drag to take labels off."),
            "fill": _tool("&Fill", "F", "fill", "Click inside a closed outline, or on a stroke to change its class."),
            "polygon": _tool("Poly&gon", "G", "polygon", "Click the corners, then double-click or press Enter."),
            "accept": _tool("&Accept a region", "A", "accept", "Click a region of the parse to keep it as labels."),
            "picker": _tool("P&ick a class", "I", "picker", "Click a stroke or the parse to choose its class."),
        },
        {"accept_all": Entry("Accept the &whole parse", ("Shift+A",))},
        {"smaller_brush": Entry("&Smaller brush", ("[", ",")), "larger_brush": Entry("&Larger brush", ("]", "."))},
    ],
    "&Images": [
        {
            "add_images": Entry("&Add images\u2026", ("Ctrl+I",), "add"),
            "remove_image": Entry("&Remove from the project", (), "delete"),
        },
        {
            "test_image": Entry(
                "&Test image", ("T",), "test", "A test image is scored and never trained on.", on=False
            ),
            "import_truth": Entry("&Import truth\u2026", tip="Choose a folder of full masks named like the images."),
        },
        {
            "previous_image": Entry("&Previous image", ("PgUp",)),
            "next_image": Entry("&Next image", ("PgDown",)),
            "previous_plane": Entry("Previous plane", ("Left",)),
            "next_plane": Entry("Next plane", ("Right",)),
        },
    ],
    "&Classes": [
        {
            "add_class": Entry("&Add class", ("N",), "add"),
            "rename_class": Entry("&Rename class", ("F2",), "rename"),
            "recolour_class": Entry("Change &colour\u2026", (), "colour"),
            "hide_class": Entry("&Hide class", ("H",), "hidden", "Hidden strokes still train.", on=False),
            "lock_class": Entry("&Lock class", ("K",), "lock", "No tool changes a locked class.", on=False),
            "merge_class": Entry("&Merge into\u2026", (), "merge"),
            "delete_class": Entry("&Delete class and its strokes", (), "delete"),
        }
    ],
    "&View": [
        {
            "show_parse": Entry("Show &overlay", ("S",), "eye", on=True),
            "show_labels": Entry("Show &labels", ("D",), "labels", on=True),
            "outline": Entry("O&utlines only", ("O",), "outline", on=False),
            "side_by_side": Entry("&Side by side", ("V",), "split", "Two layers, with linked zoom.", on=False),
        },
        {
            f"layer_{name}": Entry(text, (key,) if key else (), group="layer", on=name == "crf")
            for name, (text, key) in LAYERS.items()
        },
        {
            "zoom_in": Entry("Zoom &in", ("Ctrl++", "Ctrl+=")),
            "zoom_out": Entry("Zoom ou&t", ("Ctrl+-",)),
            "fit": Entry("&Fit image", ("Ctrl+0",)),
        },
        {"light_theme": Entry("Li&ght theme", on=False), "reset_panels": Entry("&Reset the panels")},
    ],
    "&Model": [
        {
            "train": Entry("&Train", ("Ctrl+T",), "train", "Learn from all the strokes, and keep the model."),
            "stop": Entry("&Stop", ("Esc",), "stop"),
            "live": Entry("&Live", ("L",), "live", "Refresh the overlay after each stroke.", on=False),
            "advise": Entry("&Where should I paint next?", ("J",), "advise", "Again for the next best place."),
        },
        {"settings": Entry("S&ettings\u2026", (), "settings"), "compare": Entry("&Compare learners\u2026")},
    ],
    "&Help": [{"shortcuts": Entry("&Keys and mouse", ("F1",))}],
    "": [{f"class_{n}": Entry(f"Class {n}", (str(n),)) for n in range(1, 10)}],
}
TABLE = {name: entry for sections in MENUS.values() for section in sections for name, entry in section.items()}
# The rest need a project.
ALWAYS = ("open_images", "open_folder", "open_project", "open_demo", "quit", "light_theme", "shortcuts")
GESTURES = {
    "Choose a class": "1 to 9",
    "Zoom at the cursor": "wheel",
    "Pan": "Space-drag, middle-drag or right-drag",
    "Polygon: undo a corner, cancel": "Backspace, Esc",
}


def build_actions(window: QMainWindow, perform: Callable[[str], None]) -> dict[str, QAction]:
    groups: dict[str, QActionGroup] = {}
    actions = {}
    for name, entry in TABLE.items():
        action = actions[name] = QAction(entry.text, window, checkable=entry.on is not None, checked=bool(entry.on))
        action.setShortcuts([QKeySequence(key) for key in entry.keys])
        keys = "".join(f" ({key})" for key in entry.keys[:1])
        action.setToolTip(f"{action.iconText()}{keys}\n{entry.tip}".strip())
        action.triggered.connect(lambda _=False, name=name: perform(name))
        window.addAction(action)
        if entry.group:
            groups.setdefault(entry.group, QActionGroup(window)).addAction(action)
    for title in filter(None, MENUS):
        menu = window.menuBar().addMenu(title)
        for section in MENUS[title]:
            menu.addSeparator()
            menu.addActions([actions[name] for name in section])
    return actions


def shortcut_sheet(actions: dict[str, QAction]) -> dict[str, str]:
    """From what can be done to its keys."""
    names = (name for title in MENUS if title for section in MENUS[title] for name in section)
    return {
        actions[n].iconText().rstrip("\u2026"): " or ".join(TABLE[n].keys) for n in names if TABLE[n].keys
    } | GESTURES
