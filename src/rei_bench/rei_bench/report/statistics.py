"""Intervals and paired tests. A trial's episodes are not independent, so trials are the unit."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

RESAMPLES = 10_000

_Z = NormalDist().inv_cdf(0.975)

Cluster = tuple[int, int]
"""The sum of a trial's values, and how many it has."""


def by_trial(values: Iterable[tuple[str, int]]) -> list[Cluster]:
    sums, sizes = Counter[str](), Counter[str]()
    for trial, value in values:
        sums[trial] += value
        sizes[trial] += 1
    return [(sums[trial], size) for trial, size in sizes.items()]


def share_interval(clusters: list[Cluster]) -> tuple[float, float]:
    """Wilson's 95% interval, for as many independent episodes as the trials are worth.

    That number is the one that gives the variance seen between trials. Where all episodes agree
    there is none to see, and each trial counts once.
    """
    count = sum(size for _, size in clusters)
    if not count:
        return 0.0, 1.0
    share = sum(total for total, _ in clusters) / count
    variance = sum((total - share * size) ** 2 for total, size in clusters) / count**2
    worth = share * (1 - share) / variance if variance > 1e-15 else len(clusters)
    n = min(worth, count)
    centre = share + _Z**2 / (2 * n)
    reach = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    low, high = ((centre + sign * reach) / (1 + _Z**2 / n) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def bootstrap_interval(clusters: list[Cluster]) -> tuple[float, float]:
    """The 95% percentile interval of the mean value, resampling whole trials. It is seeded."""
    kinds, counts = np.unique(np.array(clusters), axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(clusters), counts / len(clusters), RESAMPLES)
    totals, sizes = (drawn @ kinds).T
    low, high = np.quantile(totals / sizes, [0.025, 0.975])
    return float(low), float(high)


def sign_flip_p(clusters: list[Cluster]) -> float:
    """The exact two-sided p-value of paired differences, flipping the signs of whole trials.

    With one episode a trial, it is McNemar's exact test.
    """
    sizes = [abs(total) for total, _ in clusters if total]
    chances = np.ones(1)
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller = min(
        sum(total for total, _ in clusters if sign * total > 0) * sign for sign in (-1, 1)
    )
    return min(2 * float(chances[: smaller + 1].sum()), 1.0)
