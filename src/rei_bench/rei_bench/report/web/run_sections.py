"""The results of a single run."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from rei_bench.report.tables import MISTAKES_SHOWN
from rei_bench.report.web import cells, common
from rei_bench.report.web.grids import condition_grid, heat_map
from rei_bench.report.web.markup import body, cards, section, table, tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.verdict import Verdict
from rei_core import spoken


def run_sections(episodes: Selection, summary: Mapping[str, Any]) -> Iterator[Element]:
    """`summary` is what `summarise` returns for the run."""
    if episodes:
        yield _heat_maps(episodes)
        yield _success(episodes)
        if episodes.where(failed="yes"):
            yield _causes(episodes, summary["mistaken"][:MISTAKES_SHOWN])
        if (options := summary["manifest"]["options"])["planner"] != "oracle":
            yield _instructions(episodes, options["ask"])
        yield _costs(summary["costs"])
    manifest = common.manifest_details("Manifest", summary["manifest"])
    yield section("manifest", "Manifest", "The options, data, model and code of the run.", manifest)


def _heat_maps(episodes: Selection) -> Element:
    maps = [
        heat_map(verdict.replace("_", " "), episodes, verdict)
        for verdict in Verdict
        if verdict is not Verdict.INFRASTRUCTURE_ERROR or episodes.where(verdict=verdict)
    ]
    words = f"In % of episodes. {common.VERDICTS} {common.LINKS}"
    return section("heat-maps", "Outcomes by condition", words, cards(maps, "maps"))


def _success(episodes: Selection) -> Element:
    def outcomes(caption: str, groups: Mapping[str, Selection]) -> Element:
        rows = ((name, common.outcome_cells(group)) for name, group in groups.items())
        return table(caption, ["", *common.OUTCOME_HEAD], body(rows))

    conditions = {
        f"{name}-{level}": group
        for name, context in episodes.contexts().items()
        for level, group in context.levels().items()
        if level != "all"
    }
    tables = [
        outcomes("by level", episodes.levels()),
        outcomes("implicit level, by what the dialogue names", split)
        if (split := common.implicit_split(episodes))
        else None,
        outcomes("by condition", conditions),
        outcomes("by task type", dict(sorted(episodes.by("type").items()))),
    ]
    return section("success", "Success", common.INTERVALS, cards(tables, "wide"))


def _causes(episodes: Selection, mistakes: list[dict[str, Any]]) -> Element:
    levels, found = episodes.levels(), common.causes_among(episodes)
    rows = [
        (one.label, [cells.count_cell(it.where(cause=one), len(it)) for it in levels.values()])
        for one in found
    ]
    totals = [cells.count_cell(level.where(failed="yes")) for level in levels.values()]
    tables = [table("failures by cause", ["", *levels], body([*rows, ("all failures", totals)]))]
    if mistakes:
        failed, mistaken = episodes.where(failed="yes"), []
        for target, taken in ((one["target"], one["taken"]) for one in mistakes):
            count = cells.count_cell(failed.where(target=target, taken=taken))
            mistaken.append((spoken(target), [tag("td", spoken(taken)), count]))
        head = ["target", "mistaken for", "episodes"]
        tables.append(table("the most frequent mistakes", head, body(mistaken)))
    return section("causes", "Causes", common.CAUSES, cards(tables, "wide"), common.glossary(found))


def _instructions(episodes: Selection, may_ask: bool) -> Element:
    def share(caption: str, key: str, score: cells.Score | None = None) -> Element:
        return condition_grid(
            caption, episodes, lambda it: cells.share_cell(it, score, **{key: "yes"})
        )

    grids = [
        share("instruction names the target", "names_target", lambda row: (row.names_target, 1))
    ]
    if episodes.where(goal_correct="yes"):
        grids.append(share("goal correct", "goal_correct", lambda row: (row.goal_correct, 1)))
    if any(one.row.links for one in episodes.episodes):
        grids.append(condition_grid("expressions resolved", episodes, _expressions))
    if may_ask:
        grids.append(share("asked", "asked"))
    words = "How well the method understood the request, whatever came of the plan, in %."
    return section("instructions", "Instructions", words, cards(grids))


def _expressions(episodes: Selection) -> Element:
    if not (linked := sum(one.row.links for one in episodes.episodes)):
        return tag("td", cells.NOT_PLAYED, class_="none")
    right = sum(one.row.links_correct for one in episodes.episodes)
    missed = episodes.where(unresolved="yes")
    misses = cells.episodes_link(missed, f"missed in {len(missed):,}") if missed else None
    figures = (cells.percent(right / linked), tag("small", f"{right}/{linked}"))
    caveat = cells.caveat(episodes, lambda row: (row.links_correct, row.links))
    return tag("td", *figures, tag("small", misses), caveat)


def _costs(costs: Mapping[str, Mapping[str, float]]) -> Element:
    rows = (
        (name.replace("_", " "), [f"{v:,.{3 if 'seconds' in name else 1}f}" for v in cost.values()])
        for name, cost in costs.items()
        if cost["mean"]
    )
    figures = table("for one episode", ["", "mean", "median", "95% within"], body(rows))
    return section("cost", "Cost", common.TIMINGS, cards([figures], "wide"))
