"""Reads users' JSON files, with errors that name the file and the place."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from rei_core import InputError
from rei_core.files import read_text

T = TypeVar("T")

MAX_BROKEN_RECORDS = 1000

_SPACE = re.compile(r"\s*")


@contextmanager
def located(place: object, faults: list[str] | None = None) -> Iterator[None]:
    """Puts a place in front of the message of any input error that the block raises.

    For example, in `with located("a.jsonl, line 3")`, the error "turn 2 is empty" becomes "a.jsonl,
    line 3: turn 2 is empty".

    Args:
        place: Where the input is. It is converted with `str`.
        faults: If this is given, the message is appended to it, and the error is not raised.

    Raises:
        InputError: The block raised `InputError` or msgspec's `ValidationError`.
    """
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        if faults is None:
            raise InputError(f"{place}: {error}") from None
        faults.append(f"{place}: {error}")


def _broken_json(path: Path, error: json.JSONDecodeError) -> InputError:
    return InputError(f"{path}, line {error.lineno}, column {error.colno}: bad JSON: {error.msg}")


def read_json(path: Path, shape: type[T]) -> T:
    """Reads a JSON file as the type `shape`, which may be any that msgspec can decode.

    Only the parts that `shape` names are built, which saves time on ALFRED's large files.

    Raises:
        InputError: The file cannot be read, is not JSON, or does not fit `shape`.
    """
    text = read_text(path)
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from None
    except msgspec.DecodeError as error:
        try:
            json.loads(text)  # This parser knows lines and columns.
        except json.JSONDecodeError as placed:
            raise _broken_json(path, placed) from None
        raise InputError(f"{path}: {error}") from None


def read_records(path: Path, faults: list[str] | None = None) -> Iterator[tuple[int, Any]]:
    """Yields `(line number, value)` for each JSON value in a file.

    The file is JSON Lines, except that a value may span several lines. Its number is that of the
    line on which it starts.

    Args:
        path: The file.
        faults: If this is given, an error in the JSON is appended to it, and reading continues at
            the next line that starts with `{`.

    Raises:
        InputError: The file cannot be read, or has bad JSON. With `faults`, bad JSON raises only
            after `MAX_BROKEN_RECORDS` such errors.
    """
    text, decoder = read_text(path), json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, counted, end, broken = 1, 0, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            fault = _broken_json(path, error)
        except InputError as error:
            fault = InputError(f"{path}, line {line}: {error}")
        except ValueError:
            fault = InputError(f"{path}, line {line}: a number has too many digits")
        except RecursionError:
            fault = InputError(f"{path}, line {line}: nested too deeply")
        else:
            yield line, value
            continue
        if faults is None:
            raise fault
        if (broken := broken + 1) > MAX_BROKEN_RECORDS:
            raise InputError(f"{fault}; the rest was not read, after so much bad JSON")
        faults.append(str(fault))
        end = text.find("\n{", start) % (len(text) + 1)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Builds a JSON object. It refuses a key with two values, where `json` would keep the last."""
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] is not value and found[key] != value:
                raise InputError(f"{key!r} is given twice")
    return found
