"""Finds the thing that the talk is about just now, which a bare pronoun most likely means."""

from collections.abc import Sequence
from dataclasses import replace

from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of

DOUBTFUL = 0.5
"""The confidence given to a guess. It is below the default `ask_below`, so it causes a question."""
_STALE = 0.5
"""The factor on a candidate's probability once the dialogue has moved on to another."""
HANDLING = ("pick_up", "put", "bring", "heat", "cool", "slice", "discard")
"""The actions that apply to portable objects, and not to furniture."""
ON_TOPIC = 0.9
"""The confidence that a pronoun means the one thing that its own turn has brought up."""
_CONTINUING = 0.8
"""The least confidence that a pronoun still means the target of the request just before it."""
_ASKING = (Act.REQUEST, Act.REPLACEMENT, Act.CORRECTION, Act.ADDITION)
_PLACES = ("in", "on", "room", "fixed")


def topic_of_turn(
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
    if _is_handled(frame):
        named = [m for m in named if things.kind_of(m.thing) not in _PLACES]
    # In "that leaflet on the mat is junk", the mat only says which leaflet.
    named = named[:1] + [m for m in named[1:] if not _locates(words, named[0], m)]
    if len({m.thing for m in named}) != 1:
        return ""
    topic, is_plural = named[-1], phrase.words[0].lower in lang.word_class("plurals")
    # Only the subject of the remark, or a thing that is pointed out with "that", overrules the
    # ranker. The cushion of "there is a spider on the cushion" does not, nor a thing in an idiom.
    lead = [w for w in words[: topic.start][-2:] if w.lower in lang.word_class("determiners")]
    pointed_out = {word.lower for word in lead} & lang.word_class("demonstratives")
    stands_out = bool(pointed_out) or any(_opens_clause(words, word.index) for word in lead)
    # A recogniser writes "this tea's cold" as "this teas cold".
    has_is = any(w.lower in lang.word_class("after_is") for w in words[topic.end : topic.end + 1])
    is_one = has_is or bool(pointed_out & lang.word_class("singulars"))
    are_many = lang.is_plural(words[topic.end - 1].lower) and not is_one
    if are_many and phrase.words[0].lower in lang.word_class("one_more"):
        return topic.thing  # In "are there any pears? I'd like one", it is one of those.
    agrees = are_many == is_plural
    # Nor does a plural need to, since few things agree with "them".
    return (
        topic.thing
        if agrees and (stands_out or is_plural or binding.referent == topic.thing)
        else ""
    )


def _is_handled(frame: Frame) -> bool:
    """Tells "give it here", which cannot be about furniture, from "give it a wipe", which can."""
    actions = {action_of([word.lower]) for word in frame.verb} - {"other", "switch_on"}
    return bool(actions) and actions.issubset(HANDLING)


def _locates(words: Sequence[Word], first: Mention, second: Mention) -> bool:
    between = [word.lower for word in words[first.end : second.start]]
    return 0 < len(between) < 3 and between[0] in lang.word_class("prepositions")


def target_so_far(binding: Binding, frame: Frame, bound: Sequence[Binding]) -> Binding | None:
    """Returns the turn's only earlier phrase, if that is a named target which "it" can repeat.

    In "shut the dishwasher and start it", nothing from an earlier turn can be meant.
    """
    things_said = [other for other in bound if other.role is not Role.PERSON]
    if len(things_said) != 1 or binding.role is not Role.TARGET:
        return None
    only, is_plural = things_said[0], binding.phrase.words[0].lower in lang.word_class("plurals")
    # "Open the fridge and put it in" is about something else, which can be carried.
    action = action_of([word.lower for word in frame.verb])
    needs_item = _is_handled(frame) or action in ("clean", "other")
    if needs_item and things.kind_of(only.referent) != "item":
        return None
    is_named = only.role is Role.TARGET and only.naming and only.in_scene
    return only if is_named and lang.is_plural(only.phrase.core[-1].lower) == is_plural else None


def _opens_clause(words: Sequence[Word], place: int) -> bool:
    lead = words[:place][-1:]
    return all(word.is_mark or word.lower in lang.word_class("openers") for word in lead)


def _named_in_turn(discourse: Discourse, phrase: Phrase) -> list[Mention]:
    """Returns the mentions of the scene's things, with a determiner, earlier in a phrase's turn."""
    words = discourse.turns[phrase.turn]
    return [
        m
        for m in discourse.before(phrase)
        if m.turn == phrase.turn
        and m.match >= Match.HEAD
        and m.thing in discourse.listed
        and any(
            w.lower in lang.word_class("determiners", "like_determiners")
            for w in words[: m.start][-2:]
        )
    ]


def nearest_or_doubtful(discourse: Discourse, binding: Binding) -> Binding:
    """Doubts a "that" which passes over the portable thing that its own turn has just named."""
    named = [m.thing for m in _named_in_turn(discourse, binding.phrase)]
    last = [name for name in named[-1:] if things.kind_of(name) not in _PLACES]
    if binding.role is not Role.TARGET or last in ([], [binding.referent]):
        return binding
    return binding.among([*last, binding.referent]).chosen(*last, confidence=DOUBTFUL)


def nearer_items(discourse: Discourse, binding: Binding, bound: Sequence[Binding]) -> list[str]:
    """Returns the portable things named earlier in a pronoun's turn, if it means none of them."""
    named = [m.thing for m in _named_in_turn(discourse, binding.phrase)]
    if binding.role is not Role.TARGET or binding.referent in (
        *named,
        *(b.referent for b in bound),
    ):
        return []
    return [name for name in named if things.kind_of(name) not in _PLACES]


def in_focus(discourse: Discourse, binding: Binding, mentions: Sequence[Mention]) -> Binding:
    """Raises the confidence in a referent that has had no rival since the last human turn."""
    spoke = [n for n in range(binding.phrase.turn) if discourse.human[n]][-1:]
    recent = {m.thing for m in mentions if spoke and m.turn >= spoke[0]}
    if binding.role is Role.TARGET and things.kind_of(binding.referent) == "item":
        # After "your glasses are on the shelf", the shelf is no rival for what is to be brought.
        recent = {name for name in recent if things.kind_of(name) not in ("in", "on", "room")}
    if _stays_on_target(discourse, binding, mentions):
        return replace(binding, confidence=max(binding.confidence, _CONTINUING))
    if recent & set(discourse.listed) != {binding.referent}:
        return _after_report(discourse, binding, recent & set(discourse.listed))
    weights = {name: c * (1 if name in recent else _STALE) for name, c in binding.probabilities}
    total = 1 - sum(c for _, c in binding.probabilities) + sum(weights.values())
    probabilities = {name: weight / total for name, weight in weights.items()}
    return binding.reranked(probabilities, binding.referent, probabilities[binding.referent])


def _stays_on_target(discourse: Discourse, binding: Binding, mentions: Sequence[Mention]) -> bool:
    """Tells whether the ranker's choice is the only target of the latest request or offer.

    No other portable thing of the scene may have been named since. After "bin the letter" and "no,
    wait", the "it" of "put it on the desk" is then the letter.
    """
    targets = [use for use in discourse.uses if use.role is Role.TARGET]
    latest = [use for use in targets if use.turn == targets[-1].turn]
    if binding.role is not Role.TARGET or {use.thing for use in latest} != {binding.referent}:
        return False
    places = {use.thing for use in discourse.uses if use.role is Role.DESTINATION}
    since = {m.thing for m in mentions if m.turn >= latest[0].turn and m.thing in discourse.listed}
    rivals = {name for name in since - places if things.kind_of(name) not in ("in", "on", "room")}
    is_recent = binding.phrase.turn - latest[0].turn <= 2
    return is_recent and binding.confidence > DOUBTFUL and rivals <= {binding.referent}


def _after_report(discourse: Discourse, binding: Binding, recent: set[str]) -> Binding:
    """Makes "shut it again" mean the one thing that the robot has just reported on."""
    phrase = binding.phrase
    follows_robot = phrase.turn > 0 and not discourse.human[phrase.turn - 1]
    after = {word.lower for word in discourse.turns[phrase.turn][phrase.end : phrase.end + 2]}
    if follows_robot and len(recent) == 1 and after & lang.word_class("undoing"):
        (thing,) = recent
        return replace(binding.reranked({thing: ON_TOPIC}, thing, ON_TOPIC), in_scene=True)
    return binding
