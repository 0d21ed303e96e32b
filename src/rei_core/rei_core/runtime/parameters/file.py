"""Reads a ROS parameter file as rcl does, and keeps the line numbers for error messages.

Unlike rcl, it accepts an empty block, an empty list and YAML aliases.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import yaml

from rei_core.errors import InputError
from rei_core.files.reading import read_text
from rei_core.files.yaml_file import MAX_YAML_BYTES, compose
from rei_core.text.spelling import is_misspelling

_PARAMETERS = "ros__parameters"
_MAX_NAME_LENGTH = 1000
_TRUTH = {
    form: truth
    for truth, words in ((True, "y yes true on"), (False, "n no false off"))
    for word in words.split()
    for form in (word, word.title(), word.upper())
}
_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


@dataclass(frozen=True)
class Entry:
    """One parameter in a file. The keys of nested mappings are joined by dots."""

    key: str
    value: object
    """The value, or None if nothing follows the key. A list's items stay strings."""
    line: int


@dataclass(frozen=True)
class NodeBlock:
    """The parameters that a file gives under one node name, which may have wildcards."""

    name: str
    """The node name as it was typed, with nested keys joined by slashes."""
    line: int
    entries: list[Entry] = field(default_factory=list)

    @property
    def parts(self) -> list[str]:
        """The parts of the name between its slashes."""
        return [part for part in self.name.split("/") if part] or [""]

    @property
    def is_shared(self) -> bool:
        """Whether the name ends in a wildcard, so that it matches other programs' nodes too."""
        return self.parts[-1] in _WILDCARDS

    def matches(self, full_name: str) -> bool:
        """Returns whether the block applies to a node with a full name such as /lab/ada/tocc."""
        # Repeated ** parts mean the same as one, and would take far longer to match.
        parts = [b for a, b in pairwise(["", *self.parts]) if not a == b == "**"]
        pattern = "".join(_WILDCARDS.get(part, f"/{re.escape(part)}") for part in parts)
        return re.fullmatch(pattern, full_name) is not None


def read_blocks(file: Path) -> list[NodeBlock]:
    """Returns the blocks in the order in which rcl applies them, so that a later one wins."""
    blocks: dict[str, NodeBlock] = {}
    text = read_text(file, MAX_YAML_BYTES)
    try:
        documents = compose(text)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        if "\N{NO-BREAK SPACE}" in text:
            cause += ". The file has a no-break space, which YAML does not take for a space"
        raise InputError(f"{file}{line}: bad YAML: {cause}") from None
    for document in documents:
        for block in _blocks(document, "", file):
            first = blocks.setdefault(block.name, NodeBlock(block.name, block.line))
            first.entries.extend(block.entries)
    return list(blocks.values())


def _blocks(node: yaml.Node, name: str, file: Path) -> Iterator[NodeBlock]:
    if _is_empty(node):
        return
    if not isinstance(node, yaml.MappingNode):
        raise InputError(
            f"{file}:{_line(node)}: the file must have a block for each node, "
            f"with its values under {_PARAMETERS}"
        )
    for key, value in node.value:
        word, place = _key(key, name, file), f"{file}:{_line(key)}"
        if word == _PARAMETERS:
            if not name:
                raise InputError(f"{place}: {_PARAMETERS} must be indented under a node's name")
            if not (isinstance(value, yaml.MappingNode) or _is_empty(value)):
                raise InputError(f"{place}: {_PARAMETERS} must hold lines of 'name: value'")
            # The mapping starts on the line after the node's name.
            yield NodeBlock(name, max(_line(node) - 1, 1), list(_entries(value, "", file)))
        elif is_misspelling(word, _PARAMETERS):
            raise InputError(f"{place}: {word!r} must be {_PARAMETERS}, with two underscores")
        elif isinstance(value, yaml.MappingNode) or _is_empty(value):
            yield from _blocks(value, f"{name.rstrip('/')}/{word}" if name else word, file)
        else:
            where = f"in the block of {name}" if name else "in the block of a node"
            raise InputError(f"{place}: {word!r} must be indented under {_PARAMETERS}, {where}")


def _entries(node: yaml.Node, prefix: str, file: Path) -> Iterator[Entry]:
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        name = prefix + _key(key, prefix, file)
        if isinstance(value, yaml.MappingNode) and value.value:
            yield from _entries(value, f"{name}.", file)
        else:
            yield Entry(name, _value(value), _line(key))


def _key(node: yaml.Node, prefix: str, file: Path) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{file}:{_line(node)}: a key must be a plain word")
    if len(prefix) + len(node.value) > _MAX_NAME_LENGTH:
        raise InputError(f"{file}:{_line(node)}: a name has over {_MAX_NAME_LENGTH} characters")
    return str(node.value)


def _value(node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [one.value if isinstance(one, yaml.ScalarNode) else ... for one in node.value]
    if not isinstance(node, yaml.ScalarNode) or _is_empty(node):
        return None
    text: str = node.value
    if node.style:
        return text
    if text in _TRUTH:
        return _TRUTH[text]
    for parse in (_integer, _float):
        try:
            return parse(text)
        except ValueError:
            continue
    return text


def _integer(text: str) -> int:
    """Parses an integer. As in C, a leading 0 makes it octal."""
    return int(text, 8 if re.fullmatch(r"[+-]?0\d+", text) else 0)


def _float(text: str) -> float:
    return float(re.sub(r"(?i)\.(?=inf$|nan$)", "", text))


def _is_empty(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1
