"""Shows how far a run or a sweep has got, and how much time is left."""

import re
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

from tqdm import tqdm

_FORMAT = "{n_fmt}/{total_fmt} episodes{postfix} |{bar}| {elapsed} gone, {remaining} left"
_LOGGED_COUNT = re.compile(r"^(\d{1,9})/\d+ episodes, .* left$", re.MULTILINE | re.ASCII)
_LOG_SECONDS = 10.0


class ProgressBar:
    """Draws a bar on a terminal. A log gets a first and last line, and one per `log_seconds`."""

    def __init__(self, total: int, earlier: int = 0, log_seconds: float = _LOG_SECONDS) -> None:
        """Starts at `earlier` finished episodes, which do not count towards the estimated speed."""
        self._total, self._earlier, self._log_seconds = total, earlier, log_seconds
        self._done, self._last_line = earlier, (earlier, "")
        self._began = self._logged = time.monotonic()
        # With no smoothing the estimate is the mean so far, which suits episodes of any length.
        self._bar = tqdm(
            total=total, initial=earlier, bar_format=_FORMAT, smoothing=0, miniters=0, disable=None
        )

    def show(self, done: int, remark: str) -> None:
        """Moves the bar to `done` episodes, and updates its clock."""
        self._bar.set_postfix_str(remark, refresh=False)
        self._bar.update(done - self._done)
        self._done, now = done, time.monotonic()
        is_at_an_end = self._last_line[0] == self._earlier or done == self._total
        is_due = is_at_an_end or now - self._logged >= self._log_seconds
        is_news = done > self._earlier and (done, remark) != self._last_line
        if self._bar.disable and is_due and is_news:
            self._logged, self._last_line = now, (done, remark)
            self.say(
                tqdm.format_meter(
                    done,
                    self._total,
                    now - self._began,
                    bar_format=_FORMAT.replace(" |{bar}|", ","),
                    postfix=remark,
                    initial=self._earlier,
                )
            )

    def say(self, text: str) -> None:
        """Prints a line without disturbing the bar."""
        tqdm.write(text, file=sys.stderr)

    def paused(self) -> AbstractContextManager[None]:
        """Takes the bar off the terminal while something else is printed."""
        return tqdm.external_write_mode()

    def close(self) -> None:
        self._bar.close()


class Progress(ProgressBar):
    """The bar of one run, which also counts its successes. Threads may share it."""

    def __init__(self, total: int, earlier: Sequence[bool] = ()) -> None:
        """Starts after the finished episodes, of which `earlier` says whether each succeeded."""
        super().__init__(total, len(earlier))
        self._successes, self._lock = sum(earlier), threading.Lock()

    def advance(self, success: bool) -> None:
        """Counts one more finished episode."""
        with self._lock:
            self._successes += success
            self.show(self._done + 1, f"{self._successes} succeeded")


def last_count(log: str) -> int:
    """Returns the number of episodes in a log's last line of progress, or 0 if it has none."""
    return int([0, *_LOGGED_COUNT.findall(log)][-1])
