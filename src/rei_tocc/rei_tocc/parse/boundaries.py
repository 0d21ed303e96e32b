"""Finds where a turn's clauses start and end, from the probability of each word's act."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from rei_tocc import lang
from rei_tocc.parse.tags import ACTS, Act, Array
from rei_tocc.parse.words import Word

_SWITCH_COST = 2.0
"""The penalty, in log-odds, for changing the act from one word to the next."""
SIMILAR_ACTS = (
    (Act.REQUEST, Act.REPLACEMENT, Act.OFFER),
    (Act.CORRECTION, Act.ADDITION, Act.ANSWER),
)
"""Groups of acts whose clauses look alike.

The decoder first finds a clause and its group, and only then chooses an act within the group.
"""
GROUPS = (
    *SIMILAR_ACTS,
    *((act,) for act in ACTS if not any(act in kin for kin in SIMILAR_ACTS)),
)
MEMBERS = np.array([[act in group for group in GROUPS] for act in ACTS], np.float32)


def restore_tails(words: Sequence[Word], path: list[int], opens: NDArray[np.bool_]) -> set[int]:
    """Gives a request back its last words, where the network has tagged them as a statement.

    In "put the vase down carefully", the last word may be taken for chat. Keeping a person's words
    is always safer than cutting them. This changes `path` and `opens` in place, and returns the
    indexes of the words that it relabelled.
    """
    request, statement, condition = (
        next(n for n, g in enumerate(GROUPS) if act in g)
        for act in (Act.REQUEST, Act.STATEMENT, Act.CONDITION)
    )
    restored = set[int]()
    for start in range(1, len(words)):
        before = path[start - 1]
        # A purpose after a time is part of the condition, as in "at ten for the service".
        purpose = before == condition and words[start].lower in lang.word_class("for")
        if (
            path[start] != statement
            or words[start - 1].is_mark
            or not (before == request or purpose)
        ):
            continue
        rest = takewhile(
            lambda word: path[word.index] == statement and not word.is_mark, words[start:]
        )
        text = " ".join(word.lower.replace("'", "") for word in rest)
        # "Until I come back" has a subject of its own, which does not end it.
        is_clause = lang.pattern("time_clause").match(text)
        tail = (text if is_clause else lang.pattern("tail_end").split(text)[0]).split()
        # No request ends in "for".
        is_cut_off = words[start - 1].lower in lang.word_class("for") and before == request
        if (
            tail
            and (is_cut_off or lang.pattern("tail_start").match(text))
            and (len(tail) > 1 or lang.has_content(tail[0]))
        ):
            timed = purpose or bool(lang.pattern("condition", "check").match(text))
            for place in range(start, start + len(tail)):
                path[place], opens[place] = condition if timed else request, False
                restored.add(place)
    return restored


def free_links(words: Sequence[Word], path: list[int], opens: NDArray[np.bool_]) -> None:
    """Moves the last word of a clause where it belongs with what starts right after it.

    An "and" belongs to neither clause, and the "in" of "in ten minutes" belongs to the time.
    """
    condition = GROUPS.index((Act.CONDITION,))
    for word, after in pairwise(words[1:]):
        is_time = path[after.index] == condition and lang.pattern("amount_start").match(after.lower)
        if (
            is_time
            and path[word.index] != condition
            and word.lower in lang.word_class("before_duration")
        ):
            path[word.index], opens[word.index], opens[after.index] = condition, True, False
        if opens[word.index + 1] and word.lower in lang.word_class("clause_links"):
            path[word.index], opens[word.index] = GROUPS.index((Act.STATEMENT,)), False


def best_path(scores: Array) -> list[int]:
    """Finds the likeliest label of each word by Viterbi's algorithm, with a cost for changing."""
    costs = _SWITCH_COST * (1 - np.eye(scores.shape[1]))
    total, back = np.zeros(scores.shape[1]), []
    for row in scores:
        options = total[:, None] - costs
        back.append(options.argmax(0))
        total = options.max(0) + row
    path = [int(total.argmax())]
    for pointers in reversed(back[1:]):
        path.append(int(pointers[path[-1]]))
    return path[::-1]
