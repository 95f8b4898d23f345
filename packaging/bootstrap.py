"""Set Scumble up in `.venv` on a machine that has only Python, then run it or its tests.

python3 packaging/bootstrap.py [ARGUMENTS]        the `scumble` command; with none, the window
python3 packaging/bootstrap.py test [ARGUMENTS]   pytest
"""

import ctypes.util
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# The libraries that Qt loads and its wheels lack, with their packages on Debian and Ubuntu.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "X11-xcb": "libx11-xcb1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-image": "libxcb-image0",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-randr": "libxcb-randr0",
    "xcb-render-util": "libxcb-render-util0",
    "xcb-shape": "libxcb-shape0",
    "xcb-sync": "libxcb-sync1",
    "xcb-xfixes": "libxcb-xfixes0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}


def install_system_packages() -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    missing = [package for name, package in QT_LIBRARIES.items() if not ctypes.util.find_library(name)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if not missing:
        return
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    apt = apt if os.geteuid() == 0 else ["sudo", *apt]
    print("Installing system packages:", *missing, file=sys.stderr, flush=True)
    try:
        subprocess.run([*apt, "update"], check=False, stdout=sys.stderr)  # one stale source need not stop us
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True, stdout=sys.stderr)
    except (OSError, subprocess.CalledProcessError):
        print("That failed. The window needs them; the other commands do not.", file=sys.stderr)


def install_scumble(tests: bool) -> None:
    """Does nothing if this checkout's present dependencies are installed already."""
    version = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamp = HOME / f"ready-{version}{'-dev' * tests}"
    if stamp.exists():
        return
    print(f"Setting up {HOME}. This takes a minute or two, once.", file=sys.stderr, flush=True)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", ".[dev]" if tests else "."]
    subprocess.run(install, check=True, cwd=ROOT, stdout=sys.stderr)
    subprocess.run([str(PYTHON), "-m", "scumble.warmup"], check=True)
    stamp.touch()
    (HOME / f"ready-{version}").touch()


def main(arguments: list[str]) -> int:
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit("Scumble needs Python 3.11, 3.12 or 3.13.")
    tests = arguments[:1] == ["test"]
    try:
        install_system_packages()
        install_scumble(tests)
    except subprocess.CalledProcessError:
        sys.exit("Setting up failed: the messages above say why.")
    if tests:
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "scumble_app", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
