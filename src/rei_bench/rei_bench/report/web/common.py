"""The wording and the elements that the page of a run shares with the page of a sweep."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from rei_bench.report.web import cells
from rei_bench.report.web.markup import tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict

LINKS = "Choose a figure to see the episodes that it counts."
VERDICTS = (
    "A failure is an object omission if no skill of the plan names the target, "
    "and else an execution error."
)
INTERVALS = "In % of episodes, with 95% intervals that take the trial as their unit."
CAUSES = "Each failure has one cause: the first stage that went wrong."
TIMINGS = "Seconds leave out the episodes that had a reply from the cache."

IMPLICIT_PARTS = {"yes": "target named", "no": "target never named"}


def outcome_cells(episodes: Selection) -> list[Element]:
    """Returns the cells for success, object omission and execution error."""
    failures = (Verdict.OBJECT_OMISSION, Verdict.EXECUTION_ERROR)
    shares = (cells.share_cell(episodes, verdict=verdict) for verdict in failures)
    return [cells.success_cell(episodes), *shares]


def implicit_split(episodes: Selection) -> dict[str, Selection]:
    """Splits the implicit level by whether the dialogue names the target at all."""
    implicit = episodes.where(level="implicit")
    parts = {name: implicit.where(named=value) for value, name in IMPLICIT_PARTS.items()}
    return parts if implicit else {}


def causes_among(episodes: Selection) -> list[Cause]:
    """Returns the causes of failure that occur among the episodes."""
    return [cause for cause in Cause if episodes.where(cause=cause)]


def glossary(causes: Sequence[Cause]) -> Element:
    """Returns a collapsed list that explains each cause."""
    entries = (tag("li", tag("b", cause.label), f": {cause.explanation}") for cause in causes)
    return tag("details", tag("summary", "What the causes mean"), tag("ul", *entries))


def manifest_details(title: str, manifest: Mapping[str, Any]) -> Element:
    """Returns a collapsed view of a stored manifest, as JSON."""
    text = json.dumps(manifest, indent=2, ensure_ascii=False)
    return tag("details", tag("summary", title), tag("pre", text))
