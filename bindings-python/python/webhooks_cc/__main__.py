"""The `whk` command, which is in the same native library as the SDK."""

import json
import os
import signal
import sys

from webhooks_cc import _native

# Not `-m`, which would import a project's own `json.py` from the folder that an editor starts in.
_START = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "from webhooks_cc.__main__ import main; sys.exit(main())"
)


def main() -> int:
    # Python's handler would only set a flag, which nothing reads while `whk` runs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # `whk mcp setup` writes down how to start `whk`, which here is not the running program alone.
    os.environ["WHK_COMMAND"] = json.dumps([sys.executable, "-c", _START])
    return _native.whk(["whk", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
