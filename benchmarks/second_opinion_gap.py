"""How much a second opinion can help at most, by a stand-in that knows each episode's goal.

Only the doubtful phrases reach it, so it cannot fix what the resolver is sure of and has wrong.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence

from rei_core import Goal, spoken
from rei_data import STARTER, load_dataset
from rei_lm import Completion, Prompt
from rei_tocc import ASK_BELOW, Settings, resolver_class


class KnowsTheGoal:
    def __init__(self) -> None:
        self.goal: Goal | None = None
        self.calls = 0

    def generate(self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = ()) -> Completion:
        self.calls += 1
        role = re.search(r"the request's (\w+)$", prompt.messages[-1].content)
        return Completion(spoken(getattr(self.goal, role[1], "") if role else "") or "unknown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default=STARTER)
    parser.add_argument("--limit", type=int, help="How many tasks to draw.")
    parser.add_argument("--ask-below", type=float, default=ASK_BELOW)
    arguments = parser.parse_args()
    model, grounded = KnowsTheGoal(), resolver_class("grounded")
    alone, advised = (
        grounded(Settings(None, arguments.ask_below, closed_world=True, second_opinion=adviser))
        for adviser in (None, model)
    )
    counts: Counter[tuple[str, str]] = Counter()
    for episode in load_dataset(arguments.dataset).episodes(limit=arguments.limit):
        level, before = episode.condition.partition("-")[2], model.calls
        model.goal = episode.task.goal
        found = alone.resolve(episode.dialogue, episode.task.scene)
        for name in ("alone", "advised"):
            if name == "advised" and found.question:
                found = advised.resolve(episode.dialogue, episode.task.scene)
            counts[level, name] += bool(found.instruction and found.instruction.goal == model.goal)
        counts[level, "asked"] += model.calls > before
        counts[level, "all"] += 1
    print("level       episodes  reach it  goal right alone  with it  share of the errors mended")
    for level in dict.fromkeys(level for level, _ in counts):
        total, asked, before, after = (
            counts[level, k] for k in ("all", "asked", "alone", "advised")
        )
        closed = (after - before) / max(total - before, 1)
        shares = f"{asked / total:10.1%}{before / total:18.1%}{after / total:9.1%}"
        print(f"{level:10}{total:10}{shares}{closed:28.0%}")


if __name__ == "__main__":
    main()
