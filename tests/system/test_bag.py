import json
import subprocess
import sys
from collections import Counter

import pytest
from rosbags.highlevel import AnyReader

from harness import messages, rei, verdicts
from rei_bench.bag import read_topics
from rei_core import InputError
from rei_core.ros import topics
from rei_data import CONDITIONS


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    result = rei("eval", "--planner", "oracle", cwd=folder)
    assert result.returncode == 0, result.stderr
    assert "108/108 episodes" in result.stderr
    assert "left" in result.stderr
    assert "100.0% (108/108)" in result.stdout
    return next((folder / "runs").iterdir())


def test_rosbags_alone_decodes_every_message(run):
    with AnyReader([run / "bag"]) as reader:
        assert set(reader.topics) == {
            f"/rei_bench/{topic.name}" for topic in topics.ALL if topic is not topics.CAMERA
        }
        decoded = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
        assert len(decoded) == reader.message_count
        assert all(c.digest == reader.typestore.hash_rihs01(c.msgtype) for c in reader.connections)
    assert decoded[0].format_version == 1
    assert json.loads(decoded[0].json) == json.loads((run / "manifest.json").read_text())


def test_each_episode_is_whole_before_its_outcome(run):
    seen, finished = Counter(), 0
    for topic, message in list(read_topics(run))[1:]:
        seen[message.conversation, topic] += 1
        if topic == "episode_outcome":
            once = ("utterance", "pending_turn", "resolved_instruction", "plan_result", topic)
            expected = dict.fromkeys(once, 1)
            expected |= {"dialogue_context": 2, "scene": 2, "skill_result": message.steps}
            assert seen == {(message.conversation, name): n for name, n in expected.items()}
            seen, finished = Counter(), finished + 1
    assert (finished, seen) == (108, {})


def test_the_report(run):
    summary = json.loads(rei("report", run, "--json").stdout)
    row = {"episodes": 12, "success": 12, "goal_correct": 12, "asked": 0}
    row |= dict.fromkeys(("object_omission", "execution_error", "infrastructure_error"), 0)
    assert tuple(summary["conditions"]) == CONDITIONS
    assert all(row.items() <= found.items() for found in summary["conditions"].values())
    assert summary["complete"]
    text = rei("report", run / "bag").stdout
    assert text.count("100.0% (12/12)") == 9
    assert all(words in text for words in ("true goal", "embedded", "model-written"))


def test_the_report_needs_no_ros(run):
    program = (
        "import sys; sys.modules.update(rclpy=None, rei_interfaces=None, torch=None)\n"
        "from rei_bench.cli import main; sys.exit(main(['report', sys.argv[1]]))"
    )
    result = subprocess.run([sys.executable, "-c", program, run], capture_output=True, text=True)
    assert "108/108" in result.stdout, result.stderr


def test_a_bag_that_breaks_off_anywhere_keeps_what_came_before(run, tmp_path):
    data, kept = (run / "bag/bag_0.mcap").read_bytes(), []
    for tenths in range(1, 11):
        (tmp_path / "bag_0.mcap").write_bytes(data[: len(data) * tenths // 10 - 3])
        kept.append(len(verdicts(tmp_path)))
    assert kept == sorted(kept)
    assert kept[0] > 0
    assert kept[-1] == 108


def test_damage_in_the_middle_of_a_bag_is_not_passed_over(run, tmp_path):
    data = bytearray((run / "bag/bag_0.mcap").read_bytes())
    start = data.index(b"\x28\xb5\x2f\xfd", len(data) // 2) + 40  # Inside a compressed chunk.
    data[start : start + 50] = bytes(50)
    (tmp_path / "bag_0.mcap").write_bytes(data)
    with pytest.raises(InputError, match="cannot read the bag"):
        messages(tmp_path, "episode_outcome")
