"""The integer attributes of a word, from which `pair_features` derives the features of each pair of words."""

from collections.abc import Iterator
from enum import IntEnum

from ingest.enrich.english_clauses import locate_tokens
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.language_statistics import NEIGHBOR_CLASSES, LanguageStatistics

MISSING = -1
ANCESTOR_COUNT = 4
DIRECTION_BIN_COUNT = 7
_NO_TOKEN_ATTRIBUTES = (MISSING,) * (2 + ANCESTOR_COUNT)
_NEIGHBOR_CLASS_BY_POS = {pos: index for index, tags in enumerate(NEIGHBOR_CLASSES) for pos in tags}
_AGREEMENT_GROUPS = frozenset({"person", "number", "gender", "class"})


class Attribute(IntEnum):
    """The column of each attribute. An identifier is meaningful only within its sentence."""

    PROJECTED_HEAD = 0  # the position of the head, where the root is 0
    PROJECTED_GRANDPARENT = 1
    PRECEDING_PUNCTUATION_COUNT = 2
    VERB_COUNT = 3  # up to and including the word
    WORD_ID = 4
    CASE_ID = 5
    AGREEMENT_ID = 6
    RELATION_DIRECTION_BIN = 7
    LANGUAGE_DIRECTION_BIN = 8
    TAG_DIRECTION_BIN = 9
    WORD_DIRECTION_BIN = 10
    NEIGHBOR_CLASS = 11  # an index into `NEIGHBOR_CLASSES`
    NEIGHBOR_DIRECTION_BINS = 12  # one column for each of `NEIGHBOR_CLASSES`
    BOUNDARY_DIRECTION_BIN = 15  # the last of those
    ENGLISH_SENTENCE = 16
    ENGLISH_CLAUSE = 17
    TOKEN = 18  # followed by its ancestors, in `ANCESTOR_COUNT` columns together


ATTRIBUTE_COUNT = Attribute.TOKEN + ANCESTOR_COUNT


def iter_attribute_rows(sentence: AlignedSentence, statistics: LanguageStatistics) -> Iterator[tuple[int, ...]]:
    """Yield the attributes of the root of `sentence`, then those of each word that is not punctuation."""
    yield (MISSING,) * ATTRIBUTE_COUNT
    positions: dict[int | None, int] = {index: position for position, index in enumerate(sentence.word_indices, 1)}
    heads = {positions.get(index): positions.get(arc.head, 0) for index, arc in sentence.projected_arcs.items()}
    token_positions = locate_tokens(sentence.english)
    language_bin = _bin_direction(statistics.estimate_head_direction())
    identifiers: dict[object, int] = {}
    punctuation_count = verb_count = 0
    for index, gloss in enumerate(sentence.glosses):
        if index in positions:
            verb_count += sentence.pos_tags[index] == "VERB"
            head = heads.get(positions[index], MISSING)
            agreement = frozenset(hint.name for hint in gloss.hints if hint.group in _AGREEMENT_GROUPS)
            values = (gloss.key, gloss.case, agreement)
            token_attributes = _NO_TOKEN_ATTRIBUTES
            if link := sentence.best_links.get(index):
                ancestors, clause_head = token_positions[link.token_index]
                token_attributes = (ancestors[-1], clause_head, *(ancestors + _NO_TOKEN_ATTRIBUTES)[:ANCESTOR_COUNT])
            yield (
                head,
                heads.get(head, MISSING),
                punctuation_count,
                verb_count,
                *(identifiers.setdefault(value, len(identifiers)) if value else MISSING for value in values),
                _bin_direction(statistics.estimate_head_direction(sentence.projected_relations[index])),
                language_bin,
                _bin_direction(statistics.estimate_head_direction(sentence.pos_tags[index])),
                _bin_direction(statistics.estimate_head_direction(gloss.key)),
                _NEIGHBOR_CLASS_BY_POS.get(sentence.pos_tags[index], MISSING),
                *map(_bin_direction, statistics.estimate_neighbor_directions(gloss.key)),
                *token_attributes,
            )
        punctuation_count += index not in positions or "trailing_punctuation" in gloss.shape_features


def _bin_direction(direction: float) -> int:
    """Return the bin of a `direction` that is strictly between -1 and 1."""
    return int((direction + 1) / 2 * DIRECTION_BIN_COUNT)
