"""From seeds to tasks with dialogues, through both filters."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from rei_core import InputError
from rei_data import Task, TryTask
from rei_data.generate.harder import decoys, tell_harder
from rei_data.generate.mentions import broken_rule
from rei_data.generate.seeds import Seed
from rei_data.generate.stages import Told, tell
from rei_data.generate.writer import Writer


@dataclass
class Generator:
    writer: Writer
    oracle: TryTask
    seed: int = 0
    harder: bool = False
    planner: TryTask | None = None
    """Keep only the seeds that this solves from the clear instruction."""
    rewritten: Counter[str] = field(default_factory=Counter)
    """How many drafts each rule sent back."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each seed that gave no task did not."""

    def tasks(self, seeds: Iterable[Seed]) -> Iterator[Task]:
        self.writer.book.rotation.reset()
        for seed in seeds:
            # A seed's dialogues depend on the tasks before it only in the lines that they avoid.
            self.writer.rng.seed(f"{self.seed}/{seed.task.id}")
            try:
                self._vet(seed)
                told = self._passing(tell, seed)
                told |= self._passing(tell_harder, seed) if self.harder else {}
            except InputError as error:
                self.left_out[seed.task.id] = str(error)
                continue
            self.writer.book.rotation.finish_task()
            dialogues, links = ({c: parts[n] for c, parts in told.items()} for n in (0, 1))
            yield replace(seed.task, dialogues=dialogues, links=links)  # type: ignore[arg-type]

    def _vet(self, seed: Seed) -> None:
        task = seed.task
        if task.goal.holds(task.scene):
            raise InputError("its goal holds at the start")
        if failure := self.oracle(task):
            raise InputError(f"oracle cannot solve it: {failure}")
        if self.harder and not decoys(seed):
            raise InputError("the harder conditions need another movable thing in its room")
        if self.planner and self.planner(task, next(iter(seed.instructions), "")):
            raise InputError("the planner does not solve it from the clear instruction")

    def _passing(
        self, write: Callable[[Seed, Writer], dict[str, Told]], seed: Seed
    ) -> dict[str, Told]:
        """Conditions share their dialogue, so if one breaks a rule, all are written again."""
        for _ in range(self.writer.tries):
            self.writer.book.rotation.start_draft(write.__name__)
            told = write(seed, self.writer)
            rules = (broken_rule(dialogue, name, seed.task) for name, (dialogue, _) in told.items())
            if not (rule := next(filter(None, rules), "")):
                for dialogue, _ in told.values():
                    dialogue.check()
                return told
            self.rewritten[rule] += 1
        raise InputError(f"after {self.writer.tries} tries, {rule}")
