"""Settings, exports, and what the window remembers."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageColor
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QDialog, QDockWidget, QLabel, QListWidget, QToolBar
from skimage.color import rgb2lab

import scumble
from scenes import scene
from scumble.formats import FORMATS
from scumble.palette import FIRST
from scumble_app.window import dialogs
from scumble_app.window.actions import ALWAYS, TABLE
from scumble_app.window.settings_dialog import SettingsDialog
from user import LEFT, PATIENCE


def test_settings_reach_the_model_and_the_command_line(user, project, run):
    user.start(project)
    user.choose("settings")
    dialog = user.window.findChild(SettingsDialog)
    assert not dialog.choices["learner"].isVisible()
    dialog.channels.item(1).setCheckState(Qt.CheckState.Unchecked)
    dialog.choices["structures"].setCurrentIndex(2)
    dialog.accept()
    user.come_back()
    user.train()
    images, labels, _ = zip(scene(0), scene(1), strict=True)
    expected = scumble.train(images, labels, channels=[0, 2], structures="large").parse(images[0], labels[0])
    assert (user.parse == expected).all()
    assert run("train", project)[0] == 0
    model = scumble.load(project)
    assert model.patch == 12
    assert (model.parse(images[0] * np.uint8([1, 0, 1]), labels[0]) == expected).all()


def test_parse_a_folder_and_export(user, project, folder, monkeypatch):
    user.start(project)
    user.choose("export_model")
    assert "Train first" in user.message()
    user.train()
    (folder / "images" / "bad.png").write_text("x")
    places = iter([folder / "images", folder / "out", folder / "labels", folder / "own", folder / "truth"])
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: next(places))
    monkeypatch.setattr(dialogs, "choose_new_file", lambda _, title, proposal: folder / f"m{proposal.suffix}")
    monkeypatch.setattr(dialogs, "choose_formats", lambda *_: ["png", "areas"])
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    for name, words in [
        ("parse_folder", "3 of 4 files"),
        ("export_labels", "2 masks"),
        ("export_parses", "3 of 3 files"),
        ("export_model", "m.model"),
        ("export_report", "m.html"),
    ]:
        user.choose(name)
        assert words in user.message()
    assert (np.array(Image.open(folder / "own" / "s0.png")) == user.parse).all()
    assert (np.array(Image.open(folder / "labels" / "s0.png")) == user.labels).all()
    assert (
        np.array(Image.open(folder / "out" / "s2.png")) == scumble.load(folder / "m.model").parse(scene(2)[0])
    ).all()
    truth = (folder / "truth" / "s0.png").read_bytes()
    with user.qtbot.assertNotEmitted(user.space.engine.finished, wait=100):
        user.choose("export_parses")
    assert (folder / "truth" / "s0.png").read_bytes() == truth


def test_stop_cancels_parsing_a_folder(user, project, folder, monkeypatch):
    (folder / "many").mkdir()
    for index in range(60):
        Image.fromarray(scene(index, (200, 300))[0]).save(folder / "many" / f"{index}.bmp")
    user.start(project)
    user.train()
    places = iter([folder / "many", folder / "out"])
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: next(places))
    monkeypatch.setattr(dialogs, "choose_formats", lambda *_: ["png"])
    user.choose("parse_folder")
    user.wait(lambda: list(folder.glob("out/*.png")))
    with user.qtbot.waitSignal(user.space.engine.idle, timeout=PATIENCE):
        user.press(Qt.Key.Key_Escape)
    assert len(list(folder.glob("out/*.png"))) < 30
    user.train()


def test_the_theme_the_docks_and_recent_projects_are_remembered(user, project):
    right = Qt.DockWidgetArea.RightDockWidgetArea
    user.start(project)
    assert QColor(user.panels.plots.grab().toImage().pixelColor(2, 2)).lightness() < 80
    user.choose("light_theme")
    assert QColor(user.panels.plots.grab().toImage().pixelColor(2, 2)).lightness() > 200
    user.panels.addDockWidget(right, user.panels.findChild(QDockWidget, "Classes"))
    user.start()
    assert user.window.palette().window().color().lightness() > 200
    recent = user.window.findChild(QListWidget, "recent")
    user.qtbot.mouseClick(recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center())
    user.wait(lambda: user.space)
    dock = user.panels.findChild(QDockWidget, "Classes")
    assert (user.space.document.project.path, user.panels.dockWidgetArea(dock)) == (project, right)
    user.choose("reset_panels")
    assert user.panels.dockWidgetArea(dock) != right


def test_dropped_images_open_with_a_hint(user, folder):
    user.start()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder / "images")])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))
    user.wait(lambda: user.space.rows.rowCount() == 3)
    assert "paint a stroke" in user.panels.status.text()


def test_every_action_has_a_command_its_own_keys_and_a_line_on_the_sheet(user, project):
    user.start(project)
    assert set(TABLE) == {*ALWAYS, "save_as", *user.space.commands()}
    keys = [key for entry in TABLE.values() for key in entry.keys]
    assert len(keys) == len(set(keys))
    assert not [name for name, entry in TABLE.items() if entry.icon and user.window.action[name].icon().isNull()]
    user.press(Qt.Key.Key_F1)
    texts = [label.text() for label in user.window.findChild(QDialog).findChildren(QLabel)]
    assert texts[texts.index("Redo") + 1] == "Ctrl+Y or Ctrl+Shift+Z"


def test_the_window_fits_a_small_screen(user, project):
    user.start(project)
    user.press("V")
    smallest = user.window.minimumSizeHint()
    assert max(smallest.width(), user.panels.findChild(QToolBar, "tools").sizeHint().width()) <= 1366
    assert smallest.height() <= 690


# Vienot, Brettel and Mollon's (1999) projections of linear RGB.
@pytest.mark.parametrize(
    "sight",
    [
        np.eye(3),
        [[0.112, 0.888, 0], [0.112, 0.888, 0], [0.004, -0.004, 1]],
        [[0.293, 0.707, 0], [0.293, 0.707, 0], [-0.022, 0.022, 1]],
    ],
    ids=["usual", "protanopia", "deuteranopia"],
)
def test_class_colours_differ_to_colour_blind_eyes(sight):
    linear = (np.array([ImageColor.getrgb(colour) for colour in FIRST]) / 255) ** 2.2
    seen = rgb2lab((linear @ np.transpose(sight)).clip(0, 1) ** (1 / 2.2))
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 15


def test_the_formats_that_were_ticked_are_written_and_offered_again(user, project, folder, monkeypatch):
    offered = []

    def answer():
        dialog = QApplication.activeModalWidget()
        boxes = dialog.findChildren(QCheckBox)
        offered.append([box.text() for box in boxes if box.isChecked()])
        next(box for box in boxes if "COCO" in box.text()).click()
        dialog.accept() if len(offered) == 1 else dialog.reject()

    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: folder / "out")
    user.start(project)
    for turn in range(3):
        QTimer.singleShot(0, answer)
        user.choose("export_labels")
        assert turn or "2 masks" in user.message()
    assert {"coco.json", "s0.png"} <= {path.name for path in (folder / "out").iterdir()}
    assert offered == [[FORMATS["png"]], *[[FORMATS["png"], FORMATS["coco"]]] * 2]
