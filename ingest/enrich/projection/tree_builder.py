"""Builds the final dependency tree of a sentence: its heads, relations and punctuation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ingest.enrich.data_model import strip_relation_subtype
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.case_and_voice import apply_case_and_voice_rules
from ingest.enrich.projection.language_statistics import LanguageStatistics
from ingest.enrich.projection.parser_inputs import build_sentence_inputs
from ingest.enrich.projection.relation_labeling import ROOT_INDEX, DraftNode, DraftTree, ScoredArc, label_relations
from ingest.example import Node

if TYPE_CHECKING:
    from ingest.enrich.projection.parser_model import ParserModel, Prediction

_MIN_TAG_PROBABILITY = 0.02
_MIN_RELATION_PROBABILITY = 0.01


def build_dependency_trees(
    sentences: Sequence[AlignedSentence],
    statistics: Sequence[LanguageStatistics],
    lexicon: GlossLexicon,
    model: ParserModel,
) -> Iterator[tuple[Node, ...]]:
    """Yield the tree of each of `sentences`. `statistics` has the statistics of each one's language.

    A node's confidence is the probability that both its head and its relation are correct.
    """
    pairs = zip(sentences, statistics, strict=True)
    inputs = [
        build_sentence_inputs(sentence, language, lexicon) for sentence, language in pairs if sentence.word_indices
    ]
    predictions = iter(model.predict(inputs))
    for sentence in sentences:
        if sentence.word_indices:
            tree = _build_draft_tree(sentence, next(predictions), model)
            apply_case_and_voice_rules(sentence, tree)
        else:  # in a sentence of punctuation only, the first mark is the root
            tree = {0: DraftNode("SYM", ROOT_INDEX, "root", 1.0, "rule")}
        nodes = [tree[index] if index in tree else _attach_punctuation(index, tree) for index in range(len(sentence))]
        yield tuple(
            Node(node.pos, node.head + 1, node.relation, node.method, round(node.confidence, 2)) for node in nodes
        )


def _build_draft_tree(sentence: AlignedSentence, prediction: Prediction, model: ParserModel) -> DraftTree:
    """Return the tree of `sentence` without its punctuation."""
    index_by_position = [ROOT_INDEX, *sentence.word_indices]
    rows = zip(
        prediction.heads, prediction.tag_probabilities.tolist(), prediction.relation_probabilities.tolist(), strict=True
    )
    arcs = {
        index: ScoredArc(
            index_by_position[head],
            _select_probable_labels(model.tags, tag_row, _MIN_TAG_PROBABILITY),
            _select_probable_labels(model.relations, relation_row, _MIN_RELATION_PROBABILITY),
        )
        for index, (head, tag_row, relation_row) in zip(sentence.word_indices, rows, strict=True)
    }
    tree = label_relations(sentence, arcs)
    position_by_index = {index: position for position, index in enumerate(index_by_position)}
    for index, node in tree.items():
        node.confidence *= float(prediction.arc_probabilities[position_by_index[index], position_by_index[node.head]])
        if _is_projected(sentence, index, node):
            node.method = "projected"
    return tree


def _select_probable_labels(labels: Sequence[str], probabilities: Sequence[float], minimum: float) -> dict[str, float]:
    return {label: value for label, value in zip(labels, probabilities, strict=True) if value >= minimum}


def _is_projected(sentence: AlignedSentence, word_index: int, node: DraftNode) -> bool:
    """Return whether `node` has the head and the relation of the projected arc of the word at `word_index`."""
    arc = sentence.projected_arcs.get(word_index)
    if arc is None or node.head != (ROOT_INDEX if arc.head is None else arc.head):
        return False
    return strip_relation_subtype(arc.relation) == node.base_relation


def _attach_punctuation(punctuation_index: int, tree: DraftTree) -> DraftNode:
    """Attach a mark at either end to the root, and any other to the preceding word, so that it crosses no arc."""
    if min(tree) < punctuation_index < max(tree):
        head = max(index for index in tree if index < punctuation_index)
    else:
        head = next(index for index, node in tree.items() if node.head == ROOT_INDEX)
    return DraftNode("PUNCT", head, "punct", 1.0, "rule")
