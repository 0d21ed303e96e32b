"""Splits a turn into words, and drops a speech recogniser's tags, fillers and stutters."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rei_core.text import printable
from rei_tocc import lang

_PLAIN_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
WORD = re.compile(rf"{_PLAIN_WORD.pattern}|\S")
"""Matches one word, with any apostrophes inside it, or one punctuation mark."""

_STRAIGHT = str.maketrans("\u2018\u2019\u02bc`\u201c\u201d_", "''''\"\" ")
_SENTENCE_ENDS = frozenset(".!?")
_LONGEST_STUTTER = 4


class Token(NamedTuple):
    """A word that has no position in a turn yet. `Word` explains `glued` and `hesitant`."""

    text: str
    glued: bool
    hesitant: bool = False
    is_name: bool = False
    """Whether it is the whole name of an object, including any spaces and punctuation."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a punctuation mark, with its position in the dialogue."""

    text: str
    lower: str
    turn: int = -1
    """The number of its turn, or -1 for a word that rei itself has added."""
    index: int = -1
    sentence: int = 0
    glued: bool = False
    """Whether it follows the previous word with no space between."""
    proper: bool = False
    """Whether it is capitalised like a proper name, as in "ask Mrs Rose"."""
    hesitant: bool = False
    """Whether a filler such as "er" came just before it."""
    action: str = field(default="", compare=False)
    """On the verb of a request, the class of action that the parser has found for its clause."""

    @property
    def is_mark(self) -> bool:
        """Whether it is a punctuation mark."""
        return not self.lower[0].isalnum()

    @property
    def is_punctuated_name(self) -> bool:
        """Whether it is a name such as "mug (chipped)".

        `lower` then has only letters and digits.
        """
        return self.lower != self.text.lower() and not _PLAIN_WORD.fullmatch(self.text)


@lru_cache(maxsize=256)
def split_words(text: str, turn: int = 0, names: re.Pattern[str] | None = None) -> tuple[Word, ...]:
    """Returns the words of a turn. "Um, put the the mug [cough] down" gives "put the mug down".

    Each match of `names`, which `punctuated_names` makes, is one word.
    """
    text, tokens, glued = _normalised(text), list[Token](), False
    for place, part in enumerate(names.split(text) if names else [text]):
        if place % 2:
            tokens.append(Token(part, glued, is_name=True))
            glued = True
            continue
        part = lang.pattern("noise").sub(" ", part)
        part = lang.pattern("drawn_out").sub(r"\1", part if part.isprintable() else printable(part))
        tokens += [
            Token(m[0], part[m.start() - 1] != " " if m.start() else glued)
            for m in WORD.finditer(part)
        ]
        glued = part[-1] != " " if part else glued
    return numbered(_without_stutters(_without_fillers(tokens)), turn)


def punctuated_names(names: Iterable[str]) -> re.Pattern[str] | None:
    """Returns a pattern that matches the names with punctuation, or None if there are none.

    If a name such as "mug (chipped)" were read word by word, it would be cut at the bracket and
    mistaken for another object's name.
    """
    spellings = (_normalised(name).split() for name in names if any(map(str.isalnum, name)))
    marked = [parts for parts in spellings if not all(map(_PLAIN_WORD.fullmatch, parts))]
    longest_first = sorted((" +".join(map(re.escape, p)) for p in marked), key=len, reverse=True)
    pattern = rf"(?<![\w-])({'|'.join(longest_first)})(?!['-]?\w)"
    return re.compile(pattern, re.IGNORECASE) if marked else None


def numbered(tokens: Sequence[Token], turn: int) -> tuple[Word, ...]:
    """Turns the tokens of one turn into words, each with its index and its sentence's number."""
    titled = [text.istitle() and len(text) > 1 and "'" not in text[:2] for text, *_ in tokens]
    # Capitals mark proper names only in text that is mostly in lower case.
    mostly_lower = sum(text.islower() for text, *_ in tokens) > sum(titled)
    words, sentence, opens = [], 0, True
    for index, (text, glued, hesitant, is_name) in enumerate(tokens):
        leads = any(titled[index + 1 : index + 2]) and lang.has_content(text.lower())
        proper = mostly_lower and titled[index] and (leads or not opens) and not is_name
        lower = "".join(filter(str.isalnum, text.lower())) if is_name else text.lower()
        words.append(Word(text, lower, turn, index, sentence, glued, proper, hesitant))
        # The point in "1.5" ends no sentence.
        inner = any(g and t[0].isdigit() for t, g, *_ in tokens[index + 1 : index + 2])
        ends_sentence = text in _SENTENCE_ENDS and not inner
        sentence += ends_sentence and not opens
        opens = ends_sentence or (opens and not lower[0].isalnum())
    return tuple(words)


def added(text: str) -> list[Word]:
    """Returns words that rei puts into an instruction, such as a thing's name."""
    return [Word(part, part.lower(), glued=part in ",.") for part in text.split()]


def text_of(words: Iterable[Word]) -> str:
    """Joins words into text, with the spacing that they had in their turn."""
    text, last = "", None
    for word in words:
        follows = last is not None and (last.turn, last.index + 1) == (word.turn, word.index)
        tight = word.glued and (follows or word.text in ",.;:!?")
        text, last = text + ("" if tight or not text else " ") + word.text, word
    return text


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_STRAIGHT)


def _without_fillers(tokens: Sequence[Token]) -> list[Token]:
    kept: list[Token] = []
    after_filler = False
    for text, glued, _, is_name in tokens:
        # "Mm" after a number is a unit.
        unit = text.lower() == "mm" and bool(kept) and kept[-1][0].isdigit()
        if text.lower() in lang.word_class("fillers") and not unit:
            after_filler = True
            if kept and kept[-1][0] == ",":
                kept.pop()
        elif not (after_filler and text in ",.-\u2014\u2013"):
            kept.append(Token(text, glued and not after_filler, after_filler, is_name))
            after_filler = False
    return kept


def _without_stutters(tokens: Sequence[Token]) -> list[Token]:
    """Removes broken-off words ("b-bring") and immediate repeats ("put the put the mug")."""
    kept: list[Token] = []
    for text, glued, hesitant, is_name in tokens:
        while len(kept) > 1 and kept[-1][:2] == ("-", True) and _is_broken_off(kept[-2][0], text):
            glued = kept[-2][1]
            del kept[-2:]
        kept.append(Token(text, glued, hesitant, is_name))
        del kept[len(kept) - _repeated(kept) :]
    return kept


def _is_broken_off(part: str, word: str) -> bool:
    """Tells whether `part` is a first try at `word`, as in "b-bring" but not in "re-read"."""
    part = part.lower()
    deliberate = part in lang.word_class("prefixes", "doubled") or part.isdigit()
    return not deliberate and word.lower().startswith(part)


def _repeated(tokens: Sequence[Token]) -> int:
    """Counts the tokens at the end that only repeat those before them, with any comma between."""
    said = [token.text.lower() for token in tokens[-2 * _LONGEST_STUTTER - 1 :]]
    for length in range(1, _LONGEST_STUTTER + 1) if said.count(said[-1]) > 1 else ():
        again = said[-length:]
        deliberate = any(word.isdigit() or word in lang.table("words")["numbers"] for word in again)
        if (
            deliberate
            or not all(word[0].isalpha() for word in again)
            or again[-1] in lang.word_class("doubled")
        ):
            continue
        if said[-2 * length : -length] == again:
            # "Turn the light on on the landing" needs both.
            particle = length == 1 and again[0] in ("on", "in") and len(said) > 3
            return 0 if particle else length
        if said[-2 * length - 1 : -length] == [*again, ","] and len(" ".join(again)) > 2:
            return length + 1
    return 0
