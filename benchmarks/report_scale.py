"""The time and memory of `rei report`, on copies of a run's episodes, and at ten times as many."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import StoredRun
from rei_core.bag import Codec


def inflate(run: Path, folder: Path, count: int) -> None:
    """Every nine episodes are a trial of their own."""
    source, writer, codec = StoredRun(run / "bag"), BagWriter(folder / "bag"), Codec()
    source.manifest["episodes"] = count
    with writer.draft():
        source.write_manifest(writer)
        episodes = itertools.cycle(itertools.islice(source.episodes(), 900))
        for number, (_, (*messages, last)) in zip(range(count), episodes, strict=False):
            outcome = codec.decode(last)
            outcome.trial = f"trial {number // 9}"
            for stored in (*messages, last._replace(data=codec.encode(outcome))):
                writer.write(*stored)
            writer.end_chunk()
    writer.close()


def cost(*arguments: object) -> tuple[float, float]:
    """Seconds and MiB."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "rei_bench.cli", "report", *map(str, arguments)]
    # A fresh process, since a child's peak counts the memory of what it was forked from.
    watch = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    watch += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    peak = subprocess.check_output([sys.executable, "-c", watch, *command])
    return time.perf_counter() - began, int(peak) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--episodes", type=int, default=9000)
    parser.add_argument("--keep", type=Path, help="A folder for the reports.")
    arguments = parser.parse_args()
    first: dict[str, tuple[float, float]] = {}
    for count in (arguments.episodes, 10 * arguments.episodes):
        with tempfile.TemporaryDirectory() as folder:
            inflate(arguments.run, Path(folder), count)
            for suffix in ("json", "html"):
                seconds, size = cost(
                    folder, "--out", Path(arguments.keep or folder, f"{count}.{suffix}")
                )
                base = first.setdefault(suffix, (seconds, size))
                print(
                    f"{count} episodes, {suffix}: {seconds:.1f} s and {size:.0f} MiB, "
                    f"{seconds / base[0]:.1f} and {size / base[1]:.1f} times the first",
                    flush=True,
                )


if __name__ == "__main__":
    main()
