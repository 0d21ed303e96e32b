"""A MkDocs hook that lets the same relative links work in the repository and on the site.

The pages are written for the repository, so they link to files outside docs/, such as
`../examples/robot.py`. Each such file becomes a page of the site, and the link is pointed at it. A
link to a file that does not exist is left as it is, so that the strict build fails on it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.lexers import find_lexer_class_for_filename

_ROOT = Path(__file__).parents[2]

_IN_NAVIGATION = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "src/rei_tocc/rei_tocc/model/README.md": "model-card.md",
}

# On the site, a link to one of these sources leads to the reference that is generated from it.
_IN_REFERENCE = {
    "src/rei_core/rei_core/cli": "reference/commands.md",
    "src/rei_interfaces": "reference/interfaces.md",
    "src/rei_tocc/rei_tocc/assistant/parameters.py": "reference/parameters.md",
    "src/rei_bench/rei_bench/report/__init__.py": "reference/rei_bench.md",
    **{
        f"src/{package}/{package}/__init__.py": f"reference/{package}.md"
        for package in ("rei_core", "rei_data", "rei_lm", "rei_planner", "rei_sim", "rei_tocc")
    },
}

# Code comes first in the pattern, so that what looks like a link inside it is passed over.
_CODE_OR_LINK = re.compile(
    r'(?P<ticks>`+).+?(?P=ticks)|(?P<lead>\]\(|<img src=")(?P<target>[\w./-]+)(?=[#)"])', re.DOTALL
)
_MAX_LINES = 1000
_UNSEARCHED = "---\nsearch:\n  exclude: true\n---\n\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = list(_IN_NAVIGATION)
    for file in files.documentation_pages():
        if not file.generated_by:
            file.content_string = _relinked(file.content_string, f"docs/{file.src_uri}", linked)
    # The list grows during the loop, because these pages have links of their own.
    for path in linked:
        content = _relinked(_as_markdown(path), path, linked)
        files.append(File.generated(config, _site_path(path), content=content))
    return files


def _site_path(path: str) -> str:
    """Returns where the site has the file with this path in the repository."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    # MkDocs leaves out names that start with a dot.
    visible = re.sub(r"(^|/)\.", r"\1dot-", path)
    return (_IN_NAVIGATION | _IN_REFERENCE).get(path, f"repository/{visible}.md")


def _relinked(markdown: str, source: str, linked: list[str]) -> str:
    """Points a page's links at the site, and appends to `linked` each file that needs a page."""

    def replacement(match: re.Match[str]) -> str:
        if not match["target"]:
            return match[0]
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), match["target"]))
        if path.startswith("..") or not (_ROOT / path).exists():
            return match[0]
        if _site_path(path).startswith("repository/") and path not in linked:
            linked.append(path)
        here = posixpath.dirname(_site_path(source)) or "."
        return match["lead"] + posixpath.relpath(_site_path(path), here)

    return _CODE_OR_LINK.sub(replacement, markdown)


def _as_markdown(path: str) -> str:
    """Returns a Markdown file as it is, a folder as a list, and any other file as a listing."""
    file = _ROOT / path
    if file.suffix == ".md":
        return file.read_text("utf-8")
    body = _entries(file) if file.is_dir() else _listing(file)
    return f"{_UNSEARCHED}# `{file.name}`\n\nThis is `{path}` in the repository.\n\n{body}\n"


def _entries(folder: Path) -> str:
    """Lists a folder, with links to the text files that lie directly in it."""
    return "\n".join(
        f"- [`{entry.name}`]({folder.name}/{entry.name})"
        if entry.is_file() and b"\0" not in entry.read_bytes()
        else f"- `{entry.name}`"
        for entry in sorted(folder.glob("[!.]*"))
        if entry.name != "__pycache__"
    )


def _listing(file: Path) -> str:
    lines = file.read_text("utf-8").splitlines()
    lexer = find_lexer_class_for_filename(file.name)
    shown = "\n".join(lines[:_MAX_LINES])
    note = f"These are the first {_MAX_LINES} of its {len(lines)} lines.\n\n"
    return note * (len(lines) > _MAX_LINES) + (
        f"``````{lexer.aliases[0] if lexer else 'text'}\n{shown}\n``````"
    )
