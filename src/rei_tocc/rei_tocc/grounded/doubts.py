"""Signs that a reading is wrong, however sure the scorers are of each part."""

from collections.abc import Sequence

from rei_tocc.grounded.binding import Binding
from rei_tocc.grounded.case import AS_SAID
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.parse import Parse
from rei_tocc.phrases import may_correct

_OWN_INTENT = ("i'll", "ill", "i will", "i shall", "i'm going to", "im going to", "let me")
_AKIN = 0.5


def count(parse: Parse, bindings: Sequence[Binding], answered: bool) -> int:
    """An answer lifts the doubts about which thing is meant."""
    signs = () if answered else (_ignores_last_turn, _merges, _passes_over)
    return _is_own_plan(parse) + sum(sign(parse, bindings) for sign in signs)


def akin(parse: Parse, one: Binding) -> list[int]:
    """The things that are akin to words left as they were said, the likest first."""
    if one.choice != AS_SAID or not one.expression.span:
        return []
    likeness = parse.kinship(one.expression.span)
    things = (n for n, like in enumerate(likeness) if like >= _AKIN and one.chances[n] > 0)
    return sorted(things, key=lambda n: -likeness[n])


def has_moved_on(parse: Parse, bindings: Sequence[Binding]) -> bool:
    """The last turn is a sentence about other things than the request's."""
    case, last = parse.case, parse.case.transcript.turns[-1]
    named = {mention.thing for mention in case.mentions_in(last, Match.NAME)}
    answers = "one" in case.transcript.lower(last) or may_correct(case.transcript.text(last))
    return bool(named) and not answers and named.isdisjoint(one.choice for one in bindings)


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
    return any(akin(parse, one) for one in bindings)
