"""Carrying a run on: what is kept of its bag, and what its manifest says of that."""

import time
from pathlib import Path
from typing import Any

from rei_bench import folder
from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import StoredRun
from rei_bench.manifest import FORMAT_VERSION
from rei_bench.verdict import Verdict
from rei_core import InputError


def carry_over(
    out: Path, now: dict[str, Any], writer: BagWriter
) -> tuple[dict[str, Any], dict[str, bool]]:
    """Copies the finished episodes. Returns the manifest, and whether each of them succeeded.

    An episode that ended in an infrastructure error says nothing of the method, so it is dropped
    and played again.
    """
    old = StoredRun(out / folder.BAG)
    if old.manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{out} was begun by a later rei; upgrade this one")
    folder.check_same_run(out, old.manifest, now)
    outcomes = [outcome for outcome, _ in StoredRun(out / folder.BAG).episodes()]
    broken = {
        o.conversation: o.detail for o in outcomes if o.verdict == Verdict.INFRASTRUCTURE_ERROR
    }
    kept = {
        o.conversation: o.verdict == Verdict.SUCCESS
        for o in outcomes
        if o.conversation not in broken
    }
    old.manifest["options"] |= {name: now["options"][name] for name in ("dataset", "out")}
    old.manifest["resumes"].append(
        {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "kept": len(kept),
            "played_again": broken,
            "concurrency": now["options"]["concurrency"],
            **{
                key: now[key]
                for key in ("code", "versions", "hardware")
                if now[key] != old.manifest[key]
            },
        }
    )
    old.write_manifest(writer)
    for outcome, messages in old.episodes():
        if outcome.conversation in kept:
            for stored in messages:
                writer.write(*stored)
            writer.end_chunk()
    return old.manifest, kept


def was_concurrent(manifest: dict[str, Any]) -> bool:
    """Returns whether any part of a run has been played with several episodes at once."""
    parts = (manifest["options"], *manifest["resumes"])
    return any(part.get("concurrency", 1) > 1 for part in parts)
