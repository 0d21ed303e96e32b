"""Sheets of episodes, on which people or other systems write the instruction for each request.

A sheet shows the dialogue and the room, but never the goal. See docs/answers.md.
"""

from rei_bench.answers.ids import sheet_id
from rei_bench.answers.matching import Answers, read_answers
from rei_bench.answers.sheet import sheets_for_people, write_sheet

__all__ = ["Answers", "read_answers", "sheet_id", "sheets_for_people", "write_sheet"]
