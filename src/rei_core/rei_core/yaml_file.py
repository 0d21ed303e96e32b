"""YAML that people write, with each mapping's line and with every value left as text.

So "no" stays a word and 007 a name, and whoever reads a value decides what it must be.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from rei_core.errors import InputError
from rei_core.files import read_text

MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_VALUES = 500_000
"""With aliases, a short file can stand for any number."""
MAX_YAML_LETTERS = 4 * MAX_YAML_BYTES
_COLON = re.compile(r"\s*:")
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


class Block(dict[str, Any]):
    """A mapping. Its keys are in lower case, with underscores for spaces and hyphens."""

    line = 1

    def __init__(self, *pairs: Any) -> None:
        super().__init__(*pairs)
        self.lines: dict[str, int] = {}

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.line)


def key_of(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


def read_yaml(path: Path) -> Any:
    # Text pasted from a page may be indented with no-break spaces.
    text = read_text(path, MAX_YAML_BYTES).replace("\u00a0", " ")
    budget, letters = MAX_YAML_VALUES, MAX_YAML_LETTERS

    def build(node: yaml.Node) -> Any:
        nonlocal budget, letters
        if (budget := budget - 1) < 0:
            raise InputError(f"{path} has over {MAX_YAML_VALUES} values, which is the limit")
        if isinstance(node, yaml.ScalarNode):
            if (letters := letters - len(node.value)) < 0:
                raise InputError(f"{path} has over {MAX_YAML_LETTERS} letters, which is the limit")
            if _NOT_TEXT.search(node.value):
                line = node.start_mark.line + 1
                raise InputError(f"{path}, line {line}: a text has a NUL or half a surrogate pair")
            return "" if not node.style and node.value in ("~", "null") else node.value.strip()
        if isinstance(node, yaml.SequenceNode):
            return [build(item) for item in node.value]
        block = Block()
        block.line = node.start_mark.line + 1
        for name, value in node.value:
            key, place = build(name), f"{path}, line {name.start_mark.line + 1}"
            if not isinstance(key, str) or key == "<<":
                raise InputError(f"{place}: a key must be a plain word")
            if (
                node.flow_style
                and not _COLON.match(text, name.end_mark.index)
                and value.value == ""
            ):
                raise InputError(
                    f"{place}: `{key}` is no `key: value`. Between braces a comma ends a value, "
                    'so quote text that has one, as in "this, then that"'
                )
            if key_of(key) in block:
                raise InputError(f"{place}: `{key}` is given twice")
            block[key_of(key)] = build(value)
            block.lines[key_of(key)] = name.start_mark.line + 1
        return block

    try:
        root = yaml.compose(text, yaml.BaseLoader)
        return build(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "a tab; YAML takes only spaces" if "'\\t'" in str(error.problem) else error.problem
        raise InputError(f"{path}, line {line}: bad YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: bad YAML: a control character") from None
    except RecursionError:
        raise InputError(f"{path}: bad YAML: it is nested too deeply") from None
