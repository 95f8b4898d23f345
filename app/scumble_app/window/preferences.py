"""What the window remembers from one start to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

RECENT = 8


def _settings() -> QSettings:
    folder = Path(os.environ.get("SCUMBLE_CONFIG") or platformdirs.user_config_dir("scumble"))
    return QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)


def remember(name: str, value: object) -> None:
    _settings().setValue(name, value)


def layout(name: str) -> QByteArray:
    value = _settings().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()


def flag(name: str) -> bool:
    return bool(_settings().value(name, False, bool))


def words(name: str) -> list[str]:
    value = _settings().value(name, [], list)
    return value if isinstance(value, list) else []


def recent_projects() -> list[Path]:
    return [Path(name) for name in words("recent") if Path(name).is_file()]


def remember_project(path: Path) -> None:
    remember("recent", list(dict.fromkeys(map(str, [path.absolute(), *recent_projects()])))[:RECENT])
