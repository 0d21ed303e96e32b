"""The lines that a model may write, both as a grammar that constrains it and as a parser."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rei_core import BadAnswerError, NoAnswerError, SceneObject, spoken, type_key
from rei_lm import literal, one_of

_SLOT = re.compile(r"\{(\w+)\}")
_NUMBERED = re.compile(r"^\W*(?:[Ss]tep )?(\d{1,3})[.):]\s*(.+?)[\s.]*$", re.MULTILINE)
_EMPHASIS = re.compile(r"[*`]")


class ParsedLine(NamedTuple):
    """One line of a model's answer."""

    verb: str
    """The key of the template that the line fits."""
    things: tuple[str, ...]
    """The object type in each of the template's slots."""
    text: str
    """The line in lower case, with single spaces."""


class LineFormats:
    """The forms that a line may take, given the objects that may be named.

    Args:
        templates: Maps each template to a key, which a parsed line has as its `verb`. A slot names
            a flag of `SceneObject`, so "open the {openable}" fits any object that can be opened.
        things: The objects that may fill the slots.
        spell: Gives the grammar's spelling of an object type.
    """

    def __init__(
        self,
        templates: Mapping[str, str],
        things: Sequence[SceneObject],
        spell: Callable[[str], str] = spoken,
    ) -> None:
        self._spell = spell
        flags = {flag for template in templates for flag in _SLOT.findall(template)}
        self._types = {
            flag: {type_key(thing.type): thing.type for thing in things if getattr(thing, flag)}
            for flag in sorted(flags)
        }
        self._templates = templates

    def rules(self, name: str) -> dict[str, str]:
        """Returns grammar rules, of which the one called `name` matches any one line."""
        rules = {f: one_of(map(self._spell, t.values())) for f, t in self._types.items() if t}
        formats = [
            " ".join(part if n % 2 else literal(part) for n, part in enumerate(parts) if part)
            for parts in map(_SLOT.split, self._templates)
            if all(flag in rules for flag in parts[1::2])
        ]
        if not formats:
            raise NoAnswerError("nothing in the room can be acted on")
        return {name: " | ".join(formats), **rules}

    def read(self, text: str) -> ParsedLine:
        """Parses one line, and raises `BadAnswerError` if it fits no template."""
        line, fault = " ".join(text.lower().split()), "is not in any of the forms allowed"
        for template, verb in self._templates.items():
            parts = _SLOT.split(template)
            if match := re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), line):
                pairs = list(zip(parts[1::2], match.groups(), strict=True))
                unfit = [(f, name) for f, name in pairs if type_key(name) not in self._types[f]]
                if not unfit:
                    return ParsedLine(
                        verb, tuple(self._types[f][type_key(n)] for f, n in pairs), line
                    )
                fault = f"names no {unfit[0][0]} thing that is here"
        raise BadAnswerError(f"{line[:80]!r} {fault}")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Returns the number and the text of each numbered line in an answer.

    Any other text around the list is ignored, and so is Markdown emphasis.
    """
    lines = [(int(number), line) for number, line in _NUMBERED.findall(_EMPHASIS.sub("", text))]
    if not lines:
        raise BadAnswerError("the answer has no numbered line")
    return lines


def list_rules(item: Callable[[int], str], longest: int) -> dict[str, str]:
    """Returns grammar rules, of which `line1` matches a numbered list of up to `longest` lines.

    `item` gives the grammar expression of a line from its number.
    """
    return {
        f"line{n}": f'"{n}. " {item(n)}' + (f' ("\\n" line{n + 1})?' if n < longest else "")
        for n in range(1, longest + 1)
    }
