"""Kills, random use and damaged files. SCUMBLE_STRESS=1 runs them at full length."""

import gc
import itertools
import os
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from scumble.project.store import Project
from scumble.settings import Settings
from scumble.workers import Workers
from scumble_app.document import Document
from user import CTRL

KILLS, ACTIONS, RETRAINS = (200, 5000, 200) if os.environ.get("SCUMBLE_STRESS") else (4, 300, 10)
QUICK = Settings(features="filters", iterations=2)
HERE = Path(__file__).parent


def stroke_of(number):
    """A column and a class, which differs from the one that the column had before."""
    return number % 128, (2, 3, 6)[number // 128 % 3]


def paint_and_train_for_ever(path):
    document, workers = Document(Project(Path(path))), Workers()

    def train():
        while True:
            for _ in document.project.train(QUICK, workers):
                Path(path).with_name("stepped").touch()

    threading.Thread(target=train, daemon=True).start()
    document.select(document.images[2])
    for number in itertools.count():
        column, class_id = stroke_of(number)
        document.begin_stroke(class_id)
        document.extend_stroke((0, column))
        document.extend_stroke((95, column))
        document.end_stroke()
        print(number, flush=True)
        time.sleep(0.003)


def test_a_kill_at_any_moment_loses_no_stroke_and_leaves_no_worker(project, tmp_path):
    rng, expected, models = random.Random(0), np.full((96, 128), 255), 0
    command = [sys.executable, "-c", "import sys, test_stress as t; t.paint_and_train_for_ever(sys.argv[1])", project]
    for kill in range(KILLS):
        (tmp_path / "stepped").unlink(missing_ok=True)
        marked = os.environ | {"TMPDIR": str(tmp_path)}
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=HERE, env=marked) as process:
            assert process.stdout.readline() == b"0\n"
            deadline = time.monotonic() + 60
            while kill % 2 == 0 and not (tmp_path / "stepped").exists():  # half come while steps are being saved
                assert time.monotonic() < deadline
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 3 if kill % 2 else 0.5))
            children = process.children(recursive=True)
            process.kill()
            finished = 1 + process.stdout.read().count(b"\n")  # the workers hold the pipe open until they have gone
        psutil.wait_procs(children, 0.05)
        assert not [child for child in children if running(child)]
        for column, class_id in map(stroke_of, range(finished)):
            expected[:, column] = class_id
        with Project(project) as opened:
            labels, models = opened.labels.read(opened.images.all()[2]), models + bool(opened.runs.model())
        column, class_id = stroke_of(finished)  # the stroke in hand is there whole, or not at all
        if (labels[:, column] == class_id).all():
            expected[:, column] = class_id
        assert (labels == expected).all()
    assert models == KILLS


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Reference:
    """Labels and classes, with a history of whole copies."""

    def __init__(self, labels, classes):
        self.state, self.past, self.future = (labels, classes), [], []

    def change(self, labels, classes):
        if classes != self.state[1] or (labels != self.state[0]).any():
            self.past, self.future, self.state = [*self.past, self.state], [], (labels, classes)

    def step(self, source, target):
        if source:
            target.append(self.state)
            self.state = source.pop()


def test_random_use_keeps_the_labels_equal_to_a_reference(user, project, caplog):
    def stored():
        with Project(project) as opened:
            return np.array([opened.labels.read(image) for image in opened.images.all()]), {
                c.id for c in opened.classes()
            }

    with Project(project) as opened:
        opened.put_settings(QUICK)
    rng, reference = random.Random(0), Reference(*stored())
    odds = {
        "brush": 40, "eraser": 8, "undo": 12, "redo": 6, "add_class": 4, "delete_class": 3, "class": 10,
        "next_image": 5, "previous_image": 5, "train": 2, "stop": 1, "live": 0.5, "reopen": 0.5, "wait": 3,
    }  # fmt: skip
    user.start(project)
    for action in rng.choices(list(odds), list(odds.values()), k=ACTIONS):
        (labels, classes), document, chosen = reference.state, user.space.document, user.panels.classes.current()
        if action in ("brush", "eraser"):
            user.wait_for_image()
            user.panels.brush_width.setValue(1)
            user.choose(action)
            y, (left, right), labels = rng.randrange(96), sorted(rng.sample(range(128), 2)), labels.copy()
            user.drag((y, left), (y, right))
            if chosen or action == "eraser":
                labels[document.images.index(document.image), y, left : right + 1] = (
                    255 if action == "eraser" else chosen.id
                )
            reference.change(labels, classes)
        elif action == "class":
            user.choose(f"class_{rng.randint(1, 4)}")
        elif action == "reopen":
            user.start(project)
            reference = Reference(labels, classes)
        elif action == "wait":
            user.qtbot.wait(rng.randrange(400))
        else:
            user.choose(action)
        if action == "add_class":
            (new,) = document.classes.keys() - classes
            reference.change(labels, classes | {new})
        elif action == "delete_class" and chosen:
            reference.change(np.where(labels == chosen.id, 255, labels), classes - {chosen.id})
        elif action in ("undo", "redo"):
            reference.step(*[reference.past, reference.future][:: 1 if action == "undo" else -1])
        user.qtbot.wait(0)
        while user.window.findChild(QMessageBox):
            assert "class" in user.message()  # a hint of what to paint
        document = user.space.document
        assert (user.labels == reference.state[0][document.images.index(document.image)]).all()
        assert (stored()[0] == reference.state[0]).all()
        assert set(document.classes) == stored()[1] == reference.state[1]
    assert "Unexpected" not in caplog.text


def test_memory_is_flat_over_many_retrains(user, project):
    def megabytes_after(retrains):
        for _ in range(retrains):
            user.press("T", CTRL)
            user.wait(lambda: not user.space.learning.training and len(user.space.inspecting.summaries) == 3)
            gc.collect(1)
        gc.collect()
        return sum(each.memory_info().rss for each in (psutil.Process(), *psutil.Process().children())) / 1e6

    user.start(project)
    user.space.learning.settings = QUICK
    first, last = megabytes_after(8), megabytes_after(RETRAINS)
    print(f"{first:.0f} MB, then {last:.0f} MB after {RETRAINS} more retrains")
    assert last < first + 50


def test_a_dead_worker_is_a_message_and_the_next_train_works(user, project):
    user.start(project)
    user.space.learning.settings = Settings(features="filters", iterations=5000)
    user.press("T", CTRL)
    user.wait(lambda: user.space.learning.runs)
    psutil.Process(user.window.workers.start().submit(os.getpid).result()).kill()
    # A message box if training was hit, and a notice if only the overlay was.
    user.wait(lambda: user.window.findChild(QMessageBox) or user.panels.notice.text())
    assert "worker process died" in (user.panels.notice.text() or user.message())
    user.choose("stop")
    user.wait(lambda: not user.space.learning.training)
    user.space.learning.settings = QUICK
    user.press(Qt.Key.Key_PageDown)
    user.train()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize("reader", ["project", "model", "label"])
def test_damaged_files_give_only_clear_errors(reader):
    result = subprocess.run([sys.executable, HERE / "fuzz.py", reader, "120", "200"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
