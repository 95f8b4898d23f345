from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from scumble import ScumbleError, images
from scumble.files.classes import read_class_names
from scumble.files.images import count_planes, find_images, read_image
from scumble.files.masks import read_mask, write_mask
from scumble.files.names import distinct_stems

RGB = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_orientation_is_applied(tmp_path, orientation, name):
    picture = Image.fromarray(RGB)
    picture.getexif()[274] = orientation
    picture.save(tmp_path / name, exif=picture.getexif())
    assert np.array_equal(read_image(tmp_path / name), ImageOps.exif_transpose(picture))


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [*((mode, suffix) for mode in ("RGBA", "LA", "P", "1", "L") for suffix in (".png", ".tif")), ("CMYK", ".tif")],
)
def test_every_mode_opens_as_it_looks(tmp_path, mode, suffix):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / f"a{suffix}")
    image = read_image(tmp_path / f"a{suffix}")
    assert image.shape[2] == (1 if mode in ("LA", "1", "L") else 3)
    assert (image == np.asarray(picture.convert("RGB"))).all()


@pytest.mark.parametrize("kind", ["imagej", "ome"])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_each_plane_of_a_stack_is_an_image_with_all_its_channels(tmp_path, kind, dtype):
    stack = np.random.default_rng(0).integers(60_000, size=(2, 3, 4, 6, 9)).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", stack, metadata={"axes": "TZCYX"}, photometric="minisblack", **{kind: True})
    assert count_planes(tmp_path / "a.tif") == 6
    assert np.array_equal(read_image(tmp_path / "a.tif", 4), stack[1, 1].transpose(1, 2, 0))


def test_a_fourth_band_is_alpha_only_if_the_file_says_so(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", RGB[..., [0, 1, 2, 0]], photometric="rgb", extrasamples=["unspecified"])
    assert read_image(tmp_path / "a.tif").shape == (6, 9, 4)


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MOST_PIXELS", 50)
    Image.fromarray(RGB).save(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes()[:60])
    with pytest.raises(ScumbleError, match=r"9 x 6.*limit"):
        read_image(tmp_path / "a.png")


def test_a_folder_gives_its_images_in_natural_order_without_litter(tmp_path):
    for name in ("图 #10.JPG", "图 #9.png", "Thumbs.db", ".DS_Store", "._x.png"):
        (tmp_path / name).touch()
    assert [path.name for path in find_images([tmp_path])] == ["图 #9.png", "图 #10.JPG"]


@pytest.mark.parametrize("count", [1, 3])
def test_masks_come_back_as_written(tmp_path, count):
    planes = list(RGB.transpose(2, 0, 1)[:count].copy())
    path = write_mask(tmp_path / "a.b", planes, count, {})
    assert (path.name, count_planes(path)) == ("a.b.png" if count == 1 else "a.b.tif", count)
    assert all(np.array_equal(read_mask(path, i)[0], plane) and read_mask(path, i)[1] for i, plane in enumerate(planes))


@given(st.lists(st.from_regex(r"/([ab]/){0,2}(x|X|a_x|x_png)\.(png|jpg)", fullmatch=True), unique=True))
def test_no_two_outputs_share_a_name(names):
    assert len({stem.casefold() for stem in distinct_stems([Path(name) for name in names])}) == len(names)


def test_stems_keep_only_what_they_need_to_differ():
    paths = map(Path, ["/d/x.png", "/d/x.jpg", "/d/y.png", "/e/y.png", "/e/z.png"])
    assert distinct_stems(list(paths)) == ["x_png", "x_jpg", "d_y", "e_y", "z"]


def test_a_class_list_as_people_save_it(tmp_path):
    (tmp_path / "c.txt").write_bytes("\ufeff__ignore__\r\n forêt \r\n\r\n<b>x</b>\r\n".encode())
    assert read_class_names(tmp_path / "c.txt") == {0: "forêt", 1: "<b>x</b>"}


def test_a_stack_that_lists_only_its_first_page_and_one_that_is_replaced(tmp_path):
    for stack in np.random.default_rng(0).integers(60_000, size=(2, 5, 6, 9), dtype=np.uint16):
        tifffile.imwrite(
            tmp_path / "new.tif", stack, imagej=True, truncate=True, byteorder=">", metadata={"axes": "ZYX"}
        )
        (tmp_path / "new.tif").replace(tmp_path / "a.tif")
        assert (read_image(tmp_path / "a.tif", 3)[..., 0] == stack[3]).all()


def test_a_stack_appended_in_uneven_parts_keeps_its_order(tmp_path):
    planes = np.arange(7, dtype=np.uint8).repeat(30).reshape(7, 5, 6)
    for part in (planes[:2], planes[2], np.zeros((3, 3), np.uint8), planes[3:]):
        tifffile.imwrite(tmp_path / "a.tif", part, append=True, photometric="minisblack")
    assert [read_image(tmp_path / "a.tif", i).max() for i in range(count_planes(tmp_path / "a.tif"))] == [*range(7)]
