"""Scoring a folder of parses against a folder of truth."""

from pathlib import Path

import numpy as np

from scumble.arrays import UNPAINTED
from scumble.errors import ScumbleError
from scumble.files.images import count_planes, find_images
from scumble.files.legend import complete
from scumble.files.masks import read_mask
from scumble.scores import Scores, confusion, summarise


def evaluate(parse_folder: Path, truth_folder: Path, zero: str | None = None) -> Scores:
    """Pool the pixels of every truth mask, each against the parse of the same stem."""
    parses = {path.stem: path for path in find_images([parse_folder])}
    truths = find_images([truth_folder])
    if missing := [path.name for path in truths if path.stem not in parses]:
        raise ScumbleError(f"{parse_folder} has no parse for {', '.join(missing)}.")
    # Grey truth is counted apart by raw value: what a value means is known only once all are seen.
    counts, grey = np.zeros((2, 256, 256), np.int64)
    for path in truths:
        parse_path = parses[path.stem]
        planes, parse_planes = count_planes(path), count_planes(parse_path)
        for plane in range(planes):
            (truth, indexed), (parse, _) = read_mask(path, plane), read_mask(parse_path, plane)
            if truth.shape != parse.shape or planes != parse_planes:
                raise ScumbleError(f"{path} and {parse_path} differ in size.")
            (counts if indexed else grey)[:] += confusion(truth, parse)
    values = set(np.flatnonzero(grey.sum(1)).tolist())
    for value, class_id in complete(values, truth_folder, zero or "class", {}).items():
        counts[int(class_id)] += grey[value]
    counts[UNPAINTED] = 0
    scores = summarise(counts)
    if scores is None:
        raise ScumbleError(f"The masks in {truth_folder} give no pixel a class.")
    return scores
