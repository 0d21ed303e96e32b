import json
import random

import pytest
import torch
from conftest import DATA

import fake_checkout
from rei_bench.training import texts
from rei_bench.training.corpus import Corpus
from rei_bench.training.fit_reader import fit_reader
from rei_bench.training.fit_scorers import fit_mixer, fit_weigher
from rei_bench.training.seeds import read_seeds
from rei_bench.training.talk import read_talks
from rei_bench.training.tasks import Seed, TaskWriter
from rei_core import Goal, TaskType
from rei_data import load_dataset
from rei_data.checkout import Checkout
from rei_tocc.grounded.case import AS_SAID
from rei_tocc.grounded.defaults import ENCODER
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.parse import Parse
from rei_tocc.grounded.priors import Priors
from rei_tocc.grounded.weights import Weights

GOAL = Goal(TaskType.COOL, "Apple", "CounterTop")
SEED = Seed(
    "Chill an apple and set it on the counter.", GOAL, ("Apple", "CounterTop", "Egg", "Fridge")
)


def test_every_labelled_dialogue_parses_and_lists_its_referents():
    for talk in read_talks():
        assert not any(AS_SAID in things for things in talk.example().expressions.values()), talk


def test_the_benchmarks_trials_are_left_out(tmp_path):
    assert list(read_seeds(Checkout(fake_checkout.make(tmp_path, "split")))) == ["trial_B"]


def test_written_dialogues_keep_their_labels():
    writer = TaskWriter(random.Random(0))
    for _ in range(100):
        example = writer.write(SEED, with_history=True)
        assert example.roles == {"target": [0], "destination": [1]}
        assert example.request[0] >= example.case.transcript.turns[-1][0]
        assert [e.role for e in example.expressions] == ["target", "target", "destination"]


def test_no_long_sentence_of_the_evaluation_data_is_in_the_training_text(rei_bench_checkout):
    def words(text):
        return " ".join("".join(c if c.isalpha() else " " for c in text.lower()).split())

    talks = (turn for talk in read_talks() for turn in talk.example().case.transcript.texts)
    histories = (t for _, line in texts.lines("history-*") for t in line.split(";;")[2].split("//"))
    ours = {words(text) for text in (*talks, *histories)}
    theirs = [t.text for e in load_dataset(rei_bench_checkout).episodes() for t in e.dialogue.turns]
    for line in (DATA / "everyday.jsonl").read_text().splitlines():
        theirs += [turn["text"] for turn in json.loads(line)["turns"]]
    assert not {text for text in map(words, theirs) if len(text.split()) > 9} & ours


def test_fitting_learns_and_what_is_saved_loads(tmp_path):
    torch.manual_seed(0)
    weights = Weights(Encoder(ENCODER), Priors.of([GOAL]))
    examples = Corpus({"trial": [SEED]}, random.Random(0)).draw(0, 0, 500, 0)
    fit_reader(weights, examples, random.Random(0))
    fit_weigher(weights, examples[:60])
    fit_mixer(weights, examples[:10])
    weights.save(tmp_path / "weights")
    before, after = (
        Parse(examples[0].case, w) for w in (weights, Weights.load(tmp_path / "weights"))
    )
    assert after.tasks[TaskType.COOL] == pytest.approx(before.tasks[TaskType.COOL], abs=0.01)
    assert after.tasks[TaskType.COOL] > 0.5
