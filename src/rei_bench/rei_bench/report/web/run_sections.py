"""Builds the sections of a single run's page."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from rei_bench.report.run import Run
from rei_bench.report.summary import Mistake, RunSummary
from rei_bench.report.sweep.cells import MISSING, percent
from rei_bench.report.sweep.tables import OUTCOMES
from rei_bench.report.tables import COST_COLUMNS, MISTAKES_SHOWN, cost_rows
from rei_bench.report.web import cells, common
from rei_bench.report.web.grids import condition_grid, heat_map
from rei_bench.report.web.markup import body, cards, section, table, tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.verdict import Verdict
from rei_core import spoken


def run_sections(run: Run, summary: RunSummary, episodes: Selection) -> Iterator[Element]:
    """Yields the sections in the order of the page, leaving out those with nothing to show."""
    if episodes:
        yield _heat_maps(episodes)
        yield _success(episodes)
        if episodes.where(failed="yes"):
            yield _causes(episodes, summary.mistaken[:MISTAKES_SHOWN])
        if (options := run.manifest.options)["planner"] != "oracle":
            yield _instructions(episodes, options["ask"])
        yield _costs(summary)
    manifest = common.manifest_details("Manifest", run.stored_manifest)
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
        return table(caption, ["", *OUTCOMES], body(rows))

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


def _causes(episodes: Selection, mistakes: list[Mistake]) -> Element:
    levels, found = episodes.levels(), common.causes_among(episodes)
    rows = [
        (one.label, [cells.count_cell(it.where(cause=one), len(it)) for it in levels.values()])
        for one in found
    ]
    totals = [cells.count_cell(level.where(failed="yes")) for level in levels.values()]
    tables = [table("failures by cause", ["", *levels], body([*rows, ("all failures", totals)]))]
    if mistakes:
        failed, mistaken = episodes.where(failed="yes"), []
        for one in mistakes:
            count = cells.count_cell(failed.where(target=one.target, taken=one.taken))
            mistaken.append((spoken(one.target), [tag("td", spoken(one.taken)), count]))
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
    if any(row.links for row in episodes.rows):
        grids.append(condition_grid("expressions resolved", episodes, _expressions))
    if may_ask:
        grids.append(share("asked", "asked"))
    words = "How well the method understood the request, whatever came of the plan, in %."
    return section("instructions", "Instructions", words, cards(grids))


def _expressions(episodes: Selection) -> Element:
    if not (linked := sum(row.links for row in episodes.rows)):
        return tag("td", MISSING, class_="none")
    right = sum(row.links_correct for row in episodes.rows)
    missed = episodes.where(unresolved="yes")
    misses = cells.episodes_link(missed, f"missed in {len(missed):,}") if missed else None
    content = (percent(right / linked), tag("small", f"{right}/{linked}"))
    caveat = cells.caveat(episodes, lambda row: (row.links_correct, row.links))
    return tag("td", *content, tag("small", misses), caveat)


def _costs(summary: RunSummary) -> Element:
    rows = ((name, values) for name, *values in cost_rows(summary, thousands_separator=","))
    content = table("for one episode", ["", *COST_COLUMNS], body(rows))
    return section("cost", "Cost", common.TIMINGS, cards([content], "wide"))
