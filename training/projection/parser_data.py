"""Converts aligned batches to the parser's training sentences, and holds those as tensors."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from conventions import convert_from_xia_lewis_heads, promote_content_words
from corpora import SYNTHETIC_CORPUS, LabeledExample
from preparation import AlignedBatch
from torch import Tensor

from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.language_statistics import LanguageStatistics
from ingest.enrich.projection.parser_inputs import build_sentence_inputs, encode_feature_ids
from ingest.enrich.projection.parser_network import MAX_HEAD_DISTANCE, InputBatch

UNLABELED = -100  # the target that torch's cross entropy ignores
TAGS = tuple("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ VERB X".split())  # noqa: SIM905
RELATIONS = (
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop"),
    *("csubj", "det", "discourse", "dislocated", "expl", "flat", "iobj", "mark", "nmod", "nsubj", "nummod", "obj"),
    *("obl", "parataxis", "reparandum", "vocative", "xcomp"),
)
# A feature that occurs in fewer languages reflects their treebanks' conventions, and does not generalize.
_MIN_LANGUAGE_COUNT = 4
_MIN_STEM_LANGUAGE_COUNT = 30  # the word vector represents a rarer stem
_MAX_FEATURE_COUNT = 48  # for one word


class EncodedBatch(NamedTuple):
    """The training sentences of a batch. `arrays` have a row for each position of each sentence."""

    language: str
    corpus: str
    is_variant: bool
    lengths: list[int]
    features: list[str]  # by id, starting at 1
    arrays: dict[str, np.ndarray]


def encode_batch(batch: AlignedBatch, lexicon: GlossLexicon) -> EncodedBatch | None:
    """Return the labeled sentences of `batch` that have from 2 to `MAX_HEAD_DISTANCE` words, if there are any."""
    pairs = [pair for pair in batch.iter_labeled_sentences() if 2 <= len(pair[1].word_indices) <= MAX_HEAD_DISTANCE]
    if not pairs:
        return None
    statistics = LanguageStatistics(batch.sentences)
    inputs = [build_sentence_inputs(sentence, statistics, lexicon) for _, sentence in pairs]
    features = sorted({feature for sentence in inputs for row in sentence.features for feature in row})
    feature_ids = encode_feature_ids(inputs, {feature: index for index, feature in enumerate(features)})
    keys = [[sentence.glosses[index].key for index in sentence.word_indices] for _, sentence in pairs]
    key_counts = Counter(chain.from_iterable(keys))
    arrays = {
        "feature_ids": np.pad(feature_ids, ((0, 0), (0, _MAX_FEATURE_COUNT)))[:, :_MAX_FEATURE_COUNT],
        "numbers": np.concatenate([sentence.numbers for sentence in inputs]),
        "attributes": np.concatenate([sentence.attributes for sentence in inputs]),
        "targets": np.array([row for pair in pairs for row in ((UNLABELED,) * 3, *_iter_targets(*pair))]),
        "occurrence_counts": np.array([count for row in keys for count in (1, *map(key_counts.get, row))], np.float32),
    }
    lengths = [len(sentence.features) for sentence in inputs]
    return EncodedBatch(batch.language, pairs[0][0].corpus, batch.is_variant, lengths, features, arrays)


def _iter_targets(labeled: LabeledExample, sentence: AlignedSentence) -> Iterator[tuple[int, int, int]]:
    """Yield the tag, head and relation of each word of `sentence`, in the conventions of Universal Dependencies."""
    tags = labeled.pos_tags or [None] * len(sentence)
    if labeled.relations:
        heads, relations = promote_content_words(labeled.heads, tags, labeled.relations)
    else:
        heads, relations = convert_from_xia_lewis_heads(labeled.heads, sentence), [None] * len(sentence)
    position_by_number = {0: 0} | {index + 1: position for position, index in enumerate(sentence.word_indices, 1)}
    for index in sentence.word_indices:
        head = UNLABELED if heads[index] == index + 1 else position_by_number.get(heads[index], UNLABELED)
        tag, relation = tags[index], relations[index]
        if tag == "ADP" and sentence.glosses[index].stem in ("the", "a") and labeled.corpus != SYNTHETIC_CORPUS:
            tag = relation = None  # one treebank's analysis, which would generalize to all verb-initial languages
        yield (
            TAGS.index(tag) if tag in TAGS else UNLABELED,
            head,
            RELATIONS.index(relation) if relation in RELATIONS and head > 0 else UNLABELED,
        )


def _select_features(batches: Sequence[EncodedBatch]) -> dict[str, int]:
    """Return an index for each feature that occurs in enough natural languages of `batches`."""
    features_by_language = defaultdict(set)
    for batch in batches:
        if batch.corpus != SYNTHETIC_CORPUS and not batch.is_variant:
            features_by_language[batch.language].update(batch.features)
    counts = Counter(feature for features in features_by_language.values() for feature in features)
    selected = sorted(
        feature
        for feature, count in counts.items()
        if count >= (_MIN_STEM_LANGUAGE_COUNT if feature.startswith("stem=") else _MIN_LANGUAGE_COUNT)
    )
    return {feature: index for index, feature in enumerate(selected)}


class TrainingSet:
    """The positions of all sentences of `batches` as flat tensors, from which padded batches are gathered.

    `languages`, `corpora`, `is_variant` and `lengths` have an item for each sentence.
    """

    def __init__(self, batches: Sequence[EncodedBatch]) -> None:
        self.feature_indices = _select_features(batches)
        sizes = [len(batch.lengths) for batch in batches]
        self.languages = np.repeat([batch.language for batch in batches], sizes)
        self.corpora = np.repeat([batch.corpus for batch in batches], sizes)
        self.is_variant = np.repeat([batch.is_variant for batch in batches], sizes)
        self.lengths = np.concatenate([batch.lengths for batch in batches])
        self.corpus_names, corpus_indices = np.unique(self.corpora, return_inverse=True)
        arrays = {name: np.concatenate([batch.arrays[name] for batch in batches]) for name in batches[0].arrays} | {
            "feature_ids": np.concatenate(list(map(self._convert_feature_ids, batches))),
            "lengths": self.lengths,
            "offsets": self.lengths.cumsum() - self.lengths,
            "corpus_indices": corpus_indices,
        }
        self.tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _convert_feature_ids(self, batch: EncodedBatch) -> np.ndarray:
        ids = np.array([0, *(self.feature_indices.get(feature, -1) + 1 for feature in batch.features)], np.int32)
        return ids[batch.arrays["feature_ids"]]

    def gather_batch(self, indices: Tensor, length: int) -> tuple[InputBatch, Tensor, Tensor]:
        """Return the inputs, targets and occurrence counts of the sentences at `indices`, padded to `length`."""
        tensors = self.tensors
        positions = torch.arange(length)
        is_word = positions < tensors["lengths"][indices, None]
        rows = (tensors["offsets"][indices, None] + positions) * is_word  # padding repeats a root, which has no target
        inputs = InputBatch(*(tensors[name][rows] for name in ("feature_ids", "numbers", "attributes")), is_word)
        return inputs, tensors["targets"][rows], tensors["occurrence_counts"][rows]
