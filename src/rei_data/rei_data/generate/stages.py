"""The paper's three stages of writing a dialogue.

1. A dialogue is written around the instruction. This is the `standard` context.
2. Remarks about a person named like an object are added, which gives the `noised` context. Dropping
   sentences from that gives the `short` one.
3. Names of objects are replaced with vague expressions, to the degree that each level asks for.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rei_core import Dialogue, Speaker, Turn, known_types, spoken, written
from rei_data import CONTEXTS, LEVELS, Link
from rei_data.generate.phrasebook import ACQUAINTANCES, SLOT, SLOTS
from rei_data.generate.seeds import Seed
from rei_data.generate.writer import Writer

ASIDES = 4
"""The number of remarks about that person in a noised dialogue."""
VAGUE_SHARE = 0.6
"""How often an object other than the target is vague in the request, if it was named before."""

LinkedDialogue = tuple[Dialogue, tuple[Link, ...]]


@dataclass(frozen=True)
class Draft:
    """Turns that still have slots, such as `<T>` for the target. The last turn is the request."""

    turns: Sequence[str]
    description: str = ""
    """What a vague request must call the target, or an empty string to draw a description."""


def write_nine_conditions(seed: Seed, writer: Writer) -> dict[str, LinkedDialogue]:
    """Writes one dialogue, and returns its version for each of REI-Bench's nine conditions."""
    standard = Draft([*writer.history(seed.task.goal), writer.request(seed)])
    noised = _noised(standard, seed, writer)
    drafts = zip(CONTEXTS, (standard, noised, _shortened(noised)), strict=True)
    return {
        f"{context}-{level}": fill_slots(draft, level, seed, writer)
        for context, draft in drafts
        for level in LEVELS
    }


def _noised(draft: Draft, seed: Seed, writer: Writer) -> Draft:
    """Adds remarks about a person who is named like an object that is not in the goal."""
    goal = seed.task.goal
    taken = {word for role in goal.task_type.roles for word in spoken(getattr(goal, role)).split()}
    others = [t for t in known_types() if not any(word in spoken(t) for word in taken)]
    person = writer.phrasebook.namesake([t for t in others if t in seed.task.scene.types] or others)
    turns = [turn.replace("<N>", person) for turn in draft.turns]
    for number in range(ASIDES):
        place, aside = number % len(turns), writer.aside(person)
        # The request stays last in its turn.
        parts = (aside, turns[place]) if place == len(turns) - 1 else (turns[place], aside)
        turns[place] = " ".join(parts)
    return Draft(turns)


def _shortened(draft: Draft) -> Draft:
    """Drops all but the first of the sentences that name the target before the request."""
    turns, named = [], False
    for turn in draft.turns[:-1]:
        kept = []
        for sentence in re.split(r"(?<=[.!?])\s+", turn):
            if not (named and "<T>" in sentence):
                kept.append(sentence)
            named |= "<T>" in sentence
        turns += [" ".join(kept)] * bool(kept)
    return replace(draft, turns=[*turns, draft.turns[-1]])


def fill_slots(draft: Draft, level: str, seed: Seed, writer: Writer) -> LinkedDialogue:
    """Fills a draft's slots with names or vague expressions, and links each to its referent.

    An object becomes vague only after it has been named, so every expression can be resolved.
    """
    goal, rng = seed.task.goal, writer.rng
    friend, named, turns, links = rng.choice(ACQUAINTANCES), set[str](), [], list[Link]()
    hidden = {r for r in goal.task_type.roles if r == "target" or rng.random() < VAGUE_SHARE}
    for number, slotted in enumerate(draft.turns, start=1):
        slotted, last = _capitalised(slotted.replace("<N>", friend)), number == len(draft.turns)
        text, end, before = "", 0, set(named)
        for match in SLOT.finditer(slotted):
            role, article = SLOTS[match[2].upper()], match[1] or ""
            text, end = text + slotted[end : match.start()], match.end()
            if not (thing := getattr(goal, role)):
                text += f"{article}room"
                continue
            if last:
                vague = level != "explicit" and role in hidden & before
            else:
                vague = level == "implicit" and role in named
            noun, fixed = written(thing), draft.description if role == "target" else ""
            if vague:
                noun = fixed or writer.description(role, thing, seed.descriptions.get(thing, ()))
            words = _with_article(article, noun)
            # The target may become "it" if no other object has been mentioned since. That is
            # avoided after a particle, where it would give "pick up it".
            nearest = vague and role == "target" == links[-1].role
            fits = article and not (fixed or text.endswith((" up ", " down ", " out ", " away ")))
            if nearest and fits and rng.random() < 0.3:
                words = "It" if article[0].isupper() else "it"
            links.append(Link(number, len(text), words, thing, role))
            text += words
            named.add(role)
        turns.append(Turn(Speaker.HUMAN, text + slotted[end:]))
    return Dialogue(tuple(turns[:-1]), turns[-1]), tuple(links)


def _with_article(article: str, noun: str) -> str:
    """Joins an article and a noun, and chooses between "a" and "an"."""
    if article.lower() in ("a ", "an "):
        article = f"{article[0]}{'n' * (noun[0].lower() in 'aeiou')} "
    return article + noun


def _capitalised(text: str) -> str:
    return re.sub(r"(^|[.!?] )([a-z])", lambda match: match[1] + match[2].upper(), text)
