"""Parses the attributes, positions and spatial relations in the description of an object."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground.geometry import VIEW_DEPENDENT
from rei_tocc.ground.mentions import Match, NameIndex
from rei_tocc.ground.names import is_partitive, lacks_noun, split_at_of
from rei_tocc.lang import space, things
from rei_tocc.parse.words import Word

_LONGEST_MARKER = 3


@dataclass
class Description:
    """The cues in words such as "the second red mug from the left, next to the kettle".

    That example has the type "mug", the modifier "red", the position "left" with rank 1, and the
    relation "near" to a landmark, which has a description of its own.
    """

    kinds: list[str] = field(default_factory=list)
    """The scene's object types that the head noun can name."""
    modifiers: list[tuple[str, bool]] = field(default_factory=list)
    """Each modifier, with whether it is affirmed: "not plastic" gives ("plastic", False)."""
    positions: list[str] = field(default_factory=list)
    rank: int = 0
    """How many objects come before this one, counted from the last of `positions`."""
    viewer: str = ""
    """`speaker`, `robot` or `here` if the words refer to one of them, as "me" does."""
    denied: bool = False
    """True for a landmark where the object is not: "the jar that isn't in the fridge"."""
    relations: list[tuple[str, "Description"]] = field(default_factory=list)
    """Each relation with its landmark. The relation `support` means "in" or "on"."""

    @property
    def has_cues(self) -> bool:
        """Whether there is a position, a relation or a known attribute to choose by."""
        attributes = (space.attribute(word)[0] for word, _ in self.modifiers)
        return bool(self.positions or self.relations or any(attributes))

    @property
    def depends_on_view(self) -> bool:
        """Whether the meaning depends on who is looking, as with "the left cup".

        "On my left" does not, because it names its viewer.
        """
        sides = {*self.positions, *(relation for relation, mark in self.relations if mark.kinds)}
        return not sides.isdisjoint(VIEW_DEPENDENT) or any(
            mark.depends_on_view for _, mark in self.relations
        )


def description_around(
    words: Sequence[Word], kinds: Collection[str], index: NameIndex
) -> Description | None:
    """Parses the words around the last mention of one of these types, or else around "one".

    Returns None if the words have neither.
    """
    starts = [m.start for m in index.find(words) if m.thing in kinds and m.match >= Match.HEAD]
    starts = starts or [word.index for word in words if word.lower in lang.word_class("pro_forms")]
    if not starts:
        return None
    before = takewhile(lambda word: lang.has_content(word.lower), reversed(words[: starts[-1]]))
    ends = lang.word_class("links", "goal_prepositions")
    after = takewhile(lambda word: not word.is_mark and word.lower not in ends, words[starts[-1] :])
    return read_description([*reversed(list(before)), *after], index)


def read_description(words: Sequence[Word], index: NameIndex) -> Description:
    """Parses a noun phrase and the phrases that locate it.

    Every relation is attached to the described object. In "the cup on the table by the window", the
    cup is taken to be by the window, which does no harm because it is near the table.
    """
    part, whole_thing = split_at_of(words)
    locating = lang.word_class("prepositions") | space.meanings("positions").keys()
    if (
        whole_thing
        and (is_partitive(part) or lacks_noun(part))
        and locating.isdisjoint(word.lower for word in part)
    ):
        # "The bigger of the two bowls" is the bigger bowl.
        words = [*(w for w in part if space.attribute(w.lower)[0]), *whole_thing]
    (_, own), *segments = _segments(words, index)
    whole = _read_simple(own, index)
    # A noun before the name is where the thing belongs: "the bathroom bin".
    before = [
        m.thing for m in index.find(own) if m.thing in index.listed and m.match >= Match.SYNONYM
    ]
    places = [
        name
        for name in before
        if name not in whole.kinds and things.kind_of(name) in ("room", "on", "in")
    ]
    whole.relations += [("support", Description([name])) for name in places]
    exception = next((n for n, (name, _) in enumerate(segments[:-1]) if name == "excluded"), None)
    if exception is not None and segments[exception][1]:
        # In "every cup but the one on the shelf", it is the exception that is on the shelf.
        left_out = read_description(words[words.index(segments[exception][1][0]) :], index)
        left_out.kinds = left_out.kinds or whole.kinds
        whole.relations.append(("excluded", left_out))
        segments = segments[:exception]
    for (_, last), (relation, segment) in pairwise([("", own), *segments]):
        listed = relation == "between" or (
            relation == "excluded" and len(set(map(tuple, _conjuncts(segment)))) > 1
        )
        for part in _conjuncts(segment) if listed else [segment]:
            landmark = _read_simple(part, index)
            landmark.denied = any(lang.is_negation(word.lower) for word in (*last[-1:], *part[:1]))
            if not landmark.kinds and relation != "support" and lacks_noun(part):
                landmark.kinds = whole.kinds
            if (
                relation == "support"
                and set(landmark.kinds) & set(whole.kinds)
                and not landmark.viewer
            ):
                # In "the left burner of the stove", both nouns are words for one thing.
                whole.positions += landmark.positions
            elif (
                landmark.kinds
                or relation == "excluded"
                or (landmark.viewer and not landmark.positions)
            ):
                whole.relations.append((relation, landmark))
            elif (
                relation != "support"
                and landmark.modifiers
                and not landmark.positions
                and len(part) == 1
            ):
                # A lone word may be the name of someone who is here.
                whole.relations.append((relation, landmark))
            elif landmark.viewer:
                # "On my left" is to the left of me.
                whole.relations += [
                    (side, Description(viewer=landmark.viewer)) for side in landmark.positions
                ]
            else:
                whole.positions += landmark.positions or _without_landmark(relation, part)
                whole.rank = whole.rank or landmark.rank
                if relation in ("support", "holding") and not any(
                    w.lower in lang.word_class("determiners") for w in part
                ):
                    whole.modifiers += landmark.modifiers
    # "The furthest card to the right" is the rightmost.
    if not {"left", "right"}.isdisjoint(whole.positions):
        whole.positions = [position for position in whole.positions if position != "far"]
    return whole


def _without_landmark(relation: str, segment: Sequence[Word]) -> list[str]:
    """Returns the position to use for a relation whose landmark is not in the scene.

    A cup to the left of something unknown is still likely to be the cup on the left.
    """
    if relation == "near" and not any(lang.has_content(word.lower) for word in segment):
        return ["near"]
    return (
        [relation]
        if relation in space.meanings("positions").values()
        else ["middle"] * (relation == "between")
    )


def _segments(words: Sequence[Word], index: NameIndex) -> list[tuple[str, list[Word]]]:
    """Splits words at each relation marker such as "next to", but never inside a name.

    Each segment comes with its relation, which is "" for the first.
    """
    mentions = [m for m in index.find(words) if m.match > Match.BROADER]
    named = {place for m in mentions if m.end - m.start > 1 for place in range(m.start, m.end)}
    segments: list[tuple[str, list[Word]]] = [("", [])]
    place = 0
    while place < len(words):
        texts = [word.lower for word in words[place : place + _LONGEST_MARKER]]
        length = next(
            (
                n
                for n in range(len(texts), 0, -1)
                if " ".join(texts[:n]) in space.meanings("relations")
            ),
            0,
        )
        # In "the nearest cup" the marker is an adjective.
        adjective = (
            length == 1
            and texts[0] in space.meanings("positions")
            and not _opens_landmark(texts[1:])
        )
        if length and not adjective and words[place].index not in named:
            segment = segments[-1][1]
            if (
                segment
                and segment[-1].lower in space.words("strengthening")
                and not _opens_landmark([w.lower for w in segment[-2:-1]])
            ):
                segment.pop()
            segments.append((space.meanings("relations")[" ".join(texts[:length])], []))
            place += length
        else:
            segments[-1][1].append(words[place])
            place += 1
    return segments


def _opens_landmark(texts: Sequence[str]) -> bool:
    return bool(texts) and texts[0] in lang.word_class("determiners", "people")


def _conjuncts(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Splits words at "and". Without one, both halves are the whole: "between the cups"."""
    cut = next(
        (n for n, word in enumerate(words) if word.lower == lang.table("words")["own"]["and"]), None
    )
    if cut is None:
        return [words, words]
    first, second = words[:cut], words[cut + 1 :]
    # In "a yellow and an orange block", the first has the noun of the second.
    bare = bool(first) and bool(space.attribute(first[-1].lower)[0])
    return [[*first, *second[-1:]] if bare else first, second]


def _read_simple(words: Sequence[Word], index: NameIndex) -> Description:
    """Parses a phrase that has no relation in it."""
    found = Description()
    mentions = [m for m in index.find(words) if m.thing in index.listed]
    # "Orange" in "the orange block" is a colour, whatever else the room has.
    last = {
        m.end: max(o.match for o in mentions if o.end == m.end)
        for m in mentions
        if all(o.start != m.end for o in mentions)
    }
    heads = [m for m in mentions if m.end == min(last) and m.match == last[m.end]] if last else []
    found.kinds = [mention.thing for mention in heads]
    holds, ordinals = True, lang.table("words")["ordinals"]
    for word in words:
        if naming := [m for m in heads if m.start <= word.index < m.end]:
            # "Reading glasses" is a synonym of glasses, and also says which pair.
            if word.index < naming[0].end - 1 and word.lower not in spoken(naming[0].thing).split():
                found.modifiers.append((word.lower, holds))
            continue
        position = space.meanings("positions").get(word.lower)
        if lang.is_negation(word.lower) or word.is_mark:
            holds = word.is_mark or word.lower in lang.word_class("refusals")
        elif found.rank and word.lower in space.meanings("counting"):
            found.positions.append(space.meanings("counting")[word.lower])
        elif position:
            found.positions += [position] * holds
        elif ordinals.get(word.lower, 0) > 0:
            found.rank = ordinals[word.lower]
        elif viewer := next(
            (name for name in ("here", "speaker", "robot") if word.lower in space.words(name)), ""
        ):
            found.viewer = viewer
        elif lang.has_content(word.lower):
            found.modifiers.append((word.lower, holds))
    return found
