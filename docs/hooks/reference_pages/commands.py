"""The page of the `rei` command, made from what each command prints for `--help`."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from unittest import mock

from rei_core.cli import main

_INTRODUCTION = """# Commands

This page shows what each command prints for `--help`. The options of `rei eval` are also the
arguments of `eval.launch.py`, and those of `rei serve`, except `--record`, are the arguments of
`assistant.launch.py`. There, `--second-opinion URL` is written `second_opinion:=URL`."""


def page() -> str:
    return "\n\n".join([_INTRODUCTION, *_sections([])])


def _sections(words: list[str]) -> Iterator[str]:
    """Yields the section of a command, and then those of the subcommands that its help lists."""
    text = _help(words)
    yield f"{'#' * max(2, len(words) + 1)} {' '.join(['rei', *words])}\n\n```text\n{text}```"
    for name in re.findall(r"^    (\w+)", text.partition("\n  COMMAND\n")[2], re.MULTILINE):
        yield from _sections([*words, name])


def _help(words: list[str]) -> str:
    printed = io.StringIO()
    with mock.patch.dict(os.environ, COLUMNS="96"), redirect_stdout(printed), suppress(SystemExit):
        main([*words, "--help"])
    if not printed.getvalue():
        raise RuntimeError(f"rei {' '.join(words)} --help printed nothing")
    return printed.getvalue()
