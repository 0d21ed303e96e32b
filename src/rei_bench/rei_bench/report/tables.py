"""Turns a run's summary into tables of plain strings, which text.py lays out in each format."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rei_bench.report.notes import setting
from rei_bench.report.summary import Counts, Outcomes, RunSummary
from rei_bench.scoring.causes import Cause
from rei_core import spoken
from rei_data import CONTEXTS, LEVELS

MISTAKES_SHOWN = 10
COST_COLUMNS = ("mean", "median", "95% within")

_IMPLICIT_ROWS = {"named": "names the target", "unnamed": "never names the target"}
_SUCCESS_COLUMN = "success [95% interval]"

_Fraction = Callable[[Outcomes | Counts], tuple[int, int]]
"""Picks the numerator and the denominator of a rate."""


class Table(NamedTuple):
    """A table of unescaped strings. The first cell of `head` serves as its title."""

    head: list[str]
    rows: list[list[str]]


class Document(NamedTuple):
    """A report that has not been laid out in any format yet."""

    title: str
    tables: list[Table]
    notes: list[str]


def document(summary: RunSummary) -> Document:
    """Returns the title, tables and notes of a run's report."""
    title = ", ".join(f"{name}: {value}" for name, value in setting(summary.manifest).items())
    notes = []
    if tasks := summary.held_at_start:
        notes.append(f"The goal held before the robot moved in: {', '.join(tasks)}.")
    if summary.restarts:
        notes.append(f"Restarts of the simulator after a crash or a hang: {summary.restarts}.")
    if summary.total.bad_answers:
        notes.append(f"Answers of the model that were unusable: {summary.total.bad_answers}.")
    tables = list(_tables(summary)) if summary.total.episodes else []
    return Document(title, tables, notes + summary.notes)


def cost_rows(summary: RunSummary, thousands_separator: str = "") -> list[list[str]]:
    """Returns, for each cost that is not zero, its name and the cells under `COST_COLUMNS`."""
    rows = []
    for name, cost in summary.costs.items():
        if cost.mean:
            form = f"{thousands_separator}.{3 if 'seconds' in name else 1}f"
            cells = (format(value, form) for value in (cost.mean, cost.median, cost.p95))
            rows.append([name.replace("_", " "), *cells])
    return rows


def infrastructure_remark(
    group: Outcomes, fraction: _Fraction = lambda one: (one.success, one.episodes)
) -> str:
    """Returns words such as "; 62.5% without 2 infrastructure errors" to follow a rate, or ""."""
    if not (errors := group.infrastructure_error):
        return ""
    part, whole = fraction(group.without_infrastructure)
    rate = f"{part / whole:.1%}" if whole else "no rate"
    return f"; {rate} without {errors} infrastructure error{'s' * (errors > 1)}"


def _tables(summary: RunSummary) -> Iterator[Table]:
    conditions, total, options = summary.conditions, summary.total, summary.manifest.options

    def rate_grid(title: str, rate: _Fraction) -> Table:
        return _grid(title, conditions, lambda g: _share(*rate(g)) + infrastructure_remark(g, rate))

    yield _grid(_SUCCESS_COLUMN, conditions, _success)
    if summary.implicit:
        rows = [
            [_IMPLICIT_ROWS[name], _success(group), _share(group.object_omission, group.episodes)]
            for name, group in summary.implicit.items()
        ]
        yield Table(["implicit, where the dialogue", _SUCCESS_COLUMN, "object omission"], rows)
    if options["planner"] != "oracle":
        yield rate_grid("instruction names the target", lambda g: (g.names_target, g.episodes))
        if total.goal_correct:
            yield rate_grid("goal correct", lambda g: (g.goal_correct, g.episodes))
        if total.links:
            yield rate_grid("expressions resolved", lambda g: (g.links_correct, g.links))
    if options["ask"]:
        yield _grid("asked", conditions, lambda g: _share(g.asked, g.episodes))
    levels = {level: summary.levels[level] for level in LEVELS if level in summary.levels}
    levels["all"] = total
    yield _verdict_table("level", levels)
    yield _verdict_table("task type", summary.task_types)
    if causes := [cause for cause in Cause if total.causes[cause]]:
        yield _cause_table("cause of failure", causes, levels, _share)
        if len(types := summary.task_types) > 1:
            yield _cause_table("failures by task type", causes, types, lambda count, _: str(count))
    if mistakes := summary.mistaken[:MISTAKES_SHOWN]:
        rows = [[spoken(one.target), spoken(one.taken), str(one.episodes)] for one in mistakes]
        yield Table(["target", "mistaken for", "episodes"], rows)
    yield Table(["an episode's", *COST_COLUMNS], cost_rows(summary))


def _grid(title: str, conditions: dict[str, Outcomes], cell: Callable[[Outcomes], str]) -> Table:
    rows = []
    for context in dict.fromkeys([*CONTEXTS, *(name.partition("-")[0] for name in conditions)]):
        groups = (conditions.get(f"{context}-{level}") for level in LEVELS)
        rows.append([context, *(cell(group) if group else "-" for group in groups)])
    return Table([title, *LEVELS], rows)


def _verdict_table(title: str, groups: dict[str, Outcomes]) -> Table:
    rows = []
    for name, group in groups.items():
        failures = (group.object_omission, group.execution_error, group.infrastructure_error)
        rows.append([name, _success(group), *(_share(count, group.episodes) for count in failures)])
    head = [title, _SUCCESS_COLUMN, "object omission", "execution error", "infrastructure error"]
    return Table(head, rows)


def _cause_table(
    title: str, causes: list[Cause], groups: dict[str, Outcomes], cell: Callable[[int, int], str]
) -> Table:
    rows = [
        [cause.label, *(cell(group.causes[cause], group.episodes) for group in groups.values())]
        for cause in causes
    ]
    return Table([title, *groups], rows)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def _success(group: Outcomes) -> str:
    low, high = group.success_interval
    interval = f"[{100 * low:.1f}, {100 * high:.1f}]"
    return f"{_share(group.success, group.episodes)} {interval}{infrastructure_remark(group)}"
