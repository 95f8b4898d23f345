"""Names for output files that neither clash nor replace an input."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from scumble.errors import ScumbleError


def distinct_stems(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with as much of its extension and folders as it takes to tell the files apart."""

    def name(path: Path, detail: int) -> str:
        rivals = {other.suffix.lower() for other in by_stem[path.stem.casefold()] if other.parent == path.parent}
        folders = path.absolute().parts[1:-1][-(detail - 1) :] if detail > 1 else ()
        return "_".join([*folders, path.stem, *([path.suffix[1:]] if detail and len(rivals) > 1 else [])])

    by_stem: dict[str, list[Path]] = {}
    for path in paths:
        by_stem.setdefault(path.stem.casefold(), []).append(path)
    names = [path.stem for path in paths]
    deepest = max((len(path.absolute().parts) for path in paths), default=0)
    detail = 0
    # Case is ignored, because the folder written to may ignore it.
    while (uses := Counter(n.casefold() for n in names)) and max(uses.values()) > 1:
        detail += 1
        for index, path in enumerate(paths):
            if uses[names[index].casefold()] > 1:
                names[index] = name(path, detail) if detail <= deepest else f"{names[index]}_{index + 1}"
    return names


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        status = path.stat()
        return status.st_dev, status.st_ino

    precious = {identity(path) for path in inputs if path.exists()}
    for path in outputs:
        if path.exists() and identity(path) in precious:
            raise ScumbleError(f"{path} is an input and would be overwritten. Choose another place for the output.")


def safe_name(text: str) -> str:
    """A user's text as part of a file name on any system."""
    return re.sub(r"[^\w\-+() ]", "_", text)[:60].strip() or "_"
