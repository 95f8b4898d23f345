"""The `scumble` command: its arguments and its errors. Nothing heavy is imported until a command runs."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from scumble.errors import EXPECTED, explain
from scumble.formats import FORMATS, USUAL
from scumble.settings import CHOICES, RIVALS, Settings

COMMANDS = ("open", "demo", "new", "import", "train", "compare", "parse", "evaluate", "export")
AS_BEFORE = "as last set in the project"
ZERO = ("class", "unpainted")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def build_parser() -> Parser:
    parser = Parser(
        prog="scumble",
        usage="scumble [PROJECT | IMAGE... | FOLDER]\n       scumble COMMAND ...",
        description="Paint a few strokes, press Train, get every image parsed. Without a command, opens the window.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="scumble")

    def command(name: str, summary: str, *positionals: str) -> Parser:
        sub = commands.add_parser(name, help=summary, description=summary)
        for positional in positionals:
            sub.add_argument(positional, type=Path, metavar=positional.upper())
        return sub

    sub = command("open", "open the window on a project, on images or on a folder")
    sub.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    command("demo", "open the window on the demo project")

    sub = command("new", "make a project", "project")
    sub.add_argument("--images", nargs="+", type=Path, default=[], metavar="PATH", help="files or folders")
    sub.add_argument("--classes", type=Path, metavar="FILE", help="one class name a line, in order of id")
    add_sources(sub)
    sub = command("import", "add images, labels or truth to a project", "project")
    sub.add_argument("--images", nargs="+", type=Path, default=[], metavar="PATH", help="files or folders")
    add_sources(sub)

    add_settings(command("train", "learn a model from a project's labels", "project"))
    sub = command("compare", "train several learners on the same cues, and keep the project's model", "project")
    sub.add_argument(
        "--learners", nargs="+", choices=RIVALS, default=RIVALS[:5], metavar="NAME", help=", ".join(RIVALS)
    )
    add_settings(sub)

    sub = command("parse", "write the parse of each image", "project_or_model")
    sub.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    sub.add_argument("--out", type=Path, required=True, metavar="DIR")
    sub.add_argument("--no-crf", action="store_true", help="let the unaries alone decide")
    add_scheduler(sub)
    add_formats(sub)

    sub = command("evaluate", "score parses against truth", "parse_dir", "truth_dir")
    sub.add_argument("--zero", choices=ZERO, help="what 0 means in grey truth (default: class)")
    sub.add_argument("--json", action="store_true", help="print one JSON object")

    sub = command("export", "write a project's labels, its model or a report", "project")
    sub.add_argument("--labels", type=Path, metavar="DIR")
    sub.add_argument("--model", type=Path, metavar="FILE")
    sub.add_argument("--report", type=Path, metavar="FILE", help="the latest run, as one HTML page")
    add_formats(sub)
    return parser


def add_sources(sub: Parser) -> None:
    kinds = "masks named like the images; labelme, COCO or QuPath JSON; an ilastik project"
    sub.add_argument("--labels", type=Path, metavar="PATH", help=f"a file or folder: {kinds}")
    sub.add_argument("--truth", type=Path, metavar="PATH", help="the same; images with no labels become test images")
    sub.add_argument("--zero", choices=ZERO, help="what 0 means in grey masks, and what lies outside drawn shapes")
    sub.add_argument("--map", nargs="+", default=[], metavar="VALUE=CLASS", help="as in 128=2 ff0000=cell 0=unpainted")


def add_scheduler(sub: Parser) -> None:
    sub.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


def add_formats(sub: Parser) -> None:
    names = f"any of {', '.join(FORMATS)}; default: {USUAL[0]}"
    sub.add_argument("--format", nargs="+", choices=FORMATS, default=USUAL, metavar="NAME", help=names)


def add_settings(sub: Parser) -> None:
    for name, choices in CHOICES.items():
        default = None if name == "structures" else getattr(Settings, name)
        sub.add_argument(f"--{name}", choices=choices, default=default, help=f"default: {default or AS_BEFORE}")
    sub.add_argument(
        "--channels", nargs="*", type=int, metavar="N", help=f"from 1; none means all; default: {AS_BEFORE}"
    )
    sub.add_argument("--iterations", type=int, metavar="N", help="default: until the loss is flat")
    sub.add_argument("--seed", type=int, default=Settings.seed, metavar="N")
    sub.add_argument(
        "--step", type=float, metavar="X", help="adaptive: the bound on a step; subgradient: the first one"
    )
    sub.add_argument("--cost", type=float, metavar="X", help="the weight of the loss against that of the regulariser")
    sub.add_argument("--sweeps", type=int, default=Settings.sweeps, metavar="N", help="iterations of message passing")
    sub.add_argument("--no-warm-start", dest="warm_start", action="store_false", help="for the marginal learners")
    sub.add_argument("--json", action="store_true", help="print one JSON object an iteration")
    add_scheduler(sub)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in (*COMMANDS, "-h", "--help"):
        words.insert(0, "open")
    arguments = build_parser().parse_args(words)
    logging.basicConfig(format="scumble: %(message)s")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        from scumble_app import commands

        return int(getattr(commands, f"run_{arguments.command}")(arguments) or 0)
    except EXPECTED as error:
        print(f"scumble: {explain(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
