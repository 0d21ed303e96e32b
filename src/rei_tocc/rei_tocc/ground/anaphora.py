"""Rules that limit what a pronoun can mean, whatever the ranker prefers."""

from collections.abc import Sequence
from dataclasses import replace

from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding, Hint
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import text_of

DOUBTFUL = 0.5
"""The confidence given to a guess. It is below the default `ask_below`, so it causes a question."""
_STALE = 0.5
"""The factor on a candidate's probability once the dialogue has moved on to another."""
_HANDLING = ("pick_up", "put", "bring", "heat", "cool", "slice", "discard")
"""The actions that apply to portable objects, and not to furniture."""
_ON_TOPIC = 0.9
"""The confidence that a pronoun means the one thing that its own turn has brought up."""
_ASKING = (Act.REQUEST, Act.REPLACEMENT, Act.CORRECTION, Act.ADDITION)
_PLACES = ("in", "on", "room", "fixed")


def is_open(discourse: Discourse, phrase: Phrase) -> bool:
    """Returns whether the dialogue cannot settle a phrase, however sure the ranker is."""
    turns, parse = discourse.turns, discourse.parses.get(phrase.turn)
    around = turns[phrase.turn][max(phrase.start - 1, 0) : phrase.end]
    if lang.pattern("unsettled").search(text_of(around).lower()):
        return True
    if names.lacks_noun(phrase.core) and phrase.relative:
        # "The one I dropped" is a guess unless somebody has spoken of dropping.
        clues = {lang.stem(word) for word in content_words(phrase.words[len(phrase.core) :])}
        spoken_stems = {lang.stem(w.lower) for turn in turns for w in turn if w not in phrase.words}
        if clues and clues.isdisjoint(spoken_stems) and not discourse.mentions_in(phrase):
            return True
    # After "the other thing", a pronoun is no surer than those words are.
    return any(
        other.role is Role.OTHER
        and other.end <= phrase.start
        and not lang.word_class("empty_nouns").isdisjoint(word.lower for word in other.core)
        and not lang.word_class("contrast").isdisjoint(word.lower for word in other.core)
        for other in (parse.phrases if parse else ())
    )


def is_stray(binding: Binding, mentions: Sequence[Mention], plural: bool) -> bool:
    """Returns whether a pronoun was bound to an incidental noun, such as a pub in small talk.

    That is so if the scene lacks the referent, and either a plural pronoun points at a singular
    noun, or the noun is from an earlier turn and is not in the lexicon. `mentions` are those of the
    referent, and `plural` is whether they are in the plural.
    """
    if binding.in_scene or binding.role is not Role.TARGET or len(binding.referents) != 1:
        return False
    said = {word.lower for word in binding.phrase.core}
    disagrees = not plural and not said.isdisjoint(lang.word_class("plurals"))
    is_old = all(mention.turn < binding.phrase.turn for mention in mentions)
    return disagrees or (is_old and not things.look_up(binding.referent))


def constrained(
    discourse: Discourse, binding: Binding, frame: Frame, bound: Sequence[Binding]
) -> Binding:
    """Corrects the ranker's binding of a bare pronoun such as "it".

    `bound` has the bindings of the earlier phrases in the same turn.
    """
    phrase = binding.phrase
    mentions = discourse.before(phrase)
    mentioned = {m.thing for m in mentions} | {use.thing for use in discourse.uses}
    described = any(
        word.lower in lang.word_class("empty_nouns", "any_option")
        for word in discourse.turns[phrase.turn][: phrase.start]
    )
    if topic := _topic_of_turn(discourse, binding, frame, bound):
        return replace(binding.reranked({topic: _ON_TOPIC}, topic, _ON_TOPIC), in_scene=True)
    if mentions and binding.referent not in mentioned and not described:
        # The pronoun must mean something that was mentioned, even if the scene lacks it.
        near = {m.thing for m in mentions if m.turn == phrase.turn and m.match >= Match.HEAD}
        near = near & set(discourse.listed) or near
        best = binding.among(near or {m.thing for m in mentions})
        confidence = best.confidence if len(near) == 1 else min(best.confidence, DOUBTFUL)
        return replace(best, confidence=confidence, in_scene=discourse.is_in_scene(best.referent))
    if not described and (rivals := _nearer_items(discourse, binding, bound)):
        # After "I've done with the brush", a thing from an earlier turn is at best a guess.
        either = binding.among([*rivals, binding.referent])
        return either.chosen(binding.among(rivals).referent, confidence=DOUBTFUL)
    moved = [b for b in bound if b.role is Role.TARGET and b.referent][-1:]
    places = {b.referent for b in bound if b.role is Role.DESTINATION}
    if (
        moved
        and phrase.role is Role.TARGET
        and binding.referent in places
        and things.kind_of(binding.referent) in ("in", "on")
        and things.kind_of(moved[0].referent) not in ("in", "on")
        and action_of([word.lower for word in frame.verb]) in _HANDLING
    ):
        # In "put the can in the fridge and take it out", the fridge stays where it is.
        return replace(binding.among(moved[0].referents), in_scene=moved[0].in_scene)
    return binding if described else _in_focus(discourse, binding, mentions)


def described_before(discourse: Discourse, binding: Binding) -> tuple[Hint, ...]:
    """Returns the description that a pronoun takes over from a remark in its own turn, if any.

    In "the blue one is Sam's, give it to him", "it" is the blue one.
    """
    phrase = binding.phrase
    earlier = [
        other
        for other in discourse.parses[phrase.turn].phrases
        if other.role is Role.OTHER and other.words and other.end <= phrase.start
    ]
    for other in reversed(earlier):
        core = [replace(w, lower=w.lower.removesuffix("'s")) for w in other.core]
        named = [m for m in discourse.mentions_in(other) if m.thing == binding.referent]
        size = named[0].end - named[0].start if named else 0
        if (named or names.lacks_noun(core)) and len(content_words(other.words)) > size:
            return (Hint((*core, *other.words[len(core) :])),)
    return ()


def _topic_of_turn(
    discourse: Discourse, binding: Binding, frame: Frame, bound: Sequence[Binding]
) -> str:
    """Returns the one thing that a remark has brought up just before a request about "it", or "".

    In "my soup has gone cold, warm it up", that is the soup, whatever earlier turns were about.
    The rule does not hold straight after another request, which the remark may only comment on,
    or where the remark dismisses the thing, as in "I've done with the soup".
    """
    phrase = binding.phrase
    words, last = discourse.turns[phrase.turn], discourse.parses.get(phrase.turn - 1)
    follows_request = (
        last and discourse.human[phrase.turn - 1] and last.probability(*_ASKING) > DOUBTFUL
    )
    others = (p for p in frame.phrases if p is not phrase and p.role is not Role.PERSON)
    if (
        binding.role is not Role.TARGET
        or bound
        or follows_request
        or any(p.words and names.is_empty(p.core) for p in others)
        or lang.pattern("dismissal").search(text_of(words[: frame.start]))
    ):
        return ""
    named = [m for m in _named_in_turn(discourse, phrase) if m.start < frame.start]
    if action_of([word.lower for word in frame.verb]) in _HANDLING:
        named = [m for m in named if things.kind_of(m.thing) not in _PLACES]
    if len({m.thing for m in named}) != 1:
        return ""
    topic, is_plural = named[-1], phrase.words[0].lower in lang.word_class("plurals")
    # "It" may also be a thing that the remark names and the scene lacks.
    unlisted = any(
        m.turn == phrase.turn and m.thing == binding.referent != topic.thing
        for m in discourse.before(phrase)
        if m.thing not in discourse.listed and things.look_up(m.thing)
    )
    agrees = lang.is_plural(words[topic.end - 1].lower) == is_plural
    return topic.thing if agrees and not unlisted else ""


def _named_in_turn(discourse: Discourse, phrase: Phrase) -> list[Mention]:
    """Returns the mentions of the scene's things, with a determiner, earlier in a phrase's turn."""
    words = discourse.turns[phrase.turn]
    return [
        m
        for m in discourse.before(phrase)
        if m.turn == phrase.turn
        and m.match >= Match.HEAD
        and m.thing in discourse.listed
        and any(w.lower in lang.word_class("determiners") for w in words[: m.start][-2:])
    ]


def _nearer_items(discourse: Discourse, binding: Binding, bound: Sequence[Binding]) -> list[str]:
    """Returns the portable things named earlier in a pronoun's turn, if it means none of them."""
    named = [m.thing for m in _named_in_turn(discourse, binding.phrase)]
    if binding.role is not Role.TARGET or binding.referent in (
        *named,
        *(b.referent for b in bound),
    ):
        return []
    return [name for name in named if things.kind_of(name) not in _PLACES]


def _in_focus(discourse: Discourse, binding: Binding, mentions: Sequence[Mention]) -> Binding:
    """Raises the confidence in a referent that has had no rival since the last human turn."""
    spoke = [n for n in range(binding.phrase.turn) if discourse.human[n]][-1:]
    recent = {m.thing for m in mentions if spoke and m.turn >= spoke[0]}
    if binding.role is Role.TARGET and things.kind_of(binding.referent) == "item":
        # After "your glasses are on the shelf", the shelf is no rival for what is to be brought.
        recent = {name for name in recent if things.kind_of(name) not in ("in", "on", "room")}
    if recent & set(discourse.listed) != {binding.referent}:
        return binding
    weights = {name: c * (1 if name in recent else _STALE) for name, c in binding.probabilities}
    total = 1 - sum(c for _, c in binding.probabilities) + sum(weights.values())
    probabilities = {name: weight / total for name, weight in weights.items()}
    return binding.reranked(probabilities, binding.referent, probabilities[binding.referent])
