"""Works the window as a person would."""

import gc

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from scumble.project.store import Project
from scumble_app.window.main_window import MainWindow

LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
PATIENCE = 60_000


class User:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None

    def start(self, *paths):
        self.quit()
        self.window = MainWindow()
        self.window.open(paths)
        with self.qtbot.waitActive(self.window):
            self.window.show()
        if paths:
            self.wait_for_image()

    def quit(self):
        if self.window:
            assert self.window.close()
            self.window.deleteLater()
            self.window = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect(1)

    @property
    def space(self):
        return self.window.workspace

    @property
    def canvas(self):
        return self.panels.views[0].canvas

    @property
    def panels(self):
        return self.space.panels

    @property
    def viewport(self):
        return self.panels.stage.viewport

    @property
    def parse(self):
        return self.space.viewing.parse()

    @property
    def labels(self):
        return self.space.document.labels

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_image(self):
        self.wait(lambda: self.space.browsing.pixels is not None)

    def wait_for_parse(self):
        self.wait(lambda: self.space.viewing.complete and self.space.browsing.pixels is not None)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.canvas, key, modifier)

    def choose(self, name):
        self.window.action[name].trigger()

    def spot(self, y, x):
        return self.viewport.to_canvas(y + 0.5, x + 0.5).toPoint()

    def drag(self, start, end, button=LEFT):
        start, end = self.spot(*start), self.spot(*end)
        self.qtbot.mousePress(self.canvas, button, pos=start)
        self.qtbot.mouseMove(self.canvas, end)
        self.qtbot.mouseRelease(self.canvas, button, pos=end)

    def click(self, y, x):
        self.qtbot.mouseClick(self.canvas, LEFT, pos=self.spot(y, x))

    def sees(self, y, x, view=0):
        return self.panels.views[view].canvas.grab().toImage().pixelColor(self.spot(y, x)).name()

    def saved(self):
        with Project(self.space.document.project.path) as project:
            return project.labels.read(self.space.document.image)

    def train(self):
        self.press("T", CTRL)
        self.wait(lambda: not self.space.learning.training and "Trained" in self.space.panels.status.text())

    def message(self):
        self.wait(lambda: self.window.findChild(QMessageBox))
        box = self.window.findChild(QMessageBox)
        text = box.text()
        box.accept()
        self.wait(lambda: not self.window.findChild(QMessageBox))
        self.come_back()
        return text

    def come_back(self):
        """There is no window manager to give the focus back after a dialog."""
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def plotted(self, age=0):
        curves = self.space.panels.plots.curves
        return {name: list(curves[name][age].getData()[1]) for name in curves if name != "inconsistency"}
