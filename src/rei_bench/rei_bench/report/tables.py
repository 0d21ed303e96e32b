"""A summary as tables of plain text, which every format then lays out in its own way."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rei_bench.report.summary import setting
from rei_bench.verdict import Verdict
from rei_core import spoken
from rei_data import CONTEXTS, LEVELS

MISTAKES_SHOWN = 10

Figures = dict[str, Any]


class Table(NamedTuple):
    head: list[str]
    """Its first cell is the table's title."""
    rows: list[list[str]]


class Document(NamedTuple):
    title: str
    tables: list[Table]
    notes: list[str]


def document(summary: Figures) -> Document:
    title = ", ".join(f"{name}: {value}" for name, value in setting(summary["manifest"]).items())
    notes = []
    if tasks := summary["held_at_start"]:
        notes.append(f"The goal held before the robot moved in: {', '.join(tasks)}.")
    if summary["restarts"]:
        notes.append(f"Restarts of the simulator after a crash or a hang: {summary['restarts']}.")
    if summary["total"]["bad_answers"]:
        notes.append(f"Answers of the model that were unusable: {summary['total']['bad_answers']}.")
    tables = list(_tables(summary)) if summary["total"]["episodes"] else []
    return Document(title, tables, notes + summary["notes"])


def _tables(summary: Figures) -> Iterator[Table]:
    conditions, total, options = (
        summary["conditions"],
        summary["total"],
        summary["manifest"]["options"],
    )
    yield _grid("success [95% interval]", conditions, _success)
    if options["planner"] != "oracle":
        yield _grid("instruction names the target", conditions, _share_of("names_target"))
        if total["goal_correct"]:
            yield _grid("goal correct", conditions, _share_of("goal_correct"))
        if total["links"]:
            yield _grid("expressions resolved", conditions, _share_of("links_correct", "links"))
    if options["ask"]:
        yield _grid("asked", conditions, _share_of("asked"))
    failures = [verdict for verdict in Verdict if verdict is not Verdict.SUCCESS]
    levels = {level: summary["levels"][level] for level in LEVELS if level in summary["levels"]}
    for title, groups in (("level", levels | {"all": total}), ("task type", summary["task_types"])):
        yield Table(
            [title, "success [95% interval]", *(name.replace("_", " ") for name in failures)],
            [[n, _success(g), *(_share_of(f)(g) for f in failures)] for n, g in groups.items()],
        )
    if mistakes := summary["mistaken"][:MISTAKES_SHOWN]:
        rows = [[spoken(m["target"]), spoken(m["taken"]), str(m["episodes"])] for m in mistakes]
        yield Table(["target", "mistaken for", "episodes"], rows)
    yield Table(
        ["an episode's", "mean", "median", "95% within"],
        [
            [
                name.replace("_", " "),
                *(f"{v:.{3 if 'seconds' in name else 1}f}" for v in cost.values()),
            ]
            for name, cost in summary["costs"].items()
            if cost["mean"]
        ],
    )


def _grid(title: str, conditions: dict[str, Figures], cell: Callable[[Figures], str]) -> Table:
    rows = []
    for context in dict.fromkeys([*CONTEXTS, *(name.partition("-")[0] for name in conditions)]):
        found = (conditions.get(f"{context}-{level}") for level in LEVELS)
        rows.append([context, *(cell(figures) if figures else "-" for figures in found)])
    return Table([title, *LEVELS], rows)


def _share_of(part: str, whole: str = "episodes") -> Callable[[Figures], str]:
    return lambda f: f"{f[part] / f[whole]:.1%} ({f[part]}/{f[whole]})" if f[whole] else "-"


def _success(figures: Figures) -> str:
    low, high = figures["success_interval"]
    return f"{_share_of('success')(figures)} [{100 * low:.1f}, {100 * high:.1f}]"
