"""Compares each configuration with a baseline, and corrects for the number of comparisons."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import msgspec

from rei_bench.report.run import Row
from rei_bench.report.statistics import by_trial, difference_interval, holm, sign_flip_p
from rei_bench.report.sweep.configurations import Configuration, as_text, short_names
from rei_bench.report.sweep.runs import SweepRuns
from rei_core import InputError
from rei_data import LEVELS

ALPHA = 0.05
ALL_LEVELS = "all"

_Pair = tuple[Row, Row]
"""An episode as the baseline played it, and as the other configuration did."""


class Difference(msgspec.Struct, frozen=True):
    """A success rate minus the baseline's, on the episodes that both played. Rates are 0 to 1."""

    pairs: int
    trials: int
    baseline_rate: float
    rate: float
    difference: float
    interval: tuple[float, float]
    """The interval, widened so that all the report's intervals hold together at 95%."""
    p: float
    p_corrected: float
    """The p-value with Holm's correction for all the differences in the report."""
    broken_pairs: int
    """The number of pairs in which either side had an infrastructure error."""
    difference_without_infrastructure: float | None


class Comparison(msgspec.Struct, frozen=True):
    """The differences between one configuration and its baseline, both given by name."""

    configuration: str
    baseline: str
    unpaired: int
    """The number of episodes that only one of the two played, which are left out."""
    levels: dict[str, Difference]
    """The difference at each level that both played, and under "all" if there are several."""


def comparisons(
    sweep: SweepRuns, configurations: Sequence[Configuration], baseline: str = ""
) -> list[Comparison]:
    """Compares each configuration that is not a baseline with the most similar baseline.

    `baseline` is a run's name, OPTION=VALUE, or a value alone. If it is empty, the first
    configuration of each group is a baseline.
    """
    baselines = _baselines(sweep, configurations, baseline)
    paired = []
    for one in configurations:
        if not any(one is base for base in baselines):
            base = min(baselines, key=lambda base: _distance(base, one))
            pairs, unpaired = episode_pairs(base, one)
            paired.append((one.name, base.name, unpaired, _by_level(pairs)))
    family = [pairs for *_, levels in paired for pairs in levels.values()]
    differences = iter(_differences(family))
    return [
        Comparison(name, base_name, unpaired, {level: next(differences) for level in levels})
        for name, base_name, unpaired, levels in paired
    ]


def _baselines(
    sweep: SweepRuns, configurations: Sequence[Configuration], wanted: str
) -> list[Configuration]:
    if not wanted:
        # The first row of each group is its baseline. A group of one row uses another group's.
        groups = [list(rows) for _, rows in groupby(configurations, lambda one: one.group)]
        return [rows[0] for rows in groups if len(rows) > 1] or [configurations[0]]
    if named := [one for one in configurations if wanted in (run.name for run in one.runs)]:
        return named
    names = short_names(sweep)
    choices: dict[tuple[str, str], list[Configuration]] = {}
    for one in configurations:
        for axis, value in one.values.items():
            if value is not None:
                choices.setdefault((axis, as_text(value)), []).append(one)
    matches = []
    for axis, text in choices:
        spellings = {text, names.get(axis, {}).get(text, text)}
        spellings |= {"on": {"true"}, "off": {"false"}}.get(text, set())
        prefixes = ("", f"{axis}=", f"{axis.replace('_', '-')}=")
        if wanted.lower() in {(a + b).lower() for a in prefixes for b in spellings}:
            matches.append((axis, text))
    if len(matches) == 1:
        return choices[matches[0]]
    offered = ", ".join(f"{axis}={text}" for axis, text in sorted(matches or choices))
    if matches:
        raise InputError(f"the baseline {wanted!r} is ambiguous; give one of {offered}")
    raise InputError(
        f"the sweep has no baseline {wanted!r}; give the name of one of its runs"
        + (f", or one of {offered}" if offered else "")
    )


def _distance(a: Configuration, b: Configuration) -> tuple[bool, int]:
    """Returns a sort key that prefers the same protocol, and then the fewest differing options."""
    differing = [axis for axis, value in a.values.items() if value != b.values[axis]]
    return "protocol" in differing, len(differing)


def episode_pairs(base: Configuration, other: Configuration) -> tuple[list[_Pair], int]:
    """Returns the episodes that both played, and how many only one of them did.

    They are paired seed by seed. A side with one seed is paired with each seed of the other, and
    sides that share no seed are paired in the order of their seeds.
    """
    old, new = _by_seed(base), _by_seed(other)
    one_seed = min(len(old), len(new)) == 1
    seeds = [(a, b) for a in old for b in new if a == b or one_seed]
    seeds = seeds or list(zip(old, new, strict=False))
    pairs = [(row, new[b][key]) for a, b in seeds for key, row in old[a].items() if key in new[b]]
    played = sum(len(rows) for side in (old, new) for rows in side.values())
    return pairs, played - len({id(row) for pair in pairs for row in pair})


def _by_seed(configuration: Configuration) -> dict[object, dict[tuple[str, int], Row]]:
    """Indexes episodes by seed, then by id and repeat number, as two runs may share a seed."""
    seeds: dict[object, dict[tuple[str, int], Row]] = {}
    played = Counter[tuple[object, str]]()
    for run in configuration.runs:
        rows = seeds.setdefault(seed := run.options["seed"], {})
        for row in run.run.rows:
            played[seed, row.episode] += 1
            rows[row.episode, played[seed, row.episode]] = row
    return seeds


def _by_level(pairs: list[_Pair]) -> dict[str, list[_Pair]]:
    split = {level: [pair for pair in pairs if pair[0].level == level] for level in LEVELS}
    levels = {level: found for level, found in split.items() if found}
    return levels | {ALL_LEVELS: pairs} if len(levels) > 1 else levels


def _differences(family: Sequence[list[_Pair]]) -> list[Difference]:
    clusters = [
        by_trial((old.trial, new.success - old.success) for old, new in pairs) for pairs in family
    ]
    p_values = [sign_flip_p(trials) for trials in clusters]
    alpha, differences = ALPHA / max(len(family), 1), []
    for pairs, trials, p, corrected in zip(family, clusters, p_values, holm(p_values), strict=True):
        valid = [
            new.success - old.success
            for old, new in pairs
            if not (old.is_infrastructure_error or new.is_infrastructure_error)
        ]
        discordant = sum(old.success != new.success for old, new in pairs)
        differences.append(
            Difference(
                pairs=len(pairs),
                trials=len(trials),
                baseline_rate=sum(old.success for old, _ in pairs) / len(pairs),
                rate=sum(new.success for _, new in pairs) / len(pairs),
                difference=sum(total for total, _ in trials) / len(pairs),
                interval=difference_interval(trials, discordant, alpha),
                p=p,
                p_corrected=corrected,
                broken_pairs=len(pairs) - len(valid),
                difference_without_infrastructure=sum(valid) / len(valid) if valid else None,
            )
        )
    return differences
