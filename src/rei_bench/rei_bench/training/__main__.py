"""Rebuilds the grounded resolver's weights."""

import argparse
import random
import sys
from pathlib import Path

import torch

from rei_bench.training.corpus import Corpus
from rei_bench.training.example import Example
from rei_bench.training.fit_reader import fit_reader
from rei_bench.training.fit_scorers import fit_mixer, fit_weigher
from rei_bench.training.seeds import read_seeds
from rei_core import InputError, process
from rei_data.checkout import Checkout
from rei_tocc.grounded.defaults import ENCODER, SHIPPED
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.priors import Priors
from rei_tocc.grounded.weights import Weights

READER_DRAW = (6, 1400, 8000, 3800)
LIVE_DRAW = (1, 200, 600, 700, 3600)
LIVE_PACE = 0.5
WEIGHER_DRAW = (2, 600, 1000, 5000, 3000)
MIXER_DRAW = (2, 0, 100, 500, 250)


def train(data: Path, scale: float = 1.0) -> Weights:
    """`scale` multiplies how many examples are drawn."""
    torch.manual_seed(0)
    seeds = read_seeds(Checkout(data))
    priors = Priors.of(trial[0].goal for trial in seeds.values() if trial)
    weights = Weights(Encoder(ENCODER), priors)

    def draw(counts: tuple[int, ...], held_out: bool = False) -> list[Example]:
        corpus = Corpus(seeds, random.Random(sum(counts)), held_out)
        return corpus.draw(*(round(count * scale) for count in counts))

    fit_reader(weights, draw(READER_DRAW), random.Random(0))
    fit_reader(weights, draw(LIVE_DRAW), random.Random(1), LIVE_PACE)
    fit_weigher(weights, draw(WEIGHER_DRAW))
    fit_mixer(weights, draw(MIXER_DRAW, held_out=True))
    return weights


def main() -> int:
    parser = argparse.ArgumentParser(prog="make train", description=__doc__)
    parser.add_argument("data", type=Path, help="A REI-Bench checkout with ALFRED's trials.")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="The file to write.")
    parser.add_argument(
        "--scale", type=float, default=1.0, help="Draw this many times the examples."
    )
    arguments = parser.parse_args()
    try:
        if not arguments.out.parent.is_dir():
            raise InputError(f"the folder {arguments.out.parent} does not exist")
        train(arguments.data, arguments.scale).save(arguments.out)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return process.EXIT_BAD_INPUT
    return 0


if __name__ == "__main__":
    sys.exit(main())
