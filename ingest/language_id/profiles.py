"""Score examples against language profiles: the log likelihood ratio of a language to all languages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from ingest.language_id.array_types import FloatArray, IndexArray, Matrix
from ingest.language_id.form_features import FEATURE_COUNT, UNIT_BOUNDS, UNITS, EncodedExamples
from ingest.language_id.priors import MODEL_DIRECTORY
from ingest.language_id.profile_counts import ProfileCounts, read_profile_counts

PROFILES_PATH = MODEL_DIRECTORY / "profiles.npz"
# The counts of a work are scaled down to this many words, so that one orthography does not dominate a profile.
MAX_WORK_WORD_COUNT = 2000
# By unit: the count that the background adds to a profile, its minimum share, and its minimum probability.
SMOOTHING_COUNTS = np.array([400, 60, 60, 100], np.float32)
BACKGROUND_SHARES = np.array([0.15, 0.3, 0.3, 0.4], np.float32)
MIN_BACKGROUND_PROBABILITIES = np.array([4e-6, 1e-4, 2e-6, 2e-6], np.float32)
LENGTH_SMOOTHING = 2  # added to the feature count of an example, so that one or two words have little effect
_WORD_UNIT = UNITS.index("word")


class ProfileScores(NamedTuple):
    """The scores of some examples for some languages."""

    means: dict[str, Matrix]  # by unit, the mean log likelihood ratio of the features, as examples by languages
    word_counts: FloatArray  # the size of each language's profile, which is 0 if it has none


class _Profile(NamedTuple):
    feature_ids: IndexArray
    counts: FloatArray
    totals: FloatArray  # by unit

    def look_up_counts(self, feature_ids: IndexArray) -> FloatArray:
        if not len(self.feature_ids):
            return np.zeros(len(feature_ids))
        indices = np.searchsorted(self.feature_ids, feature_ids).clip(max=len(self.feature_ids) - 1)
        return np.where(self.feature_ids[indices] == feature_ids, self.counts[indices], 0.0)


class LanguageProfiles:
    """The profiles of all languages in some `ProfileCounts`. A work is never scored against its own counts."""

    def __init__(self, rows: Iterable[ProfileCounts]) -> None:
        self.rows = list(rows)
        self._row_indices: defaultdict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(self.rows):
            self._row_indices[row.glottocode].append(index)
        self._glottocodes = sorted(self._row_indices)
        self._language_indices = np.searchsorted(self._glottocodes, [row.glottocode for row in self.rows])
        self._work_ids = np.array([row.work_id for row in self.rows])
        # A segment is the features of one unit in one row.
        segment_sizes = np.diff([row.feature_ids.searchsorted(UNIT_BOUNDS) for row in self.rows])
        offsets = np.insert(segment_sizes.cumsum(dtype=np.int32), 0, 0)
        feature_ids = np.concatenate([row.feature_ids for row in self.rows], dtype=np.int32)
        counts = np.concatenate([row.counts for row in self.rows], dtype=np.float64)
        segments = csr_array((counts, feature_ids, offsets), (segment_sizes.size, FEATURE_COUNT))
        totals = segments.sum(axis=1).reshape(segment_sizes.shape)
        scales = np.minimum(1, MAX_WORK_WORD_COUNT / totals[:, _WORD_UNIT].clip(1))
        self._totals = totals * scales[:, None]
        segments.data *= scales.repeat(segment_sizes.sum(axis=1))
        row_offsets = offsets[:: len(UNITS)].copy()
        self._counts = csr_array((segments.data, feature_ids, row_offsets), (len(self.rows), FEATURE_COUNT))
        # In the background, each work has a weight of the square root of its size.
        row_weights = self._totals.clip(1) ** -0.5
        row_weights /= (row_weights * self._totals).sum(axis=0).clip(1)
        self._background = row_weights.ravel() @ segments
        self._merge_rows = cache(self._merge_rows_uncached)

    def score_examples(
        self, encoded: EncodedExamples, glottocodes: Sequence[str | None], work_id: int
    ) -> ProfileScores:
        """Score the examples `encoded`, which are from the work `work_id`, for each of `glottocodes`."""
        counts = np.zeros((len(glottocodes), len(encoded.feature_ids)), np.float32)
        totals = np.zeros((len(glottocodes), len(UNITS)))
        is_own_row = self._find_own_rows(work_id)
        for column, glottocode in enumerate(glottocodes):
            row_indices = self._row_indices.get(glottocode or "", [])
            excluded_indices = [index for index in row_indices if is_own_row[index]]
            for sign, indices in ((1, row_indices), (-1, excluded_indices)):
                if indices and len(excluded_indices) < len(row_indices):
                    profile = self._merge_rows(tuple(indices))
                    counts[column] += sign * profile.look_up_counts(encoded.feature_ids)
                    totals[column] += sign * profile.totals
        means = {}
        for index, unit in enumerate(UNITS):
            columns = encoded.get_unit_columns(unit)
            ratios = counts[:, columns].clip(0) / self._get_background(encoded.feature_ids[columns])
            probability_ratios = (ratios + SMOOTHING_COUNTS[index]) / (totals[:, [index]] + SMOOTHING_COUNTS[index])
            share = BACKGROUND_SHARES[index]
            log_ratios = np.log(share + (1 - share) * probability_ratios.astype(np.float32))
            unit_counts = encoded.counts[:, columns]
            means[unit] = unit_counts @ log_ratios.T / (unit_counts.sum(axis=1)[:, None] + LENGTH_SMOOTHING)
        return ProfileScores(means, totals[:, _WORD_UNIT].clip(0))

    def match_vocabulary(self, encoded: EncodedExamples, work_id: int) -> tuple[list[str], Matrix]:
        """Return all languages, and for each example in `encoded` a quick score of its words and morphs in each."""
        start = encoded.get_unit_columns("word").start
        feature_ids = encoded.feature_ids[start:]
        is_other_row = ~self._find_own_rows(work_id)
        row_count = len(self.rows)
        membership = csc_array(
            (is_other_row.astype(float), self._language_indices, np.arange(row_count + 1)),
            (len(self._glottocodes), row_count),
        )
        counts = (membership @ self._counts_by_feature[:, feature_ids]).tocoo()
        sizes = membership @ self._totals[:, _WORD_UNIT] + SMOOTHING_COUNTS[_WORD_UNIT]
        counts.data = np.log1p(counts.data / sizes[counts.row] / self._get_background(feature_ids)[counts.col])
        return self._glottocodes, (encoded.counts[:, start:] @ counts.T.astype(np.float32)).toarray()

    @cached_property
    def _counts_by_feature(self) -> csc_array:
        return self._counts.tocsc()

    def _find_own_rows(self, work_id: int) -> np.ndarray:
        return np.asarray(self._work_ids == work_id)

    def _get_background(self, feature_ids: IndexArray) -> Matrix:
        probabilities: FloatArray = (
            self._background[feature_ids] + MIN_BACKGROUND_PROBABILITIES[_find_units(feature_ids)]
        )
        return probabilities.astype(np.float32)

    def _merge_rows_uncached(self, row_indices: tuple[int, ...]) -> _Profile:
        rows = self._counts[list(row_indices)]
        feature_ids, positions = np.unique(rows.indices, return_inverse=True)
        totals = self._totals[list(row_indices)].sum(axis=0)
        return _Profile(feature_ids.astype(np.intp), np.bincount(positions, rows.data).astype(float), totals)


def _find_units(feature_ids: IndexArray) -> IndexArray:
    """Return the index in UNITS of each of `feature_ids`."""
    return np.searchsorted(UNIT_BOUNDS, feature_ids, side="right") - 1


@cache
def read_bundled_counts() -> list[ProfileCounts]:
    """Read the bundled counts from `PROFILES_PATH`."""
    return read_profile_counts(PROFILES_PATH)


@cache
def load_profiles() -> LanguageProfiles:
    """Return the profiles of the bundled counts."""
    return LanguageProfiles(read_bundled_counts())
