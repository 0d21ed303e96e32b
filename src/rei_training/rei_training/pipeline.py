"""Runs the stages of training, which turn a corpus into a model folder with held-out figures."""

import math
import multiprocessing
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, dataclass
from itertools import chain
from pathlib import Path

import torch

from rei_core import known_types, spoken
from rei_core.files import atomic_write
from rei_tocc.fitting import Model, associated_words, lang, things
from rei_training import fit_parser, fit_ranker
from rei_training.corpus import Corpus, TurnSampler
from rei_training.export import export_network, export_pretrained, export_transformer
from rei_training.fit_affordances import fit_affordances
from rei_training.people import words_of
from rei_training.tasks import read_descriptions


@dataclass(frozen=True)
class Recipe:
    """How much is fitted on."""

    parser_steps: int = 14000
    task_dialogues: int = 5500
    dialogue_rounds: int = 3
    """How many times the ranker meets each labelled dialogue, each time among other things."""

    def scaled(self, factor: float) -> "Recipe":
        return Recipe(*(math.ceil(amount * factor) for amount in astuple(self)))


def train(corpus: Corpus, folder: Path, recipe: Recipe) -> None:
    """Trains, calibrates, exports and evaluates. `folder` changes only when all of that is done.

    Until then, the finished stages are kept in `<folder>.partial`. After an interruption, the same
    call resumes from there.
    """
    draft = folder.with_name(f"{folder.name}.partial")
    draft.mkdir(exist_ok=True)
    reports = []
    for stage in (prepare, train_parser, train_ranker):
        reports.append(report := draft / f"{stage.__name__}.txt")
        if report.exists():
            print(f"{stage.__name__} is kept from {draft}", flush=True)
            continue
        # Each stage runs in its own process, so that its memory is freed when it ends.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            figures = pool.submit(stage, corpus, draft, recipe).result()
        # The report marks the stage as finished, so it must never be half written.
        with atomic_write(report) as temporary:
            temporary.write_text(figures, "utf-8")
    heading = "# Held-out figures\n\n`make train` wrote this. README.md explains it."
    tables = filter(None, (report.read_text("utf-8") for report in reports))
    (draft / "FIGURES.md").write_text("\n\n".join([heading, *tables]) + "\n", "utf-8")
    folder.mkdir(exist_ok=True)
    # A run that was killed while it wrote a report leaves the temporary file of `atomic_write`.
    for path in set(draft.iterdir()) - {*reports, *draft.glob(".rei-*.part")}:
        path.replace(folder / path.name)
    shutil.rmtree(draft)


def prepare(corpus: Corpus, folder: Path, _: Recipe) -> str:
    """Writes the parts of a model that need no training. It has no figures to return."""
    export_pretrained(folder, common_phrases(corpus))
    return ""


def train_parser(corpus: Corpus, folder: Path, recipe: Recipe) -> str:
    """Adds the parser to a folder that has the pretrained parts, and returns its figures."""
    torch.manual_seed(0)
    rng, model = random.Random(0), Model(folder)
    fitted, held_out = corpus.part(held_out=False), corpus.part(held_out=True)
    parser = fit_parser.fit_parser(TurnSampler(fitted, rng), model, recipe.parser_steps, rng)
    seen = {turn.text.lower() for turns in fitted.turns().values() for turn in turns}
    unseen = {
        n: [t for t in turns if t.text.lower() not in seen] for n, turns in held_out.turns().items()
    }
    fit_parser.calibrate_parser(
        parser, [turn for turns in unseen.values() for turn in turns], model
    )
    export_transformer(parser, folder / "parser.onnx")
    return _shown(fit_parser.report_parser(unseen, model))


def train_ranker(corpus: Corpus, folder: Path, recipe: Recipe) -> str:
    """Adds the ranker and its tables to a prepared folder, and returns the ranker's figures."""
    torch.manual_seed(0)
    model = Model(folder)
    fitted, held_out = corpus.part(held_out=False), corpus.part(held_out=True)
    affordances = fit_affordances(chain.from_iterable(fitted.turns().values()), model)
    fit_ranker.count_knowledge(
        corpus.tasks, corpus.histories, read_descriptions(), model, affordances
    ).save(folder)
    drawn = fit_ranker.draw_examples(fitted, folder, recipe.task_dialogues, recipe.dialogue_rounds)
    examples = [example for found in drawn for example in found]
    drawn = fit_ranker.draw_examples(held_out, folder, recipe.task_dialogues // 15 + 1, 2)
    unseen = dict(zip(("task dialogues", "labelled dialogues"), drawn, strict=True))
    ranker = fit_ranker.fit_ranker(examples, [one for found in unseen.values() for one in found])
    export_network(ranker, torch.from_numpy(examples[0].cues), "cues", 0, folder / "ranker.onnx")
    return _shown(fit_ranker.report_ranker(unseen, model))


def common_phrases(corpus: Corpus) -> Iterator[str]:
    """Yields the phrases whose vectors to precompute: the lexicon's, then the corpus's words."""
    yield from map(spoken, known_types())
    for entry in things.entries():
        yield from (entry.name, *associated_words(entry.name))
    texts = [turn.text for turns in corpus.turns().values() for turn in turns]
    texts += [text for history in corpus.histories for text in history.turns]
    texts += [text for phrases in read_descriptions().values() for text in phrases]
    counts = Counter(word for text in texts for word in words_of(text.lower()))
    yield from (word for word, _ in counts.most_common() if lang.has_content(word))


def _shown(rows: list[str]) -> str:
    print(table := "\n".join(rows), flush=True)
    return table
