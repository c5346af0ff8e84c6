"""Converts aligned sentences to the arrays that the parser's network reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ingest.enrich.gloss_lexicon import VECTOR_NORM, GlossLexicon
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.language_statistics import STATISTICS_SIZE, LanguageStatistics
from ingest.enrich.projection.word_attributes import iter_attribute_rows
from ingest.enrich.projection.word_features import extract_word_features
from ingest.mlp import Features, FloatArray, encode_features

_STEM_VECTOR_SIZE = 48  # the leading principal components
NUMERIC_INPUT_SIZE = STATISTICS_SIZE + _STEM_VECTOR_SIZE


class SentenceInputs(NamedTuple):
    """The inputs of one sentence. Each has a row for the root, then one for each word that is not punctuation."""

    features: list[Features]
    numbers: FloatArray
    attributes: NDArray[np.int32]


def build_sentence_inputs(
    sentence: AlignedSentence, statistics: LanguageStatistics, lexicon: GlossLexicon
) -> SentenceInputs:
    """Return the inputs of `sentence`, which must have a word that is not punctuation."""
    numbers = np.zeros((len(sentence.word_indices) + 1, NUMERIC_INPUT_SIZE), np.float32)
    numbers[1:, :STATISTICS_SIZE] = statistics.build_matrix(sentence)
    for position, index in enumerate(sentence.word_indices, 1):
        stem = sentence.glosses[index].stem
        if stem and (vector := lexicon.get_vector(stem)) is not None:
            numbers[position, STATISTICS_SIZE:] = vector[:_STEM_VECTOR_SIZE]
    numbers[:, STATISTICS_SIZE:] /= VECTOR_NORM
    attributes = np.array(list(iter_attribute_rows(sentence, statistics)), np.int32)
    return SentenceInputs(extract_word_features(sentence), numbers, attributes)


def build_padded_arrays(
    sentences: Sequence[SentenceInputs], feature_indices: Mapping[str, int]
) -> list[NDArray[np.generic]]:
    """Return the fields of an `InputBatch` of `sentences`, without the features that are not in `feature_indices`."""
    is_word = _build_length_mask(len(sentence.features) for sentence in sentences)
    feature_ids = encode_feature_ids(sentences, feature_indices)
    numbers = np.concatenate([sentence.numbers for sentence in sentences])
    attributes = np.concatenate([sentence.attributes for sentence in sentences])
    return [*(_pad_rows(rows, is_word) for rows in (feature_ids, numbers, attributes)), is_word]


def encode_feature_ids(sentences: Sequence[SentenceInputs], feature_indices: Mapping[str, int]) -> NDArray[np.generic]:
    """Return a row for each position of `sentences`: 1 + the index of each known feature, padded with 0."""
    matrix = encode_features(list(chain.from_iterable(sentence.features for sentence in sentences)), feature_indices)
    return _pad_rows(matrix.indices + 1, _build_length_mask(np.diff(matrix.indptr)))


def _pad_rows(rows: NDArray[np.generic], mask: NDArray[np.bool_]) -> NDArray[np.generic]:
    """Return an array that has `rows` where the two-dimensional `mask` is true, and zeros elsewhere."""
    padded = np.zeros(mask.shape + rows.shape[1:], rows.dtype)
    padded[mask] = rows
    return padded


def _build_length_mask(lengths: Iterable[int]) -> NDArray[np.bool_]:
    length_array = np.fromiter(lengths, np.intp)
    return np.arange(length_array.max()) < length_array[:, None]
