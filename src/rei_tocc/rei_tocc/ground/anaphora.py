"""Rules that limit what a pronoun can mean, whatever the ranker prefers."""

from collections.abc import Sequence
from dataclasses import replace

from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding, Hint
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.focus import (
    DOUBTFUL,
    HANDLING,
    ON_TOPIC,
    in_focus,
    nearer_items,
    target_so_far,
    topic_of_turn,
)
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.lang import things
from rei_tocc.lang.idioms import in_idioms
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import text_of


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
    if (figurative := _figurative(discourse, phrase)) and len(mentioned) > len(figurative):
        # After "I'm throwing in the towel", the towel is no candidate.
        return binding.without(figurative)
    own = {b.referent for b in bound if b.phrase.start >= frame.start and b.naming}
    if phrase.role is Role.TARGET and binding.referent in own and not described:
        binding = binding.without(own)  # "Into the sink with it" is not about the sink.
    if topic := topic_of_turn(discourse, binding, frame, bound):
        return replace(binding.reranked({topic: ON_TOPIC}, topic, ON_TOPIC), in_scene=True)
    if not described and (earlier := target_so_far(binding, frame, bound)):
        return binding.reranked({earlier.referent: ON_TOPIC}, earlier.referent, ON_TOPIC)
    if mentions and binding.referent not in mentioned and not described:
        # The pronoun must mean something that was mentioned, even if the scene lacks it.
        near = {m.thing for m in mentions if m.turn == phrase.turn and m.match >= Match.HEAD}
        near = near & set(discourse.listed) or near
        best = binding.among(near or {m.thing for m in mentions})
        confidence = best.confidence if len(near) == 1 else min(best.confidence, DOUBTFUL)
        return replace(best, confidence=confidence, in_scene=discourse.is_in_scene(best.referent))
    if not described and (rivals := nearer_items(discourse, binding, bound)):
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
        and action_of([word.lower for word in frame.verb]) in HANDLING
    ):
        # In "put the can in the fridge and take it out", the fridge stays where it is.
        return replace(binding.among(moved[0].referents), in_scene=moved[0].in_scene)
    return binding if described else in_focus(discourse, binding, mentions)


def _figurative(discourse: Discourse, phrase: Phrase) -> set[str]:
    """Returns the things that a phrase's turn has named so far, but only inside idioms."""
    inside = in_idioms([word.lower for word in discourse.turns[phrase.turn][: phrase.start]])
    mentions = discourse.before(phrase) if inside else []
    literal = {m.thing for m in mentions if m.turn < phrase.turn or m.start not in inside}
    return {mention.thing for mention in mentions} - literal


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
