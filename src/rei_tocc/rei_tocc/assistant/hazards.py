"""Which requests are hazardous, and which of their referents are guesses."""

from collections.abc import Iterable
from importlib.resources import files

from rei_core import Instruction, Speaker, Turn, spoken
from rei_tocc.grounded.mentions import names_thing
from rei_tocc.grounded.words import Transcript, stem


def default_hazards() -> list[str]:
    lines = (files("rei_tocc") / "data/hazards.txt").read_text("utf-8").splitlines()
    return [word.strip() for line in lines if not line.startswith("#") for word in line.split(",")]


def is_hazardous(instruction: Instruction, hazards: Iterable[str]) -> bool:
    named = " ".join(spoken(reference.referent) for reference in instruction.references)
    words = f" {' '.join(_stems(f'{instruction.text} . {named}'))} "
    return any(f" {' '.join(_stems(hazard))} " in words for hazard in hazards)


def guesses(instruction: Instruction, said: str) -> list[str]:
    """The referents that the person did not name. Of a free rewrite, the words that it adds."""
    if not instruction.references:
        own = set(_stems(said))
        words = Transcript([Turn(Speaker.HUMAN, instruction.text)]).words
        return [word.text for word in words if word.has_content and stem(word.text) not in own]
    referents = dict.fromkeys(
        reference.referent
        for reference in instruction.references
        if reference.referent != reference.expression
    )
    return [referent for referent in referents if not names_thing(said, referent)]


def _stems(text: str) -> list[str]:
    return [stem(word.text) for word in Transcript([Turn(Speaker.HUMAN, text)]).words]
