"""The grounded resolver's speed, memory and growth, beside `tocc` in the same run."""

import argparse
import random
import resource
import statistics
import time
from collections.abc import Sequence

from rei_core import Dialogue, NoAnswerError, Scene, SceneObject, Speaker, Turn
from rei_data import STARTER, load_dataset
from rei_lm import DEFAULT_MODEL, load_model
from rei_tocc import Resolver, Settings, load_grounded, resolver_class

Request = tuple[Dialogue, Scene]


def milliseconds(resolver: Resolver, requests: Sequence[Request]) -> list[float]:
    times = []
    for request in requests:
        began = time.perf_counter()
        try:
            resolver.resolve(*request)
        except NoAnswerError:
            print("  one request got no usable answer")
        times.append(1000 * (time.perf_counter() - began))
    return times


def grown(requests: Sequence[Request], turns: int, objects: int) -> list[Request]:
    """The requests after so many turns of other talk, among so many kinds of object."""
    talk = [turn for dialogue, _ in requests for turn in dialogue.context]
    extra = [SceneObject(f"extra {n}", f"spare part {n}") for n in range(objects)]
    last = Turn(Speaker.HUMAN, "Thanks. Now put it on the table, please.")
    return [
        (
            Dialogue(tuple(talk[start : start + turns - 1]), last),
            Scene((*scene.objects[:10], *extra[: objects - 10])),
        )
        for start, (_, scene) in enumerate(requests[:15])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default=STARTER)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--rewrites", type=int, default=12, help="How many of them tocc gets.")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    episodes = load_dataset(arguments.dataset).episodes()
    random.Random(0).shuffle(episodes)
    requests = [(e.dialogue, e.task.scene) for e in episodes[: arguments.requests]]

    grounded = load_grounded()
    times = milliseconds(grounded, requests)
    slowest = statistics.quantiles(times, n=20)[-1]
    print(
        f"grounded, {len(times)} requests: median {statistics.median(times):.0f} ms, "
        f"95% within {slowest:.0f} ms"
    )
    base = None
    for turns, objects in ((5, 50), (10, 50), (25, 50), (50, 50), (5, 250), (5, 500), (50, 500)):
        median = statistics.median(milliseconds(grounded, grown(requests, turns, objects)))
        base = base or median
        print(
            f"  {turns:2} turns, {objects:3} objects: {median:4.0f} ms, "
            f"{median / base:.1f} times the first"
        )
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")

    rewriter, some = (
        resolver_class("tocc")(Settings(load_model(arguments.model))),
        requests[-arguments.rewrites :],
    )
    milliseconds(rewriter, requests[:1])  # Fills the cache of its examples.
    slow = statistics.fmean(milliseconds(rewriter, some))
    ratio = slow / statistics.fmean(times[-len(some) :])
    print(f"tocc, {len(some)} of those requests: mean {slow:.0f} ms, {ratio:.0f} times grounded's")


if __name__ == "__main__":
    main()
