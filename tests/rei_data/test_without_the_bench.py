"""rei_data's commands when rei_bench, which tries tasks for them, is absent or broken."""

import json
import subprocess
import sys

import pytest

from harness import ROOT, rei
from rei_data import STARTER

FLAT = ROOT / "examples/care-flat.yaml"


@pytest.fixture
def hide(tmp_path, monkeypatch):
    """Returns a function that makes packages unimportable in every Python that the test starts."""

    def hide_packages(*names):
        (tmp_path / "sitecustomize.py").write_text(
            f"import sys\nsys.modules.update(dict.fromkeys({names!r}))\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return hide_packages


def test_generate_says_what_to_install_and_writes_nothing(hide, tmp_path):
    hide("rei_bench", "rei_planner", "rei_sim")
    result = rei("generate", FLAT, "--out", tmp_path / "out.jsonl")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "colcon build --packages-up-to rei_bench" in result.stderr
    assert not (tmp_path / "out.jsonl").exists()


def test_check_counts_the_data_and_notes_that_it_tried_no_task(hide):
    with_bench = json.loads(rei("data", "check", STARTER, "--json").stdout)
    assert with_bench["tried_by_oracle"] == with_bench["tasks"] == 12
    hide("rei_bench", "rei_planner", "rei_sim")
    without = json.loads(rei("data", "check", STARTER, "--json").stdout)
    assert without == with_bench | {"tried_by_oracle": 0}
    result = rei("data", "check", STARTER)
    assert result.returncode == 0
    assert "oracle tried no task, since rei_bench is not installed." in result.stdout


def test_a_broken_bench_is_an_error_and_not_taken_for_an_absent_one(hide):
    hide("rei_bench.dry_run")
    result = rei("data", "check", STARTER)
    assert result.returncode == 2
    assert "cannot load rei_bench.dry_run:DryRun" in result.stderr


def test_importing_the_package_and_its_commands_loads_no_requests():
    code = "import sys, rei_data.cli.data, rei_data.cli.generate; print('requests' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_package_imports_without_msgspec(hide):
    """`ros2 launch` imports it with the system's Python, which has nothing from pip."""
    hide("msgspec")
    assert subprocess.run([sys.executable, "-c", "import rei_data"]).returncode == 0
