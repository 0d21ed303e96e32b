"""A measured success rate, and the table in which such rates are printed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tabulate import tabulate


@dataclass
class Metric:
    """The share of cases that pass a check, with a description of each case that does not."""

    name: str
    threshold: float | None = None
    """The lowest share that passes, or None for a metric that is only reported."""
    total: int = 0
    misses: list[str] = field(default_factory=list)

    def count(self, hit: bool, case: str) -> None:
        """Counts one case, and keeps its description if it is a miss."""
        self.total += 1
        if not hit:
            self.misses.append(case)

    @property
    def hits(self) -> int:
        return self.total - len(self.misses)

    @property
    def passed(self) -> bool:
        return self.threshold is None or (
            self.total > 0 and self.hits >= self.threshold * self.total
        )


def table_lines(metrics: Sequence[Metric]) -> list[str]:
    """Returns one line for each metric, with the columns aligned."""
    rows = [
        (
            one.name,
            f"{one.hits / one.total:.1%}" if one.total else "-",
            f"({one.hits}/{one.total})",
            f"bar {one.threshold:.0%}, {'ok' if one.passed else 'FAILED'}" if one.threshold else "",
        )
        for one in metrics
    ]
    align = ("left", "right", "right", "left")
    return tabulate(rows, tablefmt="plain", colalign=align, disable_numparse=True).splitlines()
