"""Blind sheets of episodes, and the instructions that people or other systems write on them."""

from rei_bench.answers.ids import sheet_id
from rei_bench.answers.matching import Answers, read_answers
from rei_bench.answers.sheet import sheets_for_people, write_sheet

__all__ = ["Answers", "read_answers", "sheet_id", "sheets_for_people", "write_sheet"]
