"""The `bacon` command. It lies outside the package, so that it starts without importing NumPy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bacon", "bin", "bacon")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(program, [program, *sys.argv[1:]])
