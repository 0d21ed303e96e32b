"""Tests `rei replay` on bags as recorders leave them, written with rosbags and mcap."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from mcap.writer import Writer as McapWriter
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from std_msgs.msg import Char, String

from harness import ROOT, rei
from rei_core import InputError, Scene, SceneObject
from rei_core.bag import installed_type
from rei_core.ros import convert
from rei_interfaces import msg
from rei_tocc.assistant.policy import DialoguePolicy
from rei_tocc.replay import Recording

MUG, PLATE = "Put the mug in the sink.", "Put the plate in the sink."
ROOM = Scene.of_names(["mug", "plate", "sink"])


def scene(*names, namespace="", revision=0):
    return f"{namespace}/scene", convert.scene_to_msg(Scene.of_names(names), revision=revision)


def turn(said, key, namespace="", then="resolved", **fields):
    """Returns the two messages of a turn whose instruction repeated the turn's words."""
    utterance = msg.Utterance(id=key, speaker="human", text=said, **fields)
    instruction = [msg.ResolvedInstruction(text=said)] * (then == "resolved")
    report = msg.Resolution(turn_id=key, status=then, instruction=instruction)
    return [
        (f"{namespace}/pending_turn", msg.PendingTurn(turn=utterance)),
        (f"{namespace}/resolution", report),
    ]


DAY = [*turn(MUG, "1"), *turn(PLATE, "2")]
UNRELATED = [
    ("/key", Char(data=65)),
    ("/camera/resolution", String(data="640x480")),
    ("/foo/scene", String(data="kitchen")),
    ("/people", String(data="two")),
    ("/game/episode_outcome", String(data="won")),
]


def type_of(message):
    return f"{type(message).__module__.partition('.')[0]}/msg/{type(message).__name__}"


def write_bag(folder, messages, storage=StoragePlugin.MCAP, compression=CompressionMode.NONE):
    writer, connections = Writer(folder, version=9, storage_plugin=storage), {}
    writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        for time, (topic, message) in enumerate(messages):
            if topic not in connections:
                definition, type_hash = installed_type(type_of(message))
                connections[topic] = writer.add_connection(
                    topic, type_of(message), msgdef=definition, rihs01=type_hash
                )
            writer.write(connections[topic], time, serialize_message(message))
    return folder


def write_unfinished(path, messages, schema=None):
    """Writes an unfinished MCAP file, one chunk a message. `schema` is an encoding and a text."""
    with path.open("wb") as file:
        writer, channels = McapWriter(file), {}
        writer.start()
        odd = [
            ("/blob", "cdr", 0),
            ("/scene", "json", writer.register_schema("rei_interfaces/msg/Scene", "", b"")),
            ("/lidar", "protobuf", writer.register_schema("a.Scan", "protobuf", b"\xff\xfe")),
            ("/odd", "cdr", writer.register_schema("a/msg/Odd", "ros2msg", b"?? !")),
            ("/bare", "cdr", writer.register_schema("a/msg/Bare", "unknown", b"")),
        ]
        for channel in odd:
            writer.add_message(writer.register_channel(*channel), 0, b"\xff", 0)
        for time, (topic, message) in enumerate(messages):
            if topic not in channels:
                name = type_of(message)
                encoding, text = schema or ("ros2msg", installed_type(name)[0])
                key = writer.register_schema(name, encoding, text.encode())
                channels[topic] = writer.register_channel(topic, "cdr", key)
            writer.add_message(channels[topic], time, serialize_message(message), time)
            writer.flush()
    return path


@pytest.fixture
def replay(grounded):
    return lambda bag: list(Recording(bag).replay(lambda: DialoguePolicy(grounded, ()), ROOM))


def instructions(turns):
    return [turn.now.text for turn in turns]


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_folder_with_or_without_metadata_and_a_bare_file_amid_other_topics(
    replay, tmp_path, storage
):
    bag = write_bag(tmp_path / "day", [*UNRELATED, *DAY, *UNRELATED], storage)
    whole = replay(bag)
    assert instructions(whole) == [MUG, PLATE]
    assert all(turn.then == turn.now for turn in whole)
    (bag / "metadata.yaml").unlink()
    assert replay(bag) == whole
    (file,) = bag.iterdir()
    assert replay(file.rename(tmp_path / f"day #2?{file.suffix}")) == whole


@pytest.mark.parametrize("storage", StoragePlugin)
@pytest.mark.parametrize("compression", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_compressed_bags(replay, tmp_path, storage, compression):
    bag = write_bag(tmp_path / "day", DAY, storage, compression)
    assert instructions(replay(bag)) == [MUG, PLATE]


def test_a_killed_recorders_files_are_read_in_order_up_to_where_they_break_off(replay, tmp_path):
    write_unfinished(tmp_path / "day_2.mcap", turn(MUG, "1"))
    (tmp_path / "day_2.mcap.zstd").write_bytes(b"half compressed")
    whole = write_unfinished(tmp_path / "day_10.mcap", turn(PLATE, "2")).stat().st_size
    last = write_unfinished(tmp_path / "day_10.mcap", [*turn(PLATE, "2"), *turn(MUG, "3")])
    last.write_bytes(last.read_bytes()[: whole + 30])
    (tmp_path / "day_11.mcap").touch()
    assert [turn.turn_id for turn in replay(tmp_path)] == ["1", "2"]


def test_what_a_killed_recorder_left_in_sqlites_log_is_read(replay, tmp_path):
    bag = write_bag(tmp_path / "day", DAY, StoragePlugin.SQLITE3)
    with closing(sqlite3.connect(bag / "day.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp + 100, data FROM messages"
        )
        killed = shutil.copytree(bag, tmp_path / "killed")
    assert instructions(replay(killed)) == [MUG, PLATE] * 2


@pytest.mark.parametrize(
    "schema",
    [("", ""), ("ros2idl", "module a {};"), ("ros2msg", "?? !"), ("ros2msg", "Missing part")],
    ids=str,
)
def test_our_own_types_are_read_though_the_bag_cannot_define_them(replay, tmp_path, schema):
    bag = write_unfinished(tmp_path / "day.mcap", DAY, schema)
    assert instructions(replay(bag)) == [MUG, PLATE]


def test_a_database_from_before_bags_had_definitions(replay, tmp_path):
    bag = write_bag(tmp_path / "day", DAY, StoragePlugin.SQLITE3)
    with closing(sqlite3.connect(bag / "day.db3", isolation_level=None)) as database:
        database.execute("DROP TABLE message_definitions")
        database.execute("ALTER TABLE topics DROP COLUMN type_description_hash")
    assert instructions(replay(bag)) == [MUG, PLATE]


def test_assistants_in_one_bag_share_no_scene_turn_or_policy(grounded, tmp_path):
    said = "Put the cup in the sink."
    first, second = turn(said, "1", "/a"), turn(said, "1", "/lab/b", "no_request")
    bench = [*turn(MUG, "1", "/run"), ("/run/episode_outcome", msg.EpisodeOutcome())]
    rooms = [
        scene("tea cup", "sink", namespace="/a"),
        scene("egg cup", "sink", namespace="/lab/b"),
    ]
    bag = write_bag(tmp_path / "day", [*rooms, first[0], second[0], second[1], first[1], *bench])
    made = []

    def new_policy():
        made.append(DialoguePolicy(grounded, ()))
        return made[-1]

    found = Recording(bag).replay(new_policy, ROOM)
    assert [(turn.namespace, turn.then.status, turn.now.text) for turn in found] == [
        ("/a", "resolved", "Put the tea cup in the sink."),
        ("/lab/b", "no_request", "Put the egg cup in the sink."),
    ]
    assert len(made) == 2


def test_a_turn_gets_the_scene_that_it_names_though_that_was_recorded_after_it(replay, tmp_path):
    said = "Put the cup in the sink."
    pending, report = turn(said, "1", scene_revision=2)
    day = [scene("egg cup", "sink", revision=1), pending, scene("tea cup", "sink", revision=2)]
    day += [report, *turn(said, "2", scene_revision=3), scene("egg cup", "sink", revision=3)]
    turns = replay(write_bag(tmp_path / "day", day))
    assert instructions(turns) == ["Put the tea cup in the sink."] * 2


def test_what_is_no_assistants_bag_gets_a_clear_error(replay, tmp_path):
    for name in ("notes.txt", "noise.mcap", "noise.db3"):
        (tmp_path / name).write_text("not a bag " * 100)
    (tmp_path / "empty").mkdir()
    for path, words in (
        (tmp_path / "nowhere", "does not exist"),
        (tmp_path / "empty", "holds no bag"),
        (tmp_path / "notes.txt", "is no bag"),
        (tmp_path / "noise.mcap", "cannot read the bag"),
        (tmp_path / "noise.db3", "cannot read the bag"),
        (write_bag(tmp_path / "other", UNRELATED), "has no resolution"),
        (write_bag(tmp_path / "half", DAY[1:2]), "has no pending_turn"),
        (ROOT / "tests/fixtures/run-v1", "is a bench run"),
    ):
        with pytest.raises(InputError, match=words):
            replay(path)


def test_the_command_prints_what_would_change_and_names_the_assistant(tmp_path):
    day = [*turn(MUG, "1", "/a"), *turn(PLATE, "1", "/b", "no_request")]
    bag = write_unfinished(tmp_path / "day.mcap", day)
    assert rei("replay", bag, "--objects", "mug,plate,sink").stdout.splitlines() == [
        f"/b: {PLATE}",
        "  then: no_request ",
        f"  now:  resolved {PLATE}",
        "1 of 2 turns would change.",
    ]
    lines = map(json.loads, rei("replay", bag, "--json").stdout.splitlines())
    assert [(line["namespace"], line["changed"]) for line in lines] == [("/a", False), ("/b", True)]


def test_put_it_back_knows_the_scenes_that_came_between_turns(replay, tmp_path):
    def mug_in(place):
        room = [SceneObject(name, name) for name in ("shelf", "table", "sink")]
        return "/scene", convert.scene_to_msg(Scene((*room, SceneObject("m", "mug", parent=place))))

    day = [mug_in("shelf"), mug_in("table"), *turn("Put the mug back.", "1")]
    (found,) = replay(write_bag(tmp_path / "day", day))
    assert (found.now.status, "shelf" in found.now.text) == ("resolved", True)


def test_the_robots_actions_and_the_households_names_apply(tmp_path):
    (tmp_path / "home.yaml").write_text("names:\n  my teeth: denture box\n")
    day = [*turn("Bring me my teeth.", "1"), *turn("Wash the mug.", "2")]
    arguments = ["replay", write_bag(tmp_path / "day", day), "--objects", "denture box,mug,sink"]
    result = rei(*arguments, "--json", "--actions", "bring", "--vocabulary", tmp_path / "home.yaml")
    brought, washed = map(json.loads, result.stdout.splitlines())
    assert (brought["now"]["status"], "denture box" in brought["now"]["text"]) == ("resolved", True)
    assert (washed["now"]["status"], "wash" in washed["reply"]) == ("no_request", True)
    misspelt = rei(*arguments, "--actions", "brnig")
    assert (misspelt.returncode, "did you mean 'bring'?" in misspelt.stderr) == (2, True)
