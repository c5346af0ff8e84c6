"""The forward pass of every multilayer perceptron (MLP), and a classifier over named binary features.

A feature is a string: `name`, `name=value ...`, or either of these followed by `>threshold`.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from pathlib import Path
from typing import Any, TypeVarTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Features = Sequence[str]
FloatArray = NDArray[np.float32]
Arguments = TypeVarTuple("Arguments")

_WEIGHT_ARRAY_NAMES = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")
_DEFAULT_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)
_FEATURE_CACHE_SIZE = 1 << 12
_UNKNOWN_FEATURE_INDEX = -1


@dataclass(frozen=True)
class Mlp:
    """A network with one hidden ReLU layer. With two classes it has one output: the log odds of the second."""

    hidden_weights: FloatArray  # indexed by [input, hidden unit]
    hidden_bias: FloatArray
    output_weights: FloatArray  # indexed by [output, hidden unit]
    output_bias: FloatArray

    def compute_outputs(self, inputs: NDArray[Any] | csr_array) -> FloatArray:
        """Return the output layer's values for each row of `inputs`."""
        activations = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        # Unlike a BLAS product, einsum rounds a row's result identically in every batch.
        log_odds: FloatArray = np.einsum("rh,ch->rc", activations, self.output_weights) + self.output_bias
        return log_odds

    def compute_probabilities(self, inputs: NDArray[Any] | csr_array) -> FloatArray:
        """Return the class probabilities of each row of `inputs`."""
        log_odds = self.compute_outputs(inputs)
        if log_odds.shape[1] == 1:
            log_odds = np.hstack([np.zeros_like(log_odds), log_odds])
        odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
        probabilities: FloatArray = odds / odds.sum(axis=1, keepdims=True)
        return probabilities


@dataclass(frozen=True)
class MlpClassifier(Mlp):
    """An `Mlp` whose inputs are named binary features."""

    feature_indices: Mapping[str, int]  # the row of `hidden_weights` for each feature, in row order
    classes: tuple[str, ...]

    @classmethod
    def load(cls, path: Path) -> MlpClassifier:
        """Read a classifier from the .npz file at `path`."""
        with np.load(path) as arrays:
            features = arrays["features"].tobytes().decode().split("\n")
            classes = tuple(arrays["classes"].tolist())
            weights = {name: arrays[name].astype(np.float32) for name in _WEIGHT_ARRAY_NAMES}
        feature_indices = {feature: index for index, feature in enumerate(features)}
        return cls(feature_indices=feature_indices, classes=classes, **weights)

    def write(self, path: Path) -> None:
        """Write the classifier to the .npz file at `path`, with the weights at half precision."""
        weights: dict[str, Any] = {name: getattr(self, name).astype(np.float16) for name in _WEIGHT_ARRAY_NAMES}
        features = np.frombuffer("\n".join(self.feature_indices).encode(), np.uint8)
        np.savez_compressed(path, features=features, classes=np.array(self.classes), **weights)

    def predict_probabilities(self, rows: Sequence[Features]) -> FloatArray:
        """Return the class probabilities of each of `rows`, with one column for each of `classes`."""
        return self.compute_probabilities(encode_features(rows, self.feature_indices))

    def predict_grouped_probabilities(self, groups: Sequence[Sequence[Features]]) -> list[FloatArray]:
        """Return the class probabilities of the rows of each of `groups`.

        All groups share one matrix product, whose fixed overhead exceeds the arithmetic for one sentence.
        """
        rows = list(chain.from_iterable(groups))
        return _split_by_group(self.predict_probabilities(rows), groups)


def _split_by_group(rows: FloatArray, groups: Sequence[Sized]) -> list[FloatArray]:
    """Split `rows` into consecutive slices with the lengths of `groups`."""
    offsets = accumulate(map(len, groups), initial=0)
    return [rows[start:end] for start, end in pairwise(offsets)]


def encode_features(rows: Sequence[Features], feature_indices: Mapping[str, int]) -> csr_array:
    """Return `rows` as a sparse indicator matrix.

    A feature that is not in `feature_indices`, such as a stem that was rare in the training data, is ignored. So is a
    misspelled one: tests/ingest/enrich/test_feature_names.py compares the names in the code and in the model files.
    """
    features = chain.from_iterable(rows)
    column_indices = np.fromiter(map(feature_indices.get, features, repeat(_UNKNOWN_FEATURE_INDEX)), np.int32)
    known_positions = np.flatnonzero(column_indices != _UNKNOWN_FEATURE_INDEX)
    row_offsets = list(accumulate(map(len, rows), initial=0))
    row_pointers = np.searchsorted(known_positions, row_offsets).astype(np.int32)
    values = np.ones(len(known_positions), np.float32)
    return csr_array((values, column_indices[known_positions], row_pointers), shape=(len(rows), len(feature_indices)))


def cache_features(extractor: Callable[[*Arguments], Iterator[str]]) -> Callable[[*Arguments], Features]:
    """Decorate the generator function `extractor` so that it returns a cached tuple of its features.

    Use it where the arguments recur: formatting the strings costs more than all the arithmetic on them.
    """
    cached_extractor: Any = lru_cache(maxsize=_FEATURE_CACHE_SIZE)(lambda *arguments: tuple(extractor(*arguments)))
    return cast(Callable[[*Arguments], Features], cached_extractor)


def bin_feature(name: str, value: float, thresholds: tuple[float, ...] = _DEFAULT_THRESHOLDS) -> Features:
    """Return the feature `name>threshold` for each of the ascending `thresholds` that `value` reaches.

    The bins are cumulative, so close values have most of their features in common.
    """
    return _format_threshold_features(name, thresholds[: bisect(thresholds, value)])


@cache_features
def _format_threshold_features(name: str, thresholds: tuple[float, ...]) -> Iterator[str]:
    return (f"{name}>{threshold}" for threshold in thresholds)
