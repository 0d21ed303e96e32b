"""The time that the harness alone takes, beside an earlier release's.

Each version plays the same episodes with `rei eval --planner oracle`, on the same two cores.
The time is that of the whole command, and the two runs must have recorded the same.
"""

import argparse
import io
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path

from rei_bench.bag import read_topics

ROOT = Path(__file__).parents[1]
CORES = 2
TARGET = 0.5
# An editable install has an import hook, which would win over the path in every node.
SITECUSTOMIZE = """
import sys
sys.meta_path = [hook for hook in sys.meta_path if "editable" not in type(hook).__module__]
"""


def environment_for(tree: Path, scratch: Path) -> dict[str, str]:
    """Returns an environment in which Python runs this tree's code, with caches of its own."""
    scratch.mkdir()
    (scratch / "sitecustomize.py").write_text(SITECUSTOMIZE)
    packages = [str(path) for path in tree.glob("src/*") if (path / path.name).is_dir()]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(scratch), *packages]),
        "XDG_CACHE_HOME": str(scratch),
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    where = [sys.executable, "-P", "-c", "import rei_sim; print(rei_sim.__file__)"]
    assert subprocess.check_output(where, env=environment, text=True).startswith(str(tree))
    return environment


def evaluate(environment: dict[str, str], out: Path, options: list[str]) -> dict[str, float]:
    command = [sys.executable, "-P", "-m", "rei_bench.cli", "eval", "--planner", "oracle"]
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [*command, "--out", out, *options], env=environment, capture_output=True, text=True
    )
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"rei eval ended with code {done.returncode}:\n{done.stderr}")
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"seconds": seconds, "seconds of processor time": processor}


def recorded(run: Path) -> list[tuple[str, str, int, Counter[str]]]:
    """Returns each episode's id, verdict and steps, and how many messages it has on each topic."""
    episodes, counts = [], Counter[str]()
    for topic, message in read_topics(run):
        counts[topic] += 1
        if topic == "episode_outcome":
            episodes.append((message.conversation, message.verdict, message.steps, counts))
            counts = Counter()
    return episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="7707a0d", help="The commit to compare with.")
    parser.add_argument("--dataset", help="A REI-Bench checkout. Without it, the starter episodes.")
    parser.add_argument("--limit", type=int, help="Tasks to draw; 500 make 4,500 episodes.")
    parser.add_argument("--concurrency", type=int, default=16, help="For today's code.")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    data = ["--dataset", arguments.dataset] if arguments.dataset else []
    limit = ["--limit", str(arguments.limit)] if arguments.limit else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", arguments.release, "src"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder / "release", filter="data")
        figures, bags = [], []
        for label, tree, own in (
            ("old", folder / "release", []),
            ("new", ROOT, ["--concurrency", str(arguments.concurrency)]),
        ):
            environment = environment_for(tree, folder / label)
            # One task first, which compiles the code and fills the cache of the data.
            evaluate(environment, folder / label / "warm", [*data, "--limit", "1"])
            figures.append(evaluate(environment, folder / label / "run", [*data, *limit, *own]))
            bags.append(recorded(folder / label / "run"))
    old, new = figures
    print(f"{len(bags[0])} episodes, {arguments.concurrency} at once now")
    print(f"{'':28}{arguments.release:>10}{'now':>10}{'ratio':>8}")
    for what, before in old.items():
        print(f"{what:28}{before:10.1f}{new[what]:10.1f}{new[what] / before:8.2f}")
    print(f"The target is a ratio of {TARGET} in seconds, over 4,500 episodes.")
    if bags[0] != bags[1]:
        sys.exit("the two runs differ in their outcomes or their messages")
    print("Both runs have the same outcomes, and as many messages on each topic.")


if __name__ == "__main__":
    main()
