"""Builds sweeps of made-up outcomes in memory, for shapes that would take too long to play."""

import json
import random
from itertools import product
from pathlib import Path

from rei_bench.report.run import Row, Run
from rei_bench.report.sweep.runs import sweep_of
from rei_bench.run.manifest import parse_manifest
from rei_bench.scoring.causes import Cause
from rei_data import CONDITIONS, LEVELS

_MANIFEST = Path(__file__).parents[1] / "fixtures/release-7707a0d/run/manifest.json"
_BLANK_ROW = Row(*(kind() for kind in Row.__annotations__.values()))
_CAUSES = [cause.value for cause in Cause if cause is not Cause.INFRASTRUCTURE]


def row(trial, condition="standard-mixed", verdict="success", **values):
    """Returns one episode of a trial. `values` sets any other fields."""
    context, level = condition.split("-")
    cause = {"success": "", "infrastructure_error": "infrastructure"}.get(verdict, "wrong_target")
    named = {"episode": f"{trial}/{condition}", "task": f"{trial}", "trial": f"{trial}"}
    kind = {"condition": condition, "context": context, "level": level}
    outcome = {"verdict": verdict, "success": verdict == "success", "cause": cause}
    return _BLANK_ROW._replace(**named | kind | outcome | values)


def run(rows, planned=None, **options):
    """Returns a run of these rows. It is unfinished if more episodes were `planned`."""
    manifest = json.loads(_MANIFEST.read_text())
    manifest["options"] |= {"planner": "saycan", "method": "none", "model": "org/small"} | options
    manifest["uses_model"] = manifest["options"]["planner"] not in ("symbolic", "oracle")
    manifest["episodes"] = planned or len(rows)
    return Run(Path("run"), parse_manifest(json.dumps(manifest), "run"), list(rows), manifest)


def sweep(*runs):
    return sweep_of(Path("grid"), {f"run-{number}": one for number, one in enumerate(runs)})


def grid(trials=12, conditions=CONDITIONS, broken=0.0, **axes):
    """Returns a sweep with a run for each combination of values. Vaguer levels fail more often."""
    runs = []
    for values in product(*axes.values()):
        options = dict(zip(axes, values, strict=True))
        traits = random.Random(str(options | {"seed": 0}))
        skill, tokens = traits.uniform(0.4, 0.95), traits.randrange(500, 9000)
        calls = options.get("planner") not in ("symbolic", "oracle")
        costs = {"calls": 6 * calls, "prompt_tokens": tokens * calls, "steps": 6, "seconds": skill}
        rng, rows = random.Random(str(options)), []
        for trial, condition in product(range(trials), conditions):
            extra = costs | {"dialogue_names_target": trial % 3 > 0}
            if rng.random() < broken:
                verdict = "infrastructure_error"
            elif rng.random() < skill - 0.15 * LEVELS.index(condition.split("-")[1]):
                verdict = "success"
            else:
                verdict = rng.choice(["object_omission", "execution_error"])
                extra["cause"] = rng.choices(_CAUSES, [2, 40, 9, 4, 20, 9, 3, 2, 1])[0]
            rows.append(row(trial, condition, verdict, **extra))
        runs.append(run(rows, **options))
    return sweep(*runs)
