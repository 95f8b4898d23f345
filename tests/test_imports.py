"""Labels from masks and from other programs."""

import json
import pickle
import shutil

import h5py
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as coco_mask
from scipy.ndimage import maximum_filter, minimum_filter
from skimage.measure import points_in_poly

from samples import COCO, GEOJSON, LABELME, tags, write_ilp
from scenes import scene
from scumble.annotations import coco
from scumble.annotations.outlines import enclosed, trace
from scumble.files.images import plane_axes, read_image
from scumble.project.store import Project
from scumble_app.window import dialogs
from scumble_app.window.legend_dialog import LegendDialog


def contents(path):
    with Project(path) as project:
        return [project.labels.read(image) for image in project.images.all()], {c.id: c.name for c in project.classes()}


def as_whole(region, shape):
    mask = np.zeros(shape, bool)
    mask[region.box.slices] = region.mask
    return mask


@pytest.fixture
def imported(folder, run):
    """Make a project from one file of labels, and return its labels and classes, or the error."""

    def call(name, content, *options):
        path = folder / name
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        elif content is not None:
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        (folder / "p").unlink(missing_ok=True)
        status, _, errors = run("new", folder / "p", "--images", folder / "images", "--labels", path, *options)
        return errors if status else contents(folder / "p")

    return call


@given(arrays(bool, (9, 11)))
def test_traced_outlines_enclose_exactly_their_pixels(mask):
    parts = [as_whole(enclosed(rings, mask.shape), mask.shape) for rings in trace(mask)]
    assert (sum(parts, np.zeros(mask.shape)) == mask).all()


@given(st.integers(0, 10**6))
def test_a_polygon_holds_the_pixels_whose_centres_are_inside(seed):
    ring = np.random.default_rng(seed).uniform(-6, 18, (6, 2))
    centres = np.indices((9, 11))[::-1].reshape(2, -1).T + 0.5
    assert (as_whole(enclosed([ring], (9, 11)), (9, 11)).ravel() == points_in_poly(centres, ring)).all()


@given(arrays(np.uint8, (30, 41), elements=st.integers(0, 1)))
def test_run_lengths_from_pycocotools_decode(mask):
    counts = coco_mask.encode(np.asfortranarray(mask))["counts"].decode()
    assert (coco._decode({"size": [30, 41], "counts": counts}, mask.shape).mask == mask).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labelme_shapes_get_their_names_and_the_rest_is_background(imported, encoding):
    (labels, *others), names = imported("any.json", json.dumps(LABELME, ensure_ascii=False).encode(encoding))
    assert names == {0: "_background_", 1: "bar", 2: "forêt"}
    assert labels[[0, 40, 40, 20, 90], [0, 100, 40, 100, 10]].tolist() == [0, 1, 2, 255, 1]
    assert (np.array(others) == 255).all()
    assert imported("any.json", None, "--zero", "unpainted")[0][0][0, 0] == 255


def test_coco_keeps_its_ids_and_leaves_the_rest_unpainted(imported):
    (_, labels, _), names = imported("a.json", COCO)
    assert names == {7: "cell", 0: "large id"}
    assert ((labels == 7).sum(), labels[12, 12], labels[5, 0], labels[0, 0]) == (200, 7, 0, 255)


def test_qupath_holes_lines_and_classes(imported, caplog):
    (labels, *_), names = imported("s0.png.geojson", GEOJSON)
    assert names == {0: "Stroma", 1: "Tumor"}
    assert ((labels == 1).sum(), labels[15, 15], labels[70, 30]) == (400 - 16, 255, 0)
    assert "1 shape(s) without a class" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s0.json", LABELME | {"imageHeight": 9}, "128 x 9, but its image is 128 x 96"),
        ("x.json", LABELME | {"imagePath": "x.png"}, "x.json (for x.png)"),
        (
            "a.json",
            COCO | {"annotations": [{"image_id": 1, "category_id": 7, "bbox": [1, 1, 3, 3]}]},
            "no segmentation",
        ),
        ("s0.geojson", GEOJSON["features"][2], "none of its shapes has a classification"),
        ("s0.json", b'{"shapes": [', "Cannot read"),
        ("s0.json", {"other": 1}, "holds no masks"),
        ("s0.ilp", b"text", "Cannot read"),
    ],
)
def test_labels_that_do_not_fit_are_refused_with_the_cause(imported, name, content, message):
    assert message in imported(name, content)


def test_colour_masks_need_a_mapping(imported):
    mask = np.uint8([[0, 0, 0], [255, 0, 0], [255, 255, 255]])[np.arange(96 * 128).reshape(96, 128) % 3]
    assert "0, 255, #ff0000" in imported("s0.png", mask)
    assert "#ff0000" in imported("s0.png", mask, "--map", "0=unpainted", "ffffff=4")
    (labels, *_), names = imported("s0.png", mask, "--map", "0=unpainted", "#FF0000=cell", "ffffff=4")
    assert (labels[0, :3].tolist(), names) == ([255, 0, 4], {0: "cell", 4: "Class 4"})


def test_a_masks_second_channel_is_alpha_only_if_the_file_says_so(imported, folder):
    mask = np.dstack([np.full((96, 128), 3, np.uint8), np.eye(96, 128, dtype=np.uint8)])
    assert imported("s0.png", mask, "--zero", "unpainted")[0][0][0, :2].tolist() == [3, 255]
    tifffile.imwrite(folder / "s0.tif", mask.transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"})
    assert "2 channels" in imported("s0.tif", None)


def test_a_grey_mask_with_a_lookup_table_from_imagej_is_still_ambiguous(imported, folder):
    table = np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))
    tifffile.imwrite(folder / "s0.tif", np.eye(96, 128, dtype=np.uint8) * 2, imagej=True, colormap=table)
    assert "--zero" in imported("s0.tif", None)


def test_the_window_shows_the_mapping_keeps_strokes_and_can_undo_the_import(user, project, folder, monkeypatch):
    Image.fromarray(np.uint8([[0, 0, 0], [255, 0, 0]])[(scene(0)[2] != 2) * 1]).save(folder / "s0.png")
    monkeypatch.setattr(dialogs, "choose_labels", lambda _: folder / "s0.png")
    user.start(project)
    user.choose("import_file")
    user.wait(lambda: user.window.findChild(LegendDialog))
    dialog, strokes = user.window.findChild(LegendDialog), scene(0)[1]
    assert (user.saved() == strokes).all()
    dialog.choices[0].setCurrentText("Unpainted")
    dialog.accept()
    user.wait(lambda: 7 in user.space.document.classes)
    assert (user.saved() == np.where((strokes == 255) & (scene(0)[2] != 2), 7, strokes)).all()
    user.choose("undo")
    assert (user.saved() == strokes).all()
    assert list(user.space.document.classes) == [2, 3, 6]


@pytest.mark.parametrize("axes", ["tzyxc", "txyzc", "cztxy"])
def test_hdf5_is_read_along_its_tagged_axes(tmp_path, axes):
    stack = np.random.default_rng(0).random((2, 3, 5, 7, 2), np.float32)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["volume/data"] = np.einsum(f"tzyxc->{axes}", stack)
        file["volume/data"].attrs["axistags"] = tags(axes)
    assert plane_axes(tmp_path / "a.h5") == [("T", 2), ("Z", 3)]
    assert (read_image(tmp_path / "a.h5", 4) == stack[1, 1]).all()


def test_an_ilastik_project_brings_its_image_and_strokes_and_no_pickle_is_loaded(tmp_path, run, user, monkeypatch):
    monkeypatch.setattr(pickle, "loads", None)
    write_ilp(tmp_path / "a.ilp")
    assert run("new", tmp_path / "p", "--images", tmp_path / "a.ilp")[0] == 0
    (labels,), names = contents(tmp_path / "p")
    assert (labels == np.searchsorted([2, 3, 6], scene(0)[1]) + 252 * (scene(0)[1] == 255)).all()
    assert list(names.values()) == ["ground", "disc", "bar"]
    assert (read_image(tmp_path / "p images" / "scene.tif") == scene(0)[0]).all()
    user.start(tmp_path / "a.ilp")
    assert (user.saved() == labels).all()
    with h5py.File(tmp_path / "a.ilp", "r+") as file:
        del file["PixelClassification"]
    assert "its workflow is Counting" in run("new", tmp_path / "q", "--labels", tmp_path / "a.ilp")[2]


def test_the_labelme_examples_give_the_masks_that_labelme_exported(shared, tmp_path, run):
    voc, tutorial = shared / "formats/labelme/semantic_segmentation", shared / "formats/labelme/tutorial"
    run(
        "new",
        tmp_path / "a",
        "--images",
        voc / "data_annotated",
        "--labels",
        voc / "data_annotated",
        "--classes",
        voc / "labels.txt",
    )
    run("new", tmp_path / "b", "--images", tutorial, "--labels", tutorial)
    exported = [*sorted(voc.glob("*/SegmentationClass/*.png")), tutorial / "apc2016_obj3/label.png"]
    for labels, path in zip(contents(tmp_path / "a")[0] + contents(tmp_path / "b")[0], exported, strict=True):
        theirs = np.asarray(Image.open(path))
        assert (labels == theirs)[maximum_filter(theirs, 3) == minimum_filter(theirs, 3)].all()
        assert (labels != theirs).mean() < 0.002
    primitives = shared / "formats/labelme/primitives"
    run("new", tmp_path / "c", "--images", primitives, "--labels", primitives)
    assert len(np.unique(contents(tmp_path / "c")[0])) == 8


@pytest.mark.parametrize("name", ["pc.ilp", "pc-oc-133.ilp", "mitocheckPixelClassification.ilp"])
def test_the_ilastik_examples_give_every_painted_pixel(shared, tmp_path, run, name):
    shutil.copytree(shared / "formats/ilastik", tmp_path / "in")
    assert run("new", tmp_path / "p", "--labels", tmp_path / "in" / name)[0] == 0
    with h5py.File(tmp_path / "in" / name) as file:
        theirs = np.concatenate(
            [block[()].ravel() for block in file["PixelClassification/LabelSets/labels000"].values()]
        )
    ours = np.array(contents(tmp_path / "p")[0])
    assert np.bincount(ours[ours != 255]).tolist() == np.bincount(theirs)[1:].tolist()
