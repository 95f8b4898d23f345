"""Live updates, layers, scores and advice, in the window."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

import scumble
from scenes import scene
from scumble.files.masks import write_mask
from scumble.scores import confusion, summarise
from scumble_app.window import dialogs
from user import LEFT, PATIENCE


@pytest.fixture
def trained(user, project):
    user.start(project)
    user.train()
    return user


def cells(table):
    return {row.name: list(row.cells) for row in table.content.rows}


def test_live_mode_parses_without_train_and_follows_a_correction(user, project):
    user.start(project)
    user.press("L")
    user.wait_for_parse()
    assert (user.parse == scene(0)[2]).mean() > 0.95
    assert user.space.document.project.runs.model() is None
    user.press("N")
    with user.qtbot.waitSignal(user.space.engine.adopted, timeout=PATIENCE):
        user.drag((10, 122), (85, 122))
        assert (user.parse != 255).all()  # the old overlay stays meanwhile
    user.wait_for_parse()
    assert (user.parse[:, 118:] == 7).mean() > 0.8
    with user.qtbot.waitSignal(user.space.engine.adopted, timeout=PATIENCE):
        user.choose("undo")
    user.wait_for_parse()
    assert 7 not in user.parse


def test_a_burst_of_strokes_makes_one_update_with_the_learned_weights(trained):
    learned, updates = trained.space.learning.model, []
    trained.space.engine.adopted.connect(lambda model, live: updates.append(model))
    trained.press("L")
    for row in (3, 6, 9, 12):
        trained.drag((row, 5), (row, 20))
    trained.wait(lambda: updates and trained.space.viewing.complete)
    trained.qtbot.wait(200)
    assert len(updates) == 1
    assert (updates[0].weights == learned.weights).all()
    assert "Live preview" in trained.panels.status.text()


def test_live_mode_with_one_class_hints_and_does_not_interrupt(user, folder):
    user.start(folder / "images")
    user.press("L")
    user.drag((20, 10), (20, 100))
    user.wait(lambda: "Only one class" in user.panels.notice.text())
    assert user.window.isActiveWindow()


def test_the_probability_layer_follows_the_chosen_class_and_the_readout_agrees(trained):
    trained.panels.opacity.setValue(100)
    trained.press("P")
    trained.wait_for_parse()
    assert QColor(trained.sees(90, 100)).green() < 60
    trained.press("3")
    trained.wait_for_parse()
    assert QColor(trained.sees(90, 100)).green() > 200
    trained.qtbot.mouseMove(trained.canvas, trained.spot(90, 100))
    place, values, belief = trained.panels.readout.text().split("   |   ")
    assert (place, values) == ("x 100, y 90", " ".join(map(str, scene(0)[0][90, 100])))
    assert belief.startswith("Class 6, p = ")
    assert float(belief[-4:]) > 0.9
    trained.press("P")
    assert trained.sees(90, 100) == trained.space.document.classes[6].colour


def test_uncertainty_segments_grown_labels_and_outlines(trained):
    layers, truth = trained.space.viewing.layers, scene(0)[2]
    edges = np.diff(truth, append=truth[:, -1:]) != 0
    assert layers["uncertainty"][edges].mean() > 2 * layers["uncertainty"][~edges].mean()
    trained.choose("layer_segments")
    trained.wait_for_parse()
    assert (np.diff(layers["segments"])[:, 84:88] != 0).any(1).mean() > 0.95
    trained.choose("layer_grown")
    trained.wait_for_parse()
    assert (layers["grown"][:, :114] == truth[:, :114]).mean() > 0.95
    trained.choose("layer_none")
    plain = trained.sees(90, 100)
    trained.choose("layer_crf")
    assert trained.sees(90, 100) != plain
    trained.press("O")
    assert trained.sees(90, 100) == plain


def test_side_by_side_views_show_two_layers_and_zoom_together(trained):
    trained.panels.opacity.setValue(100)
    trained.press("V")
    trained.panels.views[1].choose("none")
    trained.wait(lambda: abs(trained.canvas.width() - trained.panels.views[1].canvas.width()) <= 1)
    trained.viewport.zoom_by(3, QPointF(trained.spot(90, 100)))
    assert trained.sees(90, 100) == trained.space.document.classes[6].colour
    assert trained.sees(90, 100, view=1) == QColor(*scene(0)[0][90, 100].tolist()).name()


def test_clicking_an_iteration_shows_its_parse_and_earlier_runs_stay(trained, project):
    first, plots = trained.plotted(), trained.panels.plots
    trained.drag((5, 5), (5, 30))
    trained.train()
    assert trained.plotted(age=1) == first != trained.plotted()
    box = plots.curves["loss"][0].getViewBox()
    start = plots.mapFromScene(box.mapViewToScene(QPointF(0, first["loss"][0] / 2)))
    trained.qtbot.mouseClick(plots.viewport(), LEFT, pos=start)
    trained.wait_for_parse()
    assert "iteration 0" in trained.panels.status.text()
    model = replace(scumble.load(project), weights=trained.space.learning.runs[0].iterations[0].weights)
    assert (trained.parse == model.parse(scene(0)[0], trained.labels)).all()


def test_scores_say_what_they_are_measured_on(trained, folder, monkeypatch):
    scores = trained.panels.scores
    trained.wait(lambda: "held-out strokes" in scores.overall.text() and cells(scores.areas))
    assert cells(scores.areas)["Class 6"][0] == f"{(trained.parse == 6).sum():,}"
    assert list(cells(scores.confusion)) == ["1 Class 2", "2 Class 3", "3 Class 6"]
    assert cells(trained.panels.weights.crf)["Class 6"] == [f"{trained.space.learning.model.weights[3]:.2f}"]

    wrong = scene(2)[2].copy()
    wrong[:20, :10] = 6
    write_mask(folder / "truth" / "s2", [wrong], 1, {})
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: folder / "truth")
    trained.choose("import_truth")
    scores.source.setCurrentIndex(1)
    trained.wait(lambda: "truth of 1 of 1 test images" in scores.overall.text())
    expected = summarise(confusion(wrong, trained.space.learning.model.parse(scene(2)[0])))
    assert f"mean IoU {expected.mean_iou:.3f}" in scores.overall.text()
    trained.press(Qt.Key.Key_PageDown)
    trained.press(Qt.Key.Key_PageDown)
    trained.wait_for_parse()
    trained.panels.opacity.setValue(100)
    trained.choose("layer_errors")
    assert trained.sees(5, 5) == "#ff2a6d" != trained.sees(90, 100)


def test_a_test_image_never_trains_and_its_labels_do_not_reach_its_parse(user, project, run):
    user.start(project)
    user.press("N")
    user.drag((5, 5), (5, 30))
    user.press("T")
    user.train()
    assert user.space.learning.model.class_ids.tolist() == [2, 3, 6]
    assert user.parse[5, 20] == 2
    status, out, _ = run("train", project, "--json", "--iterations", 1)
    assert (status, len(json.loads(out)["confusion"])) == (0, 3)


def test_the_advice_goes_to_what_the_model_has_never_seen(user, project, folder):
    odd = scene(3, shape=(200, 300))[0]
    odd[110:190, 190:270] = np.random.default_rng(0).normal((120, 75, 55), 14, (80, 80, 3))
    Image.fromarray(odd).save(folder / "odd.png")
    user.start(project)
    user.space.browsing.add_images([folder / "odd.png"])
    user.wait(lambda: user.space.rows.rowCount() == 4)
    user.train()
    user.press("J")
    user.wait(lambda: user.panels.stage.mark)
    assert user.space.document.image.name == "odd.png"
    assert user.panels.stage.mark.holds(150, 230)
    assert "no. 1 to paint" in user.space.rows.index(3).data()
    user.press("J")
    assert user.space.document.image.name != "odd.png"


def test_contrast_gamma_and_channels_change_only_the_screen(user, tmp_path):
    Image.fromarray(np.tile(np.uint8([[[0, 0, 0], [64, 128, 255]]]), (8, 1, 1))).save(tmp_path / "a.png")
    user.start(tmp_path / "a.png")
    display = user.panels.display
    display.sliders["White"].setValue(50)
    user.wait(lambda: user.sees(4, 1) == "#80ffff")
    display.sliders["White"].setValue(100)
    display.sliders["Gamma"].setValue(100)
    for channel in (1, 2):
        display.channels.item(channel).setCheckState(Qt.CheckState.Unchecked)
    user.wait(lambda: user.sees(4, 1) == "#808080")
    assert user.space.browsing.pixels[4, 1].tolist() == [64, 128, 255]


def test_a_stack_is_one_entry_with_z_and_t_sliders(user, tmp_path):
    stack = np.arange(6, dtype=np.uint8).reshape(2, 3, 1, 1) + np.zeros((20, 30), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TZYX"})
    user.start(tmp_path / "a.tif")
    planes = user.panels.planes
    assert (user.space.rows.rowCount(), planes.axes) == (1, [("T", 2), ("Z", 3)])
    planes.sliders[0].setValue(1)
    user.press(Qt.Key.Key_Right)
    user.wait_for_image()
    assert user.space.browsing.pixels[0, 0] == 4
    user.click(5, 5)
    user.press(Qt.Key.Key_Left)
    assert (user.labels == 255).all()
    user.choose("undo")
    user.wait_for_image()
    assert [slider.value() for slider in planes.sliders[:2]] == [1, 1]
