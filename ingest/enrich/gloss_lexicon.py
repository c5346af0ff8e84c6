"""Corpus statistics of the English words in glosses: translations, parts of speech and word vectors."""

from __future__ import annotations

import gzip
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from ingest.enrich.english.lexicon import get_dictionary_lemmas

ProbabilityTable = dict[str, dict[str, float]]
# Word vectors are scaled to this Euclidean norm and stored as int8.
VECTOR_NORM = 127

_TABLES_FILENAME = "lexicon.json.gz"
_VECTORS_FILENAME = "word-vectors.npy"


@dataclass(frozen=True)
class GlossLexicon:
    """Tables whose keys are folded words and, for grams, the names of their concepts."""

    # Gloss term -> English lemma -> probability of a link, given that neither has a match with the same spelling.
    translation_probabilities: ProbabilityTable
    # English word -> UD tag -> ratio of the word's occurrences.
    pos_probabilities: ProbabilityTable
    vectors: dict[str, NDArray[np.int32]]

    @classmethod
    def load(cls, directory: Path) -> GlossLexicon:
        """Read the lexicon from its two files in `directory`."""
        tables_json = gzip.decompress((directory / _TABLES_FILENAME).read_bytes())
        translation_probabilities, pos_probabilities, words = msgspec.json.decode(
            tables_json, type=tuple[ProbabilityTable, ProbabilityTable, list[str]]
        )
        vectors = np.load(directory / _VECTORS_FILENAME).astype(np.int32)
        return cls(translation_probabilities, pos_probabilities, dict(zip(words, vectors, strict=True)))

    def write(self, output_directory: Path) -> None:
        """Write the lexicon to its two files in `output_directory`."""
        tables = [self.translation_probabilities, self.pos_probabilities, list(self.vectors)]
        tables_json = msgspec.json.encode(tables, order="sorted")
        (output_directory / _TABLES_FILENAME).write_bytes(gzip.compress(tables_json, mtime=0))
        np.save(output_directory / _VECTORS_FILENAME, np.array(list(self.vectors.values()), np.int8))

    def compute_similarity(self, first_word: str, second_word: str) -> float:
        """Return the cosine of the two words' vectors: high for "rooster" and "cock", and 0 if a word is unknown."""
        first_vector, second_vector = self.get_vector(first_word), self.get_vector(second_word)
        if first_vector is None or second_vector is None:
            return 0.0
        return int(first_vector @ second_vector) / VECTOR_NORM**2

    def get_vector(self, word: str) -> NDArray[np.int32] | None:
        """Return the vector of `word`, or else that of its first lemma."""
        if word not in self.vectors:
            word = next((lemmas[0] for lemmas in get_dictionary_lemmas(word).values()), word)
        return self.vectors.get(word)
