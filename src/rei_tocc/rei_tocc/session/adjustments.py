"""Reads short turns that adjust the last order, such as "a bit louder" and "do it now"."""

from dataclasses import replace

from rei_tocc import lang
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word
from rei_tocc.session.order import Clause, for_now, requests_of, without_conditions
from rei_tocc.session.outcome import Draft


def by_degree(parse: Parse, last: Draft | None) -> Draft | None:
    """Applies "a bit louder" to the target of the last action, as "the radio a bit louder"."""
    words = [replace(word, text=word.lower) for word in matching_words("degree", parse)]
    requests = requests_of(last.order) if last else []
    if not (words and last and len(requests) == len(requests[0].with_role(Role.TARGET)) == 1):
        return None
    target = requests[0].with_role(Role.TARGET)[0]
    clause = Clause(Act.REQUEST, (target, *words), (words[-1],), 1.0)
    return replace(last, order=(clause,), corrects=None, questions=0, faults=())


def brought_forward(waiting: Draft | None) -> Draft | None:
    """Takes the time or the condition off an unfinished order, as "do it now" asks."""
    if not waiting or without_conditions(waiting.order) == waiting.order:
        return None
    order = for_now(waiting.order)
    return replace(waiting, order=order, corrects=waiting.decided, questions=0, faults=())


def matching_words(pattern: str, parse: Parse) -> tuple[Word, ...]:
    """Returns a turn's words without courtesy, if they are all that a pattern asks for."""
    idle = lang.word_class("polite", "vocatives", "lead_ins")
    words = tuple(word for word in parse.words if not word.is_mark and word.lower not in idle)
    return words if lang.pattern(pattern).fullmatch(" ".join(w.lower for w in words)) else ()
