"""The clear instruction: the request's own words, with each vague expression replaced by a name."""

import re
from collections.abc import Sequence

from rei_core import Goal, TaskType, spoken
from rei_tocc.grounded.binding import Binding
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.words import DETERMINERS, PLURALS, PREPOSITIONS, PRONOUNS, Span

_DENIALS = frozenset(("don't", "dont", "not", "never", "mustn't", "shouldn't"))
_WHOLE_PHRASES = DETERMINERS | PRONOUNS | PREPOSITIONS | {"what", "where", "something", "whatever"}
HOLLOW = re.compile(
    "sink|tub|fridge|microwave|oven|cabinet|cupboard|drawer|safe|box|bag|basket|bin|can|case|"
    "wardrobe|bowl|cup|mug|pot|pan|jar|tin|machine|washer|shed|garage"
)
TREATMENTS = {
    TaskType.HEAT: re.compile("heat|hot|warm|cook|microwav|bak"),
    TaskType.COOL: re.compile("cool|cold|chill|refrigerat|fr[eo]+z"),
    TaskType.CLEAN: re.compile("clean|wash|rins|wet"),
}


def with_denial(case: Case, request: Span) -> Span:
    """A "don't" right before a request must never be left behind."""
    start, words = request[0], case.transcript.words
    for reach in (1, 2):
        before = case.transcript.lower((start - reach, start))
        same = start >= reach and words[start - reach].sentence == words[start].sentence
        if same and before[0] in _DENIALS and before[1:] in ([], ["to"], ["ever"], ["you"]):
            start -= reach
            asks = case.transcript.lower((start - 1, start)) == ["why"]
            return (
                request
                if asks
                else (start - (before[0] == "not" and _is_do(case, start)), request[1])
            )
    return request


def denies(case: Case, request: Span) -> bool:
    return not _DENIALS.isdisjoint(case.transcript.lower(request))


def instruction_text(
    case: Case, request: Span, bindings: Sequence[Binding], goal: Goal | None
) -> str:
    transcript = case.transcript
    source = transcript.texts[transcript.words[request[0]].turn]
    text, end, replaced = "", transcript.words[request[0]].start, []
    for binding in sorted(bindings, key=lambda binding: binding.expression.span or (0, 0)):
        span = binding.expression.span
        if span and binding.choice >= 0 and not _is_clear(case, span, binding.choice):
            text += source[end : transcript.words[span[0]].start] + _phrase(case, span, binding)
            end = transcript.words[span[1] - 1].end
            replaced.append(binding.expression.role)
    text = (text + source[end : transcript.words[request[1] - 1].end]).strip(" ,;:.!?-")
    if goal:
        # The words may have left a part of the task unsaid, or lost it with a vague expression.
        unsaid = any(b.expression.span is None and b.expression.role != "lamp" for b in bindings)
        treatment = TREATMENTS.get(goal.task_type)
        # "The light from the lamp" is one thing, and its name cannot stand for each part.
        roles = [binding.expression.role for binding in bindings]
        described = replaced.count("destination") > 1 or (
            "lamp" in replaced and roles.count("lamp") > 1
        )
        if unsaid or described or (treatment and not treatment.search(text.lower())):
            return goal.sentence
    return f"{text[:1].upper()}{text[1:]}."


def _is_do(case: Case, index: int) -> bool:
    return case.transcript.lower((index - 1, index)) == ["do"]


def _is_clear(case: Case, span: Span, thing: int) -> bool:
    return any(mention.thing == thing for mention in case.mentions_in(span, Match.NAME))


def _phrase(case: Case, span: Span, binding: Binding) -> str:
    said, name = case.transcript.lower(span), spoken(case.names[binding.choice])
    before = case.transcript.lower((span[0] - 1, span[0]))[:1] or [""]
    noun_alone = said[0] not in _WHOLE_PHRASES or (
        said[0] in ("one", "ones") and len(said) == 1 and _in_phrase(case, span)
    )
    plural = bool(PLURALS.intersection(said)) or (
        said[-1].endswith("s") and not said[-1].endswith(("ss", "us", "is")) and len(said) <= 2
    )
    # "Them" may be one pair of glasses, so the name takes an s only where the dialogue gave it one.
    if plural and any(
        case.transcript.text(m.span).lower() == f"{name}s"
        for m in case.mentions
        if m.thing == binding.choice
    ):
        name += "s"
    if noun_alone and _in_phrase(case, span):
        return name
    if said[0] in PREPOSITIONS and said[1:2] != ["with"]:
        return f"{said[0]} the {name}"
    adverb = said[0] in PREPOSITIONS or not {"there", "where", "somewhere"}.isdisjoint(said)
    if (
        binding.expression.role == "destination"
        and adverb
        and before[0] not in PREPOSITIONS - {"up", "down", "over"}
    ):
        return f"{'in' if HOLLOW.search(name) else 'on'} the {name}"
    return f"the {name}"


def _in_phrase(case: Case, span: Span) -> bool:
    """Whether an article or a number has opened the noun phrase: "a chilled [vessel]"."""
    for word in reversed(case.transcript.words[max(span[0] - 4, 0) : span[0]]):
        if word.text in DETERMINERS or word.text in ("two", "three", "both") or word.text.isdigit():
            return True
        if not word.has_content and word.text != "of":
            break
    return False
