"""The painting tools and the classes, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from scenes import scene
from scumble_app.window import dialogs
from user import CTRL, LEFT

SHIFT = Qt.KeyboardModifier.ShiftModifier
TRIANGLE = (10, 10), (10, 70), (70, 10)


@pytest.fixture
def blank(user, folder):
    user.start(folder / "images" / "s0.png")
    return user


def test_fill_stays_inside_an_outline_and_is_one_step_of_undo(blank):
    for start, end in zip(TRIANGLE, TRIANGLE[1:] + TRIANGLE[:1], strict=True):
        blank.drag(start, end)
    outline = blank.saved()
    blank.press("F")
    blank.press("2")
    blank.click(25, 25)
    assert blank.saved()[[25, 20, 10, 60], [25, 45, 30, 60]].tolist() == [1, 1, 0, 255]
    blank.press("Z", CTRL)
    assert (blank.saved() == outline).all()


@pytest.mark.parametrize("ending", ["enter", "first corner", "double click", "other tool"])
def test_a_polygon_is_filled_when_it_is_closed(blank, ending):
    blank.press("G")
    for corner in (*TRIANGLE, (80, 120)):
        blank.click(*corner)
    blank.press(Qt.Key.Key_Backspace)
    assert (blank.saved() == 255).all()
    {
        "enter": lambda: blank.press(Qt.Key.Key_Return),
        "first corner": lambda: blank.click(*TRIANGLE[0]),
        "double click": lambda: blank.qtbot.mouseDClick(blank.canvas, LEFT, pos=blank.spot(*TRIANGLE[2])),
        "other tool": lambda: blank.press("B"),
    }[ending]()
    y, x = np.indices((96, 128))
    assert ((blank.saved() == 0) == ((y >= 10) & (x >= 10) & (y + x <= 80))).all()


def test_escape_drops_a_polygon(blank):
    blank.press("G")
    for corner in TRIANGLE:
        blank.click(*corner)
    blank.press(Qt.Key.Key_Escape)
    blank.press("B")
    assert (blank.saved() == 255).all()


def test_the_smart_brush_spreads_to_an_edge_and_not_over_it(blank):
    blank.press("W")
    blank.drag((20, 94), (70, 94))
    painted, bar = blank.saved() == 0, scene(0)[2] == 6
    assert bar[painted].mean() > 0.97
    assert painted[20:70, 87:104].mean() > 0.8


def test_the_picker_takes_a_strokes_class_and_goes_back_to_the_brush(user, project):
    user.start(project)
    user.press("I")
    user.click(40, 100)
    user.drag((5, 5), (5, 30))
    assert user.saved()[5, 20] == 6


def test_a_region_or_the_whole_parse_becomes_labels_and_undo_takes_it_back(user, project):
    user.start(project)
    user.press("A", SHIFT)
    assert "no parse" in user.message()
    user.train()
    strokes, parse = user.saved(), user.parse.copy()
    user.press("A")
    user.click(90, 100)
    assert (user.saved()[parse == 6] == 6).mean() > 0.99
    assert (user.saved() == strokes)[parse != 6].all()
    user.press("A", SHIFT)
    assert (user.saved() == parse).all()
    user.press("Z", CTRL)
    user.press("Z", CTRL)
    assert (user.saved() == strokes).all()


@pytest.mark.parametrize(("key", "word"), [("K", "locked"), ("H", "hidden")])
def test_a_locked_or_hidden_class_is_safe_from_the_tools(user, project, key, word):
    user.start(project)
    user.press(key)
    assert (user.sees(86, 40) == user.space.document.classes[2].colour) == (word == "locked")
    user.click(5, 5)
    assert word in user.message()
    user.press("2")
    user.drag((80, 40), (92, 40))
    user.press("E")
    user.drag((80, 60), (92, 60))
    assert user.saved()[[86, 86, 81], [40, 60, 40]].tolist() == [2, 2, 3]
    user.start(project)
    assert getattr(user.space.document.classes[2], word)


def test_a_locked_class_cannot_be_deleted_and_undo_unlocks_it(user, project):
    user.start(project)
    user.press("K")
    user.choose("delete_class")
    assert "locked" in user.message()
    user.choose("undo")
    assert not user.window.action["lock_class"].isChecked()
    assert (user.saved() == scene(0)[1]).all()


def test_merging_moves_the_strokes_of_every_image_and_undo_parts_them(user, project, monkeypatch):
    def stored():
        return np.array([user.space.document.project.labels.read(image) for image in user.space.document.images])

    user.start(project)
    before = stored()
    monkeypatch.setattr(dialogs, "choose_one", lambda *_: 1)
    user.choose("merge_class")
    assert list(user.space.document.classes) == [3, 6]
    assert (stored() == np.where(before == 2, 6, before)).all()
    user.choose("undo")
    assert (stored() == before).all()
    assert list(user.space.document.classes) == [2, 3, 6]
