"""One measured share, and the bar that it must clear."""

from dataclasses import dataclass, field


@dataclass
class Figure:
    name: str
    bar: float | None = None
    """None for a figure that is only reported."""
    total: int = 0
    misses: list[str] = field(default_factory=list)

    def count(self, hit: bool, case: str) -> None:
        self.total += 1
        if not hit:
            self.misses.append(case)

    @property
    def hits(self) -> int:
        return self.total - len(self.misses)

    @property
    def passed(self) -> bool:
        return self.bar is None or (self.total > 0 and self.hits >= self.bar * self.total)

    def __str__(self) -> str:
        share = f"{self.hits / self.total:.1%}" if self.total else "-"
        verdict = (
            "" if self.bar is None else f"bar {self.bar:.0%}, {'ok' if self.passed else 'FAILED'}"
        )
        return f"{self.name:<66}{share:>7} {f'({self.hits}/{self.total})':>15}  {verdict}".rstrip()
