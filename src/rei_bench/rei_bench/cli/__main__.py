"""Runs the `rei` command as `python -m rei_bench.cli`."""

import sys

from rei_bench.cli import main

if __name__ == "__main__":
    sys.exit(main())
