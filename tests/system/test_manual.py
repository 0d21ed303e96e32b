"""Runs the manual's examples, and holds its lists of names true.

Every `sh` and `python` block is run, unless the line above it is `<!-- not run: REASON -->` or
`<!-- tested in PATH -->`. `make docs` checks the links.
"""

import ast
import html
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

import public_api
from harness import ROOT, rei, run_scripted

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}
BLOCK = re.compile(
    r"(?:^ *<!-- (?P<mark>not run: [^\n]+|tested in \S+) -->\n)?"
    r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
# A forgotten mark must fail the test, and not install, download or connect to anything.
NEVER_RUN = re.compile(
    r"^(sudo|pip|make|ros2|rosdep|rei serve|rei data fetch|\.) |https?://|ai2thor|dask_jobqueue",
    re.MULTILINE,
)


class Block(NamedTuple):
    language: str
    code: str
    mark: str | None


def blocks_in(text):
    found = BLOCK.finditer(text)
    return [Block(one["language"], textwrap.dedent(one["code"]), one["mark"]) for one in found]


def examples_in(text):
    return [block for block in blocks_in(text) if block.language in COMMANDS and not block.mark]


def test_only_unmarked_shell_and_python_blocks_are_examples():
    page = (
        "```sh\nfirst\n```\n"
        "<!-- not run: needs a robot -->\n```sh\nno\n```\n"
        "<!-- tested in tests/conftest.py -->\n```python\nno\n```\n"
        "```yaml\nno\n```\n```\nno\n```\n"
        "- In a list:\n\n    <!-- any other comment -->\n    ```python\n    second\n    ```\n"
    )
    assert [block.code for block in examples_in(page)] == ["first\n", "second\n"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The finished runs that the pages assume, on one task and with a scripted language model."""
    folder = tmp_path_factory.mktemp("runs")
    for method in ("none", "tocc", "grounded"):
        assert run_scripted(method=method, limit=1, out=str(folder / method)) == 0
        shutil.copytree(folder / method, folder / "grid" / method)
    shutil.copytree(folder / "grounded", folder / "first")
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples_in(page.read_text())], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, runs, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(runs, tmp_path / "runs")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for block in examples_in(page.read_text()):
        assert not NEVER_RUN.search(block.code), f"mark this block as not run:\n{block.code}"
        result = subprocess.run(
            [*COMMANDS[block.language], block.code],
            cwd=tmp_path,
            env={**os.environ, "PATH": path, "HF_HUB_OFFLINE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"{block.code}\n{result.stdout}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_that_are_not_run_here_are_well_formed(page):
    for block in blocks_in(page.read_text()):
        assert block.language not in ("bash", "shell", "console", "py"), "use sh or python"
        if block.language == "python":
            ast.parse(block.code)
        elif block.language == "sh":
            subprocess.run(["bash", "-n", "-c", block.code], check=True)
        if block.mark and block.mark.startswith("tested in "):
            assert (ROOT / block.mark.removeprefix("tested in ")).is_file()


def section_of_architecture(heading):
    page = (ROOT / "docs/architecture.md").read_text()
    return page.partition(f"# {heading}\n")[2].partition("\n#")[0]


def test_every_python_name_that_the_manual_teaches_is_declared_public():
    declared = set(re.findall(r"`(rei_[\w.]+)`", section_of_architecture("What is public")))
    assert declared >= set(public_api.MODULES)
    public = declared | {name.replace(":", ".") for name in public_api.offered_names()}
    taught = set()
    for page in PAGES:
        if page.name not in ("architecture.md", "CONTRIBUTING.md"):
            text = page.read_text()
            taught |= set(re.findall(r"`(rei_[a-z]+(?:\.\w+)+)[`(]", text))
            imports = re.findall(r"^from (rei_[\w.]+) import (\([^)]+\)|.+)", text, re.MULTILINE)
            for module, names in imports:
                taught |= {f"{module}.{name}" for name in re.findall(r"\w+", names)}
    assert "rei_planner.Planner" in taught
    assert {name for name in taught - public if not name.startswith("rei_interfaces.")} == set()
    for name in declared | taught:
        pkgutil.resolve_name(name)


def test_the_manual_lists_the_modules_that_packages_offer_one_another():
    section = section_of_architecture("What is offered only between rei's packages")
    listed = {
        f"** -> {package}.{module}"
        for package, modules in re.findall(r"^\| `(\w+)` \|(.*)", section, re.MULTILINE)
        for module in re.findall(r"`(.+?)`", modules)
    }
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    allowed = {line for one in linter["contracts"] for line in one.get("ignored_imports", ())}
    assert listed == {line for line in allowed if line.startswith("** -> ")}


def test_the_command_that_contributors_are_shown_works(tmp_path):
    (example,) = examples_in((ROOT / "CONTRIBUTING.md").read_text())
    (tmp_path / "my_command.py").write_text(example.code)
    (installed := tmp_path / "my_command-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: my-command\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[rei.commands]\ntypes = my_command:add_command\n")
    result = rei("types", "--prefix", "Mu", env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert (result.returncode, result.stdout) == (0, "Mug\n"), result.stderr


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_reference_has_every_field_and_comment_of_every_ros_type(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/hooks")
    page = html.unescape(pkgutil.resolve_name("reference_pages.interfaces:page")())
    sections = {text.partition("\n")[0]: text for text in page.replace("`", "").split("\n### ")}
    paths = [
        path for kind in ("msg", "srv", "action") for path in ROOT.glob(f"src/*/{kind}/*.{kind}")
    ]
    assert len(paths) == len(sections) - 1 > 0
    for path in paths:
        for line in filter(None, path.read_text().replace("`", "").splitlines()):
            wanted = line.lstrip("# ") if line.startswith("#") else line.split(maxsplit=1)[-1]
            assert line == "---" or wanted in sections[path.stem], (path.name, line)
