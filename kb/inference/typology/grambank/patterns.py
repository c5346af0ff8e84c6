"""Match the tags of a word or an observation against all the patterns of Grambank's features at once.

A set of patterns is an integer with one bit for each pattern.
"""

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cache, reduce
from operator import or_

from ontology.grambank import Pattern, load_features


class PatternMatcher:
    """Finds the patterns that a set of tags satisfies.

    Each tag has a mask with one field for each term position, and one for the negated terms. A field has the patterns
    whose term at that position the tag satisfies, so that a match is a union over tags and an intersection over fields.
    """

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.pattern_indices = {pattern: index for index, pattern in enumerate(dict.fromkeys(patterns))}
        pattern_count = len(self.pattern_indices)
        self.byte_count = -(-pattern_count // 8)
        self._all_patterns = (1 << pattern_count) - 1
        max_term_count = max(len(pattern.required) for pattern in self.pattern_indices)
        self._term_offsets = [pattern_count * (position + 1) for position in range(max_term_count)]
        self._missing_terms = 0
        masks: defaultdict[str, int] = defaultdict(int)
        for pattern, index in self.pattern_indices.items():
            for offset, tags in zip((0, *self._term_offsets), (pattern.excluded, *pattern.required), strict=False):
                for tag in tags:
                    masks[tag] |= 1 << offset + index
            for offset in self._term_offsets[len(pattern.required) :]:
                self._missing_terms |= 1 << offset + index
        self._masks_by_tag = dict(masks)
        self._tags = frozenset(masks)

    def match_tags(self, tags: Set[str]) -> int:
        """Return the set of the patterns that `tags` satisfy."""
        mask = reduce(or_, map(self._masks_by_tag.__getitem__, self._tags & tags), self._missing_terms)
        matches = self._all_patterns & ~mask
        for offset in self._term_offsets:
            matches &= mask >> offset
        return matches

    def encode_matches(self, tags: Set[str]) -> bytes:
        """Return the result of `match_tags` in little-endian order."""
        return self.match_tags(tags).to_bytes(self.byte_count, "little")


@cache
def load_pattern_matcher() -> PatternMatcher:
    """Return the matcher of the patterns in ontology/data/grambank.toml."""
    traits = (trait for feature in load_features() for trait in feature.traits)
    return PatternMatcher(
        pattern for trait in traits for pattern in (*trait.present, *trait.shown_by, *trait.context, *trait.hints)
    )


@cache
def match_observation(kind: str, outcome: str) -> int:
    """Return the set of the patterns that an observation with `kind` and `outcome` satisfies."""
    key = "observed-" + kind.replace(" ", "-")
    return load_pattern_matcher().match_tags({f"{key}:any", f"{key}:{outcome.replace(' ', '-')}"})
