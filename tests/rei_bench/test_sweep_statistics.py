"""The statistics of a sweep's report, against scipy and by seeded simulation."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from rei_bench.report.statistics import difference_interval, holm, sign_flip_p


def tango(wins, losses, count, alpha):
    """Tango's interval from its definition, with the likelihood maximised numerically."""

    def score(difference):
        def cost(loss):
            shares = (loss + difference, loss, 1 - 2 * loss - difference)
            return -np.dot((wins, losses, count - wins - losses), np.log(shares))

        bounds = (max(-difference, 0) + 1e-12, (1 - difference) / 2 - 1e-12)
        loss = optimize.minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-11}).x
        variance = count * (2 * loss + difference * (1 - difference))
        return abs(wins - losses - count * difference) / math.sqrt(variance)

    mean, z = (wins - losses) / count, stats.norm.isf(alpha / 2)
    return [optimize.brentq(lambda d: score(d) - z, mean + 1e-7, end) for end in (-0.999, 0.999)]


@pytest.mark.parametrize("alpha", [0.05, 0.05 / 24])
@pytest.mark.parametrize("outcomes", [(0, 0, 40), (1, 0, 100), (12, 3, 60), (101, 140, 900)])
def test_with_one_episode_a_trial_the_interval_holds_tangos_and_little_more(outcomes, alpha):
    wins, losses, count = outcomes
    clusters = [(1, 1)] * wins + [(-1, 1)] * losses + [(0, 1)] * (count - wins - losses)
    low, high = difference_interval(clusters, wins + losses, alpha)
    wanted_low, wanted_high = tango(wins, losses, count, alpha)
    assert low <= wanted_low + 1e-6 and high >= wanted_high - 1e-6
    assert high - low < 1.1 * (wanted_high - wanted_low)


def test_repeats_that_always_agree_add_no_confidence():
    once = [(1, 1)] * 9 + [(-1, 1)] * 2 + [(0, 1)] * 19
    repeated = [(6 * total, 6) for total, _ in once]
    assert difference_interval(repeated, 66) == pytest.approx(difference_interval(once, 11))
    assert sign_flip_p(repeated) == pytest.approx(sign_flip_p(once))


def test_three_trials_show_nothing():
    assert difference_interval([(9, 9)] * 3, 27) == (-1, 1)


@pytest.mark.parametrize(
    ("trials", "size", "win", "loss", "alpha"),
    [
        (100, 1, 0.05, 0.0, 0.05),  # Hardly any pair is discordant.
        (12, 9, 0.3, 0.1, 0.05),
        (30, 3, 0.9, 0.02, 0.05),
        (30, 6, 0.1, 0.0, 0.01),
    ],
)
def test_the_interval_covers_the_true_difference(trials, size, win, loss, alpha):
    rng, misses, repeats = np.random.default_rng(0), 0, 1000
    for _ in range(repeats):
        # Most of a trial's episodes repeat its first.
        drawn = rng.choice([1, -1, 0], (trials, size), p=[win, loss, 1 - win - loss])
        values = np.where(rng.random(drawn.shape) < 0.7, drawn[:, :1], drawn)
        clusters = [(int(total), size) for total in values.sum(axis=1)]
        low, high = difference_interval(clusters, np.count_nonzero(values), alpha)
        misses += not low <= win - loss <= high
    assert misses <= stats.binom.ppf(0.99, repeats, alpha)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert (holm([]), holm([0.6, 0.6])) == ([], [1, 1])
