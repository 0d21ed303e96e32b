"""Finds the likeliest of many options by branch and bound, without scoring each in full.

Options that start alike share a tree of tokens. A prefix's log-likelihood bounds that of every
option under it, so branches that cannot beat the best finished option are never computed. The
choice is the same as if every option had been scored.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

BATCH_TOKENS = 16
"""The tokens in one forward pass. On a CPU, this many cost little more than one."""
_MAX_GUESSES = 5


@dataclass(eq=False)
class Branch:
    """A node in the tree of options: one token, after the tokens of its ancestors."""

    token: int = -1
    parent: "Branch | None" = None
    children: dict[int, "Branch"] = field(default_factory=dict)
    log_likelihood: float | None = None
    """The log-likelihood of the tokens up to and including this one. It is None until the parent
    has been expanded.
    """
    best_weight: float = -float("inf")
    """The best log-weight among the options that go on past this token."""
    expanded: bool = False
    """Whether the children's log-likelihoods have been computed."""

    def lineage(self) -> Iterator["Branch"]:
        """Yields this branch and then its ancestors, up to and including the root."""
        branch: Branch | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    @property
    def bound(self) -> float:
        """An upper bound on this branch's log-likelihood: its own, or its nearest ancestor's."""
        return next(b.log_likelihood for b in self.lineage() if b.log_likelihood is not None)


Expand = Callable[[Sequence[Branch]], Sequence[Sequence[float]]]
"""A function that returns, for each branch, the log-probability of each child's token, in order.

A branch's parent is always passed before it, in the same call or an earlier one. The root is first.
"""


def best_option(
    options: Sequence[Sequence[int]],
    log_weights: Sequence[float],
    expand: Expand,
    recent: Sequence[int] = (),
) -> tuple[int, list[float], list[bool]]:
    """Returns the best option's index, each one's log-likelihood or bound, and which are exact.

    `recent` is the end of the prompt. It decides only what is tried first, and never the choice.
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
    """Returns the most promising branches that are not expanded and could still win."""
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
    """Returns the branches to compute in the same pass as the prompt, before any is scored.

    An option usually starts with one of a few verbs, and goes on with an object that was named
    lately. With those as guesses, one pass often settles the choice.
    """
    batch = _with_forced([root, *root.children.values()])
    seen = {token: place for place, token in enumerate(recent)}
    forks = (child for branch in batch for child in branch.children.values())
    guesses = sorted((b for b in forks if b.token in seen), key=lambda b: -seen[b.token])
    return _with_forced([b for b in guesses if b not in batch][:_MAX_GUESSES], batch)


def _with_forced(promising: Sequence[Branch], begun: Sequence[Branch] = ()) -> list[Branch]:
    """Fills a batch with these branches, each followed by its tokens up to the next fork."""
    batch = list(begun)
    for branch in promising:
        if len(batch) >= BATCH_TOKENS:
            break
        while branch.children and branch not in batch:
            batch.append(branch)
            if len(branch.children) > 1:
                break
            (branch,) = branch.children.values()
    return batch
