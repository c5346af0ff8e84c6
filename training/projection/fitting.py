"""Fits an `MlpClassifier` with scikit-learn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn import neural_network

from ingest.mlp import Features, MlpClassifier, encode_features

# A feature that occurs in fewer languages reflects their treebanks' conventions, and does not generalize.
_MIN_FEATURE_LANGUAGE_COUNT = 3
_CHUNKS_PER_EPOCH = 4


@dataclass(frozen=True)
class Hyperparameters:
    """The settings for training one classifier."""

    hidden_size: int
    epoch_count: int
    batch_size: int
    learning_rate: float
    l2_penalty: float
    dropout: float  # the ratio of features removed in each epoch, so that the model depends on no single one
    ensemble_size: int = 1  # networks that are fitted separately and concatenated, which averages their log odds


@dataclass(frozen=True)
class TrainingRow:
    """One weighted training instance."""

    features: Features
    label: str
    language: str
    weight: float = 1.0


def fit_classifier(rows: Sequence[TrainingRow], settings: Hyperparameters) -> MlpClassifier:
    """Fit an ensemble on `rows`, and return it as one classifier."""
    feature_indices = _select_features(rows)
    matrix = encode_features([row.features for row in rows], feature_indices)
    labels = np.array([row.label for row in rows])
    sample_weights = np.array([row.weight for row in rows], np.float32)
    members = [_fit_member(matrix, labels, sample_weights, settings, seed) for seed in range(settings.ensemble_size)]
    hidden_weights, output_weights, hidden_biases, output_biases = zip(*members, strict=True)
    stacked_output_weights = np.ascontiguousarray(np.vstack(output_weights).T)
    return MlpClassifier(
        feature_indices=feature_indices,
        classes=tuple(np.unique(labels).tolist()),
        hidden_weights=np.hstack(hidden_weights) * (1 - settings.dropout),
        hidden_bias=np.hstack(hidden_biases),
        output_weights=stacked_output_weights / settings.ensemble_size,
        output_bias=np.mean(output_biases, axis=0),
    )


def _select_features(rows: Sequence[TrainingRow]) -> dict[str, int]:
    """Return an index for each feature that occurs in at least `_MIN_FEATURE_LANGUAGE_COUNT` languages."""
    features_by_language: dict[str, set[str]] = {}
    for row in rows:
        features_by_language.setdefault(row.language, set()).update(row.features)
    language_counts = Counter(feature for features in features_by_language.values() for feature in features)
    selected = sorted(feature for feature, count in language_counts.items() if count >= _MIN_FEATURE_LANGUAGE_COUNT)
    return {feature: index for index, feature in enumerate(selected)}


def _fit_member(
    matrix: csr_array, labels: np.ndarray, sample_weights: np.ndarray, settings: Hyperparameters, seed: int
) -> list[np.ndarray]:
    """Fit one network; return its weights and biases, averaged over the second half of training."""
    generator = np.random.default_rng(seed)
    model = neural_network.MLPClassifier(
        (settings.hidden_size,),
        alpha=settings.l2_penalty,
        batch_size=settings.batch_size,
        learning_rate_init=settings.learning_rate,
        shuffle=False,
        random_state=seed,
    )
    classes, checkpoints = np.unique(labels), []
    for epoch in range(settings.epoch_count):
        for row_indices in np.array_split(generator.permutation(len(labels)), _CHUNKS_PER_EPOCH):
            chunk = matrix[row_indices]
            chunk.data *= generator.random(chunk.nnz, np.float32) >= settings.dropout
            chunk.eliminate_zeros()
            model.partial_fit(chunk, labels[row_indices], sample_weights[row_indices], classes)
            if epoch >= settings.epoch_count // 2:
                checkpoints.append([array.copy() for array in (*model.coefs_, *model.intercepts_)])
    return [np.mean(arrays, axis=0) for arrays in zip(*checkpoints, strict=True)]
