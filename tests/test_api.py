import itertools
import os
import subprocess
import sys
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save
from threadpoolctl import threadpool_limits

import scumble
from scenes import IDS, scene
from scumble import ScumbleError, tiling
from scumble.api import example
from scumble.crf.energy import pack_weights
from scumble.errors import Stopped
from scumble.features.weights import WeightsUnavailable
from scumble.files.model import decode_model, encode_model
from scumble.layers import Request
from scumble.parsing import ImageParser
from scumble.records import Record
from scumble.settings import Settings
from scumble.training import train_steps
from scumble.workers import Workers, shared_workers


def train_on_scenes(change=lambda image: image, **options):
    images, strokes, _ = zip(*map(scene, range(3)), strict=True)
    return scumble.train([change(image) for image in images], strokes, **options)


@pytest.fixture(scope="module")
def model(network):
    return train_on_scenes()


def test_strokes_teach_the_parse_of_a_new_image_under_their_own_ids(model):
    image, _, truth = scene(9)
    parse = model.parse(image)
    assert set(np.unique(parse)) == set(IDS)
    assert (parse == truth).mean() > 0.98


def test_one_image_with_two_strokes_is_enough(network):
    image, strokes, truth = scene(0, shape=(96, 80))
    assert (scumble.train([image], [strokes]).parse(image) == truth).mean() > 0.97


@pytest.mark.parametrize("features", ["auto", "filters"])
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda image: image[..., 0], id="grey"),
        pytest.param(lambda image: image.astype(np.uint16) * 15 + 33_000, id="narrow 16-bit"),
        pytest.param(lambda image: image.astype(np.float64) * 1e-6 - 5, id="float"),
        pytest.param(lambda image: image[..., :2].astype(np.int16) - 100, id="two signed channels"),
        pytest.param(lambda image: image[..., [0, 1, 2, 0, 1]] * np.float32([1, 9, 1, 90, 0]), id="five channels"),
    ],
)
def test_any_depth_and_channel_count_parses_well(network, change, features):
    image, _, truth = scene(9)
    assert (train_on_scenes(change, features=features).parse(change(image)) == truth).mean() > 0.95


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (20, 20)])
def test_degenerate_images_parse(model, shape):
    parse = model.parse(np.full((*shape, 3), (40, 60, 50), np.uint8))
    assert parse.shape == shape
    assert set(np.unique(parse)) <= set(IDS)


def test_two_painted_pixels_train_and_claim_no_accuracy():
    steps = list(train_steps([example("", [[0, 9]], [[0, 1]])], Settings(features="filters"), shared_workers()))
    assert {step.latest.accuracy for step in steps} == {None}


def test_accuracy_is_held_out_so_noise_scores_no_better_than_chance(network):
    rng = np.random.default_rng(0)
    examples = []
    for index in range(3):
        strokes = np.full((160, 160), 255)
        strokes[::4] = np.kron(rng.integers(2, size=(10, 10)), np.ones((4, 16), int))
        examples.append(example(str(index), rng.random((160, 160)), strokes))
    assert max(step.latest.accuracy for step in train_steps(examples, Settings(), shared_workers())) < 0.62


@pytest.mark.parametrize("crf", [True, False])
def test_painted_pixels_keep_their_class(model, crf):
    image, strokes, _ = scene(9)
    strokes[:4, :4], strokes[0, 9] = 6, 77
    assert (model.parse(image, strokes, crf=crf) == strokes)[strokes != 255].all()


def test_tiles_leave_no_seams(model, monkeypatch):
    image = np.tile(scene(9)[0], (4, 3, 1))
    whole = model.parse(image)
    monkeypatch.setattr(tiling, "SIDE", 128)
    assert (model.parse(image) == whole).mean() > 0.999


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)], ids=["one process", "another executor"])
def test_the_model_is_the_same_whatever_the_workers(model, executor):
    examples = [example(str(seed), *scene(seed)[:2]) for seed in range(3)]
    with Workers(1, executor) as workers, threadpool_limits(1):
        *_, last = train_steps(examples, Settings(), workers)
    assert encode_model(last.model) == encode_model(model)


def test_a_saved_model_parses_alike(model, tmp_path):
    model.save(tmp_path / "m")
    assert (scumble.load(tmp_path / "m").parse(scene(9)[0]) == model.parse(scene(9)[0])).all()


def test_damaged_and_newer_models_are_refused(model):
    data = encode_model(model)
    model.cues.forest.child[0] += 1 << 30
    wild = encode_model(model)
    model.cues.forest.child[0] -= 1 << 30
    for bad in (b"", data[:-9], data[:-9000] + bytes(9000), wild):
        with pytest.raises(ScumbleError, match="damaged"):
            decode_model(bad, "m")
    with pytest.raises(ScumbleError, match="newer"):
        decode_model(save({**load(data), "header": np.frombuffer(b'{"format": 99}', np.uint8)}), "m")


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        ([], [], "Nothing is painted"),
        ([np.ones((4, 4))], [], "1 images but 0"),
        ([np.ones((4, 4))], [np.ones((4, 4), int)], "Only one class"),
        ([np.ones((4, 4))], [np.ones((4, 5), int)], r"\(4, 5\)"),
        ([np.ones((4, 4))], [np.full((4, 4), -1)], "0 to 254"),
        ([np.ones(4)], [np.ones(4, int)], "height, width"),
        ([np.ones((4, 4, 2)), np.ones((4, 4, 5))], [np.eye(4, dtype=int)] * 2, "2 channel.*5"),
    ],
)
def test_bad_input_is_named(images, labels, message):
    with pytest.raises(ScumbleError, match=message):
        scumble.train(images, labels)


def test_a_colour_model_takes_grey_but_not_other_channel_counts(model):
    assert model.parse(scene(9)[0][..., 0]).shape == (96, 128)
    with pytest.raises(ScumbleError, match=r"5 channel.*takes 3"):
        model.parse(np.ones((8, 8, 5)))


def test_offline_training_uses_the_filters_and_says_so(model, tmp_path, monkeypatch, caplog):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("SCUMBLE_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    image, _, truth = scene(9)
    assert (train_on_scenes().parse(image) == truth).mean() > 0.95
    assert "filters alone" in caplog.text
    with pytest.raises(WeightsUnavailable, match=r"huggingface\.co"):
        model.parse(image)


def test_a_dead_worker_is_a_message_and_the_next_job_works():
    with Workers(1) as workers:
        with pytest.raises(ScumbleError, match="worker process died"):
            list(workers.map(os._exit, [(1,)]))
        assert list(workers.map(abs, [(-1,), (-2,)])) == [1, 2]


def test_a_worker_that_dies_while_it_sends_a_result_hangs_nothing():
    with Workers() as workers:
        for _ in range(3):
            worker = psutil.Process(workers.start().submit(os.getpid).result())
            threading.Timer(0.1, worker.kill).start()
            with pytest.raises(scumble.ScumbleError, match="died"):
                deque(workers.map(np.ones, itertools.repeat((2_000_000,))), 0)


def test_killing_the_workers_ends_a_long_task():
    with Workers(1) as workers, pytest.raises(Stopped):
        threading.Timer(1, workers.kill).start()
        list(workers.map(time.sleep, [(600,)] * 9))


def test_workers_need_no_main_guard_and_do_not_outlive_a_killed_script(tmp_path):
    script = "import os, time, scumble.workers as w\nprint(*w.shared_workers().map(os.getpid, [()]), flush=True)\n"
    (tmp_path / "script.py").write_text(script + "time.sleep(600)")
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(300):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    pytest.fail("the worker is still running")


def test_kept_unaries_serve_other_weights_but_never_other_cues():
    image, strokes, _ = scene(0)
    swapped = np.select([strokes == 2, strokes == 3], np.uint8([3, 2]), strokes)
    first, second = (scumble.train([image], [s], features="filters") for s in (strokes, swapped))
    parser = ImageParser(first, image, shared_workers())
    for model in (
        first,
        replace(first, weights=pack_weights(1, 500, 0, len(first.class_ids))),
        replace(first, cues=second.cues),
    ):
        parser.model = model
        ((_, layers),) = parser.layers(Request(frozenset({"crf"})), None, parser.cores(), keep=True)
        assert (layers["crf"] == model.parse(image)).all()
    assert (layers["crf"] != first.parse(image)).any()


@given(st.integers(0, 300))
def test_bundled_jobs_come_back_in_order(count):
    with ThreadPoolExecutor(2) as threads:
        assert Workers(2, threads).map_all(pow, [(n, 2) for n in range(count)]) == [n * n for n in range(count)]


def test_a_record_gives_back_its_arrays_and_is_not_changed_through_them(tmp_path):
    arrays = {"odd": np.uint8([1, 2, 3]), "none": np.zeros((3, 0), int), "turned": np.arange(6.0).reshape(2, 3).T}
    record = Record.save(tmp_path / "r", arrays)
    record.load("odd")[0][:] = 0
    for found, array in zip(record.load(*arrays), arrays.values(), strict=True):
        np.testing.assert_array_equal(found, array, strict=True)
        assert found.flags.carray
