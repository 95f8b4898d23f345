"""The top-level window: it opens, replaces and closes projects."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from scumble.errors import EXPECTED, ScumbleError, explain
from scumble.files.images import find_images
from scumble.project.database import is_project
from scumble.project.store import SUFFIX, Project
from scumble.workers import Workers
from scumble_app.demo import demo_project
from scumble_app.document import Document
from scumble_app.places import project_for
from scumble_app.window import dialogs, preferences
from scumble_app.window.actions import ALWAYS, TABLE, build_actions, shortcut_sheet
from scumble_app.window.start_page import start_page
from scumble_app.window.theme import DARK, LIGHT, apply_theme, icon

if TYPE_CHECKING:
    from scumble_app.window.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.workers = Workers()
        self.action = build_actions(self, self._perform)
        for name, action in self.action.items():
            action.setEnabled(name in ALWAYS)
        self.setCentralWidget(start_page(self.action, lambda path: self._guarded(lambda: self.open([path]))))
        self.action["light_theme"].setChecked(preferences.flag("light"))
        self._dress()
        self.setWindowTitle("Scumble")
        self.setWindowIcon(icon("scumble", ""))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1400, 860)))
        self.restoreGeometry(preferences.layout("geometry"))

    def open(self, paths: Sequence[Path]) -> None:
        """Open a project, or images in a project of their own. If that fails, the open project stays."""
        if not paths:
            return
        images = [] if _names_project(paths) else find_images(paths)
        document = Document(project_for(images) if images else Project(paths[0]))
        if not self._may_leave():
            document.project.close()
            return
        self._close_project()
        # An ilastik project that was opened before has been worked on since, and erased strokes must not return.
        again = bool(document.images)
        self._show(document).take_files([path for path in images if not (again and path.suffix.lower() == ".ilp")])

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_leave())
        if event.isAccepted():
            preferences.remember("geometry", self.saveGeometry())
            self._close_project()
            self.workers.kill()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        workspace = None if _names_project(paths) else self.workspace
        self._guarded(lambda: workspace.take_files(find_images(paths)) if workspace else self.open(paths))

    def _perform(self, name: str) -> None:
        commands: dict[str, Callable[[], object]] = {
            "open_images": lambda: self.open(dialogs.choose_images(self)),
            "open_folder": lambda: self.open(list(filter(None, [dialogs.choose_folder(self, "Open a folder")]))),
            "open_project": lambda: self.open(dialogs.choose_project(self)),
            "open_demo": lambda: self.open([demo_project()]),
            "save_as": self._save_as,
            "quit": self.close,
            "light_theme": self._dress,
            "shortcuts": lambda: dialogs.show_shortcuts(self, shortcut_sheet(self.action)),
            **(self.workspace.commands() if self.workspace else {}),
        }
        self._guarded(commands[name])

    def _guarded(self, command: Callable[[], object]) -> None:
        try:
            command()
        except EXPECTED as error:
            dialogs.tell(self, explain(error))

    def _dress(self) -> None:
        light = self.action["light_theme"].isChecked()
        preferences.remember("light", light)
        theme = LIGHT if light else DARK
        apply_theme(theme, self)
        for name, entry in TABLE.items():
            if entry.icon:
                self.action[name].setIcon(icon(entry.icon, "white" if name == "train" else theme.ink))
        self.action["train"].setIconVisibleInMenu(False)

    def _show(self, document: Document) -> "Workspace":
        from scumble_app.window.workspace import Workspace  # the start page need not wait for pyqtgraph

        preferences.remember_project(document.project.path)
        for action in self.action.values():
            action.setEnabled(True)
        self.workspace = Workspace(document, self.action, self.workers)
        self.setCentralWidget(self.workspace.panels)
        self.workspace.panels.views[0].canvas.setFocus()
        self.setWindowTitle(f"{document.project.path.absolute()} \u2013 Scumble".replace("[*]", "[*][*]"))
        return self.workspace

    def _save_as(self) -> None:
        workspace = self.workspace
        if workspace and (path := dialogs.choose_new_project(self, workspace.document.project.path)):
            document, old = workspace.document, workspace.document.project
            document.save_as(path)
            workspace.close()
            old.close()
            self._show(document)

    def _may_leave(self) -> bool:
        """Whether every stroke is saved, or the user is content to lose the rest."""
        if self.workspace is None:
            return True
        document = self.workspace.document
        self.workspace.painting.finish()
        with suppress(ScumbleError):
            document.save()
        answer = dialogs.ask_about_unsaved(self) if document.unsaved else None
        if answer == dialogs.Button.Save:
            self._guarded(self._save_as)
        return not document.unsaved or answer == dialogs.Button.Discard

    def _close_project(self) -> None:
        workspace, self.workspace = self.workspace, None
        if workspace:
            workspace.close()
            workspace.document.project.close()


def _names_project(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and (paths[0].suffix == SUFFIX or is_project(paths[0]))
