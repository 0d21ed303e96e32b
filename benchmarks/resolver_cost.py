"""The grounded resolver's processor time, start-up time and memory, beside an earlier release's.

Each version runs in a process of its own, on one core, over the same dialogues.
"""

import argparse
import io
import json
import os
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def measure(tree: Path, requests: Path) -> dict[str, float]:
    """Measures the resolver in a source tree. Nothing of rei may have been imported yet."""
    # An editable install has an import hook, which would win over the path.
    sys.meta_path = [hook for hook in sys.meta_path if "editable" not in type(hook).__module__]
    sys.path[:0] = map(str, (tree / "src").glob("rei_[cltd]*"))
    lines, began = requests.read_bytes().splitlines(), time.perf_counter()
    from rei_tocc import load_grounded
    from rei_tocc.lines import answer_lines

    resolver = load_grounded()
    assert Path(sys.modules["rei_tocc"].__file__).is_relative_to(tree)
    list(answer_lines(io.BytesIO(lines[0]), resolver))
    start, began = time.perf_counter() - began, time.process_time()
    answers = list(answer_lines(io.BytesIO(b"\n".join(lines[1:])), resolver))
    assert all(answer["status"] != "error" for answer in answers)
    return {
        "ms of processor time a request": 1000 * (time.process_time() - began) / len(answers),
        "seconds to the first answer": start,
        "peak MiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "torch imported": "torch" in sys.modules,
    }


def write_requests(dataset: str | None, count: int, path: Path) -> None:
    from rei_data import STARTER, load_dataset

    episodes = load_dataset(dataset or STARTER).episodes()
    random.Random(0).shuffle(episodes)
    with path.open("w") as file:
        for episode in episodes[:count]:
            turns = [{"speaker": t.speaker, "text": t.text} for t in episode.dialogue.turns]
            print(json.dumps({"objects": episode.task.scene.types, "turns": turns}), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="7707a0d", help="The commit to compare with.")
    parser.add_argument("--dataset", help="Take dialogues from this, not the starter episodes.")
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--file", type=Path, help="Take them from an input file of rei resolve.")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.measure, arguments.file)))
        return
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", arguments.release, "src"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder, filter="data")
        if not (requests := arguments.file):
            write_requests(arguments.dataset, arguments.requests, requests := Path(folder, "in"))
        command = [sys.executable, __file__, "--file", requests, "--measure"]
        old, new = (
            json.loads(subprocess.check_output([*command, tree])) for tree in (folder, ROOT)
        )
    print(f"{'':32}{arguments.release:>10}{'now':>10}{'ratio':>8}")
    for name, before in old.items():
        print(f"{name:32}{before:10.1f}{new[name]:10.1f}{new[name] / (before or 1):8.2f}")


if __name__ == "__main__":
    main()
