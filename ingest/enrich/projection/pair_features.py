"""The categorical features of each pair of a dependent and a candidate head, computed for a whole batch at once."""

from itertools import accumulate

import torch
from torch import Tensor

from ingest.enrich.projection.word_attributes import ANCESTOR_COUNT, DIRECTION_BIN_COUNT, MISSING, Attribute

_DISTANCE_BOUNDARIES = torch.tensor([-13, -8, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 7, 12])  # of the bins, in words
_MAX_INTERVENING_COUNT = 2
_UNRELATED_PATH = ANCESTOR_COUNT**2
# The number of values of each feature, in the order of the model's embedding table.
PAIR_FEATURE_SIZES = {
    "distance": len(_DISTANCE_BOUNDARIES) + 1,
    "english_path": _UNRELATED_PATH + 4,
    "projected_path": 2**5,
    "english_clause": 7,
    "intervening_punctuation": _MAX_INTERVENING_COUNT + 1,
    "intervening_verbs": _MAX_INTERVENING_COUNT + 1,
    "same_word_case_agreement": 2**3,
    "relation_direction": DIRECTION_BIN_COUNT,
    "language_direction": DIRECTION_BIN_COUNT,
    "tag_direction": DIRECTION_BIN_COUNT,
    "word_direction": DIRECTION_BIN_COUNT,
    "boundary_direction": DIRECTION_BIN_COUNT,
    "neighbor_direction": 2 * DIRECTION_BIN_COUNT,
    "root": 4,
}
_OFFSETS = dict(zip(PAIR_FEATURE_SIZES, accumulate(PAIR_FEATURE_SIZES.values(), initial=0), strict=False))


def compute_pair_features(attributes: Tensor) -> Tensor:
    """Return indices by [sentence, dependent, head, feature], for `attributes` by [sentence, word, column]."""
    dependent, head = attributes[:, :, None].unbind(-1), attributes[:, None].unbind(-1)
    positions = torch.arange(attributes.shape[1])
    dependent_position, head_position = positions[None, :, None], positions[None, None]
    is_head_following = head_position > dependent_position

    def is_equal(column: int) -> Tensor:
        return (dependent[column] == head[column]) & (dependent[column] != MISSING)

    def orient_direction(direction_bins: Tensor) -> Tensor:
        """Return a high bin if the head is on the side that `direction_bins` indicate. The root has no side."""
        bins = torch.where(is_head_following, direction_bins, DIRECTION_BIN_COUNT - 1 - direction_bins)
        return bins.where((direction_bins != MISSING) & (head_position > 0), DIRECTION_BIN_COUNT // 2)

    head_classes = head[Attribute.NEIGHBOR_CLASS]
    neighbor_bins = attributes.take_along_dim((Attribute.NEIGHBOR_DIRECTION_BINS + head_classes).long(), dim=2)
    neighbor_bins = orient_direction(neighbor_bins.where(head_classes != MISSING, MISSING))
    is_adjacent = (head_position - dependent_position).abs() == 1

    has_tokens = (dependent[Attribute.TOKEN] != MISSING) & (head[Attribute.TOKEN] != MISSING)
    has_same_order = (head[Attribute.TOKEN] > dependent[Attribute.TOKEN]) == is_head_following
    shared_level_count = is_equal(Attribute.ENGLISH_SENTENCE).long() + is_equal(Attribute.ENGLISH_CLAUSE)
    verb_counts = attributes[:, :, Attribute.VERB_COUNT].clamp(min=0)
    preceding_verb_counts = verb_counts.roll(1, dims=1)
    intervening_verb_counts = torch.where(
        is_head_following,
        preceding_verb_counts[:, None] - verb_counts[:, :, None],
        preceding_verb_counts[:, :, None] - verb_counts[:, None],
    )
    punctuation_counts = attributes[:, :, Attribute.PRECEDING_PUNCTUATION_COUNT].clamp(min=0)
    features = {
        "distance": torch.bucketize(head_position - dependent_position, _DISTANCE_BOUNDARIES),
        "english_path": _classify_english_paths(attributes[:, :, Attribute.TOKEN :]),
        "projected_path": _pack_flags(
            dependent[Attribute.PROJECTED_HEAD] == head_position,
            head[Attribute.PROJECTED_HEAD] == dependent_position,
            dependent[Attribute.PROJECTED_GRANDPARENT] == head_position,
            head[Attribute.PROJECTED_GRANDPARENT] == dependent_position,
            is_equal(Attribute.PROJECTED_HEAD),
        ),
        "english_clause": has_tokens * (1 + 2 * shared_level_count + has_same_order),
        "intervening_punctuation": (
            (punctuation_counts[:, None] - punctuation_counts[:, :, None]).abs().clamp(max=_MAX_INTERVENING_COUNT)
        ),
        "intervening_verbs": intervening_verb_counts.clamp(0, _MAX_INTERVENING_COUNT) * (dependent_position > 0),
        "same_word_case_agreement": _pack_flags(
            *map(is_equal, (Attribute.WORD_ID, Attribute.CASE_ID, Attribute.AGREEMENT_ID))
        ),
        "relation_direction": orient_direction(dependent[Attribute.RELATION_DIRECTION_BIN]),
        "language_direction": orient_direction(dependent[Attribute.LANGUAGE_DIRECTION_BIN]),
        "tag_direction": orient_direction(dependent[Attribute.TAG_DIRECTION_BIN]),
        "word_direction": orient_direction(dependent[Attribute.WORD_DIRECTION_BIN]),
        "boundary_direction": orient_direction(dependent[Attribute.BOUNDARY_DIRECTION_BIN]),
        "neighbor_direction": neighbor_bins + DIRECTION_BIN_COUNT * is_adjacent,
        "root": _pack_flags(dependent_position == 0, head_position == 0),
    }
    return torch.stack(torch.broadcast_tensors(*(features[name] + offset for name, offset in _OFFSETS.items())), dim=-1)


def count_crossing_arcs(probabilities: Tensor) -> Tensor:
    """Return the expected number of arcs that cross each arc, given `probabilities` by [sentence, dependent, head]."""
    sums = torch.nn.functional.pad((probabilities + probabilities.mT).cumsum(1).cumsum(2), (1, 0, 1, 0))
    positions = torch.arange(probabilities.shape[1])
    left, right = torch.minimum(positions, positions[:, None]), torch.maximum(positions, positions[:, None])
    # The arcs with one end strictly between `left` and `right`, less those whose other end is not outside.
    inner_counts = sums[:, right, -1] - sums[:, left + 1, -1]
    nested_counts = (
        sums[:, right, right + 1] - sums[:, left + 1, right + 1] - sums[:, right, left] + sums[:, left + 1, left]
    )
    return (inner_counts - nested_counts).clamp(min=0)


def _pack_flags(*flags: Tensor) -> Tensor:
    """Return the integer whose bits are `flags`."""
    packed = flags[0].long()
    for flag in flags[1:]:
        packed = 2 * packed + flag
    return packed


def _classify_english_paths(ancestors: Tensor) -> Tensor:
    """Return the class of the path between the tokens of each pair of words: its steps up and its steps down.

    A pair without a short path has a class from `_UNRELATED_PATH` on, according to which of its words have a token.
    """
    is_known = ancestors != MISSING
    is_shared = (ancestors[:, :, None, :, None] == ancestors[:, None, :, None, :]) & is_known[:, :, None, :, None]
    has_path, shortest_path = is_shared.flatten(-2).max(dim=-1)  # the first maximum is the lowest shared ancestor
    has_token = is_known[:, :, 0]
    return torch.where(
        has_path, shortest_path, _UNRELATED_PATH + _pack_flags(has_token[:, :, None], has_token[:, None])
    )
