"""The page's filters, and the sets of episodes that they select.

Every count on the page is the size of a `Selection`, and links to that selection's own query, so a
count cannot disagree with the list that it opens.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import urlencode

from rei_bench.report.run import ALL_CONTEXTS, Row
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict
from rei_data import LEVELS


class Episode(NamedTuple):
    """An episode with its place in a sweep. On the page of one run, only `row` is set."""

    row: Row
    run: str = ""
    configuration: str = ""
    seed: str = ""


@dataclass(frozen=True)
class Filter:
    """A property by which the page's list of episodes can be narrowed."""

    label: str
    value_of: Callable[[Episode], str]
    choices: Mapping[str, str] = field(default_factory=dict)
    """The values that are valid even if no episode has them, each with its name."""
    has_menu: bool = False


def _named(values: Sequence[str]) -> dict[str, str]:
    return {str(value): value.replace("_", " ") for value in values}


def _yes_or_no(label: str, test: Callable[[Row], bool], has_menu: bool = False) -> Filter:
    choices = _named(["yes", "no"])
    return Filter(label, lambda one: "yes" if test(one.row) else "no", choices, has_menu)


FILTERS = {
    "configuration": Filter("Configuration", attrgetter("configuration"), has_menu=True),
    "run": Filter("Run", attrgetter("run"), has_menu=True),
    "verdict": Filter("Outcome", attrgetter("row.verdict"), _named(list(Verdict)), has_menu=True),
    "cause": Filter(
        "Cause", attrgetter("row.cause"), {one.value: one.label for one in Cause}, has_menu=True
    ),
    "context": Filter("Context", attrgetter("row.context"), has_menu=True),
    "level": Filter("Level", attrgetter("row.level"), _named(LEVELS), has_menu=True),
    "type": Filter("Task type", attrgetter("row.task_type"), has_menu=True),
    "named": _yes_or_no("Target in dialogue", attrgetter("dialogue_names_target"), True),
    "seed": Filter("Seed", attrgetter("seed")),
    "task": Filter("Task", attrgetter("row.task")),
    "target": Filter("Target", attrgetter("row.target")),
    "taken": Filter("Taken for the target", attrgetter("row.taken_for_target")),
    "failed": _yes_or_no("Failed", lambda row: not row.success),
    "names_target": _yes_or_no("Instruction names the target", attrgetter("names_target")),
    "goal_correct": _yes_or_no("Goal correct", attrgetter("goal_correct")),
    "unresolved": _yes_or_no("Expression unresolved", lambda row: row.links_correct < row.links),
    "asked": _yes_or_no("Asked", attrgetter("asked")),
}
"""The filters, by their key in the page's address. docs/report-page.md lists them."""


def list_address(query: Mapping[str, str]) -> str:
    """Returns the link to a filtered list, such as "#episodes?level=mixed"."""
    return f"#episodes?{urlencode(query, errors='replace')}".removesuffix("?")


class Selection:
    """The episodes that pass some filters, with the `query` that names those filters."""

    def __init__(self, episodes: Sequence[Episode], query: Mapping[str, str] | None = None) -> None:
        self.episodes, self.query = episodes, dict(query or {})
        self._splits: dict[str, dict[str, Selection]] = {}

    def __len__(self) -> int:
        return len(self.episodes)

    @property
    def rows(self) -> list[Row]:
        return [episode.row for episode in self.episodes]

    def by(self, key: str) -> dict[str, "Selection"]:
        """Splits the episodes by their value for one filter."""
        if key not in self._splits:
            groups, value_of = defaultdict(list), FILTERS[key].value_of
            for episode in self.episodes:
                groups[value_of(episode)].append(episode)
            self._splits[key] = {
                value: Selection(found, self.query | {key: value})
                for value, found in groups.items()
            }
        return self._splits[key]

    def where(self, **values: str) -> "Selection":
        """Narrows the selection by more filters, as in `where(level="mixed", failed="yes")`."""
        found = self
        for key, value in values.items():
            found = found.by(key).get(value) or Selection([], found.query | {key: value})
        return found

    def levels(self) -> dict[str, "Selection"]:
        """Returns the levels that were played, in the paper's order, and "all" if several were."""
        found = {level: self.by("level")[level] for level in LEVELS if level in self.by("level")}
        return found | {"all": self} if len(found) > 1 else found

    def contexts(self) -> dict[str, "Selection"]:
        """Splits the episodes by context, in the order of a table's rows."""
        played = self.by("context")
        return {name: played[name] for name in (*ALL_CONTEXTS, *played) if name in played}
