"""Builds the sections of a sweep's page, in which each configuration is a row or a heat map."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from xml.etree.ElementTree import Element

from rei_bench.report.sweep.cells import MISSING, percent
from rei_bench.report.sweep.exhibits import Exhibit, chosen_exhibits
from rei_bench.report.sweep.runs import SweepRuns
from rei_bench.report.sweep.summary import ConfigurationSummary, SweepSummary
from rei_bench.report.sweep.tables import OUTCOMES
from rei_bench.report.web import cells, common, published
from rei_bench.report.web.cost_chart import cost_charts
from rei_bench.report.web.differences import Pairing, differences_section
from rei_bench.report.web.grids import heat_map
from rei_bench.report.web.markup import body, cards, section, table, tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.verdict import Verdict

_Cells = Iterable[Element | str]
_Group = tuple[str, list[tuple[str, ConfigurationSummary]]]


class SweepSections:
    """Builds the sections of one sweep. `episodes` holds the episodes of all its runs."""

    def __init__(self, sweep: SweepRuns, summary: SweepSummary, episodes: Selection) -> None:
        self._sweep, self._summary, self._episodes = sweep, summary, episodes
        self._configurations = summary.configurations

    def all(self, pairings: Sequence[Pairing]) -> Iterator[Element]:
        """Yields the sections in the order of the page, leaving out those with nothing to show."""
        if exhibits := chosen_exhibits(self._summary):
            yield self._heat_maps()
            yield self._levels()
            if Exhibit.DIFFERENCES in exhibits:
                yield differences_section(pairings, self._summary.comparison_count)
            yield self._cost()
            if Exhibit.SEEDS in exhibits:
                yield self._seeds()
            if Exhibit.CAUSES in exhibits:
                yield self._causes()
            if Exhibit.IMPLICIT in exhibits:
                yield self._implicit()
            yield self._task_types()
        yield self._runs()

    def _episodes_of(self, configuration: ConfigurationSummary) -> Selection:
        return self._episodes.where(configuration=configuration.name)

    def _grouped(self, configurations: Sequence[ConfigurationSummary]) -> list[_Group]:
        """Returns each group's heading and rows, with no headings if every group has one row."""
        if 1 < len({one.group for one in configurations}) == len(configurations):
            return [("", [(one.name, one) for one in configurations])]
        groups = groupby(configurations, lambda one: one.group)
        return [(name, [(one.label, one) for one in members]) for name, members in groups]

    def _table(
        self,
        caption: str,
        head: Iterable[str],
        row: Callable[[ConfigurationSummary], _Cells],
        configurations: Sequence[ConfigurationSummary] = (),
    ) -> Element:
        """Returns a table with a row for each configuration, under the name of its group."""
        groups = self._grouped(configurations or self._configurations)
        bodies = (body(((label, row(one)) for label, one in rows), name) for name, rows in groups)
        return table(caption, ["", *head], *bodies)

    def _outcomes(self, caption: str, part: Selection) -> Element:
        """Returns a table of each configuration's verdicts, under the filters of `part`."""
        return self._table(
            caption,
            OUTCOMES,
            lambda one: common.outcome_cells(self._episodes_of(one).where(**part.query)),
        )

    def _heat_maps(self) -> Element:
        content: list[Element | None] = []
        for name, group in self._grouped(self._configurations):
            maps = (heat_map(label, self._episodes_of(one)) for label, one in group)
            content += [tag("h3", name) if name else None, cards(maps, "maps")]
        if figures := self._summary.published:
            content.append(published.heat_maps(figures))
        words = f"In % of episodes. {common.LINKS}"
        return section("heat-maps", "Success by condition", words, *content)

    def _levels(self) -> Element:
        tables = {name: self._outcomes(name, it) for name, it in self._episodes.levels().items()}
        together = None
        if "all" in tables:
            summary = tag("summary", "All levels together")
            together = tag("details", summary, cards([tables.pop("all")]))
        contexts = ", ".join(self._episodes.contexts())
        words = f"{common.INTERVALS} {common.VERDICTS} Contexts included: {contexts}."
        figures = self._summary.published
        papers = published.methods(figures) if figures else None
        return section(
            "levels", "Outcomes by level", words, cards(tables.values()), together, papers
        )

    def _cost(self) -> Element:
        numbers = {one.name: n for n, one in enumerate(self._configurations, start=1)}

        def row(one: ConfigurationSummary) -> _Cells:
            cost = one.cost
            seconds = MISSING if cost.seconds is None else f"{cost.seconds:,.2f}"
            figures = (f"{cost.tokens:,.0f}", f"{cost.calls:,.1f}", f"{cost.steps:.1f}", seconds)
            return [str(numbers[one.name]), cells.success_cell(self._episodes_of(one)), *figures]

        head = ["point", "success", "tokens", "model calls", "steps", "seconds"]
        charts = cost_charts([(one, self._episodes_of(one)) for one in self._configurations])
        words = f"Costs are the means for one episode. {common.TIMINGS}"
        figures = self._table("the points", head, row)
        return section("cost", "Success against cost", words, cards(charts), figures)

    def _seeds(self) -> Element:
        def row(one: ConfigurationSummary) -> _Cells:
            assert one.spread
            seeds, dots = list[Element | str | None](), []
            for seed, whole in self._episodes_of(one).by("seed").items():
                part = whole.where(verdict=Verdict.SUCCESS)
                rate = percent(len(part) / len(whole))
                link = cells.episodes_link(part, f"{seed}: {rate}", of=len(whole))
                seeds += [link, " ", cells.caveat(whole)]
                dots.append(cells.span("dot", len(part) / len(whole)))
            mean, deviation = map(percent, (one.spread.mean, one.spread.standard_deviation))
            drawn = cells.track(cells.span("bar", 0, one.spread.mean), *dots)
            pooled = cells.episodes_link(
                self._episodes_of(one).where(verdict=Verdict.SUCCESS), mean
            )
            figures = tag("span", tag("b", pooled), f" ± {deviation}")
            spread = tag("td", figures, drawn, cells.caveat(self._episodes_of(one)), class_="plot")
            return [spread, tag("td", *seeds, class_="seeds")]

        repeated = [one for one in self._configurations if one.spread]
        head = ["mean ± standard deviation", "seed: success"]
        words = "In % of episodes. Each ring is one seed."
        figures = self._table("success with each seed", head, row, repeated)
        return section("seeds", "Spread over seeds", words, cards([figures], "wide"))

    def _causes(self) -> Element:
        found = common.causes_among(self._episodes)

        def row(one: ConfigurationSummary) -> _Cells:
            own = self._episodes_of(one)
            counts = (cells.count_cell(own.where(cause=cause), len(own)) for cause in found)
            return [*counts, cells.count_cell(own.where(failed="yes")), cells.count_cell(own)]

        head = [*(cause.label for cause in found), "all failures", "episodes"]
        words = f"{common.CAUSES} A darker cell holds a larger share of its row's episodes."
        figures = self._table("failures by cause", head, row)
        return section("causes", "Causes", words, figures, common.glossary(found))

    def _implicit(self) -> Element:
        parts = common.implicit_split(self._episodes)
        tables = (self._outcomes(name, part) for name, part in parts.items() if part)
        words = (
            "The implicit level, split by whether any turn that the method was given names the "
            f"target. {common.INTERVALS}"
        )
        if not all(parts.values()):
            words += " The episodes here are all of one kind."
        return section("implicit", "Implicit split", words, cards(tables))

    def _task_types(self) -> Element:
        types = sorted(self._episodes.by("type"))
        success = partial(cells.share_cell, score=cells.succeeded, verdict=Verdict.SUCCESS)
        figures = self._table(
            "success",
            types,
            lambda one: [success(self._episodes_of(one).where(type=t)) for t in types],
        )
        return section("task-types", "Task types", "In % of episodes.", figures)

    def _runs(self) -> Element:
        rows = []
        for one in self._sweep.runs:
            own, planned = self._episodes.where(run=one.name), one.run.manifest.episodes
            played = cells.count_cell(own) if own else "0"
            rows.append((one.name, [cells.success_cell(own), played, f"{planned:,}"]))
        figures = table("each run", ["", "success", "episodes", "planned"], body(rows))
        manifests = (
            common.manifest_details(r.name, r.run.stored_manifest) for r in self._sweep.runs
        )
        listed = tag("details", tag("summary", "Manifests"), *manifests)
        return section("runs", "Runs", common.INTERVALS, figures, listed)
