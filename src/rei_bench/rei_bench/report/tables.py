"""A summary as tables of plain text, which every format then lays out in its own way."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rei_bench.report.summary import setting
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict
from rei_core import spoken
from rei_data import CONTEXTS, LEVELS

MISTAKES_SHOWN = 10

_IMPLICIT_ROWS = {"named": "names the target", "unnamed": "never names the target"}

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
    if implicit := summary["implicit"]:
        yield Table(
            ["implicit, where the dialogue", "success [95% interval]", "object omission"],
            [
                [_IMPLICIT_ROWS[name], _success(group), _share_of("object_omission")(group)]
                for name, group in implicit.items()
            ],
        )
    if options["planner"] != "oracle":
        yield _grid("instruction names the target", conditions, _rate_of("names_target"))
        if total["goal_correct"]:
            yield _grid("goal correct", conditions, _rate_of("goal_correct"))
        if total["links"]:
            yield _grid("expressions resolved", conditions, _rate_of("links_correct", "links"))
    if options["ask"]:
        yield _grid("asked", conditions, _share_of("asked"))
    failures = [verdict for verdict in Verdict if verdict is not Verdict.SUCCESS]
    levels = {level: summary["levels"][level] for level in LEVELS if level in summary["levels"]}
    for title, groups in (("level", levels | {"all": total}), ("task type", summary["task_types"])):
        yield Table(
            [title, "success [95% interval]", *(name.replace("_", " ") for name in failures)],
            [[n, _success(g), *(_share_of(f)(g) for f in failures)] for n, g in groups.items()],
        )
    if causes := [cause for cause in Cause if total["causes"][cause]]:
        yield _cause_table("cause of failure", causes, levels | {"all": total}, _share)
        if len(summary["task_types"]) > 1:
            yield _cause_table("failures by task type", causes, summary["task_types"], _count)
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


def _cause_table(
    title: str, causes: list[Cause], groups: dict[str, Figures], cell: Callable[[int, int], str]
) -> Table:
    rows = [
        [cause.label, *(cell(one["causes"][cause], one["episodes"]) for one in groups.values())]
        for cause in causes
    ]
    return Table([title, *groups], rows)


def _count(part: int, _whole: int) -> str:
    return str(part)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def _share_of(part: str, whole: str = "episodes") -> Callable[[Figures], str]:
    return lambda figures: _share(figures[part], figures[whole])


def _rate_of(part: str, whole: str = "episodes") -> Callable[[Figures], str]:
    """Makes the cells of a share that an infrastructure error counts against."""
    return lambda f: _share(f[part], f[whole]) + infrastructure_remark(f, part, whole)


def _success(figures: Figures) -> str:
    low, high = figures["success_interval"]
    interval = f"[{100 * low:.1f}, {100 * high:.1f}]"
    return f"{_share_of('success')(figures)} {interval}{infrastructure_remark(figures)}"


def infrastructure_remark(figures: Figures, part: str = "success", whole: str = "episodes") -> str:
    """Returns the words that follow a rate if infrastructure errors count against it."""
    if not (errors := figures["infrastructure_error"]):
        return ""
    rest = figures["without_infrastructure"]
    rate = f"{rest[part] / rest[whole]:.1%}" if rest[whole] else "no rate"
    return f"; {rate} without {errors} infrastructure error{'s' * (errors > 1)}"
