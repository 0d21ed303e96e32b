"""Binds each noun phrase of a turn to an object type, by its name or else with the ranker."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.anaphora import constrained, described_before, is_open, is_stray
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.cues import Cues
from rei_tocc.ground.discourse import Discourse
from rei_tocc.ground.focus import DOUBTFUL, nearest_or_doubtful
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.ground.lists import listed_with, together
from rei_tocc.ground.meaning import associated_words, content_words
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.ground.names import Naming
from rei_tocc.lang import space, things
from rei_tocc.lang.verbs import action_of
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import text_of

_SURE = 0.8
_RIVAL = 0.02
"""A second candidate counts as a rival if its probability is above this."""
_RELATED = 0.7
"""From this cosine similarity on, a noun can describe a type without a link in the lexicon."""
_OPTIONAL_ROLES = (Role.LANDMARK, Role.SOURCE, Role.EXCLUDED, Role.OTHER)


class Grounder:
    """Binds the noun phrases of a discourse's last turn, in the order in which they were spoken.

    In a `closed_world`, every phrase refers to something in the scene, even if it names something
    else. `several` are the types of which the scene has more than one object.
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
        self.several = several
        self._bound: list[Binding] = []
        self._left_alone: set[str] = set()

    def bind(self, phrase: Phrase, frame: Frame) -> Binding:
        """Returns a phrase's binding, and remembers it for the later phrases of the turn."""
        binding = self._bind(phrase, frame)
        if binding.probabilities and not binding.naming:
            binding = self._linked(self._without_left_alone(binding))
            # A doubtful phrase in a minor role, such as a landmark, is not worth a question. It
            # stays as it was said.
            aside = binding.role in _OPTIONAL_ROLES or (
                phrase.words and binding.role is Role.DESTINATION and self._is_placed(phrase, frame)
            )
            if aside and binding.confidence < _SURE and not binding.antecedent and not self._closed:
                binding = Binding(phrase)
            for referent in binding.referents:
                self.discourse.note(referent, phrase, frame.act)
        if _leaves_alone(frame) and phrase.role is Role.TARGET and not self._closed:
            self._left_alone.update(binding.referents)
        if frame.act is not Act.CONDITION or self._closed:
            self._bound.append(binding)
        return binding

    def bind_like(self, phrase: Phrase, frame: Frame, noun: str) -> Binding:
        """Binds a phrase with "one" as if it had this noun: "the blue one" is "the blue mug"."""
        place, one = len(phrase.core) - 1, phrase.core[-1]
        noun = lang.plural(noun) if one.lower in lang.word_class("plurals") else noun
        kept = phrase.words[: place + (one.lower not in lang.word_class("pro_forms"))]
        if len(phrase.core) == 1 and one.lower in lang.word_class("one_more") and not kept:
            article = lang.table("words")["own"]["indefinite"]
            kept = (replace(one, text=article, lower=article),)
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
        """Returns whether the clause has already given a destination before this phrase.

        In "put it on the bed, where I can reach it", the second destination only comments on the
        first.
        """
        return any(
            other.role is Role.DESTINATION and other.start < phrase.start for other in frame.phrases
        )

    def _bind(self, phrase: Phrase, frame: Frame) -> Binding:
        core, index = phrase.core, self.discourse.index
        head = core[-1].lower if core else ""
        if phrase.role is Role.PERSON or head in lang.word_class("here", "people", "quantifiers"):
            return Binding(phrase)
        if not self._closed and lang.pattern("place_of_another").match(text_of(phrase.words)):
            return Binding(phrase, confidence=0.0)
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
        # "Tool" and "fruit" are classes of object, even if the parser did not mark them as vague.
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
                probabilities=tuple((name, DOUBTFUL / len(kinds)) for name in kinds),
            )
        return unlisted

    def _unlisted(self, phrase: Phrase, name: str) -> Binding:
        """Binds a phrase to its own name, which the scene does not list."""
        naming = Naming((name,), phrase.core, Match.NAME)
        return Binding(phrase, (name,), naming=naming, in_scene=not self.discourse.listed)

    def _named(self, phrase: Phrase, frame: Frame, naming: Naming) -> Binding:
        """Binds a phrase that has a name. If several types fit the name, the ranker chooses.

        For example, "the jug" fits both a milk jug and a water jug.
        """
        if len(naming.things) == 1:
            unsure = naming.match < Match.NAME and [w.lower for w in naming.words] in (
                [w] for w in lang.word_class("homonyms")
            )
            probabilities = ((naming.things[0], DOUBTFUL),) if unsure else ()
            return Binding(
                phrase, naming.things, DOUBTFUL if unsure else 1.0, probabilities, naming
            )
        ranked = replace(self._ranked(phrase, frame), naming=naming).among(naming.things)
        mentioned = any(
            m.thing in naming.things
            for m in self.discourse.before(phrase)
            if m.match >= Match.SYNONYM
        )
        head = naming.words[-1].lower
        several = lang.is_plural(head) and not any(
            lang.is_plural(spoken(name)) for name in naming.things
        )
        any_one = phrase.core[0].lower in lang.word_class("indefinites")
        if several or any_one or (phrase.role in _OPTIONAL_ROLES and not mentioned):
            return Binding(phrase)
        return ranked if mentioned else replace(ranked, probabilities=()).among(naming.things)

    def _described(self, phrase: Phrase, frame: Frame) -> Binding:
        """Binds a phrase whose noun describes an object without naming it: "the appliance".

        The noun may also be the name of something that the scene lacks.
        """
        binding, head = self._ranked(phrase, frame), phrase.core[-1].lower
        related, members = False, self.discourse.index.named_by(things.name_key(head))
        if binding.referent:
            similarity = (
                self._model.embed(associated_words(binding.referent)) @ self._model.embed([head])[0]
            )
            related = binding.referent in members or (
                float(similarity.max()) >= _RELATED and not members
            )
        mentioned = any(
            m.thing == binding.referent and m.match >= Match.HEAD
            for m in self.discourse.before(phrase)
        )
        if lang.is_plural(head) and not (mentioned and related and binding.confidence >= _SURE):
            return Binding(phrase)
        if not (related or members or phrase.relative) and binding.confidence < DOUBTFUL:
            return self._unlisted(phrase, head)
        return (
            binding if related else replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        )

    def _vague(self, phrase: Phrase, frame: Frame) -> Binding:
        """Binds a phrase that has no informative noun, such as "it", "them" or "the blue one"."""
        binding = self._ranked(phrase, frame)
        if text_of(phrase.words).lower() in lang.word_class("anaphors") and not self._closed:
            binding = constrained(self.discourse, binding, frame, self._bound)
            if binding.referent in self.several and not self._bound:
                binding = replace(binding, hints=described_before(self.discourse, binding))
        elif (
            text_of(phrase.words).lower() in lang.word_class("demonstratives") and not self._closed
        ):
            binding = nearest_or_doubtful(self.discourse, binding)
        if names.lacks_noun(phrase.core) and not self._closed:
            if not (picked := self._among_several(binding)):
                return Binding(phrase)
            binding = picked
            if borrowed := self._with_borrowed_noun(binding, frame):
                return borrowed
            binding = self._by_modifier_in_name(binding)
        mentions = [m for m in self.discourse.before(phrase) if m.match >= Match.HEAD]
        last = [m for m in mentions if m.thing == binding.referent][-1:]
        plural = any(lang.is_plural(self.discourse.turns[m.turn][m.end - 1].lower) for m in last)
        if any(word.lower in lang.word_class("plurals") for word in phrase.core):
            binding = together(self.discourse, binding, mentions)
        if self._is_guess(binding, frame, mentions) or is_stray(binding, last, plural):
            binding = replace(binding, confidence=min(binding.confidence, DOUBTFUL))
        return replace(binding, plural=plural, identifying_words=self._identifying_words(binding))

    def _among_several(self, binding: Binding) -> Binding | None:
        """Takes "the left one" for one of several objects of a type that the turn has named.

        For "the other one", the robot's last turn may also have named the type. Returns None for a
        phrase in a minor role, which then stays as it was said.
        """
        phrase, said = binding.phrase, [word.lower for word in binding.phrase.core]
        is_other = not lang.word_class("contrast").isdisjoint(said)
        picks = any(
            word in space.meanings("positions") or space.attribute(word)[0] for word in said
        )
        reach = is_other and phrase.turn > 0 and not self.discourse.human[phrase.turn - 1]
        named = [
            m.thing
            for m in self.discourse.before(phrase)
            if m.turn >= phrase.turn - reach and m.thing in self.several
        ]
        if not (named and (picks or is_other)):
            return binding
        if phrase.role in _OPTIONAL_ROLES:
            return None
        is_place = phrase.role is Role.DESTINATION
        alike = [name for name in named if (things.kind_of(name) in ("in", "on")) == is_place]
        return binding.among((alike or named)[-1:])

    def _by_modifier_in_name(self, binding: Binding) -> Binding:
        """Takes "the milk one" for the milk jug."""
        echoed = self._named_with(_modifiers(binding.phrase))
        return binding.among(echoed) if echoed else binding

    def _with_borrowed_noun(self, binding: Binding, frame: Frame) -> Binding | None:
        """Returns a green mug for "the green one" if the ranker chose the red mug, or None."""
        modifiers, own = _modifiers(binding.phrase), spoken(binding.referent).split()
        classes = set(map(names.attribute_class, own[:-1])) - {""}
        differs = classes & set(map(names.attribute_class, modifiers))
        if not differs or binding.confidence < DOUBTFUL or self._named_with(modifiers):
            return None
        found = self.bind_like(binding.phrase, frame, own[-1])
        return replace(found, confidence=binding.confidence)

    def _named_with(self, modifiers: set[str]) -> list[str]:
        """Returns the candidates that have all of these words before their noun."""
        candidates = self.discourse.candidates if modifiers else []
        return [name for name in candidates if modifiers <= set(spoken(name).split()[:-1])]

    def _is_guess(self, binding: Binding, frame: Frame, mentions: Sequence[Mention]) -> bool:
        """Tells whether the dialogue leaves a vague phrase open, however sure the ranker is."""
        phrase = binding.phrase
        if self._closed:
            return False
        is_plural = any(word.lower in lang.word_class("plurals") for word in phrase.core)
        is_brought = (
            phrase.role is Role.TARGET
            and frame.action == "bring"
            and not content_words(phrase.words)
        )
        if is_brought and any(things.kind_of(name) in ("on", "room") for name in binding.referents):
            return True  # Nobody means the sideboard by "bring it here".
        if not (is_plural or _modifiers(phrase) or phrase.relative):
            # After "the lamp and the fan", "it" could be either.
            listed = listed_with(self.discourse, binding.referent, mentions[-4:])
            if any(p > _RIVAL and name in listed for name, p in binding.probabilities[1:2]):
                return True
        nothing_named = not (content_words(phrase.words) or mentions or self._bound)
        return nothing_named or is_open(self.discourse, phrase)

    def _ranked(self, phrase: Phrase, frame: Frame) -> Binding:
        """Binds a phrase to the candidate that the ranker finds likeliest."""
        candidates = self.discourse.candidates
        if not candidates:
            return Binding(phrase, confidence=0.0)
        probabilities = self._model.rank(self._cues.of(phrase, frame)).tolist()
        ranked = tuple(
            sorted(zip(candidates, probabilities, strict=False), key=lambda pair: -pair[1])
        )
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
        mentioned = any(mention.thing == best for mention in self.discourse.before(phrase))
        return binding if mentioned else replace(binding, confidence=min(confidence, DOUBTFUL))

    def _without_left_alone(self, binding: Binding) -> Binding:
        """Keeps "the wet one" off the coat in "leave the coat, and hang up the wet one".

        A bare "it" may still be the coat, and so may another object of the same type.
        """
        is_bare = text_of(binding.phrase.words).lower() in lang.word_class("anaphors")
        kinds = self._left_alone.difference(self.several)
        return binding if is_bare or binding.referent not in kinds else binding.without(kinds)

    def _linked(self, binding: Binding) -> Binding:
        """Links a vague phrase to an earlier phrase of the turn that has the same referent.

        In "rinse the fruit and dry it", a later correction of "the fruit" must then change "it"
        too.
        """
        same = [other for other in self._bound if other.referents == binding.referents]
        # "The blue one" has the same type as "the red mug", but is another object.
        another = names.lacks_noun(binding.phrase.core) and any(
            lang.has_content(w.lower) for w in binding.phrase.core
        )
        apart = not self._closed and (another or is_open(self.discourse, binding.phrase))
        if not same or binding.confidence < DOUBTFUL or apart:
            return binding
        plain = names.is_empty(binding.phrase.core) and not content_words(binding.phrase.words)
        confidence = max(binding.confidence, _SURE) if plain else binding.confidence
        return replace(binding, antecedent=same[-1].chain, confidence=confidence)

    def _identifying_words(self, binding: Binding) -> frozenset[str]:
        """Returns the modifiers that only identify the referent, and request nothing.

        After "I heated the potato", "the heated one" is the potato, and does not ask to heat it.
        """
        discourse = self.discourse
        reports = {
            m.turn
            for m in discourse.mentions
            if m.thing == binding.referent and not discourse.human[m.turn]
        }
        reported_stems = {
            lang.stem(word.lower) for turn in reports for word in discourse.turns[turn]
        }
        reported_actions = {
            action_of([word.lower]) for turn in reports for word in discourse.turns[turn]
        } - {"other"}
        texts = {word.lower for word in binding.phrase.core}
        identifying_words = {
            word
            for word in texts
            if reports
            and (lang.stem(word) in reported_stems or action_of([word]) in reported_actions)
        }
        targets = [use.thing for use in discourse.uses if use.role is Role.TARGET]
        if targets[-1:] != [binding.referent]:
            identifying_words |= texts & lang.word_class("contrast")
        return frozenset(word for word in identifying_words if lang.has_content(word))


def _modifiers(phrase: Phrase) -> set[str]:
    return set(content_words(phrase.core)) - lang.word_class("pro_forms", "contrast")


def _leaves_alone(frame: Frame) -> bool:
    """Tells "leave the coat" from "leave the coat on the hook"."""
    keeps = not lang.word_class("keeping").isdisjoint(word.lower for word in frame.verb[:1])
    return keeps and all(
        p.role is not Role.DESTINATION or p.relative or p.vagueness > 0.5 for p in frame.phrases
    )


def _closest_classes(name: str) -> Sequence[str]:
    entry = things.look_up(name)
    return entry.broader[:1] if entry else ()
