"""The trained parser of glossed sentences: its file format, and prediction.

Choosing the heads is step 4 of Xia & Lewis's projection, which attaches the unaligned words. The projected arc is the
strongest input, but the gloss, the context and the language statistics can outweigh it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ingest.enrich.length_batches import iter_length_batches
from ingest.enrich.projection.parser_inputs import SentenceInputs, build_padded_arrays
from ingest.enrich.projection.parser_network import MASKED_SCORE, InputBatch, NetworkShape, ParserNetwork
from ingest.enrich.projection.spanning_tree import ArcMatrix, compute_arc_marginals, decode_spanning_tree
from ingest.mlp import FloatArray

_METADATA_KEY = "metadata"
# Sentences in a batch, times their padded length. It bounds both the padding and the memory of the pair features.
_BATCH_POSITION_COUNT = 512
# Relative to a word's best head. It keeps the matrix that `compute_arc_marginals` inverts well conditioned.
_MIN_ARC_SCORE = -18


class Prediction(NamedTuple):
    """The parser's result for a sentence, with a row for each word that is not punctuation."""

    heads: list[int]  # counted from 1 among these words, with 0 for the root
    arc_probabilities: ArcMatrix
    tag_probabilities: FloatArray
    relation_probabilities: FloatArray  # given the head


@dataclass(frozen=True)
class ParserModel:
    """A network with the names of its inputs and outputs."""

    network: ParserNetwork
    feature_indices: Mapping[str, int]
    tags: Sequence[str]
    relations: Sequence[str]
    # Scores are divided by these, which calibrates the probabilities for languages outside the training data.
    arc_temperature: float
    label_temperature: float

    @classmethod
    def load(cls, path: Path) -> ParserModel:
        """Read a model from the .npz file at `path`."""
        torch.set_num_threads(1)  # more threads are slower on batches this small
        with np.load(path) as arrays:
            metadata = json.loads(arrays[_METADATA_KEY].tobytes())
            network = ParserNetwork(NetworkShape(**metadata.pop("shape")))
            network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays if name != _METADATA_KEY})
        feature_indices = {feature: index for index, feature in enumerate(metadata.pop("features"))}
        return cls(network.eval(), feature_indices, **metadata)

    def write(self, path: Path) -> None:
        """Write the model to the .npz file at `path`, with the weights at half precision."""
        metadata = {name: getattr(self, name) for name in ("tags", "relations", "arc_temperature", "label_temperature")}
        metadata |= {"features": list(self.feature_indices), "shape": self.network.shape._asdict()}
        arrays: dict[str, Any] = {name: value.half().numpy() for name, value in self.network.state_dict().items()}
        arrays[_METADATA_KEY] = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
        np.savez_compressed(path, **arrays)

    def predict(self, sentences: Sequence[SentenceInputs]) -> list[Prediction]:
        """Return the prediction for each of `sentences`."""
        predictions: dict[int, Prediction] = {}
        lengths = [len(sentence.features) for sentence in sentences]
        with torch.inference_mode():
            for indices in iter_length_batches(lengths, _BATCH_POSITION_COUNT):
                predictions.update(zip(indices, self._predict_batch([sentences[i] for i in indices]), strict=True))
        return [predictions[index] for index in range(len(sentences))]

    def _predict_batch(self, sentences: Sequence[SentenceInputs]) -> Iterator[Prediction]:
        batch = InputBatch(*map(torch.from_numpy, build_padded_arrays(sentences, self.feature_indices)))
        encoding = self.network(batch)
        scores = encoding.arc_scores[-1].double()
        relative_scores = (scores - scores.amax(dim=-1, keepdim=True)) / self.arc_temperature
        arc_weights = (relative_scores.clamp(min=_MIN_ARC_SCORE).exp() * (scores > MASKED_SCORE / 2)).numpy()
        arc_weights[~batch.is_word.numpy(), 1] = 1  # as leaves of the first word, padding changes no other marginal
        lengths = [len(sentence.features) for sentence in sentences]
        padded_marginals = compute_arc_marginals(arc_weights)
        marginals = [matrix[:length, :length] for matrix, length in zip(padded_marginals, lengths, strict=True)]
        heads = np.zeros(scores.shape[:2], np.int64)
        for index, length in enumerate(lengths):
            heads[index, 1:length] = decode_spanning_tree(marginals[index])
        relation_scores = self.network.score_relations(encoding, torch.from_numpy(heads))
        tags, relations = (
            (label_scores / self.label_temperature).softmax(dim=-1).numpy()
            for label_scores in (encoding.tag_scores, relation_scores)
        )
        for index, length in enumerate(lengths):
            words = (index, slice(1, length))
            yield Prediction(heads[words].tolist(), marginals[index], tags[words], relations[words])
