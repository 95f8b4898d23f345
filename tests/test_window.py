import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication, QColorDialog, QLineEdit, QMessageBox, QPushButton

import scumble
from scenes import scene
from scumble_app.window import dialogs
from user import CTRL, LEFT, PATIENCE


def test_paint_train_see_the_parse_and_find_it_all_again(user, folder):
    user.start(folder / "images")
    user.wait(lambda: user.space.rows.rowCount() == 3)
    disc_row, disc_column = (int(axis.mean()) for axis in np.nonzero(scene(0)[2] == 3))
    user.drag((86, 6), (86, 76))
    user.press("2")
    user.drag((disc_row, disc_column - 16), (disc_row, disc_column + 16))
    user.press("N")
    user.drag((10, 100), (80, 100))
    user.train()
    strokes, parse, plots = user.saved(), user.parse, user.plotted()
    assert (np.uint8([2, 3, 6])[parse] == scene(0)[2]).mean() > 0.95
    assert len(plots["loss"]) == len(plots["accuracy"]) == len(plots["class_accuracy"]) == len(plots["step"]) + 1 > 2
    assert (parse == scumble.train([scene(0)[0]], [strokes]).parse(scene(0)[0], strokes)).all()

    user.press(Qt.Key.Key_PageDown)
    user.wait_for_parse()
    assert (np.uint8([2, 3, 6])[user.parse] == scene(1)[2]).mean() > 0.9

    user.start(folder / "images")
    user.wait_for_parse()
    assert (user.labels == strokes).all()
    assert (user.parse == parse).all()
    assert user.plotted() == plots


def test_brush_eraser_undo_and_redo_are_shown_and_saved_at_once(user, folder):
    user.start(folder / "images")
    user.wait(lambda: user.space.rows.rowCount() == 3)
    user.drag((20, 10), (20, 100))
    assert (user.sees(20, 50), user.saved()[20, 50]) == ("#e69f00", 0)
    user.press("E")
    user.drag((10, 50), (30, 50))
    assert user.saved()[20, [20, 50]].tolist() == [0, 255]
    user.press(Qt.Key.Key_PageDown)
    user.wait_for_image()
    user.press("Z", CTRL)
    assert (user.space.document.image.name, user.saved()[20, 50]) == ("s0.png", 0)
    user.press("Y", CTRL)
    assert user.saved()[20, 50] == 255


def test_zoom_holds_the_point_under_the_cursor_and_panning_paints_nothing(user, folder):
    user.start(folder / "images")
    spot, zoom = QPointF(user.spot(30, 40)), user.viewport.zoom
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(user.canvas, QWheelEvent(spot, spot, QPoint(), QPoint(0, 240), *still))
    assert user.viewport.zoom > zoom
    assert (QPointF(user.spot(30, 40)) - spot).manhattanLength() <= 2
    target = user.spot(50, 60)
    user.drag((30, 40), (50, 60), Qt.MouseButton.MiddleButton)
    assert (user.spot(30, 40) - target).manhattanLength() <= 2
    assert (user.saved() == 255).all()
    user.drag((30, 40), (30, 40))
    assert np.argwhere(user.saved() == 0).mean(0).tolist() == [30, 40]


def test_rename_recolour_and_delete_a_class(user, project, monkeypatch):
    user.start(project)
    user.choose("rename_class")
    editor = user.panels.classes.findChild(QLineEdit)
    user.qtbot.keyClicks(editor, "<b>x</b> 1")
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.wait(lambda: user.space.document.project.classes()[0].name == "<b>x</b> 1")
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))
    user.choose("recolour_class")
    assert user.sees(86, 40) == "#123456"
    user.choose("delete_class")
    assert (user.panels.classes.count(), user.saved()[86, 40]) == (2, 255)
    user.choose("undo")
    assert (user.panels.classes.item(0).text(), user.sees(86, 40)) == ("<b>x</b> 1", "#123456")


def test_the_overlay_fades_hides_and_switches_to_the_unaries(user, project):
    user.start(project)
    user.train()
    user.panels.opacity.setValue(100)
    assert user.sees(90, 100) == user.space.document.classes[6].colour
    user.choose("layer_unary")
    assert (user.parse == scumble.load(project).parse(*scene(0)[:2], crf=False)).all()
    user.press("S")
    hidden = user.sees(90, 100)
    user.press("S")
    user.panels.opacity.setValue(0)
    assert user.sees(90, 100) == hidden != user.space.document.classes[6].colour


def test_painting_goes_on_during_training_and_dates_the_result(user, project):
    user.start(project)
    with user.qtbot.waitSignal(user.space.engine.progressed, timeout=PATIENCE):
        user.press("T", CTRL)
    user.wait(lambda: "Computing" in user.panels.progress.format() or user.space.learning.runs)
    user.drag((5, 5), (5, 30))
    user.wait(lambda: not user.space.learning.training)
    assert user.saved()[5, 20] == 2
    assert "out of date" in user.panels.status.text()


def test_stop_ends_training_and_the_next_train_works(user, project):
    user.start(project)
    with user.qtbot.waitSignal(user.space.engine.training_ended, timeout=PATIENCE) as ended:
        user.press("T", CTRL)
        user.press(Qt.Key.Key_Escape)
    assert ended.args == [False]
    user.wait(lambda: user.window.action["train"].isEnabled())
    user.train()
    assert user.parse is not None


def test_train_with_one_class_says_what_to_paint(user, folder):
    user.start(folder / "images")
    user.drag((20, 10), (20, 100))
    user.press("T", CTRL)
    assert "at least two classes" in user.message()


def test_a_removed_image_comes_back_with_its_strokes(user, project, folder, monkeypatch):
    user.start(project)
    user.choose("remove_image")
    assert [image.name for image in user.space.document.images] == ["s1.png", "s2.png"]
    monkeypatch.setattr(dialogs, "choose_images", lambda _: [folder / "images/s0.png"])
    user.choose("add_images")
    user.wait(lambda: user.space.rows.rowCount() == 3)
    user.press(Qt.Key.Key_PageUp)
    assert (user.space.document.labels == scene(0)[1]).all()


def test_a_failed_open_keeps_the_project(user, project, folder, monkeypatch):
    user.start(project)
    (folder / "bad.scumble").write_text("x")
    monkeypatch.setattr(dialogs, "choose_project", lambda _: [folder / "bad.scumble"])
    user.choose("open_project")
    assert "not a Scumble project" in user.message()
    user.drag((5, 5), (5, 30))
    assert user.saved()[5, 20] == 2


def test_a_read_only_project_gives_one_message_and_loses_nothing(user, project, folder, monkeypatch):
    user.start(project)
    user.space.document.project.database.rows("PRAGMA query_only = ON")
    user.drag((5, 5), (5, 30))
    assert "Save project as" in user.message()
    user.drag((15, 5), (15, 30))
    assert not user.window.findChild(QMessageBox)
    monkeypatch.setattr(dialogs, "ask_about_unsaved", lambda _: dialogs.Button.Cancel)
    assert not user.window.close()
    monkeypatch.setattr(dialogs, "choose_new_project", lambda *_: folder / "q.scumble")
    user.choose("save_as")
    assert user.saved()[[5, 15], 20].tolist() == [2, 2]


def test_a_narrow_16_bit_image_is_visible(user, tmp_path):
    Image.fromarray(np.tile(np.linspace(33_000, 36_800, 64).astype(np.uint16), (64, 1))).save(tmp_path / "a.png")
    user.start(tmp_path / "a.png")
    assert QColor(user.sees(30, 60)).value() - QColor(user.sees(30, 3)).value() > 200


def test_the_start_page_opens_the_demo(user):
    user.start()
    user.qtbot.mouseClick(user.window.findChild(QPushButton, "open_demo"), LEFT)
    user.wait_for_image()
    assert set(np.unique(user.labels)) == {*user.space.document.classes, 255}


def test_a_project_of_format_1_opens_whole(network, user, tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures", tmp_path / "old")
    user.start(tmp_path / "old" / "format-1.scumble")
    user.wait_for_parse()
    assert (user.labels == scene(0)[1]).all()
    assert (user.parse == scene(0)[2]).mean() > 0.95
    assert len(user.plotted()["loss"]) == 3


@pytest.mark.parametrize("moment", ["progressed", "training_ended"])
def test_quitting_exits_with_status_0(project, moment):
    script = f"""
import sys
from scumble_app import cli
from scumble_app.window.main_window import MainWindow
def show(window):
    window.setVisible(True)
    window.workspace.engine.{moment}.connect(window.action["quit"].trigger)
    window.action["train"].trigger()
MainWindow.show = show
sys.exit(cli.main(sys.argv[1:]))
"""
    result = subprocess.run([sys.executable, "-c", script, project], capture_output=True, text=True, timeout=300)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False)
