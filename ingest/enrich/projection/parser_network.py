"""The network that scores the tags, heads and relations of all words of a sentence together.

It is a transformer whose attention also reads the features of each pair of words, such as the path between their
English tokens. Heads are scored twice: the last layers know each word's probable head and dependents.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ingest.enrich.projection.pair_features import PAIR_FEATURE_SIZES, compute_pair_features, count_crossing_arcs
from ingest.enrich.projection.parser_inputs import NUMERIC_INPUT_SIZE
from ingest.enrich.projection.word_attributes import Attribute

MASKED_SCORE = -1e4
MAX_HEAD_DISTANCE = 40  # in words; it also limits attention, so that a long text is read like the training sentences
_ATTENTION_HEAD_COUNT = 4
_PAIR_SIZE = 32
_ARC_SIZE = 64
_EMBEDDING_STANDARD_DEVIATION = 0.1


class NetworkShape(NamedTuple):
    """The sizes that differ between models."""

    feature_count: int
    tag_count: int
    relation_count: int
    state_size: int
    stage_count: int  # each stage ends by scoring the heads
    layers_per_stage: int


class InputBatch(NamedTuple):
    """Padded inputs, indexed by [sentence, position, ...]. Position 0 is the root."""

    feature_ids: Tensor  # 1 + the index of each feature, and 0 for padding
    numbers: Tensor
    attributes: Tensor
    is_word: Tensor  # False for padding


class Encoding(NamedTuple):
    """The network's result for a batch."""

    states: Tensor  # by [sentence, position, unit]
    pairs: Tensor  # by [sentence, dependent, head, unit]
    tag_scores: Tensor
    arc_scores: list[Tensor]  # of each stage, by [sentence, dependent, head]


class _Layer(nn.Module):
    """A transformer layer in which the pair features bias the attention, and are summed along with the values."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.attention_input = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.pair_bias = nn.Linear(_PAIR_SIZE, _ATTENTION_HEAD_COUNT)
        self.attention_output = nn.Linear(size + _ATTENTION_HEAD_COUNT * _PAIR_SIZE, size)
        self.neighbor_weights = nn.Parameter(torch.zeros(2, size))
        self.feed_forward = _create_feed_forward(size, 2 * size, size, dropout)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, pairs: Tensor, mask_scores: Tensor, is_word: Tensor) -> Tensor:
        projections = self.attention_input(states).unflatten(-1, (3, _ATTENTION_HEAD_COUNT, -1))
        queries, keys, values = projections.permute(2, 0, 3, 1, 4)
        scores = queries @ keys.mT * keys.shape[-1] ** -0.5 + (self.pair_bias(pairs) + mask_scores).permute(0, 3, 1, 2)
        weights = scores.softmax(dim=-1)
        summaries = torch.cat([(weights @ values).transpose(1, 2), weights.transpose(1, 2) @ pairs], dim=-1)
        states = states + self.dropout(self.attention_output(summaries.flatten(2)))
        padded = nn.functional.pad(states * is_word[..., None], (0, 0, 1, 1))
        neighbors = padded[:, :-2] * self.neighbor_weights[0] + padded[:, 2:] * self.neighbor_weights[1]
        result: Tensor = states + self.dropout(self.feed_forward(states + neighbors))
        return result


class _ArcScorer(nn.Module):
    """Scores each pair of a dependent and a head, and tells each word about its probable head and dependents."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.roles = nn.Sequential(nn.LayerNorm(size), nn.Dropout(dropout), nn.Linear(size, 4 * _ARC_SIZE))
        self.pair_input = nn.Linear(_PAIR_SIZE + 2, _ARC_SIZE)
        self.output = nn.Linear(_ARC_SIZE, 1, bias=False)
        self.message = _create_feed_forward(3 * size, size, size, dropout)

    def forward(
        self, states: Tensor, pairs: Tensor, mask_scores: Tensor, previous: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the arcs' scores and probabilities, and new states. `previous` has the last stage's probabilities."""
        pairs = torch.cat([pairs, count_crossing_arcs(previous).log1p()[..., None], previous.mT[..., None]], dim=-1)
        dependents, heads, queries, keys = self.roles(states).chunk(4, dim=-1)
        hidden = (self.pair_input(pairs) + dependents[:, :, None] + heads[:, None]).relu_()
        scores = self.output(hidden)[..., 0] + queries @ keys.mT * _ARC_SIZE**-0.5 + mask_scores
        probabilities = scores.softmax(dim=-1) * (mask_scores.amax(dim=-1, keepdim=True) == 0)
        context = torch.cat([states, probabilities @ states, probabilities.mT @ states], dim=-1)
        return scores, probabilities.detach(), states + self.message(context)


class ParserNetwork(nn.Module):
    """The tagger and dependency parser of glossed sentences."""

    def __init__(self, shape: NetworkShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, size = shape, shape.state_size
        self.feature_embedding = _create_embedding(shape.feature_count, size)
        self.number_input = nn.Linear(NUMERIC_INPUT_SIZE, size)
        self.pair_embedding = _create_embedding(sum(PAIR_FEATURE_SIZES.values()), _PAIR_SIZE)
        self.dropout = nn.Dropout(dropout)
        layer_count = shape.stage_count * shape.layers_per_stage
        self.layers = nn.ModuleList(_Layer(size, dropout) for _ in range(layer_count))
        self.arc_scorers = nn.ModuleList(_ArcScorer(size, dropout) for _ in range(shape.stage_count))
        self.tag_output = _create_feed_forward(size, size, shape.tag_count, dropout)
        self.relation_output = _create_feed_forward(2 * size + _PAIR_SIZE, size, shape.relation_count, dropout)

    def forward(self, batch: InputBatch, offsets: Tensor | float = 0.0) -> Encoding:
        """Return the tag and arc scores of `batch`. In training, `offsets` identify the corpus of each sentence."""
        embeddings = _sum_embeddings(self.feature_embedding, batch.feature_ids)
        states = self.dropout(embeddings + self.number_input(batch.numbers) + offsets)
        pairs = _sum_embeddings(self.pair_embedding, compute_pair_features(batch.attributes) + 1).relu_()
        positions = torch.arange(states.shape[1])
        dependents, heads = positions[:, None], positions[None]
        is_visible = batch.is_word[:, None] & (((heads - dependents).abs() <= MAX_HEAD_DISTANCE) | (heads == 0))
        is_candidate = is_visible & batch.is_word[:, :, None] & (dependents != heads) & (dependents > 0)
        attention_mask_scores, arc_mask_scores = MASKED_SCORE * ~is_visible[..., None], MASKED_SCORE * ~is_candidate
        probabilities = (is_candidate & (batch.attributes[:, :, Attribute.PROJECTED_HEAD, None] == heads)).float()
        arc_scores: list[Tensor] = []
        for index, layer in enumerate(self.layers, 1):
            states = layer(states, pairs, attention_mask_scores, batch.is_word)
            if index % self.shape.layers_per_stage == 0:
                scores, probabilities, states = self.arc_scorers[len(arc_scores)](
                    states, pairs, arc_mask_scores, probabilities
                )
                arc_scores.append(scores)
        return Encoding(states, pairs, self.tag_output(states), arc_scores)

    def score_relations(self, encoding: Encoding, heads: Tensor) -> Tensor:
        """Return the relation scores of the arcs to `heads`, which is indexed by [sentence, dependent]."""
        head_states = encoding.states.take_along_dim(heads[..., None], dim=1)
        arc_pairs = encoding.pairs.take_along_dim(heads[..., None, None], dim=2)[:, :, 0]
        scores: Tensor = self.relation_output(torch.cat([encoding.states, head_states, arc_pairs], dim=-1))
        return scores


def _create_feed_forward(input_size: int, hidden_size: int, output_size: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(input_size),
        nn.Linear(input_size, hidden_size),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(hidden_size, output_size),
    )


def _create_embedding(feature_count: int, size: int) -> nn.Parameter:
    """Return a table with a row of zeros for padding, then a random row for each feature."""
    weights = torch.randn(feature_count, size) * _EMBEDDING_STANDARD_DEVIATION
    return nn.Parameter(nn.functional.pad(weights, (0, 0, 1, 0)))


def _sum_embeddings(table: Tensor, indices: Tensor) -> Tensor:
    """Return the sum of the rows of `table` over the last dimension of `indices`."""
    padding_index = 0 if torch.is_grad_enabled() else None  # it only prevents a gradient, and is several times slower
    sums = nn.functional.embedding_bag(indices.flatten(end_dim=-2), table, mode="sum", padding_idx=padding_index)
    return sums.view(*indices.shape[:-1], -1)
