"""The page of the ROS types, made from the .msg, .srv and .action files and their comments."""

import re
from collections.abc import Iterator

from reference_pages import ROOT, escaped, table

_FOLDER = ROOT / "src/rei_interfaces"
_KINDS = {
    "msg": ("Messages", [""]),
    "srv": ("Services", ["Request", "Response"]),
    "action": ("Actions", ["Goal", "Result", "Feedback"]),
}
_INTRODUCTION = """# Messages, services and actions

These are the types of the package `rei_interfaces`. [Architecture](../architecture.md#the-graph)
says which topic or service uses which."""


def page() -> str:
    blocks = [_INTRODUCTION]
    for suffix, (heading, part_names) in _KINDS.items():
        blocks.append(f"## {heading}")
        for path in sorted(_FOLDER.glob(f"{suffix}/*.{suffix}")):
            blocks += [f"### {path.stem}", *_definition(path.read_text("utf-8"), part_names)]
    return "\n\n".join(blocks)


def _definition(text: str, part_names: list[str]) -> Iterator[str]:
    """Yields a type's opening comment, and then a table for each part that `---` separates."""
    if opening := re.match(r"(#.*\n)+(?=\n|---)", text):
        yield _comment(opening[0].splitlines())
        text = text[opening.end() :]
    for name, part in zip(part_names, re.split(r"(?m)^---$", text), strict=True):
        if name:
            yield f"**{name}**"
        rows = list(_rows(part))
        yield table(["name", "type", "meaning"], rows) if rows else "It has no fields."


def _rows(part: str) -> Iterator[list[str]]:
    """Yields a row for each field and constant, with the comment above it or after it."""
    comments: list[str] = []
    for line in [*map(str.strip, part.splitlines()), ""]:
        if line.startswith("#"):
            comments.append(line)
            continue
        declaration, _, remark = line.partition(" #")
        if declaration:
            kind, name = declaration.split(maxsplit=1)
            yield [f"`{name.strip()}`", _linked(kind), _comment([*comments, remark])]
        elif comments:
            yield ["", "", _comment(comments)]
        comments = []


def _linked(kind: str) -> str:
    """Returns a field's type as code, with a link if it is one of rei's messages."""
    name = kind.partition("[")[0]
    return f"[`{kind}`](#{name.lower()})" if (_FOLDER / f"msg/{name}.msg").exists() else f"`{kind}`"


def _comment(lines: list[str]) -> str:
    """Joins a comment's lines. One that explains a key, as `key: ...`, stays a line of its own."""
    text = "\n".join(escaped(line.lstrip("# ")) for line in lines).strip()
    return re.sub(r"\n(\w+):", r"<br>`\1`:", text).replace("\n", " ")
