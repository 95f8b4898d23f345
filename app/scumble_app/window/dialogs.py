"""The window's questions and messages."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QInputDialog,
    QLabel,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from scumble.files.images import SUFFIXES
from scumble.formats import FORMATS, LABEL_SUFFIXES, USUAL
from scumble.project.store import SUFFIX
from scumble_app.places import projects_folder
from scumble_app.window import preferences
from scumble_app.window.widgets import having

PROJECTS = f"Scumble projects (*{SUFFIX})"
Button = QMessageBox.StandardButton


def tell(parent: QWidget, message: str, trouble: bool = True) -> None:
    box = _box(parent, message, Button.Ok)
    box.setIcon(QMessageBox.Icon.Warning if trouble else QMessageBox.Icon.Information)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def abridged(errors: Iterable[Exception]) -> str:
    lines = [str(error) for error in errors]
    return "\n".join(lines[:10] + [f"\u2026 and {len(lines) - 10} more."] * (len(lines) > 10))


def ask_about_unsaved(parent: QWidget) -> Button:
    message = "Some strokes could not be saved in this project. Save the project somewhere else?"
    return Button(_box(parent, message, Button.Save | Button.Discard | Button.Cancel).exec())


def confirm(parent: QWidget, question: str) -> bool:
    return _box(parent, question, Button.Yes | Button.No).exec() == Button.Yes


def choose_one(parent: QWidget, question: str, answers: list[str]) -> int | None:
    numbered = [f"{number}. {answer}" for number, answer in enumerate(answers, 1)]  # names need not differ
    answer, chosen = QInputDialog.getItem(parent, "Scumble", question, numbered, editable=False)
    return numbered.index(answer) if chosen else None


def choose_formats(parent: QWidget, names: Iterable[str]) -> list[str]:
    """Empty if the user cancels. The last choice is offered again."""
    dialog = having(QDialog(parent), windowTitle="What to write")
    layout, last = QVBoxLayout(dialog), preferences.words("formats") or USUAL
    boxes = {name: having(QCheckBox(FORMATS[name]), checked=name in last) for name in names}
    for widget in (*boxes.values(), answer_buttons(dialog)):
        layout.addWidget(widget)
    chosen = [name for name, box in boxes.items() if box.isChecked()] if dialog.exec() else []
    dialog.deleteLater()
    preferences.remember("formats", chosen or list(last))
    return chosen


def answer_buttons(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def show_shortcuts(parent: QWidget, sheet: dict[str, str]) -> None:
    dialog = having(QDialog(parent), windowTitle="Keys and mouse")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid, rows = QGridLayout(dialog), -(-len(sheet) // 2)
    grid.setHorizontalSpacing(28)
    grid.setVerticalSpacing(3)
    for index, (what, keys) in enumerate(sheet.items()):
        grid.addWidget(QLabel(what), index % rows, 2 * (index // rows))
        grid.addWidget(having(QLabel(keys), objectName="heading"), index % rows, 2 * (index // rows) + 1)
    dialog.show()


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_labels(parent: QWidget) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in (*LABEL_SUFFIXES, *SUFFIXES))
    name, _ = QFileDialog.getOpenFileName(parent, "Import labels", "", f"Labels ({patterns})")
    return Path(name) if name else None


def choose_new_file(parent: QWidget, title: str, proposal: Path) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, title, str(proposal))
    return Path(name) if name else None


def choose_images(parent: QWidget) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".ilp"))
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
