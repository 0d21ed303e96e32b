"""Reading users' files, with errors that name the file and the place."""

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
    """Puts a place in front of any complaint about the input. With `faults`, it is noted there."""
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        if faults is None:
            raise InputError(f"{place}: {error}") from None
        faults.append(f"{place}: {error}")


def _broken_json(path: Path, error: json.JSONDecodeError) -> InputError:
    return InputError(f"{path}, line {error.lineno}, column {error.colno}: bad JSON: {error.msg}")


def read_json(path: Path, shape: type[T]) -> T:
    """Only the parts that `shape` names are built, which matters for ALFRED's large files."""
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
    """Each JSON value with the line on which it starts. A value may span lines.

    With `faults`, bad JSON is noted there, and reading goes on at the next record.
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
    """A key that comes again with another value would hide the first."""
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] is not value and found[key] != value:
                raise InputError(f"{key!r} is given twice")
    return found
