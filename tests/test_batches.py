"""Batches on a Dask cluster, and batches that are interrupted."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image

import scumble
from scenes import scene
from scumble.errors import Stopped
from scumble.project.batch import parse_files, parse_outputs
from scumble.workers import ENVIRONMENT, shared_workers


@contextmanager
def cluster(folder, count):
    """A scheduler and workers as processes of their own, on loopback. Gives the address and the workers."""
    from distributed import Client

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--scheduler-file", folder / "cluster.json"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(
            subprocess.Popen(command, env=os.environ | ENVIRONMENT, stderr=subprocess.DEVNULL)
        )
        stack.callback(process.kill)
        return process

    (folder / "cluster.json").unlink(missing_ok=True)
    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder) for _ in range(count)]
        with Client(scheduler_file=str(folder / "cluster.json"), set_as_default=False) as client:
            client.wait_for_workers(count, 60)
        yield json.loads((folder / "cluster.json").read_text())["address"], workers


@pytest.fixture
def many(folder):
    (folder / "many").mkdir()
    for index in range(24):
        Image.fromarray(scene(index)[0]).save(folder / "many" / f"{index}.png")
    return sorted((folder / "many").iterdir())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(network, project, folder, many, run):
    def kill_when_begun(worker):
        while not list(folder.glob("far/*.png")):
            time.sleep(0.01)
        worker.kill()

    run("train", project, "--iterations", 2)
    run("parse", project, *many, "--out", folder / "near")
    weights = scumble.load(project).weights
    with cluster(folder, 2) as (address, workers):
        assert run("train", project, "--iterations", 2, "--scheduler", address)[0] == 0
        threading.Thread(target=kill_when_begun, args=workers[:1], daemon=True).start()
        assert run("parse", project, *many, "--out", folder / "far", "--scheduler", address)[0] == 0
        assert workers[0].poll() is not None
    assert (scumble.load(project).weights == weights).all()
    assert contents(folder / "far") == contents(folder / "near")


def test_an_interrupted_batch_resumes_but_never_with_another_models_output(folder, many):
    def batch(model, out, stop_after=None):
        def report(stage, done, total):
            if stop_after and done >= stop_after:
                raise Stopped

        return parse_files(
            model,
            None,
            many,
            parse_outputs(model, folder / out, ["png", "areas", "coco"]),
            shared_workers(),
            report=report,
        )

    def interrupted(model, out):
        with pytest.raises(Stopped):
            batch(model, out, stop_after=5)
        return {path: (folder / out / path.name).stat().st_mtime_ns for path in many[:5]}

    image, strokes, _ = scene(0)
    first, second = (
        scumble.train([image], [each], features="filters") for each in (strokes, np.where(strokes == 2, 9, strokes))
    )
    batch(first, "whole")
    times = interrupted(first, "out")
    batch(first, "out")
    assert times == {path: (folder / "out" / path.name).stat().st_mtime_ns for path in times}
    assert contents(folder / "out") == contents(folder / "whole")
    interrupted(second, "out")
    batch(first, "out")
    assert contents(folder / "out") == contents(folder / "whole")
