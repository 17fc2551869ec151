"""Runs the command line that the wheel contains."""

import os
import signal
import subprocess
import sys

from ._sidecar import get_binary_path


def main() -> None:
    if sys.platform == "win32":
        # Windows has no exec. The console sends Ctrl-C to the child too, which then cleans up and exits.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([get_binary_path(), *sys.argv[1:]]))
    else:
        # Python ignores SIGPIPE, and the command would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(get_binary_path(), ["psaa", *sys.argv[1:]])


if __name__ == "__main__":
    main()
