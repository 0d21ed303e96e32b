"""Matches the rows of a filled sheet with the episodes of a data set."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rei_bench.answers.ids import sheet_id
from rei_bench.answers.rows import read_rows
from rei_core import MAX_TURN_LENGTH, InputError
from rei_data import ALL_CONDITIONS, Dataset, Episode


@dataclass(frozen=True)
class Answers:
    """The instructions that were read from `path`, for the episodes of `dataset`."""

    path: Path
    dataset: Dataset
    instructions: Mapping[str, str]
    """The instruction for each episode id. A blank answer is an empty string."""

    def episodes(
        self, conditions: Sequence[str] = (), limit: int | None = None, seed: int = 0
    ) -> list[Episode]:
        """Returns the episodes to play, which by default are those that have a row.

        With `limit`, they are those that `Dataset.episodes` draws, and one without a row counts as
        blank. Raises `InputError` if the sheet lacks a condition, or came from another draw.
        """
        listed = [one for one in _all_episodes(self.dataset) if one.id in self.instructions]
        present = [name for name in ALL_CONDITIONS if any(e.condition == name for e in listed)]
        if absent := [name for name in conditions if name not in present]:
            raise InputError(f"{self.path} has no {absent[0]} episode; it has {', '.join(present)}")
        listed = [one for one in listed if one.condition in (conditions or present)]
        if limit is None:
            return listed
        drawn = self.dataset.episodes(conditions or present, limit, seed)
        has_row, wanted = {one.id for one in listed}, {one.id for one in drawn}
        if (missing := wanted - has_row) and (others := has_row - wanted):
            raise InputError(
                f"{self.path} lacks {len(missing)} of the episodes that limit {limit} and seed "
                f"{seed} draw, and has {len(others)} others; give the sheet's own limit and seed, "
                "or leave limit out to play its rows"
            )
        return drawn

    def instruction_for(self, episode: Episode) -> str:
        """Returns the episode's answer, which is empty if it is blank or has no row."""
        return self.instructions.get(episode.id, "")

    @property
    def digest(self) -> str:
        """The SHA-256 of the ids and instructions, however the file is saved or sorted."""
        return hashlib.sha256(json.dumps(sorted(self.instructions.items())).encode()).hexdigest()


def read_answers(path: Path | str, dataset: Dataset) -> Answers:
    """Reads a filled sheet, or a folder of them, that was made from `dataset`.

    Raises `InputError` with the file and line if an id is missing, unknown or repeated, or if an
    answer is too long.
    """
    path = Path(path).expanduser()
    episode_ids = {sheet_id(episode): episode.id for episode in _all_episodes(dataset)}
    places, instructions = dict[str, str](), dict[str, str]()
    for place, given, text in read_rows(path):
        if not given:
            raise InputError(f"{place}: the row has no id")
        if not (episode := episode_ids.get(given.lower())):
            advice = "" if places else "; give the dataset that the sheet was made from"
            raise InputError(
                f"{place}: unknown id {given[:40]!r}: no episode of {dataset.name} has it{advice}"
            )
        if episode in places:
            raise InputError(f"{place}: the id {given!r} is repeated from {places[episode]}")
        if len(text) > MAX_TURN_LENGTH:
            raise InputError(
                f"{place}: the answer has {len(text)} characters; the limit is {MAX_TURN_LENGTH}"
            )
        # People write "?" or "-" where they do not know.
        places[episode], instructions[episode] = place, text * any(map(str.isalnum, text))
    if not instructions:
        raise InputError(f"{path} has no row of answers")
    return Answers(path, dataset, instructions)


def _all_episodes(dataset: Dataset) -> list[Episode]:
    return [Episode(t, c) for t in dataset.tasks for c in ALL_CONDITIONS if c in t.dialogues]
