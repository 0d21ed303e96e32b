"""ALFRED's instructions, without any trial that the benchmark uses."""

from pathlib import Path

from rei_bench.training.tasks import Seed
from rei_core import InputError, known_types
from rei_data.alfred import read_trial
from rei_data.benchmark import benchmark_trials
from rei_data.checkout import Checkout
from rei_data.files import read_json


def read_seeds(checkout: Checkout) -> dict[str, list[Seed]]:
    """By trial. Only the instructions, the goal and the room's types are read."""
    checkout.check()
    excluded, seeds = benchmark_trials(checkout), {}
    for name, path in checkout.trials.items():
        if name not in excluded:
            trial = read_trial(path)
            layout = read_json(
                Path(checkout.layouts, f"{trial.scene.floor_plan}-objects.json"), list[str]
            )
            fixed = {
                t for t in layout if t in known_types() and "pickupable" not in known_types()[t]
            }
            types = tuple(sorted(fixed | {pose.type for pose in trial.scene.object_poses}))
            texts = (str(ann.get("task_desc", "")) for ann in trial.turk_annotations.anns)
            seeds[name] = [Seed(text, trial.goal, types) for text in texts if len(text.split()) > 2]
    if not seeds:
        raise InputError(f"{checkout.alfred} has no trial outside the benchmark to fit on")
    return seeds
