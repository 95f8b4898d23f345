"""Getting DINOv2-small's weights, once."""

import hashlib
import io
import logging
import os
from pathlib import Path
from typing import Any

from scumble import cache
from scumble.errors import ScumbleError, Stopped
from scumble.files.atomic import replacing
from scumble.progress import Report, silent

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
NETWORK = "dinov2-small-int8-v2"  # names the graph and its cached outputs: change it when they change


class WeightsUnavailable(ScumbleError):
    """The deep cue cannot run on this computer yet."""


def network_file(report: Report = silent) -> Path:
    """The ONNX file of the network, which is assembled from the weights on first use."""
    path = cache.folder() / f"{NETWORK}.onnx"
    if not path.exists():
        from safetensors.numpy import load_file

        from scumble.features.network import assemble

        graph = assemble(load_file(download(report)))
        with replacing(path) as file:
            file.write(graph)
    return path


def download(report: Report = silent) -> Path:
    """The checked weights: the copy that SCUMBLE_WEIGHTS names, or else through Hugging Face's local cache."""
    path = Path(os.environ.get("SCUMBLE_WEIGHTS") or _from_hub(report))
    if not path.is_file():
        raise WeightsUnavailable(f"SCUMBLE_WEIGHTS names {path}, which is not a file.")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise WeightsUnavailable(f"The weights in {path.resolve()} are damaged. Delete that file.")
    return path


def _from_hub(report: Report) -> str:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n or 0)
            report("Downloading the network (MB)", int(self.n) >> 20, int(self.total or 0) >> 20)

    try:
        return str(hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION, tqdm_class=Bar))
    except Stopped:
        raise
    except Exception as error:  # the hub's failures share no base class across its HTTP clients
        raise WeightsUnavailable(
            f"The deep cue needs the weights of {REPOSITORY} (88 MB), which could not be downloaded. "
            "Connect to huggingface.co once, or set SCUMBLE_WEIGHTS to a copy of its model.safetensors."
        ) from error


def network_ready(report: Report) -> bool:
    """Whether the deep cue can be trained. If not, the user is told why."""
    try:
        network_file(report)
    except WeightsUnavailable as error:
        logging.getLogger("scumble").warning("Training with the filters alone. %s", error)
        return False
    return True
