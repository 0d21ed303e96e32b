"""Cases as tensors for the reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.utils.rnn import pad_sequence

from rei_core import InputError, spoken
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.words import Span

WINDOW = 256
"""The reader sees the dialogue's last so many word pieces, and the whole pending turn."""
MAX_PENDING_PIECES = 500
TURN_AGES = 8
MENTION_KINDS = 2 * len(Match)


@dataclass(frozen=True)
class Encoded:
    """One case. The reader's word 0 is the transcript's word `first`."""

    first: int
    pieces: torch.Tensor
    """For each word piece: its id, its turn's age and speaker, and the kind of mention it is in."""
    words: torch.Tensor
    """Each word's first piece."""
    mentions: torch.Tensor
    """For each: its last word, its thing and its kind."""
    names: list[str]

    def mask(self, span: Span | None) -> torch.Tensor:
        mask = torch.zeros(len(self.words))
        if span:
            mask[max(span[0] - self.first, 0) : max(span[1] - self.first, 0)] = 1
        return mask


def encode(case: Case, encoder: Encoder) -> Encoded:
    transcript, tokenizer = case.transcript, encoder.tokenizer
    pending = transcript.turns[-1][0]
    first = min(pending, max(len(transcript.words) - WINDOW, 0))
    texts = [word.text for word in transcript.words[first:]]
    ids = [encoder.pieces(text) for text in texts]
    if (needed := sum(map(len, ids[pending - first :]))) > MAX_PENDING_PIECES:
        raise InputError(
            f"the last turn has {needed} word pieces; the limit is {MAX_PENDING_PIECES}"
        )
    # Each turn costs one more piece, for the separator.
    total = sum(map(len, ids)) + len(transcript.turns) - transcript.words[first].turn
    while total > WINDOW and first < pending:
        total -= len(ids.pop(0)) + (transcript.words[first + 1].turn > transcript.words[first].turn)
        first += 1

    visible = [mention for mention in case.mentions if mention.span[0] >= first]
    kinds = [mention.match + len(Match) * mention.proper for mention in visible]
    marks: dict[int, int] = {}
    for mention, kind in zip(visible, kinds, strict=True):
        for index in range(*mention.span):
            marks[index] = max(marks.get(index, 0), 1 + kind)
    pieces, starts = [(tokenizer.cls_token_id, 0, 0)], []
    for index, word_ids in enumerate(ids, start=first):
        turn = transcript.words[index].turn
        age = min(len(transcript.turns) - 1 - turn, TURN_AGES - 1)
        place = 2 * age + (not transcript.human[turn])
        starts.append(len(pieces))
        pieces += [(piece, place, marks.get(index, 0)) for piece in word_ids]
        if index + 1 == transcript.turns[turn][1]:
            pieces.append((tokenizer.sep_token_id, place, 0))
    rows = [(m.span[1] - 1 - first, m.thing, k) for m, k in zip(visible, kinds, strict=True)]
    mentions = torch.tensor(rows, dtype=torch.long).reshape(-1, 3)
    names = [spoken(name) for name in case.names]
    return Encoded(first, torch.tensor(pieces), torch.tensor(starts), mentions, names)


class Batch:
    """Cases padded to one size. Each `has_` tensor is true where there is no padding."""

    def __init__(self, cases: Sequence[Encoded], encoder: Encoder) -> None:
        self.pieces, self.has_piece = padded([case.pieces for case in cases])
        self.words, self.has_word = padded([case.words for case in cases])
        self.mentions, self.has_mention = padded([case.mentions for case in cases])
        self.names, self.has_name = padded([encoder.embed(case.names) for case in cases])


def padded(rows: Sequence[torch.Tensor], value: float = 0) -> tuple[torch.Tensor, torch.Tensor]:
    table = pad_sequence(list(rows), batch_first=True, padding_value=value)
    lengths = torch.tensor([len(row) for row in rows])
    return table, torch.arange(table.shape[1])[None, :] < lengths[:, None]
