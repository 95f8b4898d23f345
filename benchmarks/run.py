"""Print the tables of docs/benchmarks.md: `python benchmarks/run.py [PART ...]`."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from common import DATA

from scumble.features.weights import network_file

PARTS = (
    "accuracy",
    "speed",
    "inference",
    "scaling",
    "sweep",
    "window",
    "advice",
    "zhang",
    "defaults",
    "fan",
    "dask_cluster",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not DATA.is_dir():
        parser.exit(0, f"Skipped: the data sets are not in {DATA}. SCUMBLE_SHARED names another folder.\n")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SCUMBLE_CACHE"] = cache  # so that cold means cold
        network_file()
        for part in parts:
            print(f"\n## {part}")
            with tempfile.TemporaryDirectory() as scratch:
                importlib.import_module(part).run(Path(scratch))
