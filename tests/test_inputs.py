"""Awkward images and accidents, from the file to the parse."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QLabel

import scumble
from scenes import scene
from scumble.display import picture_of
from scumble.files.images import count_planes, find_images, read_image
from scumble.project.database import StorageError
from scumble.project.store import Project
from scumble.tiling import whole
from scumble_app.document import Document
from user import CTRL


def spots(seed, gain=1.0, count=8):
    rng, (y, x) = np.random.default_rng(seed), np.indices((128, 128))
    truth = np.zeros((128, 128), bool)
    for cy, cx in rng.integers(12, 116, (count, 2)):
        truth |= np.hypot(y - cy, x - cx) < 10
    return (33_000 + gain * (3000 * truth + rng.normal(200, 60, truth.shape))).astype(np.uint16), truth


def test_a_model_carries_over_to_other_exposures_hot_pixels_and_an_empty_control(network):
    image, truth = spots(0)
    model = scumble.train([image], [np.where(np.arange(128)[:, None] % 16 < 2, truth, 255).astype(np.uint8)])
    dim, truth = spots(1, gain=0.3)
    dim[5, 5] = dim[90, 7] = 65_535
    assert (model.parse(dim) == truth).mean() > 0.97
    assert model.parse(spots(2, count=0)[0]).mean() < 0.001


def test_grey_and_colour_files_mix_and_one_stem_gives_two_outputs(project, folder, run):
    Image.fromarray(scene(3)[0]).convert("L").save(folder / "images" / "s2.BMP")
    Image.fromarray(scene(3)[0]).convert("RGBA").save(folder / "images" / "é #.webp", lossless=True)
    assert run("import", project, "--images", folder / "images")[1].endswith("5 images, 2 painted, 3 classes\n")
    run("train", project, "--features", "filters", "--iterations", 1)
    assert run("parse", project, folder / "images", "--out", folder / "out")[0] == 0
    assert {path.stem for path in (folder / "out").glob("*.png")} == {"s0", "s1", "s2_png", "s2_BMP", "é #"}


def test_erasing_a_class_during_training_harms_nothing_and_its_name_stays_text(user, project):
    user.start(project)
    user.space.edit(user.space.document.change_class, user.space.document.classes[3]._replace(name="<b>x</b>"))
    user.press("T", CTRL)
    user.wait(lambda: user.panels.progress.isVisible())
    user.choose("delete_class")
    user.wait(lambda: not user.space.learning.training)
    user.qtbot.mouseMove(user.canvas, user.spot(*np.argwhere(user.labels == 3)[5]))
    assert "painted <b>x</b>" in user.panels.readout.text()
    shown = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
    assert {label.textFormat().name for label in shown} == {"PlainText"}
    user.train()
    assert user.space.learning.model.class_ids.tolist() == [3, 6]


def test_a_full_disk_keeps_the_stroke_until_there_is_room(project):
    document = Document(Project(project))
    document.project.database.rows("PRAGMA max_page_count = 1")
    noise = np.random.default_rng(0).choice(np.uint8([2, 3, 6]), (96, 128))
    with pytest.raises(StorageError, match="full"):
        for image in document.images:
            document.select(image)
            expected = np.where(document.labels == 255, noise, document.labels)
            document.accept(noise, whole(noise.shape))
    document.project.database.rows("PRAGMA max_page_count = 10000")
    document.save()
    assert (document.project.labels.read(document.image) == expected).all()


def test_a_project_of_format_1_that_cannot_be_written_still_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "fixtures" / "format-1.scumble", tmp_path))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")  # permissions would not hold back an administrator
        with Project(path) as project, pytest.raises(StorageError, match="readonly"):
            assert (project.labels.read(project.images.all()[0]) == scene(0)[1]).all()
            project.put_class(project.new_class())


def test_public_files_that_differ_only_in_encoding_give_equal_pixels(shared):
    folder = shared / "formats"
    same = "deflate", "lzw", "lzw_planar", "lzw_tiled", "lzw_tiled_planar", "uncompressed_tiled_planar", "zstd"
    plain = read_image(folder / "tiff" / "shapes_uncompressed.tif")
    assert [
        name for name in same if not np.array_equal(read_image(folder / "tiff" / f"shapes_{name}.tif"), plain)
    ] == []
    for kind in ("Landscape", "Portrait"):
        first, *others = (read_image(folder / "exif" / f"{kind}_{n}.jpg").astype(int) for n in range(1, 9))
        assert max(np.abs(other - first).mean() for other in others) < 5  # each has its own number printed on it


def test_every_public_image_shows_and_parses(shared):
    paths = find_images(
        {path.parent for path in (shared / "formats").rglob("*") if path.suffix in (".png", ".jpg", ".tif", ".h5")}
    )
    models = {}
    for path in paths:
        image = read_image(path, count_planes(path) - 1)
        assert picture_of(image).shape == (*image.shape[:2], 3)
        if (channels := image.shape[2]) not in models:
            models[channels] = scumble.train(
                [scene(0)[0][..., np.arange(channels) % 3]], [scene(0)[1]], features="filters"
            )
        assert set(np.unique(models[channels].parse(image[:300, :300]))) <= {2, 3, 6}
    assert len(paths) > 200
