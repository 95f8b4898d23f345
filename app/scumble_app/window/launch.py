"""Starting the application, and ending it cleanly."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from scumble.errors import ScumbleError

try:
    from PySide6.QtCore import QEvent, QTimer
    from PySide6.QtWidgets import QApplication
except ImportError as error:
    raise ScumbleError(f"The window needs Qt's system libraries: {error}.") from error

from scumble_app.window.main_window import MainWindow


def launch(paths: Sequence[Path]) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise ScumbleError("There is no display to open the window on. See scumble --help for the commands.")
    application = QApplication(["scumble"])
    prepare(application)
    window = MainWindow()
    window.open(paths)
    window.show()
    signal.signal(signal.SIGINT, lambda *_: application.closeAllWindows())
    status = application.exec()
    # pyqtgraph's widgets crash the interpreter if they outlive the application.
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return status


def prepare(application: QApplication) -> None:
    """Set the look, and keep other threads from harming or starving the GUI thread."""
    application.setStyle("Fusion")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # a frame must not wait for a core that a worker has
    # A frame takes the GIL back hundreds of times, and each time may wait this long.
    sys.setswitchinterval(0.0005)
    # Left to itself, the collector runs on any thread, and Qt objects must die on this one.
    gc.freeze()
    gc.disable()
    timer = QTimer(application, interval=1000)
    timer.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] >= 60 else 1))
    timer.start()
