"""Measures the CPU time and memory of `rei report` on N episodes, and on ten times as many.

The episodes are copies of those in a run or a sweep's folder. A sweep's runs share them evenly.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import StoredRun
from rei_bench.report.sweep.runs import is_sweep_folder
from rei_core.bag import Codec


def inflate(run: Path, folder: Path, count: int) -> None:
    """Writes a run of `count` episodes by repeating those of `run`, with nine in each trial."""
    source, writer, codec = StoredRun(run / "bag"), BagWriter(folder / "bag"), Codec()
    source.manifest.episodes = count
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


def inflate_sweep(sweep: Path, folder: Path, count: int) -> None:
    """Writes a sweep whose runs together have `count` episodes."""
    runs = sorted(bag.parent for bag in sweep.glob("*/bag"))
    for number, run in enumerate(runs):
        inflate(run, folder / run.name, (count + number) // len(runs))


def cost(*arguments: object) -> tuple[float, float]:
    """Returns a report's CPU seconds, which other programs disturb least, and its peak MiB."""
    command = [sys.executable, "-m", "rei_bench.cli", "report", *map(str, arguments)]
    # A small process starts the report, as a child's peak memory includes its parent's at the fork.
    watch = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    watch += "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss)"
    seconds, peak = subprocess.check_output([sys.executable, "-c", watch, *command]).split()
    return float(seconds), int(peak) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN|SWEEP_FOLDER")
    parser.add_argument("--episodes", type=int, default=9000)
    parser.add_argument("--suffixes", nargs="+", default=["json", "pdf", "html"])
    parser.add_argument("--keep", type=Path, help="A folder for the reports.")
    arguments = parser.parse_args()
    copy = inflate_sweep if is_sweep_folder(arguments.run) else inflate
    first: dict[str, tuple[float, float]] = {}
    for count in (arguments.episodes, 10 * arguments.episodes):
        with tempfile.TemporaryDirectory() as folder:
            copy(arguments.run, Path(folder), count)
            for suffix in arguments.suffixes:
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
