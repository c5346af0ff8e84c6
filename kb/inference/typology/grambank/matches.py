"""Find the examples of a language that show each trait of a feature, and those that lack it.

A set of examples is an integer with one bit for each example. The lowest bit is the example that is best to cite.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import attrgetter, or_
from typing import NamedTuple

import numpy as np

from kb.inference.typology.evidence import MIN_SUPPORTING_CONFIDENCE, Citation
from kb.inference.typology.grambank.features import TraitCounts
from kb.inference.typology.grambank.patterns import load_pattern_matcher, match_observation
from kb.inference.typology.observation import ExampleObservations, Observation
from ontology.grambank import Pattern, Trait

WORD_KIND = "tagged word"


class TraitMatches(NamedTuple):
    """The sets of the examples that show a trait and of those that lack it."""

    present: int
    absent: int
    counts: TraitCounts


class TraitMatcher:
    """Matches traits against the examples of one language."""

    def __init__(self, examples: Iterable[ExampleObservations]) -> None:
        self._matcher = load_pattern_matcher()
        self.examples = sorted(examples, key=attrgetter("citation_cost"))
        self._tagged_count = sum(any(word.pattern_bits for word in example.words[:1]) for example in self.examples)
        self._examples_by_pattern = _transpose_bits(list(map(_match_example, self.examples)), self._matcher.byte_count)
        self._examples_by_work: defaultdict[str, int] = defaultdict(int)
        for index, example in enumerate(self.examples):
            self._examples_by_work[example.work_iri] |= 1 << index

    def match_trait(self, trait: Trait) -> TraitMatches:
        """Return the examples that bear on `trait`."""
        present = self.find_examples(trait.present)
        absent = self.find_examples(trait.context) & ~present
        hint_counts = tuple(self.find_examples([hint]).bit_count() for hint in trait.hints)
        work_count = present and sum(bool(present & examples) for examples in self._examples_by_work.values())
        counts = TraitCounts(present.bit_count(), absent.bit_count(), hint_counts, self._tagged_count, work_count)
        return TraitMatches(present, absent, counts)

    def find_examples(self, patterns: Iterable[Pattern]) -> int:
        """Return the set of the examples that match any of `patterns`."""
        return reduce(or_, (self._examples_by_pattern[self._matcher.pattern_indices[item]] for item in patterns), 0)

    def iter_citations(self, example_set: int, pattern: Pattern, outcome: str) -> Iterator[Citation]:
        """Yield each example of `example_set` that matches `pattern`, best first, with the word or observation."""
        pattern_set = 1 << self._matcher.pattern_indices[pattern]
        example_set &= self.find_examples([pattern])
        while example_set:
            lowest_bit = example_set & -example_set
            example_set ^= lowest_bit
            example = self.examples[lowest_bit.bit_length() - 1]
            observation = max(_iter_matching_items(example, pattern_set), key=attrgetter("confidence"))
            yield Citation(example, observation._replace(outcome=outcome))


def _match_example(example: ExampleObservations) -> int:
    """Return the set of the patterns that any word or citable observation of `example` matches."""
    pattern_set = 0
    for word in example.words:
        pattern_set |= int.from_bytes(word.pattern_bits, "little")
    for item in example.observations:
        if item.confidence >= MIN_SUPPORTING_CONFIDENCE:
            pattern_set |= match_observation(item.kind, item.outcome)
    return pattern_set


def _iter_matching_items(example: ExampleObservations, pattern_set: int) -> Iterator[Observation]:
    for index, word in enumerate(example.words):
        if int.from_bytes(word.pattern_bits, "little") & pattern_set:
            yield Observation(WORD_KIND, "", (index,), confidence=word.confidence)
    for item in example.observations:
        if item.confidence >= MIN_SUPPORTING_CONFIDENCE and match_observation(item.kind, item.outcome) & pattern_set:
            yield item


def _transpose_bits(rows: Sequence[int], byte_count: int) -> list[int]:
    """Return an integer for each bit of `byte_count` bytes, whose bit N is that bit of `rows[N]`."""
    packed = np.frombuffer(b"".join(row.to_bytes(byte_count, "little") for row in rows), np.uint8)
    bits = np.unpackbits(packed.reshape(len(rows), byte_count), axis=1, bitorder="little")
    return [int.from_bytes(column.tobytes(), "little") for column in np.packbits(bits.T, axis=1, bitorder="little")]
