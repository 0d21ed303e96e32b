"""The typed manifest gives back what was stored, and refuses what is damaged."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from rei_bench.bag.episodes import StoredRun
from rei_bench.run.folder import check_free
from rei_bench.run.manifest import parse_manifest, read_copy, write_copy
from rei_core import InputError

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = FIXTURES / "release-7707a0d/run"
STORED = json.loads((RELEASED / "manifest.json").read_text())


@pytest.mark.parametrize("run", [RELEASED, FIXTURES / "run-v1"])
def test_a_stored_manifest_is_written_back_byte_for_byte(run, tmp_path):
    manifest = StoredRun(run / "bag").manifest
    write_copy(tmp_path, manifest)
    assert (tmp_path / "manifest.json").read_bytes() == (run / "manifest.json").read_bytes()
    assert (read_copy(run), manifest.protocol) == (manifest, "rei")


def test_old_and_new_resumes_answers_and_shards_keep_their_keys_and_order():
    old = {"time": "2026-01-01T00:00:00Z", "kept": 0, "played_again": {}}
    machine = {key: STORED[key] for key in ("code", "hardware")}
    hole = {"start": 1, "end": 9, "is_at_end": False}
    new = [old | {"damage": damage, "concurrency": 1} for damage in ([], [hole])]
    items = list(STORED.items())
    items.insert(5, ("answers", {"sha256": "0a", "rows": 2, "blank": 0, "of": 5}))
    stored = dict(items) | {"resumes": [old | machine, *new], "shards": [{"episodes": 5} | machine]}
    stored["options"] = STORED["options"] | {"out": "not-utf-8-\udcff"}
    text = json.dumps(stored, indent=2)
    assert parse_manifest(text, "run").as_json() == text


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("{", "line 1"),
        ("[]", "got `array`"),
        (json.dumps(STORED | {"episodes": "5"}), "episodes"),
        (json.dumps(STORED | {"dataset": {"name": "", "note": ""}}), "sha256"),
        (json.dumps(STORED | {"options": {}}), "options lack planner"),
    ],
)
def test_a_damaged_manifest_is_refused_with_its_fault(text, fault):
    with pytest.raises(InputError, match=f"the manifest of runs/a is damaged.*{fault}"):
        parse_manifest(text, "runs/a")


@pytest.mark.parametrize("draft", ["manifest.json.part", ".rei-0a1b.part"])
def test_a_run_killed_while_it_wrote_its_manifest_may_be_resumed(draft, tmp_path):
    (tmp_path / draft).touch()
    check_free(tmp_path, resume=True)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=r"never overwrites anything$"):
        check_free(tmp_path, resume=True)


def test_the_launch_file_reads_stored_options_without_msgspec():
    code = (
        "import sys, pathlib; sys.modules['msgspec'] = None; import rei_bench.run.graph;"
        "from rei_bench.run.options import stored_options;"
        "print(stored_options(pathlib.Path(sys.argv[1]))['planner'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code, RELEASED]) == b"symbolic\n"
