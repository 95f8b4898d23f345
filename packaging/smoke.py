"""Train and parse with an installed Scumble, away from the checkout: `python packaging/smoke.py COMMAND...`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, truth = Path(name), np.tile(np.repeat(np.uint8([0, 255]), 32), (64, 1))
        noise = np.random.default_rng(0).integers(100, size=truth.shape, dtype=np.uint8)
        for part, pixels in (("images", truth // 2 + noise), ("truth", truth)):
            (folder / part).mkdir()
            Image.fromarray(pixels).save(folder / part / "a.png")
        for words in (
            "new p --images images --labels truth",
            "train p",
            "export p --model m --report r.html",
            "parse m images --out out --format png tiff geojson areas",
            "evaluate out truth --json",
        ):
            command = [Path(sys.argv[1]).absolute(), *sys.argv[2:], *words.split()]
            output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
        print(output.decode().strip())
        sys.exit(json.loads(output)["miou"] < 0.95)
