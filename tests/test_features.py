import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from scumble import cache
from scumble.features import deep, weights
from scumble.features.exposure import Exposure
from scumble.features.filters import filter_bank, filter_count
from scumble.features.network import assemble
from scumble.tiling import MARGIN, tiles


def spots(seed, count=12):
    rng = np.random.default_rng(seed)
    image = np.full((200, 200, 1), 10.0)
    for y, x in rng.integers(0, 180, (count, 2)):
        image[y : y + 20, x : x + 20] = rng.uniform(80, 100)
    return image + rng.normal(0, 2, image.shape)


def normalised(reference, image):
    return Exposure.of(reference).match(image).apply(image)


@given(st.floats(0.3, 200), st.floats(-500, 33_000))
def test_gain_and_offset_are_undone(gain, offset):
    expected = normalised(spots(0), spots(1))
    assert np.abs(normalised(spots(0), spots(1) * gain + offset) - expected).mean() < 0.06


@pytest.mark.parametrize("offset", [0, 60])
def test_the_noise_of_an_empty_image_is_not_blown_up(offset):
    assert normalised(spots(0), spots(1, count=0) + offset).max() < 0.25


def test_a_phase_keeps_its_level_where_the_brightest_is_absent():
    noise = np.random.default_rng(0).normal(0, 4, (90, 90, 1))
    three, two = (np.repeat(levels, 30)[:, None, None] + noise for levels in ([50, 120, 200], [50, 120, 120]))
    assert np.allclose(normalised(three, two)[:60], normalised(three, three)[:60], atol=0.01)


def test_hot_and_missing_pixels_leave_the_rest_alone():
    spoilt = spots(1)
    spoilt[0, :9, 0] = [np.nan, np.inf, -np.inf, *[1e30] * 6]
    result = normalised(spots(0), spoilt)
    assert np.isfinite(result).all()
    assert np.allclose(result[1:], normalised(spots(0), spots(1))[1:], atol=0.01)


@pytest.mark.parametrize("channels", [1, 2, 3, 5])
def test_a_tile_with_its_margin_has_the_filters_of_the_whole_image(channels):
    image = np.random.default_rng(0).random((channels, 203, 317), np.float32)
    whole, part = filter_bank(image), filter_bank(image[:, :, 104:])
    assert len(whole) == filter_count(channels)
    assert np.allclose(whole[:, :, 104 + MARGIN :], part[:, :, MARGIN:], atol=1e-3)


@given(st.integers(1, 300), st.integers(1, 300))
def test_windows_cover_the_grid_and_tiles_partition_it(height, width):
    covers = np.zeros((2, height, width), int)
    for cover, boxes in zip(covers, (deep.windows((height, width)), tiles((height, width), 128)), strict=True):
        for box in boxes:
            assert cover[box.slices].shape == box.shape
            cover[box.slices] += 1
    assert covers[0].all()
    assert (covers[1] == 1).all()


@given(st.integers(1, 64))
def test_the_network_sees_every_channel(channels):
    assert {channel for view in deep.views(channels) for channel in view} == set(range(channels))


def test_the_network_gives_the_values_of_the_reference_implementation(network):
    image = (skimage.data.coffee()[:392, :504].transpose(2, 0, 1)[None] / 255).astype(np.float32)
    graphs = assemble(load_file(weights.download()), quantised=False), network
    exact, quick = (onnxruntime.InferenceSession(graph).run(None, {"image": image})[0][0] for graph in graphs)
    # From Dinov2Model of transformers 5.27, on the same pixels.
    reference = [2.142, -15.322, 0.164, -4.587, 2.036, -8.305, 4.696, -1.42, -0.901, -22.502, 2.655, -8.074]
    assert exact[[0, 500, 1007]][:, [0, 383, 384, 767]].ravel() == pytest.approx(reference, abs=2e-3)
    cosines = (exact * quick).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(quick, axis=1)
    assert cosines.mean() > 0.98


def test_weights_that_fail_their_checksum_are_refused(tmp_path, monkeypatch):
    (tmp_path / "w").write_bytes(b"something else")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: tmp_path / "w")
    with pytest.raises(weights.WeightsUnavailable, match="damaged"):
        weights.download()


def test_the_cache_computes_once_survives_damage_and_stays_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("SCUMBLE_CACHE", str(tmp_path))
    calls = []

    def double(value):
        return cache.cached("double", lambda a: calls.append(a[0]) or 2 * a, np.full(1000, value), store=True)[0]

    assert [double(1), double(1), double(2), calls] == [2, 2, 4, [1, 2]]
    for path in tmp_path.glob("features/*"):
        path.write_bytes(b"")
    assert [double(1), double(2)] == [2, 4]
    cache.prune(limit=10_000)
    assert len(list(tmp_path.glob("features/*"))) == 1


def test_the_network_leaves_no_telemetry(network, tmp_path):
    script = "import numpy, scumble.features.deep as d; d.patch_features(numpy.ones((12, 12, 3), 'f4'), 6, False)"
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    subprocess.run([sys.executable, "-c", script], env=os.environ | home, check=True)
    assert not list(tmp_path.rglob("deviceid"))
