"""Keeps a list of tracked ids, in which each stays for a grace period after it is lost."""

from collections.abc import Callable, Iterable

from rei_bridges.topic_names import is_token
from rei_core import MAX_PEOPLE


class Roster:
    """The ids that are tracked, or were until less than `grace_seconds` ago.

    The grace period is needed because ROS does not order messages across topics. A voice's last
    sentence can arrive after the message that says that the voice is lost.
    """

    def __init__(self, grace_seconds: float, count: Callable[[str], None]) -> None:
        self._grace, self._count = grace_seconds, count
        self._since: dict[str, float] = {}
        self._lost_at: dict[str, float] = {}

    def update(self, ids: Iterable[str], now: float) -> None:
        """Sets the ids that are tracked now, except invalid ones and those beyond the limit."""
        before, listed = self.members(now), dict[str, None]()
        for one in ids:
            if not is_token(one):
                self._count("left out: an id cannot be part of a topic name")
            elif len(listed) < MAX_PEOPLE or one in listed:
                listed[one] = None
            else:
                self._count(f"left out: a list has more than {MAX_PEOPLE} ids")
        lost = {one: self._lost_at.get(one, now) for one in before if one not in listed}
        self._lost_at = dict(sorted(lost.items(), key=lambda item: item[1])[-MAX_PEOPLE:])
        self._since = {one: before.get(one, now) for one in (*listed, *self._lost_at)}

    def members(self, now: float) -> dict[str, float]:
        """Returns each id that is tracked or was lost lately, with the time when it appeared."""
        return {
            one: since
            for one, since in self._since.items()
            if one not in self._lost_at or now - self._lost_at[one] < self._grace
        }
