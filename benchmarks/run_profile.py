"""Shows whether a run's episodes slow down, and whether its resolver's confidence is calibrated."""

import argparse
from collections import defaultdict
from statistics import fmean

from rei_bench.bag import read_topics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    stamps, confidence, bins = [], {}, defaultdict(list)
    for topic, message in read_topics(parser.parse_args().run, "resolution", "episode_outcome"):
        if topic == "episode_outcome":
            stamps.append(message.stamp.sec + message.stamp.nanosec / 1e9)
            if (given := confidence.pop(message.conversation, -1)) >= 0:
                bins[min(int(5 * given), 4)].append((given, message.goal_correct))
        elif message.instruction:
            confidence[message.conversation] = message.instruction[0].confidence
    if tenth := len(stamps) // 10:
        first, last = stamps[tenth] - stamps[0], stamps[-1] - stamps[-1 - tenth]
        print(
            f"first tenth: {1000 * first / tenth:.0f} ms an episode; "
            f"last tenth: {last / first:.2f} times that"
        )
    for _, rows in sorted(bins.items()):
        given, right = (fmean(column) for column in zip(*rows, strict=True))
        print(f"confidence {given:.2f}: goal exactly right in {right:.0%} of {len(rows)}")


if __name__ == "__main__":
    main()
