"""Opening whatever `--dataset` names."""

import hashlib
from pathlib import Path

from rei_core import InputError, Scene
from rei_data.episode import Dataset

STARTER = Path(__file__).parent / "data/starter.jsonl"
"""The starter episodes, which are model-written and are not REI-Bench."""


def load_dataset(path: Path | str = STARTER, *, robot_turns: bool = False) -> Dataset:
    """An episode file, or a checkout of the REI-Bench repository. Faults raise `InputError`."""
    # Late, since `ros2 launch` may import this package with a Python that lacks msgspec.
    from rei_data.benchmark import read_rei_bench
    from rei_data.cache import cached
    from rei_data.checkout import Checkout
    from rei_data.episode_file import read_episode_file

    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"the data set {path} does not exist")
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path} is a seed file; make episodes of it with rei generate")
    if not path.is_dir():
        return read_episode_file(path)
    checkout = Checkout(path.resolve())
    checkout.check()
    return cached(
        (checkout.root, robot_turns),
        checkout.fingerprint(),
        lambda: read_rei_bench(checkout, robot_turns),
    )


def starter_room(name: str) -> Scene:
    """One of the rooms of the starter episodes."""
    first_tasks = {"kitchen": 2, "lounge": 0, "bathroom": 1, "bedroom": 10}
    if name.lower() not in first_tasks:
        raise InputError(f"unknown room {name!r}; choose from {', '.join(first_tasks)}")
    return load_dataset().tasks[first_tasks[name.lower()]].scene


def digest_of(dataset: Dataset) -> str:
    """The SHA-256 of its tasks, wherever they came from and however they were spelt."""
    import msgspec

    # There and back, since 0 and 0.0 are written differently.
    tasks = msgspec.msgpack.decode(msgspec.msgpack.encode(dataset), type=Dataset).tasks
    return hashlib.sha256(msgspec.json.encode(tasks)).hexdigest()
