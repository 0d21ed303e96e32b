"""Defines the encoder, the parser and the ranker in PyTorch. rei_tocc runs their ONNX exports."""

import torch
import transformers
from torch import Tensor, nn

from rei_lm.hub import read_pretrained
from rei_tocc import ENCODER
from rei_tocc.fitting import ACTS, FLAGS, MAX_PHRASE_PIECES, MAX_PIECES, ROLES, VERB_CLASSES

MASKED = -1e4
"""The bias that is added to the scores of padding, so that softmax gives it no weight."""
_WORD_OUTPUTS = [len(ACTS), len(ROLES), len(FLAGS), len(VERB_CLASSES)]


def pretrained() -> tuple[nn.Module, dict[str, int]]:
    """Returns the pretrained sentence encoder that training starts from, and its vocabulary."""
    transformers.logging.disable_progress_bar()
    return read_pretrained(
        ENCODER,
        lambda source: (
            transformers.AutoModel.from_pretrained(source).eval(),
            transformers.AutoTokenizer.from_pretrained(source).get_vocab(),
        ),
    )


class Body(nn.Module):
    """A BERT model without its word vectors, in plain operations that export to ONNX."""

    def __init__(self, max_pieces: int) -> None:
        super().__init__()
        bert: transformers.BertModel = pretrained()[0]
        given = bert.embeddings
        positions = given.position_embeddings.weight + given.token_type_embeddings.weight[0]
        self.positions = nn.Parameter(positions.detach()[:max_pieces].half(), requires_grad=False)
        self.norm, self.layers = given.LayerNorm, bert.encoder.layer
        self.heads = bert.config.num_attention_heads

    def forward(self, pieces: Tensor, bias: Tensor | None = None) -> Tensor:
        """`bias` is `MASKED` at each piece of padding, and 0 elsewhere."""
        hidden: Tensor = self._dropout(
            self.norm(pieces + self.positions[: pieces.shape[1]].float())
        )
        for layer in self.layers:
            inner = layer.attention.self
            query, key, value = (
                linear(hidden).unflatten(-1, (self.heads, -1)).transpose(1, 2)
                for linear in (inner.query, inner.key, inner.value)
            )
            scores = query @ key.transpose(2, 3) * inner.attention_head_size**-0.5
            scores = scores if bias is None else scores + bias[:, None, None]
            attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
            out = layer.attention.output
            hidden = out.LayerNorm(hidden + out.dense(attended))
            change = layer.output.dense(nn.functional.gelu(layer.intermediate.dense(hidden)))
            hidden = layer.output.LayerNorm(hidden + self._dropout(change))
        return hidden

    def _dropout(self, hidden: Tensor) -> Tensor:
        """Drops the same features at every position, since random numbers are slow on a CPU."""
        if not self.training:
            return hidden
        return hidden * nn.functional.dropout(torch.ones_like(hidden[:, :1]), 0.1)


class Encoder(nn.Module):
    """The pretrained encoder, unchanged, which embeds any phrase as a unit vector."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(MAX_PHRASE_PIECES)

    def forward(self, pieces: Tensor) -> Tensor:
        return nn.functional.normalize(self.body(pieces).mean(1), dim=-1)


class Parser(nn.Module):
    """A fine-tuned copy of the encoder that tags each word piece, and the turn as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(MAX_PIECES + 2)
        size = self.body.positions.shape[1]
        self.words = nn.Linear(size, sum(_WORD_OUTPUTS))
        self.attention = nn.Linear(size, len(ACTS))
        self.evidence = nn.Linear(size, len(ACTS))
        self.temperatures = nn.Parameter(torch.ones(len(_WORD_OUTPUTS) + 1), requires_grad=False)

    def logits(self, pieces: Tensor, bias: Tensor | None = None) -> list[Tensor]:
        """Returns logits in the order of the fields of `Tags`."""
        hidden = self.body(pieces, bias)
        weights = (
            self.attention(hidden) if bias is None else self.attention(hidden) + bias[..., None]
        )
        turn = (weights.softmax(1) * self.evidence(hidden)).sum(1)
        return [*self.words(hidden).split(_WORD_OUTPUTS, -1), turn]

    def forward(self, pieces: Tensor) -> tuple[Tensor, ...]:
        acts, roles, flags, actions, turn = (
            logits / self.temperatures[n] for n, logits in enumerate(self.logits(pieces))
        )
        return (
            acts.softmax(-1),
            roles.softmax(-1),
            flags.sigmoid(),
            actions.softmax(-1),
            turn.sigmoid(),
        )


class Ranker(nn.Module):
    """Gives a probability to each candidate, and a last one to no candidate being meant.

    A candidate's score depends on its own cues and on its rivals'. The ranker is an ensemble of
    small networks. They disagree where the cues say little, which lowers the confidence.
    """

    def __init__(self, cues: int, width: int = 64, members: int = 4) -> None:
        super().__init__()
        self.members, self.width = members, width
        self.alone = nn.Sequential(nn.Linear(cues, members * width), nn.GELU(), nn.Dropout(0.15))
        self.among, self.none = (
            nn.ModuleList(
                nn.Sequential(nn.Linear(size, width), nn.GELU(), nn.Linear(width, 1))
                for _ in range(members)
            )
            for size in (2 * width, width)
        )
        self.temperature = nn.Parameter(torch.ones(()), requires_grad=False)

    def logits(self, cues: Tensor, bias: Tensor) -> Tensor:
        """Returns a table of logits for each member. `bias` is `MASKED` at each row of padding."""
        tables = []
        parts = self.alone(cues).split(self.width, -1)
        for alone, among, none in zip(parts, self.among, self.none, strict=True):
            rivals = (alone + bias[..., None]).amax(1)
            scores = among(torch.cat([alone, rivals[:, None].expand_as(alone)], -1))[..., 0]
            tables.append(torch.cat([scores + bias, none(rivals)], -1))
        return torch.stack(tables)

    def forward(self, cues: Tensor) -> Tensor:
        logits = self.logits(cues[None], torch.zeros_like(cues[None, :, 0]))
        return (logits.mean(0)[0] / self.temperature).softmax(-1)
