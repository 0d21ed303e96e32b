"""Labelled turns, and the marked-up text that they are written in. text/README.md has the marks."""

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
_WITH_ROLES = ("do", "not", "redo", "fix", "add", "bare", "offer")
_TOKEN = re.compile(
    r"\{(?P<act>[a-z]+) |\[(?P<role>[tdswlcpx](?=[ ~]))?(?P<vague>~)?|=(?P<referent>[^\]]*)"
    r"|(?P<sign>[{}\]<>|*_])|(?P<word>[^\W_]+(?:'[^\W_]+)*|\S)"
)


class MarkupError(ValueError):
    """A line's marks break the rules."""


@dataclass(slots=True)
class LabelledWord:
    """A word or a punctuation mark, with all that the parser should say of it."""

    text: str
    act: str = ""
    opens_clause: bool = False
    role: str = ""
    """Empty outside noun phrases, and `o` in one that has no role."""
    opens_phrase: bool = False
    vague: bool = False
    relative: bool = False
    """It is in the relative clause or the purpose that ends a noun phrase."""
    verb: bool = False
    retracted: bool = False
    gap: bool = False
    """A target is left out after this word."""
    referent: str = ""
    """It is set on the first word of a phrase, or on the word before a gap."""


@dataclass(slots=True)
class LabelledTurn:
    words: list[LabelledWord]
    human: bool = True
    phrases_known: bool = True
    """False where only the acts are labelled."""

    @property
    def text(self) -> str:
        return re.sub(r" (?=[.,!?;:])|(?<=-) | (?=-)", "", " ".join(w.text for w in self.words))


@dataclass(slots=True)
class LabelledDialogue:
    turns: list[LabelledTurn]
    things: list[str] = field(default_factory=list)


def read_turn(marked: str, human: bool = True) -> LabelledTurn:
    """Reads one marked turn, and raises `MarkupError` if it breaks a rule."""
    words: list[LabelledWord] = []
    act = role = ""
    clause = phrase = 0
    vague = relative = verb = retracted = False
    for token in _TOKEN.finditer(marked.replace("\u2019", "'")):
        sign = token["sign"]
        if token["act"]:
            _require(not (act or role), "clauses cannot nest")
            _require(token["act"] in ACTS, f"there is no act {token['act']!r}")
            act, clause = token["act"], len(words)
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
                )
            )
            verb = False
    _require(bool(words) and not (act or role or retracted), "it is empty, or a mark is left open")
    return LabelledTurn(words, human)


def read_dialogue(line: str) -> LabelledDialogue:
    """Reads a line that is either one turn, or a list of things and a dialogue."""
    things, separator, talk = line.partition(";;")
    if not separator:
        return LabelledDialogue([read_turn(line)])
    turns = []
    for turn in map(str.strip, talk.split("//")):
        _require(turn[:2] in ("H:", "R:"), "each turn starts with H: or R:")
        turns.append(read_turn(turn[2:], turn[0] == "H"))
    return LabelledDialogue(turns, [name.strip() for name in things.split(",") if name.strip()])


def phrase_spans(words: Sequence[LabelledWord]) -> list[tuple[int, int]]:
    """Returns where each noun phrase starts, and the place after its end."""
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(words):
        if word.role and not word.opens_phrase and spans and spans[-1][1] == place:
            spans[-1] = spans[-1][0], place + 1
        elif word.role:
            spans.append((place, place + 1))
    return spans


def is_held_out(text: str) -> bool:
    """Sets one text in sixteen aside for calibration and evaluation, whatever else is added."""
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
    """Names each line of the given files whose marks are wrong."""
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
