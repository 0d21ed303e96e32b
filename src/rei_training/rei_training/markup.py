"""Defines labelled turns, and parses the markup that they are written in.

An example is `{do *Open [t the window]}.`, which is a request with its verb and its target.
text/README.md explains all the marks.
"""

import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

TEXT = Path(__file__).parent / "text"
ACTS = (
    "do",
    "not",
    "if",
    "redo",
    "fix",
    "add",
    "bare",
    "stop",
    "help",
    "yes",
    "no",
    "ask",
    "offer",
)
ACTIONS = (
    *("put", "bring", "pick_up", "go", "find", "open", "close", "switch_on", "switch_off"),
    *("clean", "heat", "cool", "cut", "discard", "other", "keep"),
)
UNKNOWN_ACTION = "?"
"""Takes the place of a class of action that may no longer hold, since a noun has been swapped."""
_WITH_ACTIONS = ("do", "not", "redo", "offer")
_WITH_ROLES = ("do", "not", "redo", "fix", "add", "bare", "offer")
_TOKEN = re.compile(
    r"\{(?P<act>[a-z]+)(?::(?P<action>[a-z_]+))? "
    r"|\[(?P<role>[tdswlcpx](?=[ ~]))?(?P<vague>~)?|=(?P<referent>[^\]]*)"
    r"|(?P<sign>[{}\]<>|*_])|(?P<word>[^\W_]+(?:'[^\W_]+)*|\S)"
)


class MarkupError(ValueError):
    """A line breaks the rules of the markup."""


@dataclass(slots=True)
class LabelledWord:
    """A word or a punctuation mark, with the tags that the parser should give it."""

    text: str
    act: str = ""
    opens_clause: bool = False
    role: str = ""
    """The noun phrase's role. It is empty outside phrases, and `o` in a phrase with no role."""
    opens_phrase: bool = False
    vague: bool = False
    relative: bool = False
    """True in the relative clause or the purpose that ends a noun phrase."""
    verb: bool = False
    retracted: bool = False
    gap: bool = False
    """True if a target is left unsaid after this word."""
    referent: str = ""
    """What a phrase refers to. It is set on its first word, or on the word before a gap."""
    action: str = ""
    """On a verb, the class that the markup gives to its clause, or `UNKNOWN_ACTION`."""


@dataclass(slots=True)
class LabelledTurn:
    """The labelled words of one turn, spoken by a person or else by the robot."""

    words: list[LabelledWord]
    human: bool = True
    phrases_known: bool = True
    """False if only the acts are labelled, and not the noun phrases."""

    @property
    def text(self) -> str:
        """The turn as plain text."""
        return re.sub(r" (?=[.,!?;:])|(?<=-) | (?=-)", "", " ".join(w.text for w in self.words))


@dataclass(slots=True)
class LabelledDialogue:
    """Labelled turns, with the names of the objects in their scene."""

    turns: list[LabelledTurn]
    things: list[str] = field(default_factory=list)


def read_turn(marked: str, human: bool = True) -> LabelledTurn:
    """Reads one marked turn, and raises `MarkupError` if it breaks a rule."""
    words: list[LabelledWord] = []
    act = action = role = ""
    clause = phrase = 0
    vague = relative = verb = retracted = False
    for token in _TOKEN.finditer(marked.replace("\u2019", "'")):
        sign = token["sign"]
        if token["act"]:
            _require(not (act or role), "clauses cannot nest")
            _require(token["act"] in ACTS, f"there is no act {token['act']!r}")
            act, action, clause = token["act"], token["action"] or "", len(words)
            _require(action in ("", *ACTIONS), f"there is no action {action!r}")
            _require(act in _WITH_ACTIONS or not action, f"{act} cannot have an action")
        elif token[0].startswith("["):
            _require(not (role or retracted), "a phrase cannot be inside another, or inside < >")
            _require(
                bool(token["role"]) or act not in _WITH_ROLES, f"a phrase in {act} needs a role"
            )
            role = token["role"] if act in _WITH_ROLES else "o"
            phrase, vague, relative = len(words), bool(token["vague"]), False
        elif token["referent"] is not None:
            _require(bool(role and words), "= belongs at the end of a phrase")
            words[min(phrase, len(words) - 1)].referent = token["referent"].strip()
        elif sign == "}":
            _require(bool(act) and clause < len(words), "} closes no clause")
            _require(not (role or retracted), "a [ or < is open at the end of a clause")
            act = ""
        elif sign == "]":
            _require(bool(role and words) and (phrase < len(words) or words[-1].gap), "stray ]")
            role, vague, relative = "", False, False
        elif sign in ("<", ">"):
            _require(retracted == (sign == ">"), "< and > must come in pairs")
            retracted = sign == "<"
        elif sign == "|":
            _require(bool(role), "| belongs inside a phrase")
            relative = True
        elif sign == "_":
            _require(bool(role) and clause < len(words), "_ belongs in a phrase after the verb")
            words[-1].gap = True
        elif sign == "*":
            verb = True
        else:
            _require(sign is None, "{ must be followed by an act and a space")
            opens_clause = bool(act) and clause == len(words)
            opens_phrase = bool(role) and phrase == len(words)
            words.append(
                LabelledWord(
                    token["word"],
                    act,
                    opens_clause,
                    role,
                    opens_phrase,
                    vague,
                    relative,
                    verb,
                    retracted,
                    action=action if verb and act else "",
                )
            )
            verb = False
    _require(bool(words) and not (act or role or retracted), "it is empty, or a mark is left open")
    return LabelledTurn(words, human)


def read_dialogue(line: str) -> LabelledDialogue:
    """Reads a line that is either one turn, or a list of things and a dialogue."""
    things, separator, turns_text = line.partition(";;")
    if not separator:
        return LabelledDialogue([read_turn(line)])
    turns = []
    for turn in map(str.strip, turns_text.split("//")):
        _require(turn[:2] in ("H:", "R:"), "each turn starts with H: or R:")
        turns.append(read_turn(turn[2:], turn[0] == "H"))
    return LabelledDialogue(turns, [name.strip() for name in things.split(",") if name.strip()])


def phrase_spans(words: Sequence[LabelledWord]) -> list[tuple[int, int]]:
    """Returns for each noun phrase the index of its first word and the index after its last."""
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(words):
        if word.role and not word.opens_phrase and spans and spans[-1][1] == place:
            spans[-1] = spans[-1][0], place + 1
        elif word.role:
            spans.append((place, place + 1))
    return spans


def clause_spans(words: Sequence[LabelledWord]) -> list[tuple[int, int]]:
    """Returns the start and end index of each clause that may name a class of action."""
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(words):
        if word.act not in _WITH_ACTIONS:
            continue
        continues = not word.opens_clause and spans and spans[-1][1] == place
        spans.append((spans.pop()[0] if continues else place, place + 1))
    return spans


def is_held_out(text: str) -> bool:
    """Returns whether a text is held out for calibration and evaluation, as one in sixteen is.

    It depends only on the text's letters, so adding data never moves a text to the other part.
    """
    return zlib.crc32("".join(filter(str.isalpha, text.lower())).encode()) % 16 == 0


def content_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yields each line that is neither blank nor a comment, with its number."""
    for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
        if line.strip() and not line.startswith("#"):
            yield number, line.strip()


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise MarkupError(message)


def main() -> int:
    """Checks the markup of the files given as arguments, and prints each line that is wrong."""
    good = bad = 0
    for path in map(Path, sys.argv[1:]):
        for number, line in content_lines(path):
            try:
                read_dialogue(line)
                good += 1
            except MarkupError as error:
                bad += 1
                print(f"{path}:{number}: {error}: {line}")
    print(f"{good} lines are good and {bad} are not")
    return int(bad > 0)


if __name__ == "__main__":
    sys.exit(main())
