"""Tests `rei eval ... | head`, where nobody reads the end of the output."""

import os
import subprocess

from harness import REI, verdicts, write_episodes


def test_a_run_ends_quietly_when_its_output_is_no_longer_read(tmp_path):
    data = write_episodes(tmp_path / "episodes.jsonl", "Put the mug on the shelf.")
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed_pipe:
        result = subprocess.run(
            [REI, "eval", "--planner", "oracle", "--dataset", data, "--out", tmp_path / "run"],
            stdout=closed_pipe,
            stderr=subprocess.PIPE,
            text=True,
            timeout=240,
        )
    assert "BrokenPipeError" not in result.stderr
    assert result.returncode == 0, result.stderr
    assert verdicts(tmp_path / "run") == ["success"]
