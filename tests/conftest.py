import gc
import os
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

from scenes import scene
from scumble.features.weights import WeightsUnavailable, network_file
from scumble.files.masks import write_mask
from scumble_app.cli import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SCUMBLE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def private_projects(tmp_path, monkeypatch):
    monkeypatch.setenv("SCUMBLE_PROJECTS", str(tmp_path / "projects"))
    monkeypatch.setenv("SCUMBLE_CONFIG", str(tmp_path / "config"))


@pytest.fixture(scope="session")
def network():
    try:
        return network_file()
    except WeightsUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared")
    return folder


@pytest.fixture
def folder(tmp_path):
    """Three scenes on disk, as images/, strokes/ and truth/. The last has no strokes."""
    (tmp_path / "images").mkdir()
    for seed in range(3):
        image, strokes, truth = scene(seed)
        Image.fromarray(image).save(tmp_path / "images" / f"s{seed}.png")
        write_mask(tmp_path / "truth" / f"s{seed}", [truth], 1, {})
        if seed < 2:
            write_mask(tmp_path / "strokes" / f"s{seed}", [strokes], 1, {})
    return tmp_path


@pytest.fixture
def run(capsys):
    """Run the command line, and return its status, output and errors."""

    def call(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def project(folder, run):
    path = folder / "p.scumble"
    assert run("new", path, "--images", folder / "images", "--labels", folder / "strokes")[0] == 0
    return path


@pytest.fixture
def user(qtbot):
    from user import User

    gc.disable()  # as the application does: Qt objects must not be collected on another thread
    user = User(qtbot)
    yield user
    user.quit()
    gc.enable()
    assert "engine" not in [thread.name for thread in threading.enumerate()]
