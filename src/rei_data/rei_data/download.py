"""Downloads one large file, resumes after a broken connection, and verifies its checksum.

This does not use pooch, because pooch 1.9 cannot resume. It sends no `Range` header, and it writes
each attempt to a new temporary file that it deletes on failure. A downloader plugged into pooch
could keep a partial file of its own, but that downloader would be nearly all of this module.

Importing this module loads requests, so the rest of rei_data imports it only when it is needed.
"""

import hashlib
import re
import time
from pathlib import Path

import requests
from tqdm import tqdm

from rei_core import InfrastructureError, InputError

__all__ = ["ChecksumError", "discard", "download", "verify_checksum"]

MAX_DOWNLOAD_BYTES = 4 * 2**30
MAX_TRIES_WITHOUT_PROGRESS = 4

_TIMEOUT_SECONDS = 60.0
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)


class ChecksumError(InputError):
    """A file does not have the SHA-256 that it should have."""


def download(url: str, path: Path, sha256: str = "") -> str:
    """Downloads a file, checks it, and returns its SHA-256 in hexadecimal.

    The bytes go to `<path>.part`, which becomes `path` once it is complete. `<path>.origin` records
    the URL and the server's version of the file. A later call for the same URL resumes from the
    `.part`, or only checks the file if that is complete. A file from anywhere else is replaced.

    Args:
        url: Where the file is.
        path: Where to put it. Its folder must exist.
        sha256: The checksum that it must have. If this is empty, any file is accepted.

    Raises:
        ChecksumError: The file has another checksum. It has been deleted.
        InputError: The URL is wrong, the server refuses it, or the file is too large.
        InfrastructureError: The connection failed several times in a row. Call again to resume.
    """
    _download_with_retries(url, path)
    try:
        return verify_checksum(path, sha256)
    except ChecksumError:
        discard(path)
        raise


def verify_checksum(path: Path, sha256: str) -> str:
    """Returns a file's SHA-256 in hexadecimal, and leaves the file as it is.

    Raises:
        ChecksumError: `sha256` is not empty and is not the file's. Letter case does not matter.
    """
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if sha256.strip().lower() not in ("", digest):
        raise ChecksumError(f"its SHA-256 is {digest}")
    return digest


def discard(path: Path) -> None:
    """Deletes a downloaded file with its `.part` and `.origin`, so that a new try starts anew."""
    for suffix in ("", ".part", ".origin"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _download_with_retries(url: str, path: Path) -> None:
    part, origin = (path.with_name(f"{path.name}.{suffix}") for suffix in ("part", "origin"))
    if not (origin.exists() and origin.read_text("utf-8").partition("\n")[0] == url):
        discard(path)
    failures = furthest = 0
    while not path.exists():
        try:
            _download_rest(url, part, origin)
            part.rename(path)
        except (
            requests.ConnectionError,
            requests.Timeout,
            requests.exceptions.ChunkedEncodingError,
            InfrastructureError,
        ) as error:
            size = part.stat().st_size if part.exists() else 0
            failures, furthest = 1 + (failures if size <= furthest else 0), max(size, furthest)
            if failures == MAX_TRIES_WITHOUT_PROGRESS:
                cause = error if isinstance(error, InfrastructureError) else type(error).__name__
                raise InfrastructureError(
                    f"cannot download {url}: {cause}; the same command goes on from byte {size}"
                ) from None
            time.sleep(0.25 * 2**failures)
        except requests.RequestException as error:
            raise InputError(f"cannot download {url}: {error}") from None


def _download_rest(url: str, part: Path, origin: Path) -> None:
    """Makes one request, and appends to `part` whatever the file still lacks."""
    have, headers = part.stat().st_size if part.exists() else 0, {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        # If the file has changed since, the server sends all of it.
        if version := origin.read_text("utf-8").partition("\n")[2]:
            headers["If-Range"] = version
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply:
        status, sent = (
            reply.status_code,
            re.match(r"bytes (\d+)-", reply.headers.get("Content-Range", "")),
        )
        if status == 416 or (status == 206 and not (sent and int(sent[1]) == have)):
            part.unlink(missing_ok=True)
            raise InfrastructureError("the server cannot go on from where it broke off")
        if status not in (200, 206):
            kind = InfrastructureError if status in _TEMPORARY_STATUSES else InputError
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
