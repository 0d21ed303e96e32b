"""Makes the manifest of a new run from its options, its data, the code and the machine."""

import contextlib
import hashlib
import platform
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from importlib import metadata
from importlib.resources import files
from pathlib import Path

import psutil

from rei_bench.answers import Answers
from rei_bench.run.manifest import (
    FORMAT_VERSION,
    AnswerFacts,
    Code,
    DatasetFacts,
    Hardware,
    Manifest,
)
from rei_bench.run.options import EvalOptions
from rei_data import Dataset, digest_of

_OURS = ("rei_bench", "rei_core", "rei_data", "rei_lm", "rei_planner", "rei_sim", "rei_tocc")
# A pip install is called rei, and a colcon install rei_bench.
_PACKAGES = (
    *("rei", "rei_bench", "rclpy", "ros-rclpy", "torch", "transformers", "tokenizers"),
    *("llguidance", "numpy", "onnxruntime", "up-fast-downward", "ai2thor", "openai"),
)


def manifest_for(
    options: EvalOptions,
    dataset: Dataset,
    episodes: int,
    model: Mapping[str, str],
    answers: Answers | None = None,
) -> Manifest:
    """Returns the manifest of a run of so many episodes. `model` has the model nodes' facts."""
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    used = ["rei_planner", *(["rei_tocc"] if options.uses_resolver else [])]
    data = [(name, path) for name in used for path in sorted((_folder(name) / "data").iterdir())]
    if options.protocol != "paper":
        data = [(name, path) for name, path in data if path.name != "paper.toml"]
    if (options.uses_resolver and options.method == "grounded") or options.reads_goals_from_answers:
        fitted = [*(_folder("rei_tocc") / "model").iterdir(), *_folder("rei_tocc").glob("lang/*/*")]
        data += [
            ("rei_tocc", p) for p in sorted(fitted) if p.suffix not in ("", ".py", ".pyc", ".md")
        ]
    sources = (path for name in _OURS for path in sorted(_folder(name).rglob("*.py")))
    return Manifest(
        format_version=FORMAT_VERSION,
        options=asdict(options),
        uses_model=options.uses_model,
        model=dict(model),
        dataset=DatasetFacts(dataset.name, dataset.note, digest_of(dataset)),
        answers=_answer_facts(answers) if answers else None,
        prompts={f"{name}/{path.name}": _digest([path]) for name, path in data},
        episodes=episodes,
        code=Code(_digest(sources), _commit()),
        versions=versions,
        hardware=_hardware(),
        resumes=[],
    )


def _answer_facts(answers: Answers) -> AnswerFacts:
    texts = list(answers.instructions.values())
    total = sum(len(task.dialogues) for task in answers.dataset.tasks)
    return AnswerFacts(answers.digest, rows=len(texts), blank=texts.count(""), of=total)


def _folder(package: str) -> Path:
    return Path(str(files(package)))


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()


def _commit() -> str:
    """Returns the git commit if rei runs from a clone, with "-dirty" if the clone has changes."""
    root = _folder("rei_bench").resolve().parents[2]
    if not ((root / ".git").exists() and (root / "src/rei_interfaces").is_dir()):
        return ""
    flags = ("--always", "--dirty", "--abbrev=40", "--exclude=*")
    command = ["git", "-C", str(root), "describe", *flags]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=10).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def _hardware() -> Hardware:
    name = None  # psutil cannot tell the processor's name.
    with contextlib.suppress(OSError):
        name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return Hardware(
        system=platform.platform(),
        processor=name[1] if name else platform.machine(),
        cores=len(psutil.Process().cpu_affinity()),
        memory_gib=round(psutil.virtual_memory().total / 2**30, 1),
    )
