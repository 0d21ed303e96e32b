"""The lines that a model may write, as a grammar that holds it to them and as their parser."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from rei_core import BadAnswerError, NoAnswerError, SceneObject, spoken, type_key
from rei_lm import literal, one_of

_SLOT = re.compile(r"\{(\w+)\}")
_NUMBERED = re.compile(r"^\W*(?:[Ss]tep )?(\d{1,3})[.):]\s*(.+?)[\s.]*$", re.MULTILINE)
_EMPHASIS = re.compile(r"[*`]")


class Phrase(NamedTuple):
    verb: str
    things: tuple[str, ...]
    """Their types."""
    text: str


class Forms:
    """`templates` gives each form's verb. `{openable}` in one stands for a thing with that flag."""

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
        """Grammar rules, of which the one called `name` is any one line."""
        rules = {f: one_of(map(self._spell, t.values())) for f, t in self._types.items() if t}
        forms = [
            " ".join(part if n % 2 else literal(part) for n, part in enumerate(parts) if part)
            for parts in map(_SLOT.split, self._templates)
            if all(flag in rules for flag in parts[1::2])
        ]
        if not forms:
            raise NoAnswerError("nothing in the room can be acted on")
        return {name: " | ".join(forms), **rules}

    def read(self, text: str) -> Phrase:
        line, fault = " ".join(text.lower().split()), "is not in any of the forms allowed"
        for template, verb in self._templates.items():
            parts = _SLOT.split(template)
            if match := re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), line):
                pairs = list(zip(parts[1::2], match.groups(), strict=True))
                unfit = [(f, name) for f, name in pairs if type_key(name) not in self._types[f]]
                if not unfit:
                    return Phrase(verb, tuple(self._types[f][type_key(n)] for f, n in pairs), line)
                fault = f"names no {unfit[0][0]} thing that is here"
        raise BadAnswerError(f"{line[:80]!r} {fault}")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Whatever else a model says around its list is passed over, and so is Markdown emphasis."""
    lines = [(int(number), line) for number, line in _NUMBERED.findall(_EMPHASIS.sub("", text))]
    if not lines:
        raise BadAnswerError("the answer has no numbered line")
    return lines


def list_rules(item: Callable[[int], str], longest: int) -> dict[str, str]:
    """Grammar rules, of which `line1` is a numbered list. `item` gives each line's expression."""
    return {
        f"line{n}": f'"{n}. " {item(n)}' + (f' ("\\n" line{n + 1})?' if n < longest else "")
        for n in range(1, longest + 1)
    }
