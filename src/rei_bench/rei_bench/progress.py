"""How far a run has got, and how long is left."""

import sys
import threading
import time
from collections.abc import Sequence

from tqdm import tqdm

_FORMAT = "{n_fmt}/{total_fmt} episodes{postfix} |{bar}| {elapsed} gone, {remaining} left"
_LOG_SECONDS = 10.0


class Progress:
    """A bar on a terminal. In a log, a line now and then. Threads may share it."""

    def __init__(self, total: int, earlier: Sequence[bool] = ()) -> None:
        """`earlier` says of each episode that is done already whether it succeeded."""
        self._total, self._lock = total, threading.Lock()
        self._done = self._earlier = len(earlier)
        self._successes = sum(earlier)
        self._began = self._logged = time.monotonic()
        # With no smoothing the estimate is the mean so far, which suits episodes of any length.
        self._bar = tqdm(
            total=total, initial=self._done, bar_format=_FORMAT, smoothing=0, disable=None
        )

    def advance(self, success: bool) -> None:
        with self._lock:
            self._advance(success)

    def _advance(self, success: bool) -> None:
        self._done += 1
        self._successes += success
        score = f"{self._successes} succeeded"
        self._bar.set_postfix_str(score, refresh=False)
        self._bar.update()
        now = time.monotonic()
        due = now - self._logged >= _LOG_SECONDS or self._done in (self._earlier + 1, self._total)
        if self._bar.disable and due:
            self._logged = now
            line = _FORMAT.replace(" |{bar}|", ",")
            self.say(
                tqdm.format_meter(
                    self._done,
                    self._total,
                    now - self._began,
                    bar_format=line,
                    postfix=score,
                    initial=self._earlier,
                )
            )

    def say(self, text: str) -> None:
        tqdm.write(text, file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
