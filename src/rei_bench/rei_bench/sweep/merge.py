"""Joins a run's shards into an ordinary run."""

import os
from collections.abc import Sequence
from pathlib import Path

from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import StoredRun
from rei_bench.run import folder
from rei_bench.run.manifest import Shard, write_copy
from rei_bench.run.resume import check_same_run


def merge(shards: Sequence[Path], out: Path) -> None:
    """Writes the shards' episodes to one run in `out`, as if one graph had played them all."""
    manifests = [StoredRun(shard / folder.BAG).manifest for shard in shards]
    first = StoredRun(shards[0] / folder.BAG)
    # A shard that an older rei began lists fewer options and files, so compare the rest with it.
    oldest = min(manifests, key=lambda manifest: len(manifest.options))
    for manifest in manifests:
        manifest.options["shard"] = ""
    for manifest in manifests:
        check_same_run(out, oldest, manifest)
    first.manifest.options |= {"shard": "", "out": str(out), "resume": False}
    first.manifest.episodes = sum(manifest.episodes for manifest in manifests)
    first.manifest.resumes = [resume for manifest in manifests for resume in manifest.resumes]
    first.manifest.shards = [Shard(one.episodes, one.code, one.hardware) for one in manifests]
    descriptor = folder.lock(out)
    try:
        writer = BagWriter(out / folder.BAG)
        with writer.draft():
            first.write_manifest(writer)
            for shard in shards:
                _append(shard, writer)
            write_copy(out, first.manifest)
        writer.close()
    finally:
        os.close(descriptor)


def _append(shard: Path, writer: BagWriter) -> None:
    shift = None
    for _, messages in StoredRun(shard / folder.BAG).episodes():
        shift = writer.latest - messages[0].nanoseconds if shift is None else shift
        for stored in messages:
            writer.write(stored.channel, stored.nanoseconds + shift, stored.data)
        writer.end_chunk()
