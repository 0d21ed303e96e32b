"""Trains and calibrates the ranker, and counts the statistics that its cues are computed from."""

import multiprocessing
import os
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rei_core import spoken, type_key
from rei_tocc.fitting import (
    Affordances,
    Array,
    Cues,
    Discourse,
    Knowledge,
    Model,
    NameIndex,
    Priors,
    Role,
    WordCounts,
    is_parsed,
    lang,
    things,
)
from rei_training.alfred import Task
from rei_training.corpus import RANKER_ONLY, Corpus
from rei_training.fit_parser import gold_parse
from rei_training.follow_on import follow_on_dialogues
from rei_training.markup import LabelledDialogue
from rei_training.networks import MASKED, Ranker
from rei_training.people import words_of
from rei_training.tasks import History, TaskWriter, read_descriptions

_FOLDS = 5
_EPOCHS = 8
_BATCH = 96
_RIDGE = 0.02
_NOUN = r"(.*?)(?: (?:from|on|in|off|out|that|to|at|with|next|near|by|and|between|under)\b|$)"
_STEP_NOUN = {
    "PickupObject": re.compile(rf"\b(?:pick up|take|grab|get|remove) {_NOUN}"),
    "PutObject": re.compile(rf" (?:on top of|in|on|into|onto|inside) {_NOUN}"),
}


class Example(NamedTuple):
    """One noun phrase to learn from, with a row of cues for each candidate."""

    cues: Array
    wanted: Array
    """The target probability of each candidate, and last that of no candidate."""


def count_knowledge(
    tasks: Sequence[Task],
    histories: Sequence[History],
    descriptions: Mapping[str, Sequence[str]],
    model: Model,
    affordances: Affordances,
) -> Knowledge:
    """Counts co-occurrences in ALFRED's goals and steps, and in the model-written text."""
    names, described, topics = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for step in (step for task in tasks for step in task.steps if step.thing):
        if found := _STEP_NOUN[step.action].search(step.text.lower()):
            names[type_key(step.thing)].update(map(lang.stem, _content(found[1])))
    for name, phrases in descriptions.items():
        for rank, phrase in enumerate(phrases):
            for word in _content(phrase):
                described[type_key(name)][lang.stem(word)] += 12 // (2 + rank) + 1
    talks = [_content(" ".join(history.turns)) for history in histories]
    for history, talk in zip(histories, talks, strict=True):
        topics[type_key(history.thing)].update(set(map(lang.stem, talk)))
    inputs = np.stack([model.embed(talk).mean(0) for talk in talks])
    wanted = model.embed([spoken(history.thing) for history in histories])
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1])
    topic_map = np.linalg.solve(gram, inputs.T @ (wanted - wanted.mean(0))).astype(np.float32)
    common = {
        key: Counter({w: n for w, n in words.items() if n > 1}) for key, words in names.items()
    }
    return Knowledge(
        Priors.of(task.goal for task in tasks),
        WordCounts({key: words for key, words in common.items() if words}, 30),
        WordCounts(described, 20),
        WordCounts(topics, 400),
        topic_map,
        affordances,
    )


def draw_examples(
    corpus: Corpus, folder: Path, task_dialogues: int, rounds: int
) -> tuple[list[Example], list[Example]]:
    """Returns two lists of examples: from generated task dialogues, and from labelled ones.

    `task_dialogues` is how many to generate. Each labelled dialogue is used `rounds` times.
    """
    with ProcessPoolExecutor(
        min(os.cpu_count() or 1, 4), multiprocessing.get_context("spawn")
    ) as pool:
        labelled = [pool.submit(_dialogue_examples, corpus, folder, n) for n in range(rounds)]
        count = -(-task_dialogues // _FOLDS)
        written = [pool.submit(_task_examples, corpus, folder, n, count) for n in range(_FOLDS)]
    return [e for job in written for e in job.result()], [
        e for job in labelled for e in job.result()
    ]


def _task_examples(corpus: Corpus, folder: Path, fold: int, count: int) -> list[Example]:
    """Generates task dialogues from one fold of the histories, and returns their examples.

    The cues come from tables that were counted without that fold and without some of the
    descriptions. Otherwise the ranker would learn to trust the tables too much.
    """
    rng, model = random.Random(fold), Model(folder)
    unseen = [h for h in corpus.histories if zlib.crc32(h.turns[0].encode()) % _FOLDS == fold]
    seen = [history for history in corpus.histories if history not in unseen]
    descriptions = {
        name: [p for p in found if rng.random() < 0.6]
        for name, found in read_descriptions().items()
    }
    tasks, affordances = corpus.tasks[fold % 2 :: 2], Knowledge.load(folder).affordances
    knowledge = count_knowledge(tasks, seen, descriptions, model, affordances)
    writer = TaskWriter(corpus.seeds, corpus.tasks, unseen, rng)
    dialogues = ((writer.write(), rng.random() < 0.7) for _ in range(count))
    return [
        e for dialogue, closed in dialogues for e in _examples(dialogue, model, knowledge, closed)
    ]


def _dialogue_examples(corpus: Corpus, folder: Path, seed: int) -> list[Example]:
    """Uses each labelled dialogue once, with distractor objects and often other turns first."""
    rng, model, knowledge = random.Random(seed), Model(folder), Knowledge.load(folder)
    sources = corpus.sources.items()
    written = [
        d for name, found in sources if name.startswith(("dialogues", RANKER_ONLY)) for d in found
    ]
    lexicon, examples = [entry.name for entry in things.entries()], list[Example]()
    for dialogue in written:
        turns, names = dialogue.turns, list(dialogue.things)
        referents = {
            n for turn in turns for word in turn.words for n in re.split("[+/]", word.referent)
        }
        looks_back = any(w.text.lower() in lang.word_class("backward") for w in turns[-1].words)
        if "?" not in referents and not looks_back and rng.random() < 0.45:
            other = rng.choice(written)
            turns, names = [*other.turns, *turns], names + other.things
        taken = {things.look_up(name) for name in [*names, *filter(None, referents)]}
        others = rng.sample(lexicon, rng.choice((0, 4, 8, 12, 24)))
        names += [name for name in others if things.look_up(name) not in taken]
        skipped = len(turns) - len(dialogue.turns)
        examples += _examples(LabelledDialogue(turns, names), model, knowledge, skipped=skipped)
    singles = [turn for found in corpus.turns().values() for turn in found if turn.human]
    for dialogue, skipped in follow_on_dialogues(singles, written, len(written) // 4, rng):
        examples += _examples(dialogue, model, knowledge, skipped=skipped)
    for dialogue in corpus.sources["teach"]:
        wanted = {type_key(name) for name in dialogue.things}
        room = max(
            rng.sample(corpus.tasks, 6), key=lambda t: len(wanted & set(map(type_key, t.types)))
        )
        listed = {type_key(name): name for name in [*map(spoken, room.types), *dialogue.things]}
        examples += _examples(
            LabelledDialogue(dialogue.turns, list(listed.values())), model, knowledge
        )
    return examples


def fit_ranker(examples: Sequence[Example], held_out: Sequence[Example]) -> Ranker:
    """Trains a ranker on `examples`, and sets the temperature that best predicts `held_out`."""
    ranker = Ranker(examples[0].cues.shape[1]).train()
    batches = list(_batches(examples))
    optimiser = torch.optim.AdamW(ranker.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, _EPOCHS * len(batches))
    for _ in range(_EPOCHS):
        for place in torch.randperm(len(batches)).tolist():
            cues, bias, wanted = batches[place]
            optimiser.zero_grad()
            _loss(ranker.logits(cues, bias), wanted).div(_BATCH * ranker.members).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        scored = [
            (ranker.eval().logits(c, b).mean(0), wanted) for c, b, wanted in _batches(held_out)
        ]
        choices = np.arange(0.7, 2, 0.05).tolist()
        ranker.temperature.fill_(
            min(choices, key=lambda t: sum(float(_loss(x / t, y)) for x, y in scored))
        )
    return ranker


def report_ranker(sources: Mapping[str, Sequence[Example]], model: Model) -> list[str]:
    """Returns the rows of a Markdown table of how often the ranker's first choice is right."""
    rows = [
        "| held-out phrases | count | first choice right | sure (0.7 or more) | right when sure |",
        "| --- " * 5 + "|",
    ]
    for name, examples in sources.items():
        probabilities = [model.rank(example.cues) for example in examples]
        right = np.array(
            [e.wanted[p.argmax()] > 0 for e, p in zip(examples, probabilities, strict=True)]
        )
        sure = np.array([p.max() >= 0.7 for p in probabilities])
        shares = (right.mean(), sure.mean(), (right & sure).sum() / max(sure.sum(), 1))
        rows.append(
            f"| {name} | {len(examples)} | {' | '.join(f'{share:.1%}' for share in shares)} |"
        )
    return rows


def _content(text: str) -> list[str]:
    return [w for w in words_of(text.lower()) if lang.has_content(w) and not w.endswith("slot")]


def _examples(
    dialogue: LabelledDialogue,
    model: Model,
    knowledge: Knowledge,
    closed: bool = False,
    skipped: int = 0,
) -> Iterator[Example]:
    """Yields an example for each phrase that has a labelled referent.

    The cues are those that the resolver would compute if it had parsed and grounded everything
    before correctly. The first `skipped` turns are only context.
    """
    index = NameIndex(sorted(set(dialogue.things)))
    parses = [gold_parse(turn, number) for number, turn in enumerate(dialogue.turns)]
    found = [index.find(parse.words) for parse in parses]
    for number, turn in list(enumerate(dialogue.turns))[skipped:]:
        if not (turn.human and any(word.referent for word in turn.words)):
            continue
        turns = [parse.words for parse in parses[: number + 1]]
        discourse = Discourse(
            turns,
            [earlier.human for earlier in dialogue.turns[: number + 1]],
            (mention for mentions in found[: number + 1] for mention in mentions),
            {n: parses[n] for n in range(number + 1) if is_parsed(turns, n)},
            index,
            closed,
        )
        _note_earlier_referents(discourse, dialogue, index)
        cues, keys = (
            Cues(discourse, model, knowledge),
            [things.name_key(spoken(n)) for n in discourse.candidates],
        )
        for frame, phrase in ((f, p) for f in parses[number].frames for p in f.phrases):
            referent = turn.words[phrase.start - (not phrase.words)].referent
            meant = {things.name_key(spoken(name)) for name in re.split("[+/]", referent)}
            wanted = np.array([*(key in meant for key in keys), False], np.float32)
            wanted[-1] = not wanted.any()
            if referent and keys and phrase.role is not Role.PERSON:
                yield Example(cues.of(phrase, frame), wanted / wanted.sum())
                if wanted[:-1].sum() == 1:
                    discourse.note(discourse.candidates[int(wanted.argmax())], phrase, frame.act)


def _note_earlier_referents(
    discourse: Discourse, dialogue: LabelledDialogue, index: NameIndex
) -> None:
    """Tells a discourse what the vague phrases of its earlier turns meant, as a session does."""
    listed = {things.name_key(spoken(name)): name for name in index.names}
    for number, parse in discourse.parses.items():
        for frame in parse.frames if number < len(discourse.turns) - 1 else ():
            for phrase in frame.phrases:
                word = dialogue.turns[number].words[phrase.start - (not phrase.words)]
                if name := listed.get(things.name_key(spoken(word.referent))):
                    discourse.note(name, phrase, frame.act)


def _batches(examples: Iterable[Example]) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Yields padded cues, the bias that masks the padding, and the target probabilities."""
    rng = random.Random(0)
    ordered = sorted(examples, key=lambda example: len(example.cues) + 16 * rng.random())
    for start in range(0, len(ordered), _BATCH):
        group = ordered[start : start + _BATCH]
        cues = pad_sequence([torch.from_numpy(example.cues) for example in group], True)
        bias = pad_sequence([torch.zeros(len(example.cues)) for example in group], True, MASKED)
        wanted = pad_sequence([torch.from_numpy(example.wanted[:-1]) for example in group], True)
        yield cues, bias, torch.cat([wanted, 1 - wanted.sum(1, keepdim=True)], 1)


def _loss(logits: Tensor, wanted: Tensor) -> Tensor:
    return -(wanted * logits.log_softmax(-1)).sum()
