"""The model file: named arrays in a safetensors container, with a JSON header. It holds no code."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from scumble.arrays import UNPAINTED, Array
from scumble.crf.marginals import RHOS, Schedule
from scumble.errors import ScumbleError
from scumble.features import deep
from scumble.features.banks import Bank
from scumble.features.descriptors import TEXTONS
from scumble.features.exposure import BINS, Exposure
from scumble.features.filters import filter_count
from scumble.features.tile import Contrast
from scumble.files.atomic import replacing
from scumble.images import MOST_CHANNELS
from scumble.intake import Intake
from scumble.model import Model
from scumble.settings import CHOICES, RAW
from scumble.unary.cues import Cues
from scumble.unary.forest import Forest
from scumble.unary.head import HEADS

FORMAT = 2  # 1 lacks the fields that are read with a default
FOREST_TYPES = ["uint32", "uint32", "float32", "uint32", "float32"]


def write_model(model: Model, path: Path) -> None:
    with replacing(path) as file:
        file.write(encode_model(model))


def read_model(path: Path) -> Model:
    try:
        return decode_model(path.read_bytes(), str(path))
    except OSError as error:
        raise ScumbleError(f"Cannot read {path}: {error.strerror}.") from error


def encode_model(model: Model) -> bytes:
    arrays = {
        "class_ids": model.class_ids,
        "weights": model.weights,
        "head": model.cues.head,
        "textons": model.cues.bank.textons,
        **{f"forest.{name}": array for name, array in model.cues.forest._asdict().items()},
        **{f"exposure.{name}": array for name, array in vars(model.intake.exposure).items()},
    }
    header = {
        "format": FORMAT,
        "channels": model.intake.channels,
        "used": model.intake.used,
        "patch": model.patch,
        "contrast": model.contrast,
        "forest_weight": model.cues.forest_weight,
        "head_weights": model.cues.head_weights,
        "bank": model.cues.bank.name,
        "schedule": model.schedule,
        "names": model.names,
        "colours": model.colours,
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return save({**arrays, "sha256": np.frombuffer(_digest(arrays), np.uint8)})


def decode_model(data: bytes, name: str) -> Model:
    try:
        arrays = {key: array.copy() for key, array in load(data).items()}
        header = json.loads(arrays["header"].tobytes())
        if header["format"] > FORMAT:
            raise ScumbleError(f"{name} was made by a newer Scumble. Update Scumble to use it.")
        intact = arrays.pop("sha256").tobytes() == _digest(arrays)
        channels = int(header["channels"])
        model = Model(
            arrays["class_ids"],
            Intake(
                channels,
                tuple(map(int, header.get("used", range(min(channels, MOST_CHANNELS))))),
                Exposure(*(arrays[f"exposure.{part}"] for part in ("levels", "quantiles", "density"))),
            ),
            int(header["patch"]),
            Contrast(*map(float, header["contrast"])),
            Cues(
                Forest(*(arrays[f"forest.{part}"] for part in Forest._fields)),
                float(header["forest_weight"]),
                arrays["head"],
                tuple(map(float, header.get("head_weights", ()))),
                Bank(header.get("bank", "filters"), arrays.get("textons", Bank().textons)),
            ),
            arrays["weights"],
            {int(key): str(value) for key, value in header["names"].items()},
            {int(key): str(value) for key, value in header["colours"].items()},
            Schedule(*header["schedule"]) if header.get("schedule") else None,
        )
        if not (intact and _consistent(model)):
            raise ValueError("the arrays do not fit together")
    except (SafetensorError, KeyError, ValueError, TypeError, AttributeError, OverflowError, IndexError) as error:
        raise ScumbleError(f"{name} is not a Scumble project or model, or it is damaged.") from error
    return model


def _digest(arrays: dict[str, Array]) -> bytes:
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).digest()


def _consistent(model: Model) -> bool:
    """The kernels check no index, so everything that they index with is checked here."""
    forest, classes, groups = model.cues.forest, len(model.class_ids), len(model.intake.exposure.levels)
    nodes, (channels, used, _) = len(forest.child), model.intake
    if not (1 <= len(used) <= channels <= MOST_CHANNELS and 1 <= model.patch <= 64 and 2 <= classes <= UNPAINTED):
        return False
    bank, schedule = model.cues.bank, model.schedule
    if bank.name not in CHOICES["features"][1:] or (bank.name in RAW and len(used) not in (1, 3)):
        return False
    if schedule and not (
        schedule.inference in RHOS
        and type(schedule.iterations) is int
        and 0 <= schedule.iterations <= 100
        and schedule.tolerance >= 0
    ):
        return False
    shapes = (
        model.class_ids.shape == (classes,)
        and model.weights.shape == (model.layout.size if schedule else classes + 2,)
        and bank.textons.shape == ((filter_count(len(used)) + 1) * (bank.name == "texton-sift"), TEXTONS)
        and model.cues.head.shape[1:] == (deep.DEPTH + 1, classes)
        and len(model.cues.head) in (0, len(deep.views(len(used))))
        and groups in (1, len(used))
        and [a.shape for a in vars(model.intake.exposure).values()] == [(groups, 2), (groups, 3), (groups, BINS)]
        and [a.shape for a in forest] == [(forest.roots.size,), *[(nodes,)] * 3, (nodes, classes)]
        and [str(a.dtype) for a in forest] == FOREST_TYPES
        and [str(a.dtype) for a in (model.class_ids, model.weights)] == ["uint8", "float64"]
    )
    return bool(
        shapes
        and forest.roots.max() < nodes
        and (forest.child.astype(np.int64) + (forest.threshold != np.inf)).max() < nodes
        and forest.feature.max() < bank.size(len(used))
        and np.isfinite(model.weights).all()
        and (schedule or (model.weights >= 0).all())
        and all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in model.colours.values())
        and {*model.names, *model.colours} <= set(range(UNPAINTED))
        and (np.diff(model.class_ids.astype(int), append=UNPAINTED) > 0).all()
        and all(0 < value < np.inf for value in (*model.contrast, *model.intake.exposure.levels[:, 1]))
        and all(np.isfinite(a).all() for a in (model.cues.head, model.cues.forest_weight, forest.shares, bank.textons))
        and all(np.isfinite(a).all() for a in vars(model.intake.exposure).values())
        and (forest.shares >= 0).all()
        and model.cues.head.dtype == bank.textons.dtype == np.float32
        and len(model.cues.head_weights) in (0, len(HEADS) * len(model.cues.head))
        and set(used) <= set(range(channels))
    )
