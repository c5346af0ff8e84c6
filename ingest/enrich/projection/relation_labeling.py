"""Labels each arc with the most probable relation that satisfies the constraints of Universal Dependencies (UD)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ingest.enrich.data_model import strip_relation_subtype
from ingest.enrich.projection.aligned_sentence import AlignedSentence

ROOT_INDEX = -1
NOMINAL_POS_TAGS = frozenset({"NOUN", "PROPN", "PRON"})
_ALLOWED_POS_BY_RELATION = {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": {"ADP", "ADV", "CCONJ", "NOUN", "PART", "SCONJ", "VERB"},
    "cc": {"ADP", "ADV", "CCONJ", "PART", "SCONJ"},
    "cop": {"AUX", "DET", "PRON"},
    "det": {"DET", "PRON"},
    "expl": {"DET", "PART", "PRON"},
    "mark": {"ADP", "ADV", "CCONJ", "PART", "SCONJ", "VERB"},
    "nummod": {"NOUN", "NUM", "SYM"},
}
_HEAD_INITIAL_RELATIONS = frozenset({"appos", "conj", "flat"})
_LEAF_RELATIONS = frozenset({"aux", "case", "cc", "cop", "det", "mark"})
_NOMINAL_RELATIONS = frozenset({"nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"})
# A head has at most one dependent in each of these roles.
_UNIQUE_ROLE_BY_RELATION = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
_PROJECTABLE_SUBTYPES = frozenset(
    {"acl:relcl", "aux:pass", "compound:prt", "nmod:poss", "nsubj:pass", "obl:agent", "obl:unmarked"}
)


@dataclass(slots=True)
class DraftNode:
    """A mutable node of a dependency tree under construction."""

    pos: str
    head: int  # counted from 0, or ROOT_INDEX
    relation: str
    confidence: float
    method: str = "predicted"

    @property
    def base_relation(self) -> str:
        """The relation without its subtype."""
        return strip_relation_subtype(self.relation)


DraftTree = dict[int, DraftNode]  # by word index


class ScoredArc(NamedTuple):
    """A word's head, with the probabilities of its possible tags and relations."""

    head: int  # counted from 0, or ROOT_INDEX
    pos_probabilities: Mapping[str, float]
    relation_probabilities: Mapping[str, float]


def label_relations(sentence: AlignedSentence, arcs: Mapping[int, ScoredArc]) -> DraftTree:
    """Return the labeled tree for `arcs`, which is keyed by the index of the dependent."""
    candidates_by_word = {dependent: _rank_candidates(dependent, arc) for dependent, arc in arcs.items()}
    tree = {dependent: candidates[0] for dependent, candidates in candidates_by_word.items()}
    _move_dependents_of_function_words(tree)
    _resolve_duplicate_roles(tree, candidates_by_word)
    for word_index, node in tree.items():
        if node.relation == "obl" and tree[node.head].base_relation in _NOMINAL_RELATIONS:
            node.relation = "nmod"
        node.relation = _add_subtype(sentence, word_index, node)
    return tree


def _rank_candidates(dependent: int, arc: ScoredArc) -> list[DraftNode]:
    """Return the possible labelings of an arc, best first.

    If a relation requires a tag other than the most probable one, its confidence is scaled by the ratio of the two.
    """
    head, pos_probabilities, relation_probabilities = arc
    best_pos = max(pos_probabilities, key=pos_probabilities.__getitem__)
    if head == ROOT_INDEX:
        return [DraftNode(best_pos, ROOT_INDEX, "root", 1.0)]
    candidates = [DraftNode(best_pos, head, "dep", 0.0)]
    for relation, probability in relation_probabilities.items():
        if relation in _HEAD_INITIAL_RELATIONS and head > dependent:
            continue
        allowed_tags = _ALLOWED_POS_BY_RELATION.get(relation, pos_probabilities)
        possible_tags = [pos for pos in pos_probabilities if pos in allowed_tags]
        if pos := max(possible_tags, key=pos_probabilities.__getitem__, default=None):
            confidence = probability * pos_probabilities[pos] / pos_probabilities[best_pos]
            candidates.append(DraftNode(pos, head, relation, confidence))
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def _move_dependents_of_function_words(tree: DraftTree) -> None:
    """Reattach the dependents of auxiliaries, adpositions and the like to the content word above, as UD requires."""
    for word_index, node in tree.items():
        while node.head != ROOT_INDEX and tree[node.head].relation in _LEAF_RELATIONS:
            node.head = tree[node.head].head
        if node.relation in _HEAD_INITIAL_RELATIONS and node.head > word_index:
            node.relation = "dep"


def _resolve_duplicate_roles(tree: DraftTree, candidates_by_word: dict[int, list[DraftNode]]) -> None:
    """Keep each head's most confident subject and object, and give the others their next valid candidate."""
    filled_roles: set[tuple[int, str]] = set()

    def is_role_filled(head: int, relation: str) -> bool:
        return (head, _UNIQUE_ROLE_BY_RELATION.get(relation)) in filled_roles

    for word_index in sorted(tree, key=lambda index: -tree[index].confidence):
        head = tree[word_index].head
        if is_role_filled(head, tree[word_index].relation):
            tree[word_index] = next(
                candidate
                for candidate in candidates_by_word[word_index]
                if not is_role_filled(head, candidate.relation)
                and candidate.relation not in _LEAF_RELATIONS | _HEAD_INITIAL_RELATIONS
            )
            tree[word_index].head = head
        if role := _UNIQUE_ROLE_BY_RELATION.get(tree[word_index].relation):
            filled_roles.add((head, role))


def _add_subtype(sentence: AlignedSentence, word_index: int, node: DraftNode) -> str:
    """Return the relation of `node` with the subtype that its tag, its gloss or its English relation supplies."""
    relation = node.relation
    if relation == "compound" and node.pos == "ADP":
        return "compound:prt"
    if relation == "nmod" and any(hint.relation == "nmod:poss" for hint in sentence.glosses[word_index].hints):
        return "nmod:poss"
    arc = sentence.projected_arcs.get(word_index)
    if arc is not None and arc.relation in _PROJECTABLE_SUBTYPES and arc.relation.startswith(relation + ":"):
        return arc.relation
    return relation
