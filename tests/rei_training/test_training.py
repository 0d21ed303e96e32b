import hashlib
import json
import random
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from conftest import DATA

import fake_checkout
from rei_core import Dialogue, Goal, InputError, Scene, Speaker, TaskType, Turn
from rei_data import load_dataset
from rei_data.sources.checkout import Checkout
from rei_tocc import load_grounded
from rei_tocc.defaults import SHIPPED
from rei_tocc.model import Model
from rei_tocc.parse.tags import Act
from rei_training import markup, people
from rei_training.alfred import Task, read_tasks
from rei_training.augment import Augmenter
from rei_training.corpus import Corpus
from rei_training.download import fetch_corpora
from rei_training.fit_parser import gold_parse
from rei_training.markup import (
    TEXT,
    LabelledWord,
    MarkupError,
    content_lines,
    read_dialogue,
    read_turn,
)
from rei_training.pipeline import Recipe, train_parser, train_ranker
from rei_training.tasks import TaskWriter, read_histories, seeds_of

SAID = "Chill an apple and set it on the counter."
MARKED = "{do *Chill [t an apple]} and {do *set [t it] on [d the counter]}."
GOAL = Goal(TaskType.COOL, "Apple", "CounterTop")
TASK = Task("folder", GOAL, ("Apple", "CounterTop", "Egg", "Fridge"), (SAID,), ())


def written(pattern):
    paths = sorted(TEXT.glob(pattern))
    return [read_dialogue(line) for path in paths for _, line in content_lines(path)]


def test_all_marked_text_parses_and_the_marks_are_the_parsers_acts():
    assert len(written("turns-*.txt")) > 8000 < 4 * len(written("dialogues-*.txt"))
    assert set(markup.ACTS) | {""} == set(Act)


@pytest.mark.parametrize("line", ["{do *go", "{do {not a}}", "{do [the mug]}", "a]", "{maybe a}"])
def test_bad_marks_are_refused(line):
    with pytest.raises(MarkupError):
        read_turn(line)


def test_marks_become_frames():
    marked = "Do {do *put <the cup, no,> [t~ the thing | I lost] [d there]}, {if at six}."
    request, condition = (f for f in gold_parse(read_turn(marked)).frames if f.act)
    assert (request.act, condition.act) == (Act.REQUEST, Act.CONDITION)
    assert [(p.role, len(p.core), p.vagueness) for p in request.phrases] == [
        ("t", 2, 1),
        ("d", 1, 0),
    ]
    assert [word.text for word in request.verb] == ["put"] == [request.parts[0].text]


def test_the_labels_hold_none_of_the_corporas_words():
    for path in people.LABELS.glob("*.txt"):
        turns = (t for _, line in content_lines(path) for t in read_dialogue(line).turns)
        assert {word.text for turn in turns for word in turn.words[1:]} == {"0"}


def test_the_benchmarks_trials_and_their_siblings_are_left_out(tmp_path):
    checkout = Checkout(fake_checkout.make(tmp_path, "split"))
    trial = checkout.trials["trial_A"].parent
    folder = trial.parent.name
    for place in (f"train/{folder}/S", "train/other/T", "train/reserved/U", "valid_seen/more/V"):
        shutil.copytree(trial, checkout.alfred / place)
    found = {task.folder for task in read_tasks(Checkout(checkout.root), ["U"])}
    assert "other" in found
    assert found.isdisjoint({folder, "reserved", "more"})


def test_the_downloader_checks_what_it_gets(tmp_path):
    (tmp_path / "site/a/b/c0ffee").mkdir(parents=True)
    (tmp_path / "site/a/b/c0ffee/words.csv").write_bytes(b"hello")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    pin = {"credit": "Someone", "repository": "a/b", "commit": "c0ffee", "path": "words.csv"}
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            good = {"good": pin | {"sha256": hashlib.sha256(b"hello").hexdigest()}}
            fetch_corpora(tmp_path / "out", good, url)
            with pytest.raises(InputError, match="checksum"):
                fetch_corpora(tmp_path / "out", {"bad": pin | {"sha256": "0"}}, url)
        finally:
            server.shutdown()
    assert (tmp_path / "out/good").read_bytes() == b"hello"
    assert not (tmp_path / "out/bad").exists()


def test_written_dialogues_keep_their_labels():
    seeds = seeds_of([read_turn(MARKED)], [TASK])
    writer = TaskWriter(seeds, [TASK], read_histories(), random.Random(0))
    for _ in range(100):
        words = writer.write().turns[-1].words
        roles = [(w.role, w.referent) for w in words if w.act == "do" and w.referent]
        assert roles[-3:] == [("t", "Apple"), ("t", "Apple"), ("d", "CounterTop")]


def test_no_act_goes_with_punctuation_and_minimal_pairs_are_made():
    turn = read_turn("{do *Open [t the window]}.")
    augmenter = Augmenter([turn, read_turn("[The soup] is far too salty.")], random.Random(0))
    variants = [augmenter.vary(turn).words for _ in range(3000)]
    for act in ("do", "not", "if", "stop", "ask"):
        ends = {words[-1].text in ".?!" for words in variants if any(w.act == act for w in words)}
        assert ends == {True, False}


def test_no_long_sentence_of_the_evaluation_data_is_in_the_training_text(rei_bench_checkout):
    def words(text):
        return " ".join("".join(c if c.isalpha() else " " for c in text.lower()).split())

    talks = (
        turn.text
        for kind in ("turns", "dialogues", "referents")
        for d in written(f"{kind}-*")
        for turn in d.turns
    )
    histories = (turn for history in read_histories() for turn in history.turns)
    ours = {words(text) for text in (*talks, *histories)}
    theirs = [t.text for e in load_dataset(rei_bench_checkout).episodes() for t in e.dialogue.turns]
    for line in (line for path in DATA.glob("*.jsonl") for line in path.read_text().splitlines()):
        theirs += [turn["text"] for turn in json.loads(line)["turns"]]
    assert not {text for text in map(words, theirs) if len(text.split()) > 9} & ours


@pytest.mark.timeout(900)  # It fits and quantises a transformer, beside other tests.
def test_fitting_learns_and_what_is_exported_loads(tmp_path):
    folder = shutil.copytree(
        SHIPPED, tmp_path / "model", ignore=shutil.ignore_patterns("[pr]*.onnx")
    )
    verbs = ("open", "wash", "dry", "fold", "lift", "shake", "paint", "move", "weigh", "empty")
    forms = ("{{do *{} [t the {}]}}", "{{not don't *{} [t the {}]}}")
    turns = [
        form.format(v, noun) for form in forms for v in verbs for noun in ("box", "hat", "tin")
    ]
    sources = {"turns": list(map(read_dialogue, turns)), "teach": []}
    sources["dialogues"] = written("dialogues-reference.txt")[:120]
    (seed,) = seeds_of([read_turn(MARKED)], [TASK])
    # Seeds are held out by their wording, and both parts need some.
    seeds = [replace(seed, words=[*seed.words, LabelledWord("o" * n + "k")]) for n in range(64)]
    corpus = Corpus(sources, [TASK] * 10, seeds, read_histories())
    recipe = Recipe(parser_steps=45, task_dialogues=10, dialogue_rounds=1)
    assert "labelled dialogues" in train_ranker(corpus, folder, recipe)
    assert "acts right" in train_parser(corpus, folder, recipe)
    asked, refused = (Model(folder).tags((*lead, "wash", "the", "box")) for lead in ([], ["don't"]))
    assert [list(Act)[tags.acts[-1].argmax()] for tags in (asked, refused)] == ["do", "not"]
    dialogue = Dialogue((), Turn(Speaker.HUMAN, "Wash the box."))
    found = load_grounded(0, str(folder)).resolve(dialogue, Scene.of_names(["box"]))
    assert found.instruction.text == "Wash the box."
