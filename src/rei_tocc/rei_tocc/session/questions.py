"""Words the session's questions, and works out which option a reply picks."""

from collections.abc import Sequence
from dataclasses import replace

from rei_core import Question, spoken
from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Choice
from rei_tocc.ground.contrast import contrasts
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.ground.situation import Situation
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word, text_of

MAX_OPTIONS = 3
_LEAST_OPTION = 0.03
"""A candidate that is less likely than this is not offered as an option."""
_LEAST_OFFER = 0.25
"""If the options together are less likely than this, the question offers none."""


def question_about(binding: Binding, role: str, situation: Situation | None) -> Question:
    """Returns a question about what a phrase means.

    It offers up to three options, as in "Do you mean the mug or the cup?". If no candidate is
    likely enough, it is an open question.
    """
    said, choice = text_of(binding.phrase.words), binding.choice
    if situation and choice and is_about_instance(binding):
        return _about_instances(binding, choice, role, situation)
    likely = [(name, c) for name, c in binding.probabilities[:MAX_OPTIONS] if c >= _LEAST_OPTION]
    options = tuple(name for name, _ in likely) if sum(c for _, c in likely) >= _LEAST_OFFER else ()
    if options:
        text = _which([lang.sentence("option", name=spoken(name)) for name in options])
    elif binding.role is Role.DESTINATION:
        text = lang.sentence("where")
    else:
        text = lang.sentence("what", expression=said) if said else lang.sentence("what_thing")
    found = [
        [thing.id for thing in situation.scene.of_type(name)] if situation else []
        for name in options
    ]
    candidates = (one for name, ids in zip(options, found, strict=True) for one in ids or [name])
    return Question(text, options, said, role, tuple(candidates))


def is_about_instance(binding: Binding) -> bool:
    """Tells whether it is less certain which instance is meant than which object type."""
    return binding.choice is not None and binding.choice.confidence < binding.confidence


def spelt_out(reply: Sequence[Word], question: Sequence[Word]) -> str:
    """Returns the option that "the second" or a plain "yes" picks, in the question's own words.

    The answer then keeps its meaning even if the scene has changed since the question was asked.
    Returns "" for any other reply.
    """
    ordinals, said = (
        lang.table("words")["ordinals"],
        [word.lower for word in reply if not word.is_mark],
    )
    if not set(said) <= ordinals.keys() | lang.word_class("answer_words", "agreement"):
        return ""
    asked, options = text_of(question), options_in(question)
    places = [ordinals[word] for word in said if word in ordinals]
    if len(options) == 1 and not places and not lang.word_class("agreement").isdisjoint(said):
        return options[0] if lang.pattern("one_option").match(asked) else ""
    return options[places[0]] if len(places) == 1 and 1 < len(options) > places[0] else ""


def options_in(question: Sequence[Word]) -> list[str]:
    """Returns the options that a question lists, in its own words."""
    asked = text_of(question)
    lead = lang.pattern("option_lead").match(asked)
    return [
        text
        for part in lang.pattern("option_break").split(asked[lead.end() if lead else 0 :])
        if (text := part.strip(" ?."))
    ]


def refuses(reply: Sequence[Word]) -> bool:
    """Tells whether a reply turns down all options and says no more, as "neither of them" does."""
    said = {word.lower for word in reply if not word.is_mark}
    refusals = lang.word_class("refusals", "exclusions")
    return not said.isdisjoint(refusals) and said <= refusals | lang.word_class("answer_words")


def _which(options: Sequence[str]) -> str:
    *others, last = options
    return lang.sentence(
        "which", options=f"{', '.join(others)}{lang.sentence('or')}{last}" if others else last
    )


def _about_instances(binding: Binding, choice: Choice, role: str, situation: Situation) -> Question:
    """Asks which instance or person is meant, with options if a few words tell them apart."""
    said, scene = text_of(binding.phrase.words), situation.scene
    if choice.person is not None:
        names = tuple(p.name for one in choice.rivals for p in scene.people if p.id == one)
        if len(set(names) - {""}) < len(names) or len(names) > MAX_OPTIONS:
            return Question(lang.sentence("who"), (), said, role)
        return Question(_which(names), names, said, role, choice.rivals)
    rivals = [scene[one] for one in choice.rivals]
    options = []
    for thing, (before, after) in zip(
        rivals, contrasts(rivals[: MAX_OPTIONS + 1], scene, situation.view), strict=False
    ):
        before = before or (" ".join(thing.attributes[:1]) if len(rivals) == 1 else "")
        options.append(" ".join(filter(None, (before, spoken(thing.type), after))))
    if not 0 < len(set(options)) == len(rivals) <= MAX_OPTIONS or (
        len(rivals) > 1 and len({t.type for t in rivals}) == 1 and spoken(rivals[0].type) in options
    ):
        return Question(lang.sentence("which_one", name=spoken(binding.referent)), (), said, role)
    text = _which([lang.sentence("option", name=option) for option in options])
    return Question(text, tuple(options), said, role, choice.rivals)


def things_named(mentions: Sequence[Mention]) -> list[str]:
    """Returns the objects that some mentions name, keeping the best matches for each span."""
    best = {m.place: max(o.match for o in mentions if o.place == m.place) for m in mentions}
    closest = (m for m in mentions if m.match == best[m.place] and m.match >= Match.HEAD)
    return list(dict.fromkeys(mention.thing for mention in closest))


def answered(
    binding: Binding, options: Sequence[str], reply: Sequence[Word], mentions: Sequence[Mention]
) -> Binding | None:
    """Applies a reply that only picks or refuses options: "the second", "not the blue one", "no".

    Returns the phrase with its candidates narrowed down, or None if the reply says more and must be
    parsed like any other turn. If a name is not in the scene and the person refuses all the options
    for it, the name stays as it was said.
    """
    chosen, refused, negated = list[str](), list[str](), False
    ordinals, named = (
        lang.table("words")["ordinals"],
        {i for m in mentions for i in range(m.start, m.end)},
    )
    for word in reply:
        here = things_named([m for m in mentions if m.start == word.index])
        # "Green" picks the green mug, and "mug" narrows nothing down among mugs.
        fitting = [name for name in options if name in here] or here
        if not here and word.index not in named:
            fitting = [name for name in options if word.lower in spoken(name).split()]
        if (
            not fitting
            and word.lower in ordinals
            and options
            and ordinals[word.lower] < len(options)
        ):
            fitting = [options[ordinals[word.lower]]]
        if fitting:
            (refused if negated else chosen).extend(fitting)
        elif word.lower in lang.word_class("exclusions") or word.is_mark:
            negated = not word.is_mark
        elif word.index not in named and word.lower not in lang.word_class(
            "answer_words", "agreement", "refusals"
        ):
            return None
    said = {word.lower for word in reply}
    if not (chosen or refused):
        if not said.isdisjoint(lang.word_class("refusals", "exclusions")):
            refused = list(options)
        elif len(options) > 1 and not said.isdisjoint(lang.word_class("all_options")):
            return binding.chosen(*options)
        elif options and not said.isdisjoint(lang.word_class("any_option")):
            return replace(binding.among(options), confidence=1.0)
        elif options and not said.isdisjoint(lang.word_class("agreement")):
            chosen = list(options)
        else:
            return None
    most = max(map(chosen.count, chosen), default=0)
    left = [
        name
        for name in dict.fromkeys(chosen or options)
        if name not in refused and chosen.count(name) == most
    ]
    if left:
        return binding.among(left)
    if binding.naming and not binding.in_scene:
        return replace(binding, confidence=1.0)
    if binding.naming and len(binding.naming.things) == 1:
        return Binding(binding.phrase)
    return binding.without(refused)
