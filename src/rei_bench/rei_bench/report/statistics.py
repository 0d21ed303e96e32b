"""Confidence intervals and paired tests for rates of success.

The episodes of one trial share a scene and a goal, so they are not independent. Every function here
therefore treats a trial as one cluster of observations.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import NormalDist

import numpy as np

RESAMPLES = 10_000

_Z = NormalDist().inv_cdf(0.975)

Cluster = tuple[int, int]
"""One trial, as the sum of its episodes' values and the number of those episodes."""


def by_trial(values: Iterable[tuple[str, int]]) -> list[Cluster]:
    """Returns a cluster for each trial, given each episode's trial and value."""
    sums, sizes = Counter[str](), Counter[str]()
    for trial, value in values:
        sums[trial] += value
        sizes[trial] += 1
    return [(sums[trial], size) for trial, size in sizes.items()]


def share_interval(clusters: list[Cluster]) -> tuple[float, float]:
    """Returns Wilson's 95% interval for a proportion, using the effective sample size.

    That size is the number of independent episodes that would give the variance observed between
    trials. If there is no such variance, each trial counts as one episode.
    """
    count = sum(size for _, size in clusters)
    if not count:
        return 0.0, 1.0
    share = sum(total for total, _ in clusters) / count
    variance = sum((total - share * size) ** 2 for total, size in clusters) / count**2
    effective_size = share * (1 - share) / variance if variance > 1e-15 else len(clusters)
    n = min(effective_size, count)
    centre = share + _Z**2 / (2 * n)
    half_width = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    low, high = ((centre + sign * half_width) / (1 + _Z**2 / n) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def bootstrap_interval(clusters: list[Cluster]) -> tuple[float, float]:
    """Returns the 95% percentile interval of the mean, from seeded resamples of whole trials."""
    distinct, counts = np.unique(np.array(clusters), axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(clusters), counts / len(clusters), RESAMPLES)
    totals, sizes = (drawn @ distinct).T
    low, high = np.quantile(totals / sizes, [0.025, 0.975])
    return float(low), float(high)


def sign_flip_p(clusters: list[Cluster]) -> float:
    """Returns the exact two-sided p-value of paired differences, by flipping whole trials' signs.

    With one episode in each trial, this is McNemar's exact test.
    """
    smaller = min(
        sum(total for total, _ in clusters if sign * total > 0) * sign for sign in (-1, 1)
    )
    # The probability of each total of the flipped trials, from 0 up to the observed total.
    probabilities = np.zeros(smaller + 1)
    probabilities[0] = 1
    for size in (abs(total) for total, _ in clusters if total):
        probabilities[size:] = probabilities[size:] + probabilities[:-size]
        probabilities /= 2
    return min(2 * float(probabilities.sum()), 1.0)


def difference_interval(
    clusters: list[Cluster], discordant: int, alpha: float = 0.05
) -> tuple[float, float]:
    """Returns an interval for the mean paired difference. `discordant` counts the nonzero pairs.

    The interval contains every difference that either of two tests accepts. The sign-flip test is
    valid with few trials, and Tango's score test with few discordant pairs. A bootstrap is valid
    with neither, especially at the small `alpha` that a correction for many comparisons requires.
    """
    totals, sizes = np.array(clusters, dtype=float).T
    z2, count = NormalDist().inv_cdf(1 - alpha / 2) ** 2, float(sizes.sum())
    mean, share = float(totals.sum()) / count, discordant / count
    residuals = totals - mean * sizes
    # The sign-flip test accepts mean + d if (count * d)^2 <= z2 * sum((residuals - d * sizes)^2).
    a, b, c = count**2 - z2 * sizes @ sizes, z2 * residuals @ sizes, z2 * residuals @ residuals
    if a <= 0:
        return -1.0, 1.0
    bounds = [mean + float(sign * math.sqrt(b**2 + a * c) - b) / float(a) for sign in (-1, 1)]
    # Tango's test assumes independent pairs, so it is given the effective sample size. A few
    # discordant trials estimate that poorly, so pseudo-trials whose pairs all agree are added.
    size, added = count / len(clusters), z2 / 4
    between_trials = float(residuals @ residuals) + added * size**2
    between_pairs = count * (share - mean**2) + added * size
    effective_size = count * min(between_pairs / between_trials, 1.0)
    bounds += [sign * _tango_upper(sign * mean, share, z2 / effective_size) for sign in (-1, 1)]
    return max(min(bounds), -1.0), min(max(bounds), 1.0)


def _tango_upper(mean: float, discordant_share: float, z2_per_pair: float) -> float:
    """Returns the upper end of Tango's score interval for paired proportions, by bisection."""
    wins, losses = (discordant_share + mean) / 2, (discordant_share - mean) / 2
    accepted, rejected = mean, 1.0
    for _ in range(50):
        difference = (accepted + rejected) / 2
        b = (2 - wins + losses) * difference - wins - losses
        root = math.sqrt(max(b**2 + 8 * losses * difference * (1 - difference), 0.0))
        likeliest_losses = (root - b) / 4
        variance = 2 * likeliest_losses + difference * (1 - difference)
        if (difference - mean) ** 2 <= z2_per_pair * variance:
            accepted = difference
        else:
            rejected = difference
    return accepted


def holm(p_values: Sequence[float]) -> list[float]:
    """Returns the p-values, in their order, with Holm's correction for how many there are."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - place) * p_values[index], 1.0))
        corrected[index] = highest
    return corrected
