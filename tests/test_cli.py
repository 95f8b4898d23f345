import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import tifffile
from PIL import Image

import scumble
from scenes import IDS, scene
from scumble.project.store import Project


def pixels(path):
    return np.asarray(Image.open(path))


@pytest.fixture
def trained(project, run):
    assert run("train", project, "--features", "filters", "--iterations", 1)[0] == 0
    return project


def test_new_train_parse_and_evaluate_give_the_parse_that_python_does(network, project, folder, run):
    status, out, _ = run("train", project, "--json", "--iterations", 3)
    records = [json.loads(line) for line in out.splitlines()]
    assert (status, [record["iteration"] for record in records]) == (0, [1, 2, 3])
    assert all(0 <= record["loss"] < 0.2 for record in records)
    assert records[-1]["accuracy"] > 0.95
    assert run("parse", project, folder / "images", "--out", folder / "out")[0] == 0
    assert json.loads(run("evaluate", folder / "out", folder / "truth", "--json")[1])["miou"] > 0.93

    images, strokes, _ = zip(*map(scene, range(3)), strict=True)
    model = scumble.train(images[:2], strokes[:2], iterations=3)
    assert Image.open(folder / "out/s2.png").mode == "P"
    assert (pixels(folder / "out/s2.png") == model.parse(images[2])).all()
    assert (pixels(folder / "out/s0.png") == model.parse(images[0], strokes[0])).all()
    run("parse", project, folder / "images/s2.png", "--out", folder / "raw", "--no-crf")
    assert (pixels(folder / "raw/s2.png") == model.parse(images[2], crf=False)).all()


def test_exported_labels_and_model_stand_alone(trained, folder, run):
    assert run("export", trained, "--labels", folder / "back", "--model", folder / "m")[0] == 0
    assert sorted(path.name for path in (folder / "back").iterdir()) == ["s0.png", "s1.png", "scumble-classes.txt"]
    assert (pixels(folder / "back/s1.png") == scene(1)[1]).all()
    run("parse", folder / "m", folder / "images/s2.png", "--out", folder / "out")
    assert (pixels(folder / "out/s2.png") == scumble.load(trained).parse(scene(2)[0])).all()


def test_evaluate_gives_the_known_answer(tmp_path, run):
    for name, row in (("truth", [0, 0, 0, 1, 255]), ("parse", [0, 0, 1, 1, 0])):
        (tmp_path / name).mkdir()
        Image.fromarray(np.uint8([row])).save(tmp_path / name / "a.png")
    scores = json.loads(run("evaluate", tmp_path / "parse", tmp_path / "truth", "--json")[1])
    assert scores == pytest.approx({"ga": 3 / 4, "caa": (2 / 3 + 1) / 2, "miou": (2 / 3 + 1 / 2) / 2})


def test_a_stack_comes_back_as_a_stack(trained, folder, run):
    images, _, truths = zip(*map(scene, range(5, 9)), strict=True)
    tifffile.imwrite(folder / "z.tif", np.array(images), imagej=True, metadata={"axes": "ZYXS"})
    run("parse", trained, folder / "z.tif", "--out", folder / "out")
    assert (tifffile.imread(folder / "out/z.tif") == truths).mean() > 0.95


def test_a_bad_file_is_named_and_the_others_finish(trained, folder, run):
    (folder / "images/cut.png").write_bytes((folder / "images/s0.png").read_bytes()[:900])
    (folder / "images/text.tif").write_text("no image")
    status, _, errors = run("parse", trained, folder / "images", "--out", folder / "out")
    assert (status, len(errors.splitlines())) == (1, 2)
    assert "cut.png: image file is truncated" in errors
    assert sorted(path.name for path in (folder / "out").glob("*.png")) == ["s0.png", "s1.png", "s2.png"]


def test_no_input_is_overwritten(trained, folder, run):
    before = {path: path.read_bytes() for path in (trained, *(folder / "images").iterdir())}
    for words in (
        ("parse", trained, folder / "images", "--out", folder / "images"),
        ("export", trained, "--labels", folder / "images"),
        ("export", trained, "--model", trained),
        ("new", trained, "--images", folder / "images"),
    ):
        assert run(*words)[0] == 1
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize(
    ("name", "mask", "message"),
    [
        ("stray.png", np.ones((96, 128)), "stray.png"),
        ("s2.png", np.ones((9, 9)), "9 x 9, but its image is 128 x 96"),
        ("s2.png", np.eye(96, 128), "--zero"),
        ("s2.png", scene(2)[0], "colour"),
    ],
)
def test_a_mask_that_does_not_fit_is_named_and_leaves_no_project(folder, run, name, mask, message):
    Image.fromarray(mask.astype(np.uint8)).save(folder / "strokes" / name)
    status, _, errors = run("new", folder / "p", "--images", folder / "images", "--labels", folder / "strokes")
    assert (status, errors.count("\n"), (folder / "p").exists()) == (1, 1, False)
    assert message in errors


@pytest.mark.parametrize(
    ("value", "options", "expected"),
    [(255, [], {0, 1}), (4, ["--zero", "class"], {0, 4}), (4, ["--zero", "unpainted"], {4, 255})],
)
def test_grey_masks(folder, run, value, options, expected):
    Image.fromarray(np.eye(96, 128, dtype=np.uint8) * np.uint8(value)).save(folder / "s2.png")
    run("new", folder / "p", "--images", folder / "images", "--labels", folder / "s2.png", *options)
    with Project(folder / "p") as project:
        assert set(np.unique(project.labels.read(project.images.all()[2]))) == expected


def test_images_are_found_again_by_content_and_changed_ones_are_refused(project, folder, run):
    (folder / "elsewhere").mkdir()
    moved = shutil.move(project, folder / "elsewhere")
    assert run("train", moved, "--features", "filters")[0] == 0
    shutil.move(moved, project)
    (folder / "images/s0.png").rename(folder / "images/renamed.png")
    assert run("train", project, "--features", "filters")[0] == 0
    Image.fromarray(scene(7)[0]).save(folder / "images/s1.png")
    assert "s1.png has changed" in run("train", project)[2]
    assert tuple(scumble.load(project).class_ids) == IDS


def test_damaged_and_newer_projects_are_refused_untouched(project, run):
    whole = project.read_bytes()
    with closing(sqlite3.connect(project)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for data, message in ((project.read_bytes(), "newer"), (whole[:9000], "malformed"), (b"x", "not a Scumble")):
        project.write_bytes(data)
        status, _, errors = run("train", project)
        assert (status, message in errors, project.read_bytes() == data) == (1, True, True)


def test_help_loads_nothing_heavy():
    script = "import sys, scumble_app.cli as c; c.build_parser(); print({'numpy', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_command_line_and_the_library_need_neither_qt_nor_a_display(folder):
    (folder / "broken" / "PySide6").mkdir(parents=True)
    (folder / "broken" / "PySide6" / "__init__.py").write_text("raise ImportError('libEGL.so.1: no such file')")
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    script = """
import scumble
from scumble_app.cli import main
for line in (
    "new p --images images --labels strokes", "train p --features filters", "export p --model m --report r.html",
    "parse m images --out out --format png overlay", "evaluate out truth",
):
    assert main(line.split()) == 0
assert scumble.load("m").parse([[0, 1]]).shape == (1, 2)
assert main([]) == 1
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=bare | {"PYTHONPATH": str(folder / "broken")},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (
        0,
        "scumble: The window needs Qt's system libraries: libEGL.so.1: no such file.\n",
    )
