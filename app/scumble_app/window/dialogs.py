"""The window's questions and messages."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from scumble.files.images import SUFFIXES
from scumble.project.store import SUFFIX
from scumble_app.places import projects_folder

PROJECTS = f"Scumble projects (*{SUFFIX})"
Button = QMessageBox.StandardButton


def tell(parent: QWidget, message: str) -> None:
    box = _box(parent, message, Button.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask_about_unsaved(parent: QWidget) -> Button:
    message = "Some strokes could not be saved in this project. Save the project somewhere else?"
    return Button(_box(parent, message, Button.Save | Button.Discard | Button.Cancel).exec())


def choose_images(parent: QWidget) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    names, _ = QFileDialog.getOpenFileNames(parent, "Choose images", "", f"Images ({patterns});;All files (*)")
    return [Path(name) for name in names]


def choose_project(parent: QWidget) -> list[Path]:
    name, _ = QFileDialog.getOpenFileName(parent, "Open project", str(projects_folder()), PROJECTS)
    return [Path(name)] if name else []


def choose_new_project(parent: QWidget, current: Path) -> Path | None:
    keep = QFileDialog.Option.DontConfirmOverwrite  # an existing file is refused, not replaced
    name, _ = QFileDialog.getSaveFileName(parent, "Save project as", str(current.parent), PROJECTS, options=keep)
    return Path(name.removesuffix(SUFFIX) + SUFFIX) if name else None


def _box(parent: QWidget, message: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "Scumble", message, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)  # messages quote file and class names
    return box
