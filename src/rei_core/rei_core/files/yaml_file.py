"""Reads hand-written YAML, keeping line numbers and leaving every value as text.

So `no` does not become a boolean, nor `007` a number. The caller decides each value's type.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from rei_core.errors import InputError
from rei_core.files.reading import read_text

MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_VALUES = 500_000
"""The limit on values once aliases are expanded. With aliases, a short file can hold billions."""
_MAX_LETTERS = 4 * MAX_YAML_BYTES
_MAX_DEPTH = 50
_COLON = re.compile(r"\s*:")
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


class Block(dict[str, Any]):
    """A YAML mapping that knows its line numbers. Its keys are normalised by `normalize_key`."""

    line = 1
    """The line on which the mapping starts, counted from 1."""

    def __init__(self, *pairs: Any) -> None:
        super().__init__(*pairs)
        self.lines: dict[str, int] = {}

    def line_of(self, key: str) -> int:
        """Returns the line of a key, or that of the mapping if it lacks the key."""
        return self.lines.get(key, self.line)


def normalize_key(text: str) -> str:
    """Returns a key in lower case, with underscores for spaces and hyphens."""
    return "_".join(text.lower().replace("-", " ").split())


def compose(text: str) -> list[yaml.Node]:
    """Returns the node tree of each YAML document in the text.

    The trees' size and depth are limited, so they are safe to walk even with aliases expanded.

    Raises:
        yaml.MarkedYAMLError: The text is invalid or too large. The error has a `problem_mark`.
    """
    try:
        loader = yaml.SafeLoader(text)
    except yaml.reader.ReaderError as error:
        mark = yaml.Mark("", error.position, text.count("\n", 0, error.position), 0, None, 0)
        raise _fault("a control character", mark) from None
    roots: list[Any] = []
    try:
        while loader.check_node():
            roots.append(loader.get_node())
    except RecursionError:
        raise _fault("it is nested too deeply", loader.get_mark()) from None
    except (ValueError, OverflowError):
        raise _fault("a number or an escape is out of range", loader.get_mark()) from None
    _check_size(roots)
    return roots


def _check_size(roots: list[yaml.Node]) -> None:
    waiting, values, letters = [(root, 0) for root in roots], len(roots), 0
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, yaml.ScalarNode):
            letters += len(node.value)
            if _NOT_TEXT.search(node.value):
                raise _fault("a text has a NUL or half a surrogate pair", node.start_mark)
        else:
            is_list = isinstance(node, yaml.SequenceNode)
            children = node.value if is_list else [one for pair in node.value for one in pair]
            waiting += [(child, depth + 1) for child in children]
            values += len(children)
        if depth > _MAX_DEPTH:
            raise _fault("it is nested without end, or too deeply", node.start_mark)
        if values > MAX_YAML_VALUES or letters > _MAX_LETTERS:
            what = (
                f"{_MAX_LETTERS} letters" if letters > _MAX_LETTERS else f"{MAX_YAML_VALUES} values"
            )
            raise _fault(f"it has over {what}, which is the limit", node.start_mark)


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def read_yaml(path: Path) -> Any:
    """Returns the content of a YAML file as nested `Block`s, lists and strings.

    A null becomes an empty string, and a file with no document gives None.

    Raises:
        InputError: The file cannot be read, is not valid YAML, is too large, repeats a key, or has
            more than one document. The message names the file, and the line where there is one.
    """
    # Text pasted from a web page may be indented with no-break spaces.
    text = read_text(path, MAX_YAML_BYTES).replace("\u00a0", " ")

    def build(node: yaml.Node) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return "" if not node.style and node.value in ("~", "null") else node.value.strip()
        if isinstance(node, yaml.SequenceNode):
            return [build(item) for item in node.value]
        block = Block()
        block.line = node.start_mark.line + 1
        for name, value in node.value:
            key, place = build(name), f"{path}, line {name.start_mark.line + 1}"
            if not isinstance(key, str) or key == "<<":
                raise InputError(f"{place}: a key must be a plain word")
            if value.value == "" and not _COLON.match(text, name.end_mark.index):
                raise InputError(
                    f"{place}: `{key}` is no `key: value`. Between braces a comma ends a value, "
                    'so quote text that has one, as in "this, then that"'
                )
            if normalize_key(key) in block:
                raise InputError(f"{place}: `{key}` is given twice")
            block[normalize_key(key)] = build(value)
            block.lines[normalize_key(key)] = name.start_mark.line + 1
        return block

    try:
        roots = compose(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "a tab; YAML takes only spaces" if "'\\t'" in str(error.problem) else error.problem
        raise InputError(f"{path}, line {line}: bad YAML: {cause}") from None
    if len(roots) > 1:
        line = roots[1].start_mark.line + 1
        raise InputError(f"{path}, line {line}: bad YAML: a second document starts after `---`")
    return build(roots[0]) if roots else None
