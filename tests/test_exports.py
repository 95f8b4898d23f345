"""What parses and labels are written as, and that they come back."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from pycocotools.coco import COCO

import scumble
from scenes import scene
from scumble.files.atomic import replacing
from scumble.files.images import plane_axes
from scumble.files.masks import write_mask
from scumble.files.placement import placement_of
from scumble.formats import FORMATS
from scumble.project.store import Project
from test_imports import contents

AWKWARD = {2: "<b>x</b>", 3: "=1+1", 6: "../x"}
UTM = (1, 1, 0, 3, 1024, 0, 1, 1, 3072, 0, 1, 32633, 3076, 0, 1, 9001)
GEO = [(33550, "d", 3, (2.0, 3.0, 0.0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)), (34735, "H", 16, UTM)]


@pytest.fixture
def trained(project, run):
    with Project(project) as opened:
        for entry in opened.classes():
            opened.put_class(entry._replace(name=AWKWARD[entry.id]))
    assert run("train", project, "--features", "filters", "--iterations", 1)[0] == 0
    return project


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("form", ["png", "tiff", "coco", "geojson"])
def test_labels_survive_export_and_import(tmp_path, run, form):
    planes = np.random.default_rng(0).choice(np.uint8([0, 3, 200, 255]), (7, 20, 30))
    (tmp_path / "in").mkdir()
    Image.fromarray(planes[0]).save(tmp_path / "in" / "图 #1.v2.PNG")
    tifffile.imwrite(
        tmp_path / "in" / "{b}.tif", planes[1:].reshape(2, 3, 20, 30), imagej=True, metadata={"axes": "TZYX"}
    )
    write_mask(tmp_path / "masks" / "图 #1.v2", planes[:1], 1, {})
    write_mask(tmp_path / "masks" / "{b}", planes[1:], 6, {})
    (tmp_path / "names").write_text("same\n__unused__\n__unused__\nsame\n")
    run(
        "new",
        tmp_path / "p",
        "--images",
        tmp_path / "in",
        "--labels",
        tmp_path / "masks",
        "--classes",
        tmp_path / "names",
    )
    assert run("export", tmp_path / "p", "--labels", tmp_path / "out", "--format", form)[0] == 0
    assert run("new", tmp_path / "q", "--images", tmp_path / "in", "--labels", tmp_path / "out")[0] == 0
    labels, names = contents(tmp_path / "q")
    assert (labels == np.roll(planes, -1, 0)).all()
    assert names == {0: "same", 3: "same", 200: "Class 200"}


def test_every_format_agrees_with_the_parse_and_names_stay_text(trained, folder, run):
    out = folder / "out"
    assert run("parse", trained, folder / "images" / "s2.png", "--out", out, "--format", *FORMATS)[0] == 0
    parse = scumble.load(trained).parse(scene(2)[0])
    assert (np.asarray(Image.open(out / "s2.png")) == parse).all()
    assert (tifffile.imread(out / "s2.tif") == parse).all()
    assert sorted(path.name for path in (out / "masks").iterdir()) == ["2 _b_x__b_", "3 _1+1", "6 ___x"]
    assert (np.asarray(Image.open(out / "masks" / "6 ___x" / "s2.png")) == 255 * (parse == 6)).all()
    assert Image.open(out / "overlay" / "s2.png").getpixel((100, 40)) == tuple(
        scene(2)[0][40, 100] // 2 + np.uint8([0xD5, 0x5E, 0]) // 2
    )
    loaded = COCO(out / "coco.json")
    assert [(loaded.annToMask(each) == (parse == each["category_id"])).all() for each in loaded.anns.values()] == [
        True
    ] * 3
    assert [(row["class"], int(row["pixels"])) for row in table(out / "areas.csv")] == [
        (name, (parse == k).sum()) for k, name in (AWKWARD | {3: "'=1+1"}).items()
    ]
    assert [
        f["properties"]["classification"]["name"] for f in json.loads((out / "s2.geojson").read_text())["features"]
    ] == [*AWKWARD.values()]


@pytest.mark.parametrize(
    ("options", "scale"),
    [
        ({"extratags": GEO}, (2, 3, "m")),
        ({"imagej": True, "resolution": (0.5, 1 / 3), "metadata": {"unit": "micron"}}, (2, 3, "um")),
        ({"ome": True, "metadata": {"PhysicalSizeX": 2, "PhysicalSizeY": 3}}, (2, 3, "um")),
        ({"resolution": (100, 50), "resolutionunit": "CENTIMETER"}, (0.01, 0.02, "cm")),
        ({"resolution": (72, 72), "resolutionunit": "INCH"}, (1, 1, "pixel")),
    ],
)
def test_tiffs_keep_their_place_and_tables_use_their_units(tmp_path, run, options, scale):
    labels = np.zeros((8, 10), np.uint8)
    labels[1:3, 2:6] = labels[6, 9] = 1
    tifffile.imwrite(tmp_path / "a.tif", labels, **options)
    write_mask(tmp_path / "masks" / "a", [labels], 1, {})
    run("new", tmp_path / "p", "--images", tmp_path / "a.tif", "--labels", tmp_path / "masks")
    assert run("export", tmp_path / "p", "--labels", tmp_path / "out", "--format", "tiff", "areas", "objects")[0] == 0
    x, y, unit = scale
    row = table(tmp_path / "out" / "objects.csv")[1]
    assert [float(row[name]) for name in ("area", "x", "y")] == pytest.approx([8 * x * y, 4 * x, 2 * y])
    assert (row["unit"], table(tmp_path / "out" / "areas.csv")[1]["objects"]) == (unit, "2")
    assert placement_of(tmp_path / "out" / "a.tif") == placement_of(tmp_path / "a.tif")


@pytest.mark.parametrize("axes", ["TZYXS", "ZTYXS"])
def test_a_stack_keeps_its_axes_in_every_picture(trained, folder, run, axes):
    tifffile.imwrite(
        folder / "z.tif", np.broadcast_to(scene(4)[0], (2, 3, 96, 128, 3)), ome=True, metadata={"axes": axes}
    )
    assert run("parse", trained, folder / "z.tif", "--out", folder / "out", "--format", *FORMATS)[0] == 0
    written = list((folder / "out").rglob("*.tif"))
    assert len(written) == 6
    assert all(plane_axes(path) == plane_axes(folder / "z.tif") for path in written)


def test_the_report_stands_alone(trained, folder, run):
    assert run("import", trained, "--truth", folder / "truth")[0] == 0
    assert run("export", trained, "--report", folder / "r.html")[0] == 0
    page = (folder / "r.html").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>" not in page
    assert re.findall(r'(?:src|href)="(\w+):', page) == ["data"] * 6
    assert re.findall("Scores on ([^<]*)", page) == ["held-out strokes", "the truth of the test images"]
    assert page.count("<polyline") == 3


def test_strokes_can_be_exported_when_their_images_are_gone(project, folder, run):
    (folder / "images" / "s0.png").unlink()
    assert run("export", project, "--labels", folder / "out")[0] == 0
    assert (np.asarray(Image.open(folder / "out" / "s0.png")) == scene(0)[1]).all()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(OSError, match="full"), replacing(tmp_path / "a") as file:
        file.write(b"new")
        raise OSError("full")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_model_of_format_1_parses_as_it_did(network):
    fixtures = Path(__file__).parent / "fixtures"
    parse = scumble.load(fixtures / "format-1.model").parse(Image.open(fixtures / "scene.png"))
    assert (parse == scene(0)[2]).mean() > 0.95
