"""The command `rei sheet`, which writes episodes out for people or other systems to answer."""

import os
import shlex
from collections import Counter
from dataclasses import fields
from pathlib import Path

from rei_bench.answers import sheets_for_people, write_sheet
from rei_bench.run.options import EvalOptions
from rei_core import InputError
from rei_core.cli import Parser, as_texts, print_notice, say
from rei_data import STARTER, load_dataset

_DRAW = ("dataset", "conditions", "limit")
"""With the seed, these options draw the same episodes as they do in `rei eval`."""


def add_sheet(parser: Parser) -> None:
    """Adds `rei sheet` to the command line."""
    text = "Write a blind sheet of episodes, for people or another system to answer."
    add = parser.command("sheet", _sheet, text).add_argument
    for one in fields(EvalOptions):
        if one.name in _DRAW:
            add(f"--{one.name}", metavar=one.metadata["metavar"], help=one.metadata["help"])
    add("--seed", metavar="N", help="The seed of that draw.")
    add("--out", required=True, type=Path, metavar="FILE", help="A new .csv or .jsonl file.")
    add(
        "--split",
        action="store_true",
        help="Write FILE-1, FILE-2 and so on, one for each person, none with a task twice.",
    )


def _sheet(out: Path, split: bool, **draw: object) -> int:
    options = EvalOptions.from_text(as_texts(draw))
    episodes = options.episodes_of(load_dataset(options.dataset or STARTER))
    sheets = {out: episodes}
    if split:
        parts = enumerate(sheets_for_people(episodes), start=1)
        sheets = {out.parent / f"{out.stem}-{number}{out.suffix}": part for number, part in parts}
    for path in sheets:
        if os.path.lexists(path.expanduser()):
            raise InputError(f"{path} exists already, and rei never overwrites anything")
    for path, part in sheets.items():
        write_sheet(part, path)
        say(f"wrote {len(part)} episode{'s' * (len(part) != 1)} to {path}")
    if not split and (times := max(Counter(one.task.id for one in episodes).values())) > 1:
        print_notice(
            f"warning: the sheet tells each task {times} times, and a clear telling gives a vague "
            "one away. The vaguest come first. For people, add --split or name one condition."
        )
    data = ["--dataset", options.dataset] if options.dataset else []
    answers = "FOLDER" if split else str(out.expanduser())
    command = shlex.join(["rei", "eval", *data, "--method", "answers", "--answers", answers])
    say(f"Once the column instruction is filled in: {command}")
    return 0
