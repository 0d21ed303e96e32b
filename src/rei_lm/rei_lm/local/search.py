"""Finding the likeliest of many options without scoring each in full.

Options that start alike share a tree of tokens. A prefix's log-likelihood bounds that of every
option under it, so branches that cannot beat the best finished option are never computed. The
choice is the same as if every option had been scored.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

BATCH = 16
"""Tokens to a forward pass. On a CPU a pass over this many costs little more than over one."""
_GUESSES = 5


@dataclass(eq=False)
class Branch:
    """One token, and the options that go through it."""

    token: int = -1
    parent: "Branch | None" = None
    children: dict[int, "Branch"] = field(default_factory=dict)
    log_likelihood: float | None = None
    """Of the tokens up to and including this one, once the parent has been expanded."""
    best_weight: float = -float("inf")
    """The best log-weight among the options that go on past this token."""
    expanded: bool = False

    def lineage(self) -> Iterator["Branch"]:
        """This branch and those above it, up to and including the root."""
        branch: Branch | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    @property
    def bound(self) -> float:
        return next(b.log_likelihood for b in self.lineage() if b.log_likelihood is not None)


Expand = Callable[[Sequence[Branch]], Sequence[Sequence[float]]]
"""Gives, for each branch, the log-probability of each of its children's tokens, in their order.

A branch's parent has been given before it, in the same call or an earlier one. The root is first.
"""


def best_option(
    options: Sequence[Sequence[int]],
    log_weights: Sequence[float],
    expand: Expand,
    recent: Sequence[int] = (),
) -> tuple[int, list[float], list[bool]]:
    """The best option's index, each option's log-likelihood or bound, and which are exact.

    `recent` is the end of the prompt. It decides only what is tried first, never the choice.
    """
    root = Branch(log_likelihood=0.0)
    ends = [_insert(root, *pair) for pair in zip(options, log_weights, strict=True)]
    while True:
        scores = {
            index: end.log_likelihood + log_weights[index]
            for index, end in enumerate(ends)
            if end.log_likelihood is not None
        }
        to_beat = max(scores.values(), default=-float("inf"))
        batch = _next_batch(root, to_beat) if root.expanded else _first_batch(root, recent)
        if not batch:
            best = max(scores, key=scores.__getitem__)
            return best, [end.bound for end in ends], [i in scores for i in range(len(ends))]
        for branch, row in zip(batch, expand(batch), strict=True):
            branch.expanded = True
            for child, log_probability in zip(branch.children.values(), row, strict=True):
                child.log_likelihood = branch.bound + log_probability


def _insert(root: Branch, tokens: Sequence[int], log_weight: float) -> Branch:
    branch = root
    for token in tokens:
        branch.best_weight = max(branch.best_weight, log_weight)
        if token not in branch.children:
            branch.children[token] = Branch(token, branch)
        branch = branch.children[token]
    return branch


def _next_batch(root: Branch, to_beat: float) -> list[Branch]:
    """The most promising open branches, each with the tokens that are bound to follow it."""
    promising, pending = [], [root]
    while pending:
        branch = pending.pop()
        if branch.expanded:
            pending.extend(branch.children.values())
        elif branch.children and branch.bound + branch.best_weight >= to_beat:
            promising.append(branch)
    promising.sort(key=lambda branch: -(branch.bound + branch.best_weight))
    return _with_forced(promising)


def _first_batch(root: Branch, recent: Sequence[int]) -> list[Branch]:
    """Nothing is scored yet, so guesses ride along with the prompt. Often one pass then settles it.

    Every option starts with one of a few verbs, and goes on with a thing that was named lately.
    """
    batch = _with_forced([root, *root.children.values()])
    seen = {token: place for place, token in enumerate(recent)}
    forks = (child for branch in batch for child in branch.children.values())
    guesses = sorted((b for b in forks if b.token in seen), key=lambda b: -seen[b.token])
    return _with_forced([b for b in guesses if b not in batch][:_GUESSES], batch)


def _with_forced(promising: Sequence[Branch], begun: Sequence[Branch] = ()) -> list[Branch]:
    batch = list(begun)
    for branch in promising:
        if len(batch) >= BATCH:
            break
        while branch.children and branch not in batch:
            batch.append(branch)
            if len(branch.children) > 1:
                break
            (branch,) = branch.children.values()
    return batch
