"""Decides when a request must be confirmed because it is hazardous and rests on a guess."""

from collections.abc import Iterable

from rei_core import Instruction, Question, spoken
from rei_tocc import lang
from rei_tocc.ground.mentions import Match, NameIndex
from rei_tocc.parse.words import split_words


def default_hazards() -> list[str]:
    """Returns the built-in hazard words, from the language's hazards.txt."""
    return [word.strip() for line in lang.lines("hazards") for word in line.split(",")]


def confirmation(instruction: Instruction, said: str, hazards: Iterable[str]) -> Question | None:
    """Returns the question to ask before a hazardous instruction, or None if none is needed.

    `said` is the text of all turns about the request. "Bring me the bread knife" needs no question.
    "Bring me that sharp thing" does if it resolves to the bread knife, because the person never
    named the knife.
    """
    if not (is_hazardous(instruction, hazards) and (guessed := guesses(instruction, said))):
        return None
    action = instruction.text[:1].lower() + instruction.text[1:].rstrip(".!? ")
    options = tuple(guessed[:3]) if instruction.references else ()
    unsaid = [name for name in map(spoken, options) if name not in action.lower()]
    listed = lang.sentence("and").join(lang.sentence("option", name=name) for name in unsaid)
    aside = lang.sentence("aside", options=listed) if unsaid else ""
    return Question(lang.sentence("confirm_hazard", action=action, aside=aside), options)


def is_hazardous(instruction: Instruction, hazards: Iterable[str]) -> bool:
    """Returns whether the instruction's text or one of its referents contains a hazard word."""
    named = " ".join(spoken(reference.referent) for reference in instruction.references)
    words = f" {' '.join(_stems(f'{instruction.text} . {named}'))} "
    return any(f" {' '.join(_stems(hazard))} " in words for hazard in hazards)


def guesses(instruction: Instruction, said: str) -> list[str]:
    """Returns the referents that the person did not name in `said`.

    A language model's rewrite has no references, so for that it returns the content words that the
    rewrite added.
    """
    if not instruction.references:
        said_stems = set(_stems(said))
        words = (word.lower for word in split_words(instruction.text))
        return [
            word
            for word in words
            if lang.has_content(word) and lang.noun_stem(word) not in said_stems
        ]
    referents = dict.fromkeys(
        reference.referent
        for reference in instruction.references
        if reference.referent != reference.expression and reference.role != "person"
    )
    return [referent for referent in referents if not _is_named(referent, said)]


def _is_named(thing: str, said: str) -> bool:
    mentions = NameIndex([thing]).find(split_words(said))
    return any(m.thing == thing and m.match >= Match.SYNONYM for m in mentions)


def _stems(text: str) -> list[str]:
    return [lang.noun_stem(word.lower) for word in split_words(text)]
