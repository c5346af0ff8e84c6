"""Statistics over a language's examples: head directions, and the contexts of recurring words.

They are counted from the heuristic tags and the projected arcs, and are numeric inputs of the parser.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log1p

import numpy as np

from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.mlp import FloatArray

_POS_TAGS = ("PUNCT", "NOUN", "PROPN", "PRON", "VERB", "AUX", "ADJ", "ADV", "ADP", "DET", "NUM", "SCONJ", "CCONJ", "X")
_POS_INDICES = {pos: index for index, pos in enumerate(_POS_TAGS)}
_BOUNDARY_INDEX, _OTHER_POS_INDEX = _POS_INDICES["PUNCT"], _POS_INDICES["X"]
# The classes of a word's neighbors. The last is the sentence boundary.
NEIGHBOR_CLASSES = (("NOUN", "PROPN", "PRON"), ("VERB",), ("ADJ", "NUM", "DET"), ("PUNCT",))
# A word's counts are its own tags, the tags to its left and those to its right, then whether it is aligned.
_LEFT_OFFSET, _RIGHT_OFFSET, _ALIGNED_COLUMN = (multiple * len(_POS_TAGS) for multiple in (1, 2, 3))
# Across languages, the direction of these relations correlates with the order of verb and object.
_HEAD_DIRECTION_RELATIONS = frozenset({"obj", "obl", "xcomp", "advcl"})
_HEAD_DIRECTION_KEY = "head_direction"
_LANGUAGE_KEYS = (
    *(_HEAD_DIRECTION_KEY, "nsubj", "obj", "obl", "xcomp", "ccomp", "advcl", "acl", "nmod", "nmod:poss", "amod"),
    *("det", "nummod", "case", "mark", "aux", "cop", "advmod"),
)
_CLASS_INDICES = [[_POS_INDICES[pos] for pos in tags] for tags in NEIGHBOR_CLASSES]
_COUNT_SCALE = 0.25  # brings a logarithmic count into the range of the ratios
# The word's counts, its number of occurrences, the head directions of the word, its relation and its tag, then those
# of the language.
STATISTICS_SIZE = _ALIGNED_COLUMN + 1 + 1 + 3 + len(_LANGUAGE_KEYS)


class LanguageStatistics:
    """Counts over `sentences`, which are of one language."""

    def __init__(self, sentences: Iterable[AlignedSentence]) -> None:
        self._head_side_counts: Counter[tuple[str, bool]] = Counter()  # by key and whether the head follows
        # The counts of the word with each `Gloss.key`.
        self._word_counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * (_ALIGNED_COLUMN + 1))
        for sentence in sentences:
            self._count_contexts(sentence)
            self._count_head_sides(sentence)
        self._language_directions = [self.estimate_head_direction(key) for key in _LANGUAGE_KEYS]

    def estimate_head_direction(self, key: str = _HEAD_DIRECTION_KEY) -> float:
        """Return a value from -1, if the projected head of such a dependent always precedes it, to 1 if it follows.

        `key` is a relation, a tag or a `Gloss.key`; the default stands for the dependents that pattern with objects.
        """
        following, preceding = self._head_side_counts.get((key, True), 0), self._head_side_counts.get((key, False), 0)
        return _estimate_direction(preceding, following)

    def estimate_neighbor_directions(self, key: str) -> list[float]:
        """Return the side on which each of `NEIGHBOR_CLASSES` adjoins the word with the `Gloss.key` `key`."""
        counts = self._word_counts[key]
        return [
            _estimate_direction(
                sum([counts[_LEFT_OFFSET + index] for index in indices]),
                sum([counts[_RIGHT_OFFSET + index] for index in indices]),
            )
            for indices in _CLASS_INDICES
        ]

    def build_matrix(self, sentence: AlignedSentence) -> FloatArray:
        """Return a row of `STATISTICS_SIZE` values for each word of `sentence` that is not punctuation."""
        rows = []
        for index in sentence.word_indices:
            key = sentence.glosses[index].key
            counts = self._word_counts[key]
            occurrence_count = sum(counts[:_LEFT_OFFSET])
            keys = (key, sentence.projected_relations[index], sentence.pos_tags[index])
            directions = map(self.estimate_head_direction, keys)
            rows.append([*counts, _COUNT_SCALE * log1p(occurrence_count), *directions, *self._language_directions])
        matrix = np.array(rows, np.float32)
        matrix[:, : _ALIGNED_COLUMN + 1] /= matrix[:, :_LEFT_OFFSET].sum(axis=1, keepdims=True) + 2
        return matrix

    def _count_contexts(self, sentence: AlignedSentence) -> None:
        tags = [
            _BOUNDARY_INDEX,
            *(_POS_INDICES.get(pos, _OTHER_POS_INDEX) for pos in sentence.pos_tags),
            _BOUNDARY_INDEX,
        ]
        for index, gloss in enumerate(sentence.glosses):
            counts = self._word_counts[gloss.key]
            counts[tags[index + 1]] += 1
            counts[_LEFT_OFFSET + tags[index]] += 1
            counts[_RIGHT_OFFSET + tags[index + 2]] += 1
            counts[_ALIGNED_COLUMN] += index in sentence.projected_arcs

    def _count_head_sides(self, sentence: AlignedSentence) -> None:
        for index, arc in sentence.projected_arcs.items():
            if arc.head is None or not arc.is_direct:
                continue
            relation = sentence.projected_relations[index]
            keys = [relation, sentence.pos_tags[index], sentence.glosses[index].key]
            if relation in _HEAD_DIRECTION_RELATIONS:
                keys.append(_HEAD_DIRECTION_KEY)
            for key in keys:
                self._head_side_counts[key, arc.head > index] += 1


def _estimate_direction(left_count: int, right_count: int) -> float:
    """Return a value between -1 (left) and 1 (right). Add-one smoothing keeps a few examples from giving an extreme."""
    return (right_count - left_count) / (right_count + left_count + 2)
