import sys

from scumble_app.cli import main

sys.exit(main())
