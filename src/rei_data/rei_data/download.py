"""Downloading one large file, so that a break costs only what was on its way."""

import re
import time
from pathlib import Path

import requests
from tqdm import tqdm

from rei_core import InfrastructureError, InputError

MAX_DOWNLOAD_BYTES = 4 * 2**30
TRIES = 4
"""In a row that get no further."""

_TIMEOUT = 60.0
_PASSING = (408, 429, 500, 502, 503, 504)


def download(url: str, path: Path) -> None:
    """`path` appears only once it is whole. Until then there is a `.part` to go on from."""
    part, origin = (path.with_name(f"{path.name}.{suffix}") for suffix in ("part", "origin"))
    if not (origin.exists() and origin.read_text("utf-8").partition("\n")[0] == url):
        discard(path)
    failures = furthest = 0
    while not path.exists():
        try:
            _continue(url, part, origin)
            part.rename(path)
        except (
            requests.ConnectionError,
            requests.Timeout,
            requests.exceptions.ChunkedEncodingError,
            InfrastructureError,
        ) as error:
            size = part.stat().st_size if part.exists() else 0
            failures, furthest = 1 + (failures if size <= furthest else 0), max(size, furthest)
            if failures == TRIES:
                cause = error if isinstance(error, InfrastructureError) else type(error).__name__
                raise InfrastructureError(
                    f"cannot download {url}: {cause}; the same command goes on from byte {size}"
                ) from None
            time.sleep(0.25 * 2**failures)
        except requests.RequestException as error:
            raise InputError(f"cannot download {url}: {error}") from None


def discard(path: Path) -> None:
    for suffix in ("", ".part", ".origin"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _continue(url: str, part: Path, origin: Path) -> None:
    have, headers = part.stat().st_size if part.exists() else 0, {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        # If the file has changed since, the server sends all of it.
        if version := origin.read_text("utf-8").partition("\n")[2]:
            headers["If-Range"] = version
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as reply:
        status, sent = (
            reply.status_code,
            re.match(r"bytes (\d+)-", reply.headers.get("Content-Range", "")),
        )
        if status == 416 or (status == 206 and not (sent and int(sent[1]) == have)):
            part.unlink(missing_ok=True)
            raise InfrastructureError("the server cannot go on from where it broke off")
        if status not in (200, 206):
            kind = InfrastructureError if status in _PASSING else InputError
            raise kind(f"the server answered {status} for {url}")
        have, length = have * (status == 206), reply.headers.get("Content-Length", "")
        total = have + int(length) if length.isdecimal() else None
        tag = reply.headers.get("ETag", "W/")
        version = reply.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
        origin.write_text(f"{url}\n{version}", "utf-8")
        bar = tqdm(
            desc=part.stem, total=total, initial=have, unit="B", unit_scale=True, mininterval=1
        )
        with part.open("ab" if have else "wb") as file, bar:
            for piece in reply.iter_content(2**14):
                if max(have := have + len(piece), total or 0) > MAX_DOWNLOAD_BYTES:
                    raise InputError(f"{url} is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB")
                file.write(piece)
                bar.update(len(piece))
    if total is not None and have != total:
        raise InfrastructureError(f"it broke off at byte {have} of {total}")
