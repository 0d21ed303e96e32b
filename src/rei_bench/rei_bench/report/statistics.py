"""Intervals and paired tests. A trial's episodes are not independent, so trials are the unit."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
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
    smaller = min(
        sum(total for total, _ in clusters if sign * total > 0) * sign for sign in (-1, 1)
    )
    # The chance of each sum of the flipped trials, up to the one that was seen.
    chances = np.zeros(smaller + 1)
    chances[0] = 1
    for size in (abs(total) for total, _ in clusters if total):
        chances[size:] = chances[size:] + chances[:-size]
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def difference_interval(
    clusters: list[Cluster], discordant: int, alpha: float = 0.05
) -> tuple[float, float]:
    """Returns an interval for the mean paired difference, of which `discordant` pairs are not 0.

    It holds every difference that either of two tests keeps. The sign-flip test allows for few
    trials, and Tango's score test for few discordant pairs. A bootstrap allows for neither, least
    of all at the small `alpha` that a correction for many comparisons asks for.
    """
    totals, sizes = np.array(clusters, dtype=float).T
    z2, count = NormalDist().inv_cdf(1 - alpha / 2) ** 2, float(sizes.sum())
    mean, share = float(totals.sum()) / count, discordant / count
    residuals = totals - mean * sizes
    # The sign-flip test keeps mean + d while (count * d)^2 <= z2 * sum((residuals - d * sizes)^2).
    a, b, c = count**2 - z2 * sizes @ sizes, z2 * residuals @ sizes, z2 * residuals @ residuals
    if a <= 0:
        return -1.0, 1.0
    ends = [mean + float(sign * math.sqrt(b**2 + a * c) - b) / float(a) for sign in (-1, 1)]
    # Tango's test is given as many independent pairs as the trials are worth. A few discordant
    # trials say little about that, so the estimate also counts some whose pairs all go one way.
    size, added = count / len(clusters), z2 / 4
    between_trials = float(residuals @ residuals) + added * size**2
    between_pairs = count * (share - mean**2) + added * size
    worth = count * min(between_pairs / between_trials, 1.0)
    ends += [sign * _tango_upper(sign * mean, share, z2 / worth) for sign in (-1, 1)]
    return max(min(ends), -1.0), min(max(ends), 1.0)


def _tango_upper(mean: float, discordant_share: float, z2_per_pair: float) -> float:
    """Returns the upper end of Tango's score interval for paired proportions, by bisection."""
    wins, losses = (discordant_share + mean) / 2, (discordant_share - mean) / 2
    kept, rejected = mean, 1.0
    for _ in range(50):
        difference = (kept + rejected) / 2
        b = (2 - wins + losses) * difference - wins - losses
        root = math.sqrt(max(b**2 + 8 * losses * difference * (1 - difference), 0.0))
        likeliest_losses = (root - b) / 4
        variance = 2 * likeliest_losses + difference * (1 - difference)
        if (difference - mean) ** 2 <= z2_per_pair * variance:
            kept = difference
        else:
            rejected = difference
    return kept


def holm(p_values: Sequence[float]) -> list[float]:
    """Returns the p-values, in their order, with Holm's correction for how many there are."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - place) * p_values[index], 1.0))
        corrected[index] = highest
    return corrected
