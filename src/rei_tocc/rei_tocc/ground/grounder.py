"""Binding the noun phrases of one turn to things."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.anaphora import DOUBTFUL, constrained, is_open, is_stray
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.cues import Cues
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.ground.meaning import associated_words, content_words
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.ground.names import Naming
from rei_tocc.lang import space, things
from rei_tocc.lang.verbs import action_of
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of

_SURE = 0.8
_RIVAL = 0.02
_RELATED = 0.7
"""The cosine from which a noun counts as a word for a thing that the lexicon does not give it."""
_OPTIONAL_ROLES = (Role.LANDMARK, Role.SOURCE, Role.EXCLUDED, Role.OTHER)


class Grounder:
    """Binds the phrases of a discourse's last turn, which must come in the order of speech.

    In a `closed_world`, every phrase means something in the scene, even if it names another thing.
    `several` are the kinds of which the scene has more than one instance.
    """

    def __init__(
        self,
        discourse: Discourse,
        model: Model,
        knowledge: Knowledge,
        closed_world: bool,
        several: Collection[str] = (),
    ) -> None:
        self.discourse, self._model, self._knowledge = discourse, model, knowledge
        self._closed = closed_world and bool(discourse.listed)
        self._several = several
        self._bound: list[Binding] = []

    def bind(self, phrase: Phrase, frame: Frame) -> Binding:
        binding = self._bind(phrase, frame)
        if binding.chances and not binding.naming:
            binding = self._linked(binding)
            # What only locates a thing, or only says when, is not worth a question.
            aside = binding.role in _OPTIONAL_ROLES or (
                phrase.words and binding.role is Role.DESTINATION and self._is_placed(phrase, frame)
            )
            if aside and binding.confidence < _SURE and not binding.antecedent and not self._closed:
                binding = Binding(phrase)
            for referent in binding.referents:
                self.discourse.note(referent, phrase, frame.act)
        if frame.act is not Act.CONDITION or self._closed:
            self._bound.append(binding)
        return binding

    def bind_like(self, phrase: Phrase, frame: Frame, noun: str) -> Binding:
        """Binds a phrase with "one" as if it had this noun: "the blue one" is "the blue mug"."""
        place, one = len(phrase.core) - 1, phrase.core[-1]
        noun = lang.plural(noun) if one.lower in lang.word_class("plurals") else noun
        kept = phrase.words[: place + (one.lower not in lang.word_class("pro_forms"))]
        words = (
            *kept,
            replace(one, text=noun, lower=noun, glued=False, index=one.index + len(kept) - place),
            *phrase.words[place + 1 :],
        )
        named = replace(phrase, words=words, vagueness=0.0)
        if naming := names.find_naming(named.core, self.discourse.index):
            return self._named(named, frame, naming)
        return self._unlisted(
            named, text_of(w for w in named.core if lang.has_content(w.lower)).lower()
        )

    @cached_property
    def _cues(self) -> Cues:
        return Cues(self.discourse, self._model, self._knowledge)

    def _is_placed(self, phrase: Phrase, frame: Frame) -> bool:
        """Tells whether a clause has said where before this phrase, as in "on the bed, where I can
        reach it".
        """
        return any(
            other.role is Role.DESTINATION and other.start < phrase.start for other in frame.phrases
        )

    def _bind(self, phrase: Phrase, frame: Frame) -> Binding:
        core, index = phrase.core, self.discourse.index
        head = core[-1].lower if core else ""
        if phrase.role is Role.PERSON or head in lang.word_class("here", "people", "quantifiers"):
            return Binding(phrase)
        naming = names.find_naming(core, index)
        if not naming and names.is_empty(core):
            return self._vague(phrase, frame)
        if self._closed:
            return replace(self._ranked(phrase, frame), naming=naming)
        if not naming and len(self._model.pieces([head])[0]) > 3:
            naming = names.misspelt(core[-1], index)
        if naming:
            return self._named(phrase, frame, naming)
        key = things.name_key(head)
        # "Tool" and "fruit" name no one kind of thing, whatever the parser made of the phrase.
        members = index.named_by(key)
        is_class = (
            bool(members) and max(members.values()) is Match.BROADER and key not in things.by_key()
        )
        is_class = is_class and not things.look_up(text_of(core))
        if phrase.vagueness > 0.5 or is_class:
            return self._described(phrase, frame)
        unlisted = self._unlisted(phrase, self.discourse.named_by(phrase) or head)
        # "The computer" may be the laptop, or a computer that perception has missed.
        kinds = [
            name
            for name in index.named_by(key)
            if key in map(things.name_key, _closest_classes(name))
        ]
        if (
            kinds
            and phrase.role is Role.TARGET
            and not lang.is_plural(head)
            and all(map(names.attribute_class, content_words(core[:-1])))
        ):
            return replace(
                unlisted,
                confidence=DOUBTFUL,
                chances=tuple((name, DOUBTFUL / len(kinds)) for name in kinds),
            )
        return unlisted

    def _unlisted(self, phrase: Phrase, name: str) -> Binding:
        naming = Naming((name,), phrase.core, Match.NAME)
        return Binding(phrase, (name,), naming=naming, in_scene=not self.discourse.listed)

    def _named(self, phrase: Phrase, frame: Frame, naming: Naming) -> Binding:
        """A name that fits several things, as "the jug" fits two jugs, is settled like a
        pronoun.
        """
        if len(naming.things) == 1:
            unsure = naming.match < Match.NAME and [w.lower for w in naming.words] in (
                [w] for w in lang.word_class("homonyms")
            )
            chances = ((naming.things[0], DOUBTFUL),) if unsure else ()
            return Binding(phrase, naming.things, DOUBTFUL if unsure else 1.0, chances, naming)
        ranked = replace(self._ranked(phrase, frame), naming=naming).among(naming.things)
        told = any(
            m.thing in naming.things
            for m in self.discourse.before(phrase)
            if m.match >= Match.SYNONYM
        )
        head = naming.words[-1].lower
        several = lang.is_plural(head) and not any(
            lang.is_plural(spoken(name)) for name in naming.things
        )
        any_one = phrase.core[0].lower in lang.word_class("indefinites")
        if several or any_one or (phrase.role in _OPTIONAL_ROLES and not told):
            return Binding(phrase)
        return ranked if told else replace(ranked, chances=()).among(naming.things)

    def _described(self, phrase: Phrase, frame: Frame) -> Binding:
        """Binds a phrase such as "the appliance", whose noun may also be a name that nothing here
        has.
        """
        binding, head = self._ranked(phrase, frame), phrase.core[-1].lower
        related, members = False, self.discourse.index.named_by(things.name_key(head))
        if binding.referent:
            likeness = (
                self._model.embed(associated_words(binding.referent)) @ self._model.embed([head])[0]
            )
            related = binding.referent in members or (
                float(likeness.max()) >= _RELATED and not members
            )
        told = any(
            m.thing == binding.referent and m.match >= Match.HEAD
            for m in self.discourse.before(phrase)
        )
        if lang.is_plural(head) and not (told and related and binding.confidence >= _SURE):
            return Binding(phrase)
        if not (related or members or phrase.relative) and binding.confidence < DOUBTFUL:
            return self._unlisted(phrase, head)
        return (
            binding if related else replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        )

    def _vague(self, phrase: Phrase, frame: Frame) -> Binding:
        binding = self._ranked(phrase, frame)
        if text_of(phrase.words).lower() in lang.word_class("anaphors") and not self._closed:
            binding = constrained(self.discourse, binding, frame, self._bound)
        picks = [
            w.lower
            for w in phrase.core
            if w.lower in space.meanings("positions")
            or space.attribute(w.lower)[0]
            or w.lower in lang.word_class("contrast")
        ]
        if names.lacks_noun(phrase.core) and picks and not self._closed:
            # Where the turn has just named a kind of which there are several, "the left one" is one
            # of them. For "the other one", the robot's last words may have named it.
            is_other = not lang.word_class("contrast").isdisjoint(picks)
            reach = is_other and phrase.turn > 0 and not self.discourse.human[phrase.turn - 1]
            named = [
                m.thing
                for m in self.discourse.before(phrase)
                if m.turn >= phrase.turn - reach and m.thing in self._several
            ]
            if named and phrase.role in _OPTIONAL_ROLES:
                return Binding(phrase)
            alike = [
                name
                for name in named
                if (things.kind_of(name) in ("in", "on")) == (phrase.role is Role.DESTINATION)
            ]
            if named:
                binding = binding.among((alike or named)[-1:])
        said = {word.lower for word in phrase.core}
        modifiers = set(content_words(phrase.core)) - lang.word_class("pro_forms", "contrast")
        if names.lacks_noun(phrase.core) and modifiers and not self._closed:
            echoed = [
                n for n in self.discourse.candidates if modifiers <= set(spoken(n).split()[:-1])
            ]
            own = spoken(binding.referent).split()
            classes = set(map(names.attribute_class, own[:-1])) - {""}
            if echoed:
                binding = binding.among(echoed)
            elif binding.confidence >= DOUBTFUL and classes & set(
                map(names.attribute_class, modifiers)
            ):
                return replace(
                    self.bind_like(phrase, frame, own[-1]), confidence=binding.confidence
                )
        mentions = [m for m in self.discourse.before(phrase) if m.match >= Match.HEAD]
        last = [m for m in mentions if m.thing == binding.referent][-1:]
        if not said.isdisjoint(lang.word_class("plurals")):
            binding = self._together(binding, mentions)
        elif not (modifiers or phrase.relative or self._closed) and len(binding.chances) > 1:
            # After "the lamp and the fan", "it" could be either.
            second, chance = binding.chances[1]
            if chance > _RIVAL and second in self._listed_with(binding.referent, mentions[-4:]):
                binding = replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        if not self._closed and is_open(self.discourse, phrase):
            binding = replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        if not (content_words(phrase.words) or mentions or self._bound or self._closed):
            # With nothing named so far, a pronoun is never more than a guess.
            binding = replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        plural = any(lang.is_plural(self.discourse.turns[m.turn][m.end - 1].lower) for m in last)
        if is_stray(binding, last, plural):
            binding = replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        return replace(binding, plural=plural, spent=self._spent(binding))

    def _ranked(self, phrase: Phrase, frame: Frame) -> Binding:
        candidates = self.discourse.candidates
        if not candidates:
            return Binding(phrase, confidence=0.0)
        chances = self._model.rank(self._cues.of(phrase, frame)).tolist()
        ranked = tuple(sorted(zip(candidates, chances, strict=False), key=lambda pair: -pair[1]))
        best, confidence = ranked[0]
        binding = Binding(
            phrase, (best,), confidence, ranked, in_scene=self.discourse.is_in_scene(best)
        )
        denials = [
            word.index for word in phrase.words if word.lower in lang.word_class("negations")
        ]
        if not denials or self._closed:
            return binding
        # "A fruit that is not an apple" rules the apple out. What "not salty" rules out is not
        # known.
        denied = {
            m.thing
            for m in self.discourse.mentions_in(phrase)
            if m.start > denials[0] and m.match >= Match.HEAD
        }
        if denied:
            return binding.among([n for n in candidates if n not in denied])
        told = any(mention.thing == best for mention in self.discourse.before(phrase))
        return binding if told else replace(binding, confidence=min(confidence, DOUBTFUL))

    def _linked(self, binding: Binding) -> Binding:
        """In "rinse the fruit and dry it", "it" stands or falls with "the fruit"."""
        same = [other for other in self._bound if other.referents == binding.referents]
        # "The blue one" is of the same kind as "the red mug", and is not that mug.
        another = names.lacks_noun(binding.phrase.core) and any(
            lang.has_content(w.lower) for w in binding.phrase.core
        )
        apart = not self._closed and (another or is_open(self.discourse, binding.phrase))
        if not same or binding.confidence < DOUBTFUL or apart:
            return binding
        plain = names.is_empty(binding.phrase.core) and not content_words(binding.phrase.words)
        confidence = max(binding.confidence, _SURE) if plain else binding.confidence
        return replace(binding, antecedent=same[-1].chain, confidence=confidence)

    def _listed_with(self, thing: str, mentions: Sequence[Mention]) -> list[str]:
        """Returns the things of the list in which a thing was last named, itself included."""
        runs: list[list[Mention]] = []
        for mention in mentions:
            last = runs[-1][-1] if runs else mention
            between = self.discourse.turns[mention.turn][last.end : mention.start]
            if runs and last.turn == mention.turn and _joins(between):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        lists = ([mention.thing for mention in run] for run in reversed(runs))
        return list(dict.fromkeys(next((found for found in lists if thing in found), [])))

    def _together(self, binding: Binding, mentions: Sequence[Mention]) -> Binding:
        """Makes "them" all things of a list, or "both" the two likeliest."""
        group = self._listed_with(binding.referent, mentions)
        pair = [name for name, chance in binding.chances[:2] if chance > 0.1]
        spoken_of = [m for m in mentions if m.thing in pair]
        singular = not any(
            lang.is_plural(self.discourse.turns[m.turn][m.end - 1].lower) for m in spoken_of
        )
        if len(group) < 2 and singular and len({m.thing for m in spoken_of}) == 2:
            group = list(dict.fromkeys(m.thing for m in spoken_of))
        if len(group) < 2:
            return binding
        return binding.chosen(
            *group, confidence=sum(c for name, c in binding.chances if name in group)
        )

    def _spent(self, binding: Binding) -> frozenset[str]:
        """After "I heated the potato", "the heated one" is the potato, and asks for no heating."""
        discourse = self.discourse
        reports = {
            m.turn
            for m in discourse.mentions
            if m.thing == binding.referent and not discourse.human[m.turn]
        }
        told = {lang.stem(word.lower) for turn in reports for word in discourse.turns[turn]}
        deeds = {action_of([word.lower]) for turn in reports for word in discourse.turns[turn]} - {
            "other"
        }
        said = {word.lower for word in binding.phrase.core}
        spent = {
            word
            for word in said
            if reports and (lang.stem(word) in told or action_of([word]) in deeds)
        }
        targets = [use.thing for use in discourse.uses if use.role is Role.TARGET]
        if targets[-1:] != [binding.referent]:
            spent |= said & lang.word_class("contrast")
        return frozenset(word for word in spent if lang.has_content(word))


def _closest_classes(name: str) -> Sequence[str]:
    entry = things.look_up(name)
    return entry.broader[:1] if entry else ()


def _joins(between: Sequence[Word]) -> bool:
    """Tells whether these words make a list of what is before and after them, as "and the old"
    does.
    """
    rest = [
        word.lower
        for word in between
        if word.lower not in lang.word_class("conjunctions", "alternatives")
    ]
    modifiers = all(
        word in lang.word_class("determiners") or names.attribute_class(word) for word in rest
    )
    return len(rest) < len(between) and modifiers
