"""Fits the parser's network with torch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from corpora import MODEL_LABELED_CORPUS, SILVER_CORPUS, SYNTHETIC_CORPUS, TREEBANK_PREFIX, XIA_LEWIS_CORPUS
from parser_data import RELATIONS, TAGS, TrainingSet
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ingest.enrich.projection.parser_model import ParserModel
from ingest.enrich.projection.parser_network import MAX_HEAD_DISTANCE, InputBatch, NetworkShape, ParserNetwork

_BUCKET_LENGTHS = (4, 6, 8, 10, 12, 15, 18, 24, MAX_HEAD_DISTANCE + 1)
_WARMUP_RATIO = 0.04
_AVERAGING_RATE = 12  # the average of the weights covers about 1 / this of the steps
_EARLY_STAGE_WEIGHT = 0.4
_MAX_GRADIENT_NORM = 5.0
_TEMPERATURES = (2.0, 1.7)  # of arcs and of labels; they calibrate the confidences in held-out languages


@dataclass(frozen=True)
class ParserSettings:
    """The hyperparameters. A share is the relative frequency with which a kind of sentence is sampled."""

    state_size: int = 96
    stage_count: int = 2
    layers_per_stage: int = 2
    step_count: int = 9000
    batch_size: int = 32
    learning_rate: float = 0.002
    weight_decay: float = 0.1
    dropout: float = 0.2
    feature_dropout: float = 0.2
    number_dropout: float = 0.1
    corpus_dropout: float = 0.3
    # All occurrences of a word reflect one annotation decision, so its weight is divided by this power of their count.
    frequency_exponent: float = 0.3
    treebank_share: float = 0.17
    model_labeled_share: float = 0.45
    xia_lewis_share: float = 0.01
    silver_share: float = 0.1
    synthetic_share: float = 0.3
    variant_ratio: float = 0.6  # of the share of a corpus that has reordered variants
    seed: int = 0


def fit_parser(data: TrainingSet, settings: ParserSettings, excluded_languages: Collection[str] = ()) -> ParserModel:
    """Return a parser that is fitted on the sentences of `data` that are not in `excluded_languages`.

    In training, each corpus adds its own vector to the inputs, which absorbs its annotation conventions.
    """
    torch.manual_seed(settings.seed)
    sizes = (settings.state_size, settings.stage_count, settings.layers_per_stage)
    network = ParserNetwork(
        NetworkShape(len(data.feature_indices), len(TAGS), len(RELATIONS), *sizes), settings.dropout
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - _AVERAGING_RATE / settings.step_count))
    corpus_vectors = torch.zeros(len(data.corpus_names), settings.state_size, requires_grad=True)
    parameters = [*network.parameters(), corpus_vectors]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True)
    for step, (indices, length) in enumerate(_iter_batches(data, settings, excluded_languages), 1):
        progress = step / settings.step_count
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(progress / _WARMUP_RATIO, 1.05 - progress)
        inputs, targets, occurrence_counts = data.gather_batch(indices, length)
        inputs = inputs._replace(
            feature_ids=inputs.feature_ids * _sample_mask(inputs.feature_ids.shape, settings.feature_dropout),
            numbers=dropout(inputs.numbers, settings.number_dropout),
        )
        offsets = corpus_vectors[data.tensors["corpus_indices"][indices], None]
        offsets = offsets * _sample_mask((len(indices), 1, 1), settings.corpus_dropout)
        losses = _compute_word_losses(network, inputs, offsets, targets)
        (losses * occurrence_counts**-settings.frequency_exponent).sum().div(settings.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(parameters, _MAX_GRADIENT_NORM)
        optimizer.step()
        optimizer.zero_grad()
        average.update_parameters(network)
    return ParserModel(average.module.eval(), data.feature_indices, TAGS, RELATIONS, *_TEMPERATURES)


def _sample_mask(shape: tuple[int, ...], ratio: float) -> Tensor:
    """Return a tensor in which a random `ratio` of the values are False."""
    return torch.rand(shape) >= ratio


def _compute_word_losses(network: ParserNetwork, inputs: InputBatch, offsets: Tensor, targets: Tensor) -> Tensor:
    """Return the sum of the cross entropies of each word's tag, head and relation."""
    tags, heads, relations = targets.unbind(-1)
    encoding = network(inputs, offsets)
    *early_arc_scores, arc_scores = encoding.arc_scores
    terms = [
        (1.0, encoding.tag_scores, tags),
        (1.0, arc_scores, heads),
        (1.0, network.score_relations(encoding, heads.clamp(min=0)), relations),
        *((_EARLY_STAGE_WEIGHT, scores, heads) for scores in early_arc_scores),
    ]
    losses = sum(
        weight * cross_entropy(scores.flatten(0, 1), labels.flatten(), reduction="none")
        for weight, scores, labels in terms
    )
    return losses.view_as(tags)


def _compute_sampling_weights(data: TrainingSet, settings: ParserSettings, excluded: Collection[str]) -> np.ndarray:
    """Return the probability of sampling each sentence. A treebank's share grows with the square root of its size."""
    keys = list(zip(data.corpora, data.is_variant, strict=True))
    corpus_sizes = Counter(keys)
    is_included = ~np.isin(data.languages, list(excluded))
    weights = is_included * np.array([corpus_sizes[key] ** -0.5 for key in keys])
    for prefix, share in (
        (TREEBANK_PREFIX, settings.treebank_share),
        (MODEL_LABELED_CORPUS, settings.model_labeled_share),
        (XIA_LEWIS_CORPUS, settings.xia_lewis_share),
        (SILVER_CORPUS, settings.silver_share),
        (SYNTHETIC_CORPUS, settings.synthetic_share),
    ):
        is_member = np.char.startswith(data.corpora, prefix) & is_included
        variants, originals = is_member & data.is_variant, is_member & ~data.is_variant
        variant_ratio = settings.variant_ratio * variants.any()
        for mask, ratio in ((variants, variant_ratio), (originals, 1 - variant_ratio)):
            if mask.any():
                weights[mask] *= share * ratio / weights[mask].sum()
    return weights / weights.sum()


def _iter_batches(
    data: TrainingSet, settings: ParserSettings, excluded_languages: Collection[str]
) -> Iterator[tuple[Tensor, int]]:
    """Yield the sentence indices and the padded length of each batch. Its sentences have similar lengths."""
    generator = np.random.default_rng(settings.seed)
    weights = _compute_sampling_weights(data, settings, excluded_languages)
    buckets = np.searchsorted(_BUCKET_LENGTHS, data.lengths)
    bucket_weights = np.bincount(buckets, weights)
    for bucket in generator.choice(len(bucket_weights), settings.step_count, p=bucket_weights):
        members = np.flatnonzero(buckets == bucket)
        indices = generator.choice(members, settings.batch_size, p=weights[members] / weights[members].sum())
        yield torch.from_numpy(indices), int(data.lengths[indices].max())
