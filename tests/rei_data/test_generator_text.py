"""The generator's offline text is its own, and does not repeat itself."""

import ast
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

from harness import ROOT
from rei_data import HARDER
from rei_data.generate import texts
from rei_data.generate.pipeline import Generator
from rei_data.generate.seeds import read_seeds
from rei_data.generate.writer import Writer

TRAINING = ROOT / "src/rei_training/rei_training"
SHORTEST_SENTENCE, SHORTEST_RUN = 3, 7
"""Fewer words than these, such as "Thank you" or "kitchen tool", are anybody's."""
TASKS, MOST_ALIKE = 300, 6
SLOT = re.compile(r"<[A-Z]>")
TRAINING_MARKS = re.compile(r"\{[a-z]+ |\[[tdswlcpx](?=[ ~])|=[^\]\n]*\]|\b[HR]:")


def sentences(paths):
    """Returns the words of each sentence or listed phrase, without case, punctuation or marks."""
    found = set()
    for path in paths:
        text = re.sub(r"(?m)^#.*", "", path.read_text("utf-8")).replace("\u2019", "'")
        text = TRAINING_MARKS.sub(" ", SLOT.sub(" slot ", text))
        between = {"descriptions.txt": "|,", "wrappers.toml": r"|\|"}.get(path.name, "")
        parts = re.split(r'[.!?\n"]|//|;;' + between, text.lower())
        found |= {tuple(re.findall(r"[a-z0-9']+", part)) for part in parts}
    return found


def runs(found):
    return {s[i : i + SHORTEST_RUN] for s in found for i in range(len(s) - SHORTEST_RUN + 1)}


def test_no_sentence_or_long_run_of_words_is_shared_with_the_resolvers_training():
    ours = sentences(texts.DATA.iterdir())
    theirs = sentences([*TRAINING.glob("text/*.txt"), *TRAINING.glob("text/*.toml")])
    assert min(len(ours), len(theirs)) > 3000
    shared = {s for s in ours & theirs if len(s) >= SHORTEST_SENTENCE} | runs(ours) & runs(theirs)
    assert sorted(map(" ".join, shared)) == []


def test_neither_the_generator_nor_the_training_names_the_others_package():
    for folder, other in ((TRAINING, "rei_bench"), (texts.DATA.parent, "rei_training")):
        code = [ast.unparse(ast.parse(path.read_text("utf-8"))) for path in folder.rglob("*.py")]
        assert code
        assert not any(other in text for text in code)


def seeds_of(tmp_path, target, task_type, count=TASKS):
    """Returns the hardest case for variety, which is one task over and over."""
    (tmp_path / "seeds.yaml").write_text(
        "rooms:\n  shed: [bench, shelf, sink, faucet, microwave,"
        f" {{type: {target}, in: bench}}, {{type: dibber, in: bench}}]\n"
        f"tasks:\n  - {{type: {task_type}, target: {target}, destination: shelf}}\n"
    )
    (seed,) = read_seeds(tmp_path / "seeds.yaml").drawn
    return [replace(seed, task=replace(seed.task, id=f"t{n}")) for n in range(count)]


def said(dialogue):
    return [s for turn in dialogue.turns for s in re.split(r"(?<=[.!?]) ", turn.text)]


def commonest_opening(tasks):
    """Returns the largest number of tasks that open alike in any one condition."""
    openings = Counter((c, said(d)[0]) for task in tasks for c, d in task.dialogues.items())
    return max(openings.values())


def solves_all(task):
    """Stands in for `oracle`, which has no say in the words."""
    return ""


@pytest.mark.parametrize(
    ("target", "task_type", "seed", "harder"),
    [("trowel", "clean", 0, True), ("apple", "heat", 1, False)],
)
def test_no_opening_is_in_more_than_two_percent_of_tasks(tmp_path, target, task_type, seed, harder):
    tasks = list(
        Generator(Writer(), solves_all, seed, harder).tasks(seeds_of(tmp_path, target, task_type))
    )
    assert len(tasks) == TASKS
    assert commonest_opening(tasks) <= MOST_ALIKE


def test_the_limit_holds_whatever_is_drawn_and_however_many_drafts_are_thrown_away():
    """The filter here wants one opening so much that it takes any other only after 30 tries."""
    book, openings = Writer().phrasebook, texts.chat()["openings"]
    kept = Counter()
    for _ in range(TASKS):
        for _ in range(30):
            book.rotation.start_draft("only")
            if (line := book.pick("openings")) == openings[0]:
                break
        book.rotation.finish_task()
        kept[line] += 1
    assert max(kept.values()) <= 3
    assert len({SLOT.sub("", line).lower() for line in openings}) == len(openings)
    assert all(re.fullmatch(r"[^.!?]*<T>[^.!?]*[.!?]", line) for line in openings)


def test_fifteen_dialogues_in_a_row_share_no_sentence(tmp_path):
    tasks = list(
        Generator(Writer(), solves_all, 2).tasks(seeds_of(tmp_path, "trowel", "place", 60))
    )
    for start in range(len(tasks) - 14):
        dialogues = [task.dialogues["noised-explicit"] for task in tasks[start : start + 15]]
        # The request itself must recur, since the task does.
        chat = Counter(s for d in dialogues for s in said(d) if s not in request_of(d))
        assert max(chat.values()) == 1


def request_of(dialogue):
    return [s for s in re.split(r"(?<=[.!?]) ", dialogue.turns[-1].text) if "trowel" in s]


def test_a_limit_the_harder_conditions_and_an_earlier_run_change_no_dialogue(tmp_path):
    seeds, writer = seeds_of(tmp_path, "apple", "heat", 20), Writer()
    whole = list(Generator(writer, solves_all, 3, harder=True).tasks(seeds))
    for old, new in zip(
        whole[:12], islice(Generator(writer, solves_all, 3).tasks(seeds), 12), strict=True
    ):
        assert {c: d for c, d in old.dialogues.items() if c not in HARDER} == new.dialogues


@pytest.mark.parametrize(
    ("instruction", "kept"),
    [
        ("Bring the trowel quietly to the shelf.", True),
        ("Shelf the trowel quietly.", False),
        ("The trowel goes quietly on the shelf.", False),
        ("Putting the trowel quietly on the shelf.", False),
    ],
)
def test_only_an_imperative_becomes_the_request(tmp_path, instruction, kept):
    (seed,) = seeds_of(tmp_path, "trowel", "place", 1)
    assert ("quietly" in Writer().request(replace(seed, instructions=(instruction,)))) == kept


def test_a_history_that_cannot_pass_the_filter_costs_no_seed(tmp_path, monkeypatch):
    lines = texts.lines
    broken = "Apple ;; heat ;; I want the <T>. // What an apple! // Do find the <T>."
    monkeypatch.setattr(texts, "lines", lambda name: [broken] if "history" in name else lines(name))
    generator = Generator(Writer(), solves_all)
    assert len(list(generator.tasks(seeds_of(tmp_path, "apple", "heat", 3)))) == 3
    assert generator.rewritten["an implicit dialogue names the target again"] == 3
