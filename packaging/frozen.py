"""Where the desktop bundle starts. Its helper processes start here too, since it has no other Python."""

import os
import runpy
import sys
from pathlib import Path

arguments = sys.argv[1:]
helper_code = next((word for word in arguments if word.startswith(("from loky.", "from multiprocessing."))), None)
if arguments[:2] == ["-m", "loky.backend.popen_loky_posix"]:
    sys.argv = arguments[1:]
    runpy.run_module(arguments[1], run_name="__main__")
elif "-c" in arguments and helper_code:
    exec(helper_code)
    os._exit(0)  # it has closed the streams that PyInstaller would now flush
elif arguments[:1] == ["--multiprocessing-fork"]:
    from loky.backend.popen_loky_win32 import main as serve

    serve(int(arguments[1]), os.getppid())
else:
    from scumble_app.cli import main

    os.environ.setdefault("SCUMBLE_WEIGHTS", str(Path(__file__).with_name("weights") / "model.safetensors"))
    sys.exit(main())
