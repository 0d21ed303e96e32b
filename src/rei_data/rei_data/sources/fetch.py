"""Downloads REI-Bench and ALFRED from their makers, into a folder that `--dataset` accepts."""

import errno
import importlib.util
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rei_core import InfrastructureError, InputError, describe
from rei_data.episode import Dataset
from rei_data.sources.checkout import Checkout
from rei_data.sources.unpack import unpack_7z, unpack_tar

COMMIT = "47cd8dd0fbac11c592fa21a952557d2c606ba43d"
REPOSITORY_URL = f"https://github.com/jcx0110/REI-Bench/archive/{COMMIT}.tar.gz"
ALFRED_URL = "https://ai2-vision-alfred.s3-us-west-2.amazonaws.com/json_2.1.0.7z"
TERMS = """\
This data is not rei's.
REI-Bench is by Jiang, Zhou and Yang (arXiv 2505.10872). Its repository states no licence, so ask
them before you pass it on. Its dialogues were written by GPT-4o-mini.
ALFRED and its layouts are by Shridhar et al. and their crowd workers, under the MIT licence.
Cite both when you publish."""


@dataclass(frozen=True)
class Source:
    """Where one archive is downloaded from."""

    url: str
    sha256: str = ""
    """The checksum that the archive must have, or an empty string to accept any."""


def fetch(
    folder: Path, repository: Source, alfred: Source, notify: Callable[[str], None]
) -> Dataset:
    """Downloads and unpacks both archives, and returns the data set that they hold.

    The folder appears only once all of it has been unpacked and read. Until then, the work is kept
    in `<folder>.download`, from which a later call resumes. `notify` gets lines about progress.

    Raises:
        InputError: The folder is not empty, py7zr is missing, or a download cannot be used.
        InfrastructureError: The connection keeps failing, or the files cannot be written.
    """
    from rei_data.sources.rei_bench import read_rei_bench

    folder = folder.expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and rei never overwrites anything")
    if not importlib.util.find_spec("py7zr"):
        raise InputError("ALFRED comes as a 7z archive, which needs py7zr: pip install py7zr")
    work = folder.with_name(f"{folder.name}.download")
    draft = Checkout(work / "unpacked")
    wanted = [str(path.relative_to(draft.root)) for path in (draft.split_file, draft.layouts)]
    try:
        shutil.rmtree(draft.root, ignore_errors=True)
        draft.root.mkdir(parents=True)
        lines = [
            _download_and_unpack(
                repository,
                work / "rei-bench.tar.gz",
                lambda a: unpack_tar(a, draft.root, wanted),
                notify,
            ),
            _download_and_unpack(
                alfred, work / "alfred.7z", lambda a: unpack_7z(a, draft.alfred.parent), notify
            ),
        ]
        notify("reading it all")
        draft.check()
        dataset = read_rei_bench(draft)
        (draft.root / "SOURCES.txt").write_text("\n".join([TERMS, "", *lines, ""]), "utf-8")
        draft.root.rename(folder)
    except OSError as error:
        raise InfrastructureError(f"cannot write to {work}: {error.strerror}") from None
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)
    shutil.rmtree(work)
    return dataset


def _download_and_unpack(
    source: Source, archive: Path, unpack: Callable[[Path], None], notify: Callable[[str], None]
) -> str:
    """Returns a line for SOURCES.txt, with the archive's checksum and URL.

    An archive that cannot be unpacked is deleted, unless the cause is a full disk.
    """
    from rei_data.download import ChecksumError, discard, download

    try:
        digest = download(source.url, archive, source.sha256)
    except ChecksumError as error:
        raise _unusable(source, error) from None
    notify(f"unpacking {archive.name}")
    try:
        unpack(archive)
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        discard(archive)
        raise _unusable(source, error) from None
    return f"{digest}  {source.url}"


def _unusable(source: Source, error: Exception) -> InputError:
    return InputError(f"the download from {source.url} cannot be used: {describe(error)}")
