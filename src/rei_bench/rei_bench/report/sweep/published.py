"""The results that the REI-Bench paper (arXiv 2505.10872) publishes, all from real AI2-THOR."""

import msgspec

from rei_data import CONTEXTS, LEVELS

MARK = "Published, real AI2-THOR"

# Success in percent. The rows are the levels, and the columns the contexts.
_HEAT_MAPS = {
    ("saycan", "LLaMA3.1-8B"): ((46.9, 45.2, 50.3), (30.1, 29.7, 28.8), (22.1, 21.2, 20.8)),
    ("saycan", "Gemma2-9B"): ((49.2, 48.1, 51.2), (35.7, 35.2, 32.2), (28.9, 26.7, 27.2)),
    ("saycan", "GPT-4o-mini"): ((45.0, 43.1, 44.4), (25.9, 26.2, 23.3), (24.3, 21.3, 21.3)),
    ("llmp", "LLaMA3.1-8B"): ((22.6, 23.7, 24.3), (18.6, 19.5, 15.4), (10.6, 11.5, 11.0)),
    ("llmp", "Qwen2.5-7B"): ((33.9, 31.4, 36.5), (29.6, 24.8, 25.9), (22.3, 18.6, 21.0)),
}
# Success and then object omission in percent, by level. None stands for a number that is not known.
_TABLE_3 = {
    "none": ((46.9, 30.1, 22.1), (22.6, 38.8, 53.9)),
    "no-context": ((57.7, 13.1, 9.4), (None, 81.6, 85.1)),
    "ap": ((46.8, 29.0, 22.7), (None, None, 49.9)),
    "cot": ((47.3, 30.9, 22.1), (None, None, 47.6)),
    "icl": ((39.2, 28.3, 21.4), (None, None, 49.9)),
    "tocc": ((59.0, 33.6, 29.3), (16.8, 28.5, 40.1)),
}


class PublishedHeatMap(msgspec.Struct, frozen=True):
    """The paper's success rates for one planner and model."""

    planner: str
    model: str
    success: dict[str, float]
    """The rate in each condition, from 0 to 1."""


class PublishedMethod(msgspec.Struct, frozen=True):
    """A row of the paper's Table 3, with rates by level."""

    method: str
    success: dict[str, float]
    object_omission: dict[str, float]


class Published(msgspec.Struct, frozen=True):
    """The paper's results that `--published` adds to a report, and the note that goes with them."""

    heat_maps: list[PublishedHeatMap]
    methods: list[PublishedMethod]
    methods_setting: str = "saycan, LLaMA3.1-8B, standard context"
    simulator: str = "real AI2-THOR"
    note: str = (
        "Published figures are from the REI-Bench paper (arXiv 2505.10872) and were measured in "
        "real AI2-THOR, where plans also fail for physical reasons. Its heat maps are the "
        "authors' own; the figures of its Table 3 come from reviews that quote the paper. Object "
        "omission compares better across simulators than success does."
    )


def published_figures() -> Published:
    """Returns the paper's results as rates from 0 to 1."""
    heat_maps = [
        PublishedHeatMap(
            planner,
            model,
            {
                f"{context}-{level}": round(percent / 100, 3)
                for level, row in zip(LEVELS, rows, strict=True)
                for context, percent in zip(CONTEXTS, row, strict=True)
            },
        )
        for (planner, model), rows in _HEAT_MAPS.items()
    ]
    methods = [PublishedMethod(name, *map(_by_level, rows)) for name, rows in _TABLE_3.items()]
    return Published(heat_maps, methods)


def _by_level(percents: tuple[float | None, ...]) -> dict[str, float]:
    known = zip(LEVELS, percents, strict=True)
    return {level: round(percent / 100, 3) for level, percent in known if percent is not None}
