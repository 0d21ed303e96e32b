"""Computes the ranker's cues about where each thing stands in a run of errands.

A thing that has just been brought up, or that the robot has just reported on, is likelier to be
"it" than the thing of an errand that was finished three requests ago.
"""

import math
from collections.abc import Sequence

import numpy as np

from rei_tocc import lang
from rei_tocc.ground.discourse import Discourse, Use
from rei_tocc.ground.mentions import Mention
from rei_tocc.ground.topics import follows
from rei_tocc.lang import things
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Array, Role

_ASKING = (Act.REQUEST, Act.REPLACEMENT, Act.CORRECTION, Act.ADDITION)


def salience_cues(
    discourse: Discourse,
    phrase: Phrase,
    frame: Frame,
    mentions: Sequence[Mention],
    uses: Sequence[Use],
) -> Array:
    """Returns a row for each candidate. `mentions` and `uses` are those before the phrase."""
    turns, here, names = discourse.turns, phrase.turn, discourse.candidates
    report = max((n for n in range(here) if not discourse.human[n]), default=-1)
    targets = [use for use in uses if use.role is Role.TARGET and use.act in _ASKING]
    asked = max((use.turn for use in targets if use.turn < here), default=-1)
    ordered = {use.thing for use in uses if use.act in _ASKING}
    is_plural = any(word.lower in lang.word_class("plurals") for word in phrase.core)

    def last_word(mention: Mention) -> str:
        return turns[mention.turn][mention.end - 1].lower

    def is_placed(mention: Mention) -> bool:
        return follows(turns[mention.turn], mention, "prepositions")

    present = [m for m in mentions if discourse.is_in_scene(m.thing)]
    agreeing = [m for m in present if lang.is_plural(last_word(m)) == is_plural]
    own = [m for m in present if m.turn == here]
    groups = (
        own,
        own[-1:],
        [m for m in own if m.start < frame.start and m.thing not in ordered],
        [m for m in own if follows(turns[here], m, "owners", 2)],
        [m for m in own if follows(turns[here], m, "demonstratives", 2)],
        [m for m in present if m.turn == report and not is_placed(m)],
        [m for m in present if m.turn == report == here - 1 and not is_placed(m)],
        [m for m in present if m.turn > max(report, asked)],
        [m for m in present if m.turn > asked and m.thing not in ordered and not is_placed(m)],
        agreeing[-1:],
        [m for m in agreeing if things.kind_of(m.thing) == "item"][-1:],
        [use for use in targets if use.turn == asked > report],
        [use for use in targets if use.turn == asked < report],
    )
    members = [{one.thing for one in group} for group in groups]
    # Beside each group's members goes its size, since a thing that is alone in one stands out.
    sizes = [math.log1p(len(group)) for group in members]
    latest = {one.thing: one for one in present}
    rows = []
    for name in names:
        since = present[present.index(latest[name]) :] if name in latest else []
        errands = {use.turn for use in targets if since and use.turn > since[0].turn}
        rows.append(
            [
                *(name in group for group in members),
                *sizes,
                name in {m.thing for m in agreeing},
                1 / len({m.thing for m in since}) if since else 0,
                math.log1p(len(errands)),
                report == here - 1,
                frame.act in (Act.REPLACEMENT, Act.CORRECTION),
            ]
        )
    return np.array(rows, np.float32)
