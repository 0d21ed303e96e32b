"""Fits, calibrates, evaluates and exports the grounded resolver's model."""

import argparse
import sys
from pathlib import Path

from rei_core import InputError, ReiError, describe
from rei_core.files import read_text
from rei_core.runtime import EXIT_BAD_INPUT
from rei_data.sources import Checkout
from rei_tocc.fitting import SHIPPED
from rei_training.alfred import read_tasks
from rei_training.corpus import Corpus
from rei_training.download import fetch_corpora, pinned_files


def main() -> int:
    """Runs the command line, and returns the exit code."""
    parser = argparse.ArgumentParser(prog="make train", description=__doc__)
    parser.add_argument("data", type=Path, help="A REI-Bench checkout with ALFRED's trials.")
    parser.add_argument(
        "--corpora",
        type=Path,
        default=Path("corpora"),
        help="Where the public corpora are kept. Missing ones are downloaded.",
    )
    parser.add_argument(
        "--exclude", type=Path, help="A file with the names of more ALFRED trials to leave out."
    )
    parser.add_argument("--out", type=Path, default=SHIPPED, help="The model folder to write.")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="Fit on this many times the examples."
    )
    arguments = parser.parse_args()
    try:
        _run(**vars(arguments))
    except (ReiError, OSError, UnicodeDecodeError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return EXIT_BAD_INPUT
    return 0


def _run(data: Path, corpora: Path, exclude: Path | None, out: Path, scale: float) -> None:
    if not out.parent.is_dir() or out.is_file():
        raise InputError(f"--out must be a folder inside one that exists, and {out} is not")
    if not 0.02 <= scale <= 100:
        raise InputError(f"--scale must be from 0.02 to 100, not {scale}")
    tasks = read_tasks(Checkout(data), read_text(exclude).split() if exclude else ())
    fetch_corpora(corpora, pinned_files())
    corpus = Corpus.read(corpora, tasks)
    counts = ", ".join(f"{name} {len(turns)}" for name, turns in corpus.turns().items())
    print(f"{len(tasks)} ALFRED trials. Turns: {counts}", flush=True)

    from rei_training.pipeline import Recipe, train

    train(corpus, out, Recipe().scaled(scale))


if __name__ == "__main__":
    sys.exit(main())
