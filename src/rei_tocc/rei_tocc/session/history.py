"""Stores a conversation's turns, and works out their frames and mentions when first needed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rei_core import Progress, Scene, Speaker, Turn, type_key
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.discourse import Discourse, is_parsed
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.ground.mentions import Match, Mention, NameIndex
from rei_tocc.ground.situation import Situation
from rei_tocc.lang.verbs import is_verb
from rei_tocc.model import Model
from rei_tocc.parse.frames import Parse, read_frames
from rei_tocc.parse.language import is_foreign
from rei_tocc.parse.loops import without_loops
from rei_tocc.parse.tags import Act, Role, Tags
from rei_tocc.parse.words import Word, split_words, text_of
from rei_tocc.phrases import with_stop_apart
from rei_tocc.session.ellipsis import act_of_bare_phrase, in_usual_words, tags_as
from rei_tocc.session.order import Order, bindings_of
from rei_tocc.session.questions import spelt_out
from rei_tocc.session.spoken_questions import as_written

_REACH = 4
"""How many human turns back the session looks for the request that a follow-up is about."""
_READABLE = 0.9
"""A turn that is this likely to be a request is not taken for foreign because of rare words."""
_LONGEST_PARSED_WORD = 30


class History:
    """Holds the turns and the scene of one conversation, and makes no decisions.

    A turn is identified by its number, which is its index in `turns` and in `words`.
    """

    def __init__(
        self, model: Model, knowledge: Knowledge, scene: Scene | None, index: NameIndex
    ) -> None:
        self.knowledge, self.scene, self.index = knowledge, scene, index
        self.turns: list[Turn] = []
        self.words: list[tuple[Word, ...]] = []
        self._model = model
        self._present = {n for p in (scene.people if scene else ()) for n in p.name.lower().split()}
        self._parses: dict[tuple[int, int], Parse] = {}
        self._mentions: dict[int, list[Mention]] = {}

    def add(self, turn: Turn) -> int:
        """Cleans a turn, stores it, and returns its number.

        An answer such as "the second" is stored as the option that it picks, such as "the blue
        mug".
        """
        number, names = len(self.turns), self.index.punctuated
        is_human = turn.speaker is Speaker.HUMAN
        asked, said = is_human and self.question_before(number), as_written(turn.text)
        if is_human:
            said = without_loops(with_stop_apart(turn.text))
            said = in_usual_words(said, bool(asked), self._present)
        turn, words = replace(turn, text=said), split_words(said, number, names)
        if asked and (option := spelt_out(words, self.words[-1])):
            turn, words = replace(turn, text=option), split_words(option, number, names)
        self.words.append(words)
        self.turns.append(turn)
        return number

    def parse(self, number: int, skipped: int = 0) -> Parse:
        """Returns the frames of a turn, with its first `skipped` words treated as chat.

        A listed object's name of several words is kept in one phrase. The name of someone present
        is a person if it follows "to" or a verb. The scene's names also repair two slips of the
        network: a request with no target, and two things in one phrase.
        """
        if (number, skipped) not in self._parses:
            words = self.words[number]
            tags = self._tags(number, skipped)
            listed = [m for m in self.mentions(number) if m.thing in self.index.listed]
            names = [
                (m.start, m.end) for m in listed if m.match is Match.NAME and m.end - m.start > 1
            ]
            exact = [m for m in listed if m.match >= Match.SYNONYM]
            called = [
                w.index
                for before, w in pairwise(words)
                if w.lower in self._present
                and (before.lower in lang.word_class("towards", "for") or is_verb(before.lower))
            ]
            tags = tags.with_names_whole(names).with_role(Role.PERSON, called)
            tags = tags.with_targets([(m.start, m.end) for m in exact])
            tags = tags.with_role(Role.NONE, _joining_words(words, listed, exact))
            tags = tags.with_role(Role.NONE, _after_names(words, exact))
            self._parses[number, skipped] = read_frames(words, tags)
        return self._parses[number, skipped]

    def _tags(self, number: int, skipped: int) -> Tags:
        said = _as_parsed(self.words[number])
        if not skipped and self.turns[number].speaker is Speaker.HUMAN:
            bare = act_of_bare_phrase(said, {mention.end for mention in self.mentions(number)})
            if bare and self._invites(bare[0], number):
                return tags_as(bare[0], said, bare[1], self._model.tags)
        if not skipped:
            return self._model.tags(tuple(said))
        # The network knows "bring me the soup, please" far better than "bring you the soup, Ann".
        turned = [lang.table("words")["viewpoint"].get(word, word) for word in said]
        for place, (before, word) in enumerate(pairwise(said), start=1):
            if before == "," and word in self._present:
                turned[place] = lang.table("words")["own"]["please"]
        return self._tags_as_request(turned, skipped)

    def _tags_as_request(self, said: Sequence[str], skipped: int) -> Tags:
        """Tags words as if "could you please" stood in the place of the first so many."""
        lead = lang.table("ellipsis")["usual"]["request_lead"].split()
        tags = self._model.tags((*lead, *said[skipped:]))
        return tags.without_first(len(lead)).after_chat(skipped)

    def _invites(self, act: Act, number: int) -> bool:
        """Tells whether the dialogue so far allows a bare phrase to have this act.

        An addition needs a request before it: after "where is my brush?", "and the comb" asks where
        the comb is. An answer needs a question. A correction is always allowed.
        """
        if act is Act.ADDITION:
            before = self.human_before(number)[:1]
            asking = (Act.REQUEST, Act.REPLACEMENT, Act.CORRECTION, Act.ADDITION, Act.ANSWER)
            return any(
                self.turns[n].progress in (Progress.OPEN, Progress.OVER)
                or (is_parsed(self.words[: number + 1], n) and self.parse(n).tags.shows(*asking))
                for n in before
            )
        return act is Act.CORRECTION or bool(self.question_before(number))

    def parse_as(self, words: tuple[Word, ...], skipped: int) -> Parse:
        """Parses a reworded turn, with its first `skipped` words treated as chat."""
        tags = self._model.tags(tuple(_as_parsed(words[skipped:])))
        return read_frames(words, tags.after_chat(skipped))

    def parse_as_request(self, number: int) -> Parse:
        """Parses a turn as if a "please" came first, so that it is read as a request."""
        words = self.words[number]
        return read_frames(words, self._tags_as_request(_as_parsed(words), 0))

    def mentions(self, number: int) -> list[Mention]:
        """Returns the places where a turn names an object."""
        if number not in self._mentions:
            self._mentions[number] = self.index.find(self.words[number])
        return self._mentions[number]

    def is_foreign(self, number: int) -> bool:
        """Tells whether a turn is in a language other than English."""
        named = {place for m in self.mentions(number) for place in range(m.start, m.end)}
        readable = self.parse(number).probability(Act.REQUEST) > _READABLE
        return is_foreign(self.words[number], named, self._model, readable)

    def opens_as_order(self, number: int) -> bool:
        """Tells whether a turn starts with a verb and a listed object, as "put the radio" does."""
        said = [word.lower for word in self.words[number][:2]]
        named = any(m.start == 2 and m.thing in self.index.listed for m in self.mentions(number))
        return named and is_verb(said[0]) and said[1] in lang.word_class("articles", "owners")

    def follows_robot(self, number: int) -> bool:
        """Tells whether the turn before this one is the robot's, and has any words."""
        return bool(
            number and self.turns[number - 1].speaker is Speaker.ROBOT and self.words[number - 1]
        )

    def question_before(self, number: int) -> str:
        """Returns the text of the robot's turn before this one if it asks something, or else ""."""
        text = text_of(self.words[number - 1]) if self.follows_robot(number) else ""
        return text if lang.pattern("asking").search(text) else ""

    def human_before(self, number: int) -> list[int]:
        """Returns the numbers of the last few human turns before this one, the latest first."""
        earlier = reversed(range(number))
        return [n for n in earlier if self.turns[n].speaker is Speaker.HUMAN and self.words[n]][
            :_REACH
        ]

    def reports_done(self, start: int, end: int) -> bool:
        """Tells whether the robot has said, between two turns, that it has finished."""
        reports = (turn.text for turn in self.turns[start:end] if turn.speaker is Speaker.ROBOT)
        return any(map(lang.pattern("finished").search, reports))

    def situation(self, number: int) -> Situation | None:
        """Returns the scene with the dialogue up to this turn, or None if the scene is empty."""
        if self.scene is None or not (self.scene.objects or self.scene.people):
            return None
        return Situation(self.scene, self.index, self.turns[: number + 1], self.words[: number + 1])

    def grounder(
        self,
        number: int,
        parse: Parse,
        settled: Mapping[int, Order],
        resolved: Iterable[Binding],
        closed_world: bool,
    ) -> Grounder:
        """Returns a grounder for a turn, which knows what the dialogue has mentioned so far.

        `settled` maps each recent turn that answered a question to the order that it completed.
        `resolved` has the vague phrases of recent orders, with what they were taken to mean.
        """
        turns = self.words[: number + 1]
        # Once a question is answered, the options that it listed no longer count as mentions.
        topical = [n for n in range(number + 1) if n + 1 not in settled]
        short = (
            n for n in topical[:-1] if all(len(w.text) < _LONGEST_PARSED_WORD for w in turns[n])
        )
        discourse = Discourse(
            turns,
            [turn.speaker is Speaker.HUMAN for turn in self.turns[: number + 1]],
            (mention for n in topical for mention in self.mentions(n)),
            {n: self.parse(n) for n in short if is_parsed(turns, n)} | {number: parse},
            self.index,
            closed_world,
        )
        for turn, order in settled.items():
            for binding in bindings_of(order):
                if binding.referent and binding.role in (Role.TARGET, Role.DESTINATION):
                    discourse.recall(binding.referent, turn, binding.role)
        for binding in resolved:
            if binding.referent in discourse.candidates:
                discourse.note(binding.referent, binding.phrase, Act.REQUEST)
        for turn in range(number):
            for name in self._handled_unnamed(turn):
                discourse.recall(name, turn, Role.TARGET)
        several = {n for n in self.index.names if self.scene and len(self.scene.of_type(n)) > 1}
        return Grounder(discourse, self._model, self.knowledge, closed_world, several)

    def _handled_unnamed(self, number: int) -> Iterator[str]:
        """Yields the object types that a robot's turn lists by id but does not name in its text."""
        if self.scene and self.turns[number].objects and self.words[number]:
            handled = {
                type_key(o.type) for o in map(self.scene.get, self.turns[number].objects) if o
            }
            named = {mention.thing for mention in self.mentions(number)}
            yield from (n for n in self.index.names if type_key(n) in handled and n not in named)


def _joining_words(
    words: Sequence[Word], listed: Sequence[Mention], exact: Sequence[Mention]
) -> list[int]:
    """Returns the index of each "and" between two exact names, and inside no listed one."""
    return [
        word.index
        for word in words
        if word.lower == lang.table("words")["own"]["and"]
        and any(m.end == word.index for m in exact)
        and any(m.start == word.index + 1 for m in exact)
        and not any(m.start <= word.index < m.end for m in listed)
    ]


def _after_names(words: Sequence[Word], exact: Sequence[Mention]) -> list[int]:
    """Returns the index of each word that follows an exact name and cannot be a part of it.

    Examples are the last words of "my tea's stone" and of "one of the balls either".
    """
    following = ((words[m.end - 1], words[m.end]) for m in exact if m.end < len(words))
    return [
        word.index
        for name, word in following
        if (name.lower.endswith("'s") and word.lower in lang.word_class("after_is"))
        or word.lower in lang.word_class("any_option") - lang.word_class("determiners")
    ]


def _as_parsed(words: Iterable[Word]) -> list[str]:
    """Returns the network's input, with a plain noun in place of each name with punctuation."""
    noun = lang.table("words")["plain_noun"]
    return [noun if word.is_punctuated_name else word.lower for word in words]
