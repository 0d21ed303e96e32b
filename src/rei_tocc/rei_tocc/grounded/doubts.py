"""Signs that a reading is wrong, however sure the scorers are of each part."""

from collections.abc import Sequence

from rei_tocc.grounded.binding import Binding
from rei_tocc.grounded.case import AS_SAID
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.parse import Parse

_OWN_INTENT = ("i'll", "ill", "i will", "i shall", "i'm going to", "im going to", "let me")
_AKIN = 0.5


def count(parse: Parse, bindings: Sequence[Binding]) -> int:
    signs = (_ignores_last_turn, _merges, _passes_over)
    return _is_own_plan(parse) + sum(sign(parse, bindings) for sign in signs)


def _is_own_plan(parse: Parse) -> bool:
    """The speaker says what they will do themselves."""
    start = parse.request[0]
    before = [w for w in parse.case.transcript.lower((start - 4, start)) if w != "just"]
    return f" {' '.join(before)}".endswith(tuple(f" {words}" for words in _OWN_INTENT))


def _ignores_last_turn(parse: Parse, bindings: Sequence[Binding]) -> bool:
    """An answer or a correction names things, and the request is left with no thing at all."""
    last = parse.case.transcript.turns[-1]
    named = parse.request[1] <= last[0] and parse.case.mentions_in(last, Match.NAME)
    return bool(named) and not any(one.choice >= 0 for one in bindings)


def _merges(parse: Parse, bindings: Sequence[Binding]) -> bool:
    """One sentence names a thing, and what the next describes anew is seldom the same thing."""
    case, words = parse.case, parse.case.transcript.words
    named: dict[int, int] = {}
    for span, choice in sorted(
        (b.expression.span, b.choice) for b in bindings if b.expression.span
    ):
        sentence = words[span[0]].sentence
        if case.mentions_in(span):
            named[choice] = sentence
        elif named.get(choice, sentence) != sentence:
            return any(word.has_content for word in words[slice(*span)])
    return False


def _passes_over(parse: Parse, bindings: Sequence[Binding]) -> bool:
    """Words are left as they were said, though they are akin to a thing here: "the cutlery"."""
    spans = (one.expression.span for one in bindings if one.choice == AS_SAID)
    return any(span and parse.kinship(span) >= _AKIN for span in spans)
