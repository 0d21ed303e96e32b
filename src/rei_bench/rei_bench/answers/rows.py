"""Reads the rows of a filled sheet, as spreadsheets save it or as programs write it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rei_bench.answers.cells import from_cell, one_line
from rei_core import InputError
from rei_core.files import MAX_FILE_BYTES, read_text

_NEEDED = ("id", "instruction")
_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_JSON_START = re.compile(r"\s*\[?\s*\{")


class AnswerRow(NamedTuple):
    """One row of a sheet. `place` is its file and line, for error messages."""

    place: str
    id: str
    instruction: str


def read_rows(path: Path) -> Iterator[AnswerRow]:
    """Yields the rows of a file, or of every sheet in a folder."""
    for file in _files_in(path) if path.is_dir() else [path]:
        if file.suffix.lower() in _WORKBOOKS:
            raise InputError(f"{file} is a workbook; save it as CSV UTF-8")
        text = read_text(file)
        if not text.strip():
            raise InputError(f"{file} is empty")
        is_json = _JSON_START.match(text) or file.suffix.lower() in (".jsonl", ".json")
        yield from _json_rows(file) if is_json else _table_rows(file, text)


def _files_in(folder: Path) -> list[Path]:
    """Returns the sheets, and each workbook without a CSV copy, which the caller refuses."""
    try:
        # Spreadsheets keep such lock files beside a sheet that is open.
        files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    sheets = [path for path in files if path.suffix.lower() in _SUFFIXES]
    saved = {path.stem for path in sheets}
    books = [p for p in files if p.suffix.lower() in _WORKBOOKS and p.stem not in saved]
    if not (sheets or books):
        raise InputError(f"{folder} holds no file that ends in {', '.join(_SUFFIXES)}")
    return books + sheets


def _json_rows(path: Path) -> Iterator[AnswerRow]:
    # This import is late, since `ros2 launch` may use a Python that lacks msgspec.
    from rei_data.formats import read_records

    for line, value in read_records(path):
        if isinstance(value, list):
            for number, record in enumerate(value, start=1):
                yield _json_row(f"{path}, line {line}, item {number}", record)
        else:
            yield _json_row(f"{path}, line {line}", value)


def _json_row(place: str, record: Any) -> AnswerRow:
    if not isinstance(record, dict):
        raise InputError(f"{place}: an answer must be an object with id and instruction")
    positions, values = _positions(place, list(map(_name, record))), list(record.values())
    texts = ["" if values[position] is None else values[position] for position in positions]
    for name, text in zip(_NEEDED, texts, strict=True):
        if not isinstance(text, str):
            raise InputError(f"{place}: {name} must be a string")
    return AnswerRow(place, *map(one_line, texts))


def _table_rows(path: Path, text: str) -> Iterator[AnswerRow]:
    csv.field_size_limit(MAX_FILE_BYTES)  # A long dialogue exceeds the default limit.
    header: list[str] = []
    for place, cells in _records(path, text, _delimiter(path, text)):
        # Sheets that were joined into one file repeat the header.
        if _is_header(cells):
            header, positions = cells, _positions(place, list(map(_name, cells)))
        elif header and any(map(one_line, cells)):
            if any(map(one_line, cells[len(header) :])):
                raise InputError(
                    f"{place}: the row has {len(cells)} cells and the header {len(header)}; "
                    "put a cell that has the separator in it between double quotes"
                )
            cells += [""] * (len(header) - len(cells))
            yield AnswerRow(place, *(from_cell(one_line(cells[at])) for at in positions))


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each row with its line and its row number, which differ if a cell spans lines."""
    reader = _reader(text, delimiter, strict=True)
    row, place = 1, f"{path}, line 1"
    try:
        for cells in reader:
            yield place, cells
            line, row = reader.line_num + 1, row + 1
            place = f"{path}, line {line}" + f" (row {row})" * (row != line)
    except csv.Error:
        raise InputError(
            f"{place}: a cell that starts with a double quote must end with one, "
            "and any within it must be doubled"
        ) from None


def _reader(text: str, delimiter: str, strict: bool = False) -> Any:
    lines = (line.lstrip("\ufeff") for line in io.StringIO(text, newline=""))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(path: Path, text: str) -> str:
    """Returns the separator with which the file has a header, perhaps below a title."""
    for delimiter in _DELIMITERS:
        if any(map(_is_header, islice(_reader(text, delimiter), _HEADER_WITHIN_ROWS))):
            return delimiter
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8")
    first = one_line(text.lstrip().partition("\n")[0])
    raise InputError(
        f"{path} has no header with the columns id and instruction; it starts with {first[:80]!r}"
    )


def _is_header(cells: Sequence[str]) -> bool:
    return {*_NEEDED} <= {*map(_name, cells)}


def _name(cell: str) -> str:
    return cell.strip().lower()


def _positions(place: str, names: list[str]) -> list[int]:
    for name in _NEEDED:
        if (count := names.count(name)) != 1:
            raise InputError(f"{place}: {name} is {'given twice' if count else 'missing'}")
    return [names.index(name) for name in _NEEDED]
