"""Runs the `rei` command as `python -m rei_core.cli`."""

import sys

from rei_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
