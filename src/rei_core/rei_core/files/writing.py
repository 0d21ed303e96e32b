"""Writing a file for the user: whole or not at all, and never over another."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from rei_core import InputError


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    path = path.expanduser()
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and rei never overwrites anything")
    draft = path.with_name(f".rei-{uuid.uuid4().hex[:8]}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("x", encoding="utf-8", newline="") as file:
            yield file
        draft.rename(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
