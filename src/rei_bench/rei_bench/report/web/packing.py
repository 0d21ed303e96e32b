"""Packs the episodes for the page's script, as compressed columns that data/store.js reads.

A column stores each distinct value once, so a dialogue takes the same space however many runs
played it.
"""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from rei_bench.report.run import Row, Run
from rei_bench.report.web.differences import Pairing
from rei_bench.report.web.selection import FILTERS, Episode, Selection
from rei_bench.report.web.transcripts import Transcript, explanation, read_transcripts

_FROM_ROW: dict[str, Callable[[Row], Hashable]] = {
    "id": attrgetter("episode"),
    **{name: attrgetter(name) for name in ("condition", "instruction", "detail", "steps", "calls")},
    "tokens": attrgetter("tokens"),
    "seconds": lambda row: round(row.seconds, 2),
    "explanation": explanation,
}


def packed(episodes: Selection, runs: Mapping[str, Run], pairings: Sequence[Pairing]) -> str:
    """Returns the data as gzipped JSON in base64. `runs` is keyed by `Episode.run`."""
    listed = episodes.episodes
    columns = {key: _column(map(one.value_of, listed)) for key, one in FILTERS.items()}
    for column in columns.values():
        # A folder's name may have bytes that are not UTF-8, which an address cannot carry.
        column["values"] = [value.encode(errors="replace").decode() for value in column["values"]]
    columns |= {key: _column(read(one.row) for one in listed) for key, read in _FROM_ROW.items()}
    transcripts = _transcripts(listed, runs)
    columns |= {key: _column(map(attrgetter(key), transcripts)) for key in Transcript._fields}
    data = {
        "columns": columns,
        "filters": [_described(key, columns[key]["values"]) for key in FILTERS],
        "pairs": _pairs(listed, pairings),
    }
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _column(values: Iterable[Hashable]) -> dict[str, list[Any]]:
    places: dict[Hashable, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return {"values": list(places), "codes": codes}


def _transcripts(episodes: Sequence[Episode], runs: Mapping[str, Run]) -> list[Transcript]:
    """Returns the episodes' transcripts, matched by id because a run that ends reorders its bag."""
    shared: dict[Any, Any] = {}
    found = {
        (name, episode): Transcript._make(shared.setdefault(part, part) for part in transcript)
        for name, run in runs.items()
        for episode, transcript in read_transcripts(run)
    }
    return [found.get((one.run, one.row.episode), Transcript()) for one in episodes]


def _described(key: str, values: Sequence[str]) -> dict[str, Any]:
    known = FILTERS[key]
    ordered = sorted(values) if key == "type" else values
    others = {value: value for value in ordered if value and value not in known.choices}
    choices = [*known.choices.items(), *others.items()]
    menu = known.has_menu and len(choices) > 1
    return {"key": key, "label": known.label, "menu": menu, "choices": choices}


def _pairs(episodes: Sequence[Episode], pairings: Sequence[Pairing]) -> list[dict[str, Any]]:
    """Returns, for each baseline, the indices of the compared episodes and of their partners."""
    numbers = {id(one.row): number for number, one in enumerate(episodes)}
    found = defaultdict[str, list[tuple[int, int]]](list)
    for comparison, pairs in pairings:
        found[comparison.baseline] += sorted((numbers[id(b)], numbers[id(a)]) for a, b in pairs)
    return [
        {"baseline": name, "episodes": [a for a, _ in pairs], "partners": [b for _, b in pairs]}
        for name, pairs in found.items()
    ]
