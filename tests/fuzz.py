"""Feeds a reader damaged files under a memory cap: `python tests/fuzz.py READER SECONDS [CASES]`.

It prints each failure that is not a clear error, or that takes too long, and then exits with 1.
"""

import copy
import io
import itertools
import json
import logging
import random
import resource
import sqlite3
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import h5py
import numpy as np
from PIL import Image
from safetensors.numpy import load, save

from samples import COCO, GEOJSON, LABELME, write_ilp
from scenes import scene
from scumble.errors import ScumbleError
from scumble.files import model as model_file
from scumble.files.masks import write_mask
from scumble.parsing import parse_image
from scumble.project.exporting import export_labels, label_outputs
from scumble.project.importing import Import, Meaning
from scumble.project.store import Project
from scumble.settings import Settings
from scumble.workers import Workers
from scumble_app.document import Document

CAP, SLOWEST = 4 << 30, 10  # bytes, seconds
PLAIN = [
    0,
    -1,
    1,
    2,
    255,
    256,
    70_000,
    2**31,
    10**18,
    0.5,
    -1e300,
    float("inf"),
    "",
    "x",
    "[]",
    "{}",
    "[[1]]",
    "\0",
    None,
]
ODD = [*PLAIN, float("nan"), 10**40, True, [], {}, [[]], [0], [[1e6, 1e6]], [[0, 0]] * 3, "\ud800", {"type": "Point"}]
WORKERS = Workers(1, ThreadPoolExecutor(1))


def scrambled(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 20])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


def twisted(value, rng):
    """JSON with one part, at any depth, dropped or replaced."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return rng.choice(ODD)
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = twisted(value[key], rng)
    if rng.random() < 0.05:
        del value[key]
    return value


def bent(array, rng):
    changes = [
        lambda: np.frombuffer(scrambled(array.tobytes(), rng), array.dtype).reshape(array.shape),
        lambda: array.astype(rng.choice(["u1", "i8", "f2", "f8"])),
        lambda: np.full_like(array, rng.choice([0, 1, 255])),
        lambda: array[: rng.randrange(3)],
        array.ravel,
    ]
    with suppress(ValueError, IndexError, TypeError):
        return np.ascontiguousarray(rng.choice(changes)())
    return array


def new_project(folder, settings=None):
    image, strokes, _ = scene(0)
    project = Project.create(folder / f"{len(list(folder.iterdir()))}.scumble")
    for name in ("s0.png", "s1.png"):
        Image.fromarray(image).save(folder / name)
        project.images.add(folder / name)
    if settings:
        Import(project, write_mask(folder / "masks" / "s0", [strokes], 1, {}), Meaning()).save()
        list(project.train(settings, WORKERS))
    return project


def trained_projects(folder):
    kinds = ("adaptive", "filters"), ("marginal", "quadratic-rgb"), ("adaptive", "texton-sift")
    return [new_project(folder, Settings(*kind, iterations=2)) for kind in kinds]


def use(model):
    parse_image(model, scene(0)[0][:24, :24], None, WORKERS)


def model_cases(folder):
    files = [model_file.encode_model(project.trained_model()) for project in trained_projects(folder)]

    def case(rng):
        arrays = load(data := rng.choice(files))
        del arrays["sha256"]
        if rng.random() < 0.5:
            arrays["header"] = np.frombuffer(
                json.dumps(twisted(json.loads(bytes(arrays["header"])), rng)).encode(), "u1"
            )
        else:
            name = rng.choice(sorted(arrays))
            arrays[name] = bent(arrays[name], rng)
        # A matching checksum, so that the checks behind it are reached.
        signed = save({**arrays, "sha256": np.frombuffer(model_file._digest(arrays), "u1")})
        use(model_file.decode_model(scrambled(data, rng) if rng.random() < 0.2 else signed, "model"))

    return case


def project_cases(folder):
    files, path = [project.database.snapshot() for project in trained_projects(folder)[:2]], folder / "fuzzed"

    def case(rng):
        by_bytes, data = rng.random() < 0.5, rng.choice(files)
        path.write_bytes(scrambled(data, rng) if by_bytes else data)
        if not by_bytes:
            with closing(sqlite3.connect(path, isolation_level=None)) as db, suppress(sqlite3.Error):
                db.execute("PRAGMA synchronous = 0")
                table = rng.choice(["facts", "classes", "images", "tiles", "runs", "iterations", "model"])
                column = rng.choice(db.execute(f"PRAGMA table_info({table})").fetchall())[1]
                row, old = rng.choice(db.execute(f"SELECT rowid, {column} FROM {table}").fetchall())
                new = json.dumps(twisted(json.loads(old), rng)) if str(old)[:1] in "[{" else rng.choice(PLAIN)
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new, row))
        with Project(path) as project:
            document = Document(project)
            for image in document.images:
                document.select(image)
                project.strokes_and_truth(image)
                project.images.read(image)
            project.new_class()
            export_labels(project, label_outputs(project, folder / "out"))
            use(project.trained_model())

    return case


def label_cases(folder):
    project, picture = new_project(folder), io.BytesIO()
    Image.fromarray(scene(0)[2]).save(picture, "PNG")
    write_ilp(folder / "whole.ilp")

    def twist_ilp(path, rng):
        path.write_bytes((folder / "whole.ilp").read_bytes())
        with h5py.File(path, "r+") as file, suppress(TypeError, ValueError, OverflowError):
            file["Input Data/infos/lane0000/Raw Data/nickname"][()] = "s0"
            names = []
            file.visit(names.append)
            item = file[name := rng.choice(names)]
            if item.attrs and rng.random() < 0.5:
                item.attrs["blockSlice"] = scrambled(item.attrs["blockSlice"].encode(), rng).decode("latin-1")
                return
            del file[name]
            array = isinstance(item, h5py.Dataset) and item.ndim
            file[name], file[name].attrs["blockSlice"] = (
                bent(item[()], rng) if array else rng.choice(PLAIN),
                "[0:1,0:1,0:1]",
            )

    def case(rng):
        kind = rng.choice([LABELME, COCO, GEOJSON] * 2 + ["ilp", "png"])
        path = folder / f"s0.{kind}" if isinstance(kind, str) else folder / "s0.json"
        if kind == "ilp":
            twist_ilp(path, rng)
        elif kind == "png":
            (path := folder / "labels" / "s0.png").parent.mkdir(exist_ok=True)
            path.write_bytes(scrambled(picture.getvalue(), rng))
        elif rng.random() < 0.2:
            path.write_bytes(scrambled(json.dumps(kind).encode(), rng))
        else:
            path.write_text(json.dumps(twisted(kind, rng)))
        with project.database.transaction():
            Import(project, path, Meaning()).save()
            raise ScumbleError("read whole; now roll it back")

    return case


def fuzz(reader, seconds, most):
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        case, faults = globals()[f"{reader}_cases"](Path(folder)), set()
        end = time.monotonic() + seconds
        for seed in itertools.takewhile(lambda _: time.monotonic() < end, range(most)):
            start, fault = time.monotonic(), None
            try:
                case(random.Random(seed))
            except ScumbleError:
                pass
            except Exception as error:
                fault = "".join(traceback.format_exception(error)[-3:])[:700]
            fault = fault or (time.monotonic() - start > SLOWEST and "too slow")
            if fault and fault[:200] not in faults:
                faults.add(fault[:200])
                print(f"case {seed}: {fault}", flush=True)
    print(f"{reader}: {seed + 1} cases, {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(fuzz(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 10**9))
