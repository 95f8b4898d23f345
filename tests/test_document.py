import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.measure import label

from scumble import ScumbleError
from scumble.project.store import Project
from scumble_app.brush import Stroke
from scumble_app.document import Document

points = st.tuples(st.floats(-40, 340), st.floats(-40, 340))


def opened(path):
    document = Document(Project(path))
    document.select(document.images[-1])
    return document


def paint(document, value, *corners, width=5):
    document.begin_stroke(value, width)
    for corner in corners:
        document.extend_stroke(corner)
    document.end_stroke()


@given(st.lists(st.tuples(st.floats(0, 299), st.floats(0, 299)), min_size=1, max_size=4), st.integers(1, 30))
def test_a_fast_drag_leaves_no_gaps(corners, width):
    labels = np.full((300, 300), 255, np.uint8)
    stroke = Stroke(None, labels, 1, width)
    for corner in corners:
        stroke.extend(corner)
    assert label(labels == 1).max() == 1
    assert all(labels[int(y), int(x)] == 1 for y, x in corners)


@given(st.lists(st.sampled_from(["undo", "redo", "delete"]) | st.tuples(st.sampled_from([0, 1, 255]), points, points)))
def test_the_file_always_holds_what_a_plain_history_of_copies_would(actions):
    with tempfile.TemporaryDirectory() as name, Project.create(Path(name) / "p") as project:
        Image.new("L", (300, 300)).save(Path(name) / "a.png")
        project.images.add(Path(name) / "a.png")
        project.database.rows("PRAGMA synchronous = OFF")
        document = Document(project)
        document.select(document.images[0])
        states, now = [document.labels.copy()], 0
        for action in actions:
            if action in ("undo", "redo"):
                getattr(document, action)()
                now = int(np.clip(now + (1 if action == "redo" else -1), 0, len(states) - 1))
            else:
                expected = states[now].copy()
                if action == "delete":
                    document.delete_class(1)
                    expected[expected == 1] = 255
                else:
                    paint(document, *action)
                    stroke = Stroke(None, expected, action[0], 5)
                    stroke.extend(action[1])
                    stroke.extend(action[2])
                if action == "delete" or (expected != states[now]).any():
                    states, now = [*states[: now + 1], expected], now + 1
            assert (document.labels == states[now]).all()
            assert (project.labels.read(document.image) == states[now]).all()


def test_a_new_class_does_not_inherit_a_deleted_one_and_undo_brings_it_back(project):
    document = opened(project)
    before = [document.project.labels.read(image) for image in document.images], dict(document.classes)
    document.delete_class(6)
    assert document.add_class().id == 7
    assert not (document.project.labels.read(document.images[0]) == 6).any()
    document.undo()
    document.undo()
    assert np.array_equal([document.project.labels.read(image) for image in document.images], before[0])
    assert opened(project).classes == before[1]


def test_two_windows_keep_each_others_strokes_and_classes(project):
    first, second = opened(project), opened(project)
    paint(first, 2, (10, 10))
    paint(second, 3, (10, 30))
    assert first.add_class().id != second.add_class().id
    assert opened(project).labels[10, [10, 30]].tolist() == [2, 3]


def test_strokes_that_cannot_be_saved_stay_and_can_be_saved_elsewhere(project, tmp_path):
    document = opened(project)
    document.project.database.rows("PRAGMA query_only = ON")
    with pytest.raises(ScumbleError, match="readonly"):
        paint(document, 2, (10, 10))
    document.select(document.images[-1])
    assert document.labels[10, 10] == 2
    document.save_as(tmp_path / "other" / "q")
    copy = opened(tmp_path / "other" / "q")
    assert copy.labels[10, 10] == 2
    assert copy.image.path == document.image.path
