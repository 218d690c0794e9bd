"""The `crowdc` command, which `python -m crowdc` runs too."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Runs the command in this process, and returns its exit status."""
    # Python would only note a Ctrl-C for later. The command sets its own handler where it has files to close.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # If a standard stream is closed, an output file would get its number, and with it all that is printed.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    return _native.command(["crowdc", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
