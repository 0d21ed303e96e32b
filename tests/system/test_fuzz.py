"""Any bytes give a result, or an error that names the place.

Each reader gets seeded mutations of a good file. For a long run, set REI_FUZZ_ROUNDS, and
REI_FUZZ_SEED for other mutations.
"""

import io
import json
import os
import random
import re
from pathlib import Path

import pytest

from harness import ROOM, ROOT, records
from rei_bench.sweep.plan import read_sweep
from rei_core import InputError, Resolution, Status
from rei_core.files.reading import read_text
from rei_core.runtime.parameters.file import read_blocks
from rei_data import digest_of
from rei_data.formats.episode_file import read_episode_file, write_episode_file
from rei_data.generate.seeds import read_seeds
from rei_tocc.assistant.graph import AssistantOptions, assistant_graph
from rei_tocc.assistant.vocabulary import read_vocabulary
from rei_tocc.lines.answers import answer_lines

ROUNDS = int(os.getenv("REI_FUZZ_ROUNDS", "150"))
SEED = os.getenv("REI_FUZZ_SEED", "0")

MARKS = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x1b\x7f\x85\xff \"'\\,:[]{}#&*!|>%@`?-~/"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xc2\xa0", b"\xe2\x80\xa8", b"\n---\n", b"\n  ", b"<<: "),
    *(b"&a ", b"*a", b"!!binary ", b"? ", b"\\ud800", b"\\u0000", b"\\U99999999", b"%YAML 1."),
    *(b"[" * 1200, b'{"a":' * 600, b"**/" * 40, b"9" * 5000),
]
VALUES = [
    *b'null true -1 0 1.5 1e999 NaN .inf 0x10 "" [] {} [[]] [null] [1,2] {"a":1} ~nobody/x'.split(),
    *b'"\\ud800" "\\u0000" "\\U99999999" "-" "\'" "the" "my" "," "a|b" "http://[" "../.."'.split(),
    *(b"9" * 30, b"9" * 5000, b"x" * 300, b'"' + b"y " * 3000 + b'"', b"&b [*b]", b"&c {k: *c}"),
    *(b"[" * 400 + b"]" * 400, "\u00b2".encode(), '"\u0130\u00df \U0001f642"'.encode()),
]
WORD = re.compile(rb'"[^"\n]*"|[\w./*-]+|\[[^][]*\]|\{[^{}]*\}')


def mutated(data, rng):
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        at, words = rng.randrange(len(data) + 1), list(WORD.finditer(data))
        kind, lines = rng.randrange(10), data.splitlines(keepends=True)
        if kind < 5 and words:
            start, end = rng.choice(words).span()
            other = rng.choice(VALUES) if kind < 3 else rng.choice(words)[0]
            data = data[:start] + other + data[end:]
        elif kind == 5 and lines:
            lines.insert(rng.randrange(len(lines)), rng.choice(lines))
            data = b"".join(lines)
        elif kind == 6:
            data = data[:at] + data[at + rng.choice((1, 5, 40, len(data))) :]
        elif kind == 7:
            data = data[:at] + rng.randbytes(rng.randint(1, 4)) + data[at + 1 :]
        else:
            data = data[:at] + rng.choice(MARKS) + data[at:]
    return data


def mutations(*samples):
    for number in range(ROUNDS):
        rng = random.Random(f"{SEED}/{number}")
        yield mutated(rng.choice(samples).encode(), rng)


def episodes(path):
    faults = []
    dataset = read_episode_file(path, faults)
    assert all(re.match(rf"{re.escape(str(path))}, line \d+", fault) for fault in faults)
    digest_of(dataset)
    write_episode_file(dataset, io.StringIO())
    assert read_episode_file(path) == dataset


def seeds(path):
    assert all(seed.task.goal.sentence for seed in read_seeds(path).drawn)


def parameters(path):
    assistant_graph(AssistantOptions(namespace="lab/r1", params_file=str(path)))


def vocabulary(path):
    assert read_vocabulary(path).translated("Bring my teeth and the zapper.", None)


NAMED = [*ROOM, {"type": "Mug", "name": "red mug", "in": "Shelf", "is_on": False}, {"type": "tap"}]
GOAL = {"task_type": "clean", "target": "red mug", "destination": "Bed", "sliced": False}
EPISODES = records(["I like the red mug.", "Rinse it."], goal=GOAL, objects=NAMED)
EPISODES[-1]["links"] = [
    {"turn": 2, "expression": "it", "referent": "red mug", "role": "target", "start": 6}
]
SEEDS = """name: flat
rooms:
  flat:
    - table
    - refrigerator
    - {type: shelf, name: top shelf, at: [1, 2, 0.5]}
    - {type: ring, in: pouch, descriptions: [jewel, trinket]}
    - {type: pouch, in: table, openable: yes}
tasks:
  - {id: a, room: flat, type: cool, target: ring, destination: top shelf, sliced: no}
  - target: pouch
    destination: shelf
    instruction: Put the pouch on the shelf.
"""
SWEEP = """planners: [saycan, symbolic]
methods: tocc, grounded
models: [some/model]
conditions: [short-mixed]
limit: 3
temperature: 0.5
ask: no
cache: replies
shard_episodes: 2
out: runs/grid
"""
PARAMETERS = """/**/tocc:
  ros__parameters:
    ask_below: 0.5
    use_sim_time: false
lab:
  r1:
    memory:
      ros__parameters: {use_sim_time: true}
/**:
  ros__parameters:
    other: {key: [a, b]}
"""
VOCABULARY = (
    "names:\n  my teeth: denture box\n  the zapper: remote_1\nhazards: [bleach, hot kettle]\n"
)
READERS = {
    "episodes.jsonl": (episodes, ["\n".join(map(json.dumps, EPISODES))]),
    "seeds.yaml": (seeds, [SEEDS]),
    "sweep.yaml": (read_sweep, [SWEEP]),
    "parameters.yaml": (
        parameters,
        [PARAMETERS, (ROOT / "src/rei_tocc/config/assistant.yaml").read_text()],
    ),
    "vocabulary.yaml": (vocabulary, [VOCABULARY]),
}


@pytest.mark.parametrize("name", READERS)
def test_a_file_is_read_or_its_fault_is_placed(tmp_path, name):
    (read, samples), path, refused = READERS[name], tmp_path / name, 0
    for sample in samples:
        path.write_text(sample)
        read(path)
    for data in mutations(*samples):
        path.write_bytes(data)
        try:
            read(path)
        except InputError as error:
            refused += 1
            assert str(path) in str(error), data
    assert 0 < refused < ROUNDS


class Checker:
    """Stands in for the resolver, which has tests of its own, with its checks of the input."""

    def resolve(self, dialogue, scene):
        dialogue.check()
        return Resolution(Status.NO_REQUEST)


REQUEST = {
    "id": 1.5,
    "objects": ["sink", {"id": "m", "type": "mug", "attributes": ["red"], "position": [1, 0, 1]}],
    "people": [{"id": "p", "name": "Mina", "facing": [1, 0]}],
    "robot": {"position": [0, 0, 0], "facing": [0, 1]},
    "turns": [
        {"speaker": "robot", "text": "I found a mug.", "objects": ["m"]},
        {
            "speaker": "human",
            "text": "Wash it.",
            "pointing": {"from": [0, 0, 1], "toward": [1] * 3},
        },
    ],
}


def test_resolve_answers_any_bytes_and_then_the_next_line():
    last = json.dumps(REQUEST | {"id": "last"}).encode()
    samples = (
        json.dumps(REQUEST),
        json.dumps(REQUEST, indent=1),
        json.dumps([REQUEST] * 2, indent=2),
    )
    for data in mutations(*samples):
        answers = list(answer_lines(io.BytesIO(b" " + data + b"\n" + last), Checker()))
        json.dumps(answers, allow_nan=False)
        assert all(re.match(r"line \d+: ", one["error"]) for one in answers if "error" in one)
        assert ("last", "no_request") in [(one["id"], one["status"]) for one in answers], data


def bomb(first, level):
    """Nine levels of YAML aliases, each of which has the one before it nine times."""
    pairs = zip("abcdefghi", "bcdefghij", strict=True)
    return f"a: &a {first}\n" + "".join(f"{b}: &{b} {level(a)}\n" for a, b in pairs)


@pytest.mark.parametrize("name", [name for name in READERS if name.endswith(".yaml")])
def test_aliases_cannot_make_a_short_file_endless(tmp_path, name):
    text = bomb("{}", lambda a: "{" + ", ".join(f"k{n}: *{a}" for n in range(9)) + "}")
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="the limit"):
        READERS[name][0](tmp_path / name)


def test_a_null_block_of_parameters_is_an_empty_one(tmp_path):
    (tmp_path / "p.yaml").write_text("/**/tocc:\n  ros__parameters: null\n")
    assert [block.entries for block in read_blocks(tmp_path / "p.yaml")] == [[]]


def test_a_file_with_no_end_is_refused():
    with pytest.raises(InputError, match="/dev/zero has over 1 MiB"):
        read_text(Path("/dev/zero"), 2**20)
