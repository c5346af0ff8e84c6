"""Corrects subjects and objects where case and voice grams contradict the translation.

The grams take precedence, because translators change both case and voice freely.
"""

from __future__ import annotations

from collections import defaultdict

from ingest.enrich.data_model import strip_relation_subtype
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.relation_labeling import NOMINAL_POS_TAGS, ROOT_INDEX, DraftTree

# A gram is explicit, but the attachment that a rule relies on, and the author's choice of label, may be wrong.
_RULE_CONFIDENCE = 0.6
_MIN_CASE_MARKER_CONFIDENCE = 0.7
_ARGUMENT_RELATIONS = frozenset({"nsubj", "obj", "iobj", "obl"})
_MAIN_CLAUSE_RELATIONS = frozenset({"root", "conj", "parataxis"})
_EXPLICIT_SUBJECT_CASES = frozenset({"nominative", "absolutive"})
_UNMARKED_CASES = frozenset({None, *_EXPLICIT_SUBJECT_CASES})
# The relation of an English subject whose word has one of these cases.
_RELATION_BY_NON_SUBJECT_CASE = {"accusative": "obj", "dative": "iobj", "locative": "obl", "allative": "obl"}


def apply_case_and_voice_rules(sentence: AlignedSentence, tree: DraftTree) -> None:
    """Relabel the arguments of each verb in `tree`, in place, according to the grams of `sentence`."""
    dependents_by_head: defaultdict[int, list[int]] = defaultdict(list)
    for word_index, node in tree.items():
        dependents_by_head[node.head].append(word_index)
    for head in list(dependents_by_head):
        if head != ROOT_INDEX and tree[head].pos == "VERB":
            clause = _Clause(sentence, tree, head, dependents_by_head)
            clause.apply_voice_rules()
            clause.apply_case_rules()


class _Clause:
    """A verb and its dependents. Words are represented by their indices."""

    def __init__(
        self, sentence: AlignedSentence, tree: DraftTree, verb: int, dependents_by_head: dict[int, list[int]]
    ) -> None:
        self.sentence, self.tree, self.verb, self.dependents_by_head = sentence, tree, verb, dependents_by_head
        dependents = dependents_by_head[verb]
        self.case_by_argument = {
            index: self._find_case(index)
            for index in dependents
            if tree[index].pos in NOMINAL_POS_TAGS and tree[index].base_relation in _ARGUMENT_RELATIONS
        }
        self.auxiliaries = [index for index in dependents if tree[index].base_relation == "aux"]
        self.verb_hint_names = {
            hint.name for index in (verb, *self.auxiliaries) for hint in sentence.glosses[index].hints
        }

    def apply_voice_rules(self) -> None:
        """Relabel the arguments if the voice of the verb differs from that of its translation."""
        subject, patient = self._find_dependent("nsubj"), self._find_dependent("obj")
        projected_relations, cases = self.sentence.projected_relations, self.case_by_argument
        if "passive" in self.verb_hint_names and "causative" not in self.verb_hint_names:
            # buy-PASS the chicken by.Rabe, 'Rabe bought the chicken'
            if patient in cases and cases[patient] in _UNMARKED_CASES and not self._is_english_passive():
                is_agent = subject is not None and projected_relations[subject] == "nsubj"
                self._set_subject(patient, "nsubj:pass", demoted_relation="obl:agent" if is_agent else "obl")
            elif subject is not None and self.tree[subject].relation == "nsubj":
                self.tree[subject].relation = "nsubj:pass"
        elif self._is_english_passive() and not self.auxiliaries and "participle" not in self.verb_hint_names:
            # man-ERG dog hit-PST, 'The dog was hit by the man'
            agent = next((index for index in cases if projected_relations[index] == "obl:agent"), None)
            if agent is not None and cases[agent] in ("ergative", "nominative"):
                self._set_subject(agent, "nsubj", demoted_relation="obj")

    def apply_case_rules(self) -> None:
        """Make an ergative agent the subject, and demote a subject that has a non-subject case."""
        subject, patient = self._find_dependent("nsubj"), self._find_dependent("obj")
        cases = self.case_by_argument
        subject_case = cases.get(subject) if subject is not None else None
        ergative_agent = next(filter(self._is_ergative_agent, cases), None)
        if ergative_agent is not None and subject_case != "ergative" and "passive" not in self.verb_hint_names:
            self._set_subject(ergative_agent, "nsubj", demoted_relation="obj")
        elif subject is None or self.tree[self.verb].base_relation not in _MAIN_CLAUSE_RELATIONS:
            return  # the subject of an infinitive or a nominalization can be accusative or dative
        elif subject_case in _RELATION_BY_NON_SUBJECT_CASE:
            # me.DAT please-3SG book.NOM, 'I like the book'
            demoted_relation = _RELATION_BY_NON_SUBJECT_CASE[subject_case]
            promotable_cases = _EXPLICIT_SUBJECT_CASES if subject_case == "accusative" else _UNMARKED_CASES
            if patient is None:
                self._set_relation(subject, demoted_relation)
            elif patient in cases and cases[patient] in promotable_cases:
                self._set_subject(patient, "nsubj", demoted_relation)

    def _is_ergative_agent(self, argument: int) -> bool:
        """Return whether `argument` is ergative, and its English relation allows it to be the agent.

        The same case often marks instruments and the patients of antipassives, which English distinguishes.
        """
        relation = self.sentence.projected_relations[argument]
        is_instrument_or_patient = relation == "obl" or (relation == "obj" and self.tree[argument].pos == "NOUN")
        return self.case_by_argument[argument] == "ergative" and not is_instrument_or_patient

    def _find_case(self, argument: int) -> str | None:
        """Return the case marked on the adposition of `argument`, or else on the word itself or on its article."""
        tree, glosses = self.tree, self.sentence.glosses
        dependents = [
            index
            for index in self.dependents_by_head[argument]
            if tree[index].confidence >= _MIN_CASE_MARKER_CONFIDENCE
        ]
        # The case of an auxiliary such as PRS-3.DAT is that of the argument that it agrees with.
        adpositions = [
            index
            for index in dependents
            if tree[index].base_relation == "case" and not glosses[index].is_inflected_for_tense
        ]
        articles = [index for index in dependents if tree[index].base_relation == "det"]
        cases = (glosses[index].case for index in adpositions or (argument, *articles))
        return next((case.name for case in cases if case), "adposition" if adpositions else None)

    def _is_english_passive(self) -> bool:
        link = self.sentence.principal_links.get(self.verb)
        return link is not None and any(
            token.head - 1 == link.token_index and token.relation.endswith(":pass") for token in self.sentence.english
        )

    def _find_dependent(self, *relations: str) -> int | None:
        """Return the verb's first dependent with one of `relations`."""
        dependents = self.dependents_by_head[self.verb]
        return next((index for index in dependents if self.tree[index].base_relation in relations), None)

    def _set_subject(self, argument: int, relation: str, demoted_relation: str) -> None:
        """Give `argument` the subject `relation`, and the previous subject `demoted_relation`."""
        previous_subject = self._find_dependent("nsubj", "csubj")
        self._set_relation(argument, relation)
        if previous_subject is not None and previous_subject != argument:
            is_second_object = demoted_relation == "obj" and self._find_dependent("obj") is not None
            self._set_relation(previous_subject, "obl" if is_second_object else demoted_relation)

    def _set_relation(self, argument: int, relation: str) -> None:
        node = self.tree[argument]
        if node.base_relation != strip_relation_subtype(relation):
            node.method, node.confidence = "gloss", _RULE_CONFIDENCE
        node.relation = relation
