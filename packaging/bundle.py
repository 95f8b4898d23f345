"""Build the desktop application into `dist/Scumble`. It needs Scumble installed with the extra `bundle`."""

import io
import json
import os
import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import PyInstaller.__main__
from PIL import Image
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader

from scumble.features.weights import REPOSITORY, download

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
RESOURCES = files("scumble_resources")
UNWANTED = "dask", "distributed", "matplotlib", "mypy", "pytest", "sklearn", "tkinter"
NOTICE = f"model.safetensors is {REPOSITORY}, by Meta AI, unchanged and under the Apache License 2.0.\n"


def icon() -> Image.Image:
    reader, buffer = QImageReader(str(RESOURCES / "icons" / "scumble.svg")), QBuffer()
    reader.setScaledSize(QSize(256, 256))
    reader.read().save(buffer, "PNG")
    return Image.open(io.BytesIO(buffer.data().data()))


def build(work: Path) -> None:
    (weights := work / "weights").mkdir()
    shutil.copyfile(download(), weights / "model.safetensors")
    (weights / "NOTICE").write_text(NOTICE)
    shutil.copyfile(HERE / "Apache-2.0.txt", weights / "LICENSE")
    icon().save(work / "scumble.png")
    demo = json.loads((RESOURCES / "demo.json").read_text(encoding="utf-8"))["images"]
    data = {weights: "weights", **{files("skimage") / "data" / name: "skimage/data" for name in demo}}
    # These are imported by name, or only by the workers.
    packages = "scumble", "scumble_app", "loky", "imagecodecs"
    PyInstaller.__main__.run(
        [
            str(HERE / "frozen.py"), "--name=Scumble", "--noconfirm", "--log-level=WARN", f"--distpath={DIST}",
            f"--workpath={work}", f"--specpath={work}", "--collect-all=scumble_resources",
            *(f"--collect-submodules={name}" for name in packages),
            *(f"--add-data={source}{os.pathsep}{target}" for source, target in data.items()),
            *(f"--exclude-module={name}" for name in UNWANTED),
            *([] if sys.platform == "linux" else [f"--icon={work / 'scumble.png'}"]),
            *{"darwin": ["--windowed"], "win32": ["--hide-console=hide-early"]}.get(sys.platform, []),
        ]
    )  # fmt: skip
    extras = [HERE.parent / "LICENSE", *[work / "scumble.png", HERE / "add-to-menu"] * (sys.platform == "linux")]
    for path in extras:
        shutil.copy(path, DIST / "Scumble")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
