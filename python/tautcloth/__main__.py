"""The program ``tautcloth``."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's handler would only note Ctrl-C until the program returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
