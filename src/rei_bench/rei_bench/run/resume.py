"""Resumes a run: keeps the finished episodes of its bag, and notes that in its manifest."""

import contextlib
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import yaml

from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import NoManifestError, StoredRun
from rei_bench.run import folder
from rei_bench.run.manifest import FORMAT_VERSION, Manifest, Resume, read_copy
from rei_bench.scoring.verdict import Verdict
from rei_core import InputError
from rei_core.bag import METADATA_FILE, STORAGE_FILE, Damage, salvage

_MAX_DAMAGE_LISTED = 3
_OLD_GROUNDED_FILES = tuple(
    f"rei_tocc/{name}"
    for name in (
        "aliases.txt",
        "foreign.txt",
        "grounded.safetensors",
        "hazards.txt",
        "phrases.toml",
    )
)
"""Release 7707a0d listed these for a run with any resolver, though only `grounded` read them."""


def copy_finished_episodes(
    out: Path, now: Manifest, writer: BagWriter
) -> tuple[Manifest, dict[str, bool]]:
    """Copies the stored run to `writer`. Returns its manifest, and each kept episode's success.

    `now` is the manifest that a new run would have. An episode that ended in an infrastructure
    error says nothing about the method, so it is dropped and played again. So is a damaged one.
    """
    old = StoredRun(out / folder.BAG, salvaging=True)
    if old.manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{out} was begun by a later rei; upgrade this one")
    check_same_run(out, old.manifest, now)
    survey = StoredRun(out / folder.BAG, salvaging=True)
    outcomes = [outcome for outcome, _ in survey.episodes()]
    errors = {
        o.conversation: o.detail for o in outcomes if o.verdict == Verdict.INFRASTRUCTURE_ERROR
    }
    kept = {
        o.conversation: o.verdict == Verdict.SUCCESS
        for o in outcomes
        if o.conversation not in errors
    }
    old.manifest.options |= {name: now.options[name] for name in ("dataset", "answers", "out")}
    old.manifest.resumes.append(
        Resume(
            time=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            kept=len(kept),
            played_again=errors,
            damage=[damage._asdict() for damage in survey.damage],
            concurrency=now.options["concurrency"],
            code=now.code if now.code != old.manifest.code else None,
            versions=now.versions if now.versions != old.manifest.versions else None,
            hardware=now.hardware if now.hardware != old.manifest.hardware else None,
        )
    )
    if survey.damage:
        _warn_of_damage(survey.damage, out, len(outcomes), now.episodes)
    old.write_manifest(writer)
    for outcome, messages in old.episodes():
        if outcome.conversation in kept:
            for stored in messages:
                writer.write(*stored)
            writer.end_chunk()
    return old.manifest, kept


def needs_new_bag(out: Path, now: Manifest) -> bool:
    """Returns whether a run's folder has no bag, or one that is useless as its start is lost."""
    if not (file := out / folder.BAG / STORAGE_FILE).exists():
        return True
    try:
        StoredRun(file, salvaging=True)
    except NoManifestError:
        damage = [found for found in salvage(file, lambda _: False) if isinstance(found, Damage)]
        if not (copy := read_copy(out)):
            raise
        check_same_run(out, copy, now)
        _warn_of_damage(damage[:1] or [Damage(0, file.stat().st_size, True)], out, 0, now.episodes)
        return True
    return False


def check_same_run(out: Path, old: Manifest, new: Manifest) -> None:
    """Raises `InputError` if two manifests differ in anything that decides outcomes."""
    folder.check_same_options(out, old.options, new.options)
    changed = ["the dataset"] * (old.dataset.sha256 != new.dataset.sha256)
    changed += ["the answers"] * (old.answers != new.answers)
    changed += [
        f"the model's {key}"
        for key in ("revision", "dtype", "chooses_by")
        if old.model.get(key) != new.model.get(key)
    ]
    unused = () if old.options["method"] == "grounded" else _OLD_GROUNDED_FILES
    listed = {name: was for name, was in old.prompts.items() if name not in unused}
    changed += [name for name, was in listed.items() if new.prompts.get(name) != was]
    if changed:
        raise InputError(f"cannot resume {out}: {' and '.join(changed)} changed since it began")


def may_be_out_of_order(manifest: Manifest) -> bool:
    """Returns whether episodes were played at once, or again after a hole in the bag."""
    slots = [manifest.options.get("concurrency"), *(one.concurrency for one in manifest.resumes)]
    damage = [found for one in manifest.resumes for found in one.damage or ()]
    return any((n or 1) > 1 for n in slots) or not all(one["is_at_end"] for one in damage)


def _warn_of_damage(damage: Sequence[Damage], out: Path, kept: int, planned: int) -> None:
    """Prints what was lost, and keeps a copy of a bag with a hole, from which more may be saved."""
    bag, left = out / folder.BAG, planned - kept
    recorded = _recorded_episodes(bag)
    lost = f"{recorded - kept} were lost" if recorded else f"{left} were lost or not yet played"
    where = "; ".join(map(str, damage[:_MAX_DAMAGE_LISTED]))
    print(f"warning: the bag in {out}: {where}.", file=sys.stderr)
    print(f"{kept} whole episodes are kept, {lost}, and {left} are left to play.", file=sys.stderr)
    if not all(one.is_at_end for one in damage):
        shutil.copyfile(bag / STORAGE_FILE, aside := bag / f"{STORAGE_FILE}.damaged")
        print(f"The damaged file is kept as {aside}.", file=sys.stderr)


def _recorded_episodes(bag: Path) -> int:
    """Returns how many outcomes a closed bag's metadata counts, or 0 where that is not known."""
    with contextlib.suppress(OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        information = yaml.safe_load((bag / METADATA_FILE).read_bytes())
        for topic in information["rosbag2_bagfile_information"]["topics_with_message_count"]:
            if topic["topic_metadata"]["name"].endswith("/episode_outcome"):
                return int(topic["message_count"])
    return 0
