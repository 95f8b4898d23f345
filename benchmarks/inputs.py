"""Made-up inputs, each large in one way. No default was chosen on them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import tifffile

from scumble.files.masks import write_mask

# Planes, side, channels, classes, and whether every pixel is labelled.
SHAPES = {
    "Tiny": (1, 64, 1, 2, False),
    "100 classes": (1, 700, 3, 100, False),
    "32 channels": (1, 700, 32, 4, False),
    "1,000 planes": (1000, 32, 1, 2, True),
    "Dense, 4 MP": (1, 2000, 3, 5, True),
}


@dataclass(frozen=True)
class Input:
    folder: Path  # holds a.tif, and labels/
    images: list[np.ndarray]
    labels: list[np.ndarray]


def make(name: str, scratch: Path) -> Input:
    """Rounded regions about 40 pixels wide, each class of its own colour, in noise. Strokes are every 20th row."""
    planes, side, channels, classes, dense = SHAPES[name]
    rng, folder = np.random.default_rng(0), scratch / str(list(SHAPES).index(name))
    colours, cells = rng.integers(40, 215, (classes, channels)), side // 40 + 2
    images, labels = [], []
    for _ in range(planes):
        fields = rng.random((classes, cells, cells), np.float32)
        truth = np.argmax([cv2.resize(field, (side, side), interpolation=cv2.INTER_CUBIC) for field in fields], 0)
        images.append((colours[truth] + rng.integers(-40, 40, (side, side, channels))).astype(np.uint8).squeeze())
        labels.append(np.where(dense | (np.arange(side)[:, None] % 20 < 3), truth, 255).astype(np.uint8))
    write_mask(folder / "labels" / "a", labels, planes, {})
    layout = {"photometric": "rgb"} if channels == 3 else {"photometric": "minisblack", "planarconfig": "contig"}
    tifffile.imwrite(folder / "a.tif", np.stack(images).squeeze(), **(layout if channels > 1 else {}))
    return Input(folder, images, labels)
