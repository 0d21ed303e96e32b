"""Opening whatever `--dataset` names."""

from pathlib import Path

from rei_core import InputError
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
    if not path.is_dir():
        return read_episode_file(path)
    checkout = Checkout(path.resolve())
    checkout.check()
    return cached(
        (checkout.root, robot_turns),
        checkout.fingerprint(),
        lambda: read_rei_bench(checkout, robot_turns),
    )
