"""The examples in the README and the docs, run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scumble.files.evaluation import evaluate
from scumble.files.images import read_image
from scumble_app.cli import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Starts the job here, and gives its process group as the job's number.
SBATCH = """#!/bin/sh
setsid bash -c "$(cat "$1")" >> jobs.log 2>&1 < /dev/null &
echo "Submitted batch job $!"
"""


def text(name):
    return next(page for page in PAGES if page.name == name).read_text(encoding="utf-8")


def python_in(name):
    (code,) = re.findall(r"```python\n(.*?)```", text(name), re.DOTALL)
    return code


def commands_in(name):
    """Those that name real files, as against the synopses."""
    lines = re.findall(r"^(?:    |\.venv/bin/)scumble (\w+ cells\.scumble.*)", text(name), re.MULTILINE)
    assert lines
    return [shlex.split(line) for line in lines]


@pytest.fixture
def cells(network, folder, run, monkeypatch):
    """The folder after the README's commands."""
    monkeypatch.chdir(folder)
    shutil.copytree("images", "more-images")
    for words in commands_in("README.md"):
        assert run(*words)[0] == 0
    return folder


def test_the_python_example_runs_and_finds_the_coins(network, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(python_in("reference.md"), names)
    assert names["parse"][[260, 225], [245, 75]].tolist() == [1, 0]


def test_the_commands_of_the_readme_and_then_of_the_marginals_page_parse_well(cells, run):
    assert evaluate(cells / "parses", cells / "truth").mean_iou > 0.9
    for words in commands_in("marginals.md"):
        assert run(*words)[0] == 0
    assert evaluate(cells / "parses", cells / "truth").mean_iou > 0.9
    assert read_image(cells / "parses" / "probabilities" / "s2.tif").sum(2) == pytest.approx(1, abs=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for SLURM is a shell script")
def test_the_slurm_example_trains_and_parses_through_a_queue(cells, network):
    assert build_parser().parse_args(*commands_in("installing.md")).scheduler
    shutil.rmtree("parses")
    shutil.copytree(network.parent, "cache")  # saves assembling the network again
    for name, script in {"sbatch": SBATCH, "scancel": '#!/bin/bash\nkill -9 -- "-$1" || true\n'}.items():
        (cells / name).write_text(script)
        (cells / name).chmod(0o755)
    on_loopback = {
        "DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS": "{'host': '127.0.0.1', 'dashboard_address': '127.0.0.1:0'}",
        "DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS": "['--host', '127.0.0.1', '--dashboard-address', '127.0.0.1:0']",
        "DASK_CONFIG": str(cells / "dask"),
        "PATH": os.pathsep.join([str(cells), str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    code = python_in("installing.md").replace("= 4, 8", "= 1, 1")
    subprocess.run([sys.executable, "-c", code], env=os.environ | on_loopback, check=True, timeout=120)
    assert evaluate(cells / "parses", cells / "truth").mean_iou > 0.9
    assert "Registered to" in (cells / "jobs.log").read_text()


def test_the_synopsis_and_the_settings_name_every_option():
    commands = build_parser()._subparsers._group_actions[0].choices
    options = {word for parser in commands.values() for word in re.findall(r"--[a-z-]+", parser.format_usage())}
    assert options == set(re.findall(r"(?<![-|])--[a-z][a-z-]+", text("reference.md")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
