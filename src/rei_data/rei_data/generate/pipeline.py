"""Turns seeds into tasks with dialogues.

There are two filters. A seed must be a task that can be solved, and each dialogue must keep its
condition's rules on naming the target.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from rei_core import InputError
from rei_data import Task, TryTask
from rei_data.generate.harder import distractor_types, write_harder_conditions
from rei_data.generate.mentions import broken_rule
from rei_data.generate.seeds import Seed
from rei_data.generate.stages import LinkedDialogue, write_nine_conditions
from rei_data.generate.writer import Writer


@dataclass
class Generator:
    """Writes the dialogues of one seed after another, and keeps count of what it rejects."""

    writer: Writer
    oracle: TryTask
    """Tries a task with the planner `oracle`. A seed that it cannot solve is left out."""
    seed: int = 0
    """The random seed of the words."""
    harder: bool = False
    """Whether to write the three harder conditions as well as REI-Bench's nine."""
    planner: TryTask | None = None
    """If this is set, only the seeds that it solves from the clear instruction are kept."""
    rewritten: Counter[str] = field(default_factory=Counter)
    """How many drafts each rule has rejected."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each seed was left out, by its task's id."""

    def tasks(self, seeds: Iterable[Seed]) -> Iterator[Task]:
        """Yields a task with dialogues for each seed that passes both filters."""
        self.writer.phrasebook.rotation.reset()
        for seed in seeds:
            # A seed's dialogues depend on the tasks before it only in the lines that they avoid.
            self.writer.rng.seed(f"{self.seed}/{seed.task.id}")
            try:
                self._check_seed(seed)
                written = self._write_until_valid(write_nine_conditions, seed)
                if self.harder:
                    written |= self._write_until_valid(write_harder_conditions, seed)
            except InputError as error:
                self.left_out[seed.task.id] = str(error)
                continue
            self.writer.phrasebook.rotation.finish_task()
            dialogues = {condition: dialogue for condition, (dialogue, _) in written.items()}
            links = {condition: links for condition, (_, links) in written.items()}
            yield replace(seed.task, dialogues=dialogues, links=links)

    def _check_seed(self, seed: Seed) -> None:
        task = seed.task
        if task.goal.holds(task.scene):
            raise InputError("its goal holds at the start")
        if failure := self.oracle(task):
            raise InputError(f"oracle cannot solve it: {failure}")
        if self.harder and not distractor_types(seed):
            raise InputError("the harder conditions need another movable thing in its room")
        if self.planner and self.planner(task, next(iter(seed.instructions), "")):
            raise InputError("the planner does not solve it from the clear instruction")

    def _write_until_valid(
        self, write: Callable[[Seed, Writer], dict[str, LinkedDialogue]], seed: Seed
    ) -> dict[str, LinkedDialogue]:
        """Calls `write` until none of its dialogues breaks a rule, or the tries are used up.

        The conditions are made from one draft, so if one breaks a rule, all are written again.
        """
        for _ in range(self.writer.tries):
            self.writer.phrasebook.rotation.start_draft(write.__name__)
            written = write(seed, self.writer)
            rules = (
                broken_rule(dialogue, name, seed.task) for name, (dialogue, _) in written.items()
            )
            if not (rule := next(filter(None, rules), "")):
                for dialogue, _ in written.values():
                    dialogue.check()
                return written
            self.rewritten[rule] += 1
        raise InputError(f"after {self.writer.tries} tries, {rule}")
