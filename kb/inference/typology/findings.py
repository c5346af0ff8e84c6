"""Select a language's typological values from its observations, each with its evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kb.inference.typology.evidence import (
    DOMINANCE_FACTOR,
    Citation,
    CitationIndex,
    Evidence,
    count_outcomes,
    index_citations,
    is_sure,
    select_citations,
    select_evidence,
)
from kb.inference.typology.explanations import explain_value
from kb.inference.typology.features import UNDECLARED, compute_answer_probabilities
from kb.inference.typology.model import Probabilities
from kb.inference.typology.observation import ExampleObservations
from kb.inference.typology.splits import SplitBranch, find_split
from kb.inference.typology.votes import Votes, select_votes, sum_outcome_votes
from ontology.parameters import MAX_TENTATIVE_CONFIDENCE, MIN_EXAMPLE_COUNT, MIXED, Parameter, Value, load_parameters

MIN_CONFIDENCE = 0.55
# Few positive answers reach MAX_TENTATIVE_CONFIDENCE, so with it Grambank's maps would mostly show absences.
MAX_TENTATIVE_GRAMBANK_CONFIDENCE = 0.7
MAX_CONFIDENCE = 0.97  # WALS disagrees with some values however clear the examples are
RARE_VALUE_CONFIDENCE = 0.5
MIN_RARE_EXAMPLE_COUNT = 6
MAX_MIXTURE_RATIO = 3  # a little above the dominance factor, since votes weigh works equally and counts do not
MAX_RARE_MIXTURE_RATIO = 1.5  # of the counts of its two most frequent outcomes


@dataclass(frozen=True)
class Finding:
    """The inferred value of one parameter, with its evidence."""

    parameter: Parameter
    value: Value
    confidence: float
    evidence: Evidence
    explanation: str | None
    split: list[SplitBranch]
    support_count: int | None = None  # of all the supporting examples, if `evidence` cites only some
    is_indirect: bool = False  # whether the cited examples only suggest the value

    @property
    def is_tentative(self) -> bool:
        """Whether the value is uncertain, too few examples support it, or too many oppose it (any, for an absence)."""
        is_opposed = bool(self.evidence.opposing_examples) if self.value.refuted_by else self.evidence.is_outweighed
        if is_opposed or self.is_indirect or len(self.evidence.supporting_examples) < MIN_EXAMPLE_COUNT:
            return True
        if self.parameter.scheme:
            return self.confidence < MAX_TENTATIVE_GRAMBANK_CONFIDENCE
        # A mixture without a split often comes from a work on one minor construction, or from analysis errors.
        return self.confidence < MAX_TENTATIVE_CONFIDENCE or (self.value.answer == MIXED and not self.split)


def find_values(examples: Sequence[ExampleObservations], votes: Votes, probabilities: Probabilities) -> list[Finding]:
    """Return a finding for each parameter that `examples`, with their `votes` and `probabilities`, decide."""
    index = index_citations(examples)
    predictions = {
        parameter.id: prediction
        for parameter in load_parameters()
        if parameter.id in probabilities
        if (prediction := _predict_answer(parameter, votes, index, probabilities))
    }
    answers = {parameter_id: answer for parameter_id, (answer, _) in predictions.items()}
    findings = []
    for parameter in load_parameters():
        citations = select_citations(index, parameter.all_evidence)
        if rare_value := next(_iter_rare_values(parameter, citations), None):
            value, confidence = rare_value, RARE_VALUE_CONFIDENCE
            evidence = _select_rare_evidence(parameter, value, citations)
        elif parameter.id in predictions:
            value, confidence = _select_value(parameter, votes, index, answers), predictions[parameter.id][1]
            evidence = _select_answer_evidence(parameter, value.answer, index)
        else:
            continue
        explanation = explain_value(parameter, value, evidence, count_outcomes(citations))
        findings.append(Finding(parameter, value, confidence, evidence, explanation, find_split(parameter, index)))
    return findings


def _predict_answer(
    parameter: Parameter, votes: Votes, index: CitationIndex, choice_probabilities: Probabilities
) -> tuple[str, float] | None:
    """Return the most probable answer and its confidence, or None if it is rare, uncertain or unattested."""
    evidence_votes = select_votes(parameter, parameter.all_evidence, votes)
    probabilities = compute_answer_probabilities(parameter, choice_probabilities)
    answer = max(probabilities, key=probabilities.__getitem__)
    if answer == MIXED and not any(
        _is_mixture(index.get(kind, ()), parameter.mixable_outcomes) for kind in parameter.evidence
    ):
        probabilities = _redistribute_mixed_probability(parameter, probabilities, index)
        answer = max(probabilities, key=probabilities.__getitem__)
    confidence = probabilities[answer]
    if answer == UNDECLARED or confidence < MIN_CONFIDENCE:
        return None
    if answer != MIXED and not (
        _has_enough_votes(parameter, answer, evidence_votes) and _is_cited(parameter, answer, index)
    ):
        return None
    return answer, min(round(confidence, 2), MAX_CONFIDENCE)


def _redistribute_mixed_probability(
    parameter: Parameter, probabilities: Mapping[str, float], index: CitationIndex
) -> dict[str, float]:
    """Divide the probability of MIXED among the other answers, by their examples of the basic construction."""
    citations = [citation for kind in parameter.mixed_in[:1] for citation in index.get(kind, ())]
    counts = count_outcomes(filter(_is_basic, citations))
    smoothed_total = counts.total() + MIN_EXAMPLE_COUNT
    return {
        answer: probability
        + probabilities[MIXED] * sum_outcome_votes(counts, parameter.get_outcomes(answer)) / smoothed_total
        for answer, probability in probabilities.items()
        if answer != MIXED
    }


def _is_basic(citation: Citation) -> bool:
    """Return whether `citation` is sure, and is not of a special construction such as German "Peters Auto"."""
    return is_sure(citation) and citation.observation.weight == 1


def _has_enough_votes(parameter: Parameter, answer: str, evidence_votes: Votes) -> bool:
    """Return whether `evidence_votes` show `answer`. Hints and priors alone must never give an answer."""
    outcomes = parameter.get_outcomes(answer)
    support_by_kind = {kind: sum_outcome_votes(kind_votes, outcomes) for kind, kind_votes in evidence_votes.items()}
    min_votes = min(value.min_votes for value in parameter.common_values if value.answer == answer)
    opposing_kinds = [kind for kind in parameter.mixed_in if kind in evidence_votes and not support_by_kind[kind]]
    # SV with VO does not attest SOV, however frequent SV is. But partial clauses may outweigh a single full clause.
    is_contradicted = any(
        kind == parameter.mixed_in[-1] or sum(evidence_votes[kind].values()) > 1 for kind in opposing_kinds
    )
    return sum(support_by_kind.values()) >= min_votes and not is_contradicted


def _is_cited(parameter: Parameter, answer: str, index: CitationIndex) -> bool:
    """Return whether an example can be cited for `answer` and, if that is an absence, hardly any shows the marker."""
    support_count = len(_select_answer_evidence(parameter, answer, index).supporting_examples)
    value = next(value for value in parameter.common_values if value.answer == answer)
    counts = count_outcomes(filter(is_sure, select_citations(index, parameter.all_evidence)))
    marker_count = sum(counts[outcome] for outcome in value.refuted_by)
    return support_count > 0 and marker_count <= value.max_marker_ratio * support_count


def _is_mixture(citations: Sequence[Citation], outcomes: frozenset[str], min_count: int = MIN_EXAMPLE_COUNT) -> bool:
    """Return whether two of `outcomes` have `min_count` sure `citations` each, in several works or constructions."""
    citations_by_outcome = defaultdict(list)
    for citation in citations:
        if citation.observation.outcome in outcomes and _is_basic(citation):
            citations_by_outcome[citation.observation.outcome].append(citation)
    counts = [len(group) for group in citations_by_outcome.values() if len(group) >= min_count and _is_varied(group)]
    first, second, *_ = [*sorted(counts, reverse=True), 0, 0]
    return second > 0 and first <= MAX_MIXTURE_RATIO * second


def _is_varied(citations: Sequence[Citation]) -> bool:
    """Return whether `citations` come from several works, or show their outcome with several lexical items each."""
    if len({citation.example.work_iri for citation in citations}) > 1:
        return True
    glosses = [[example.words[index].lexical for index in observation.words] for example, observation in citations]
    return all(len(set(column)) > 1 or not column[0] for column in zip(*glosses, strict=False))


def _iter_rare_values(parameter: Parameter, citations: Sequence[Citation]) -> Iterator[Value]:
    """Yield the rare values of `parameter` that `citations` show."""
    counts = count_outcomes(citations)
    for value in parameter.rare_values:
        frequent_counts = sorted((counts[outcome] for outcome in value.outcomes), reverse=True)[:2]
        if frequent_counts[-1] < max(MIN_RARE_EXAMPLE_COUNT, value.min_votes) or any(
            counts[outcome] for outcome in value.refuted_by
        ):
            continue
        evidence = _select_rare_evidence(parameter, value, citations)
        support_count = len(evidence.supporting_examples)
        ratio = support_count / (support_count + len(evidence.opposing_examples))
        if len(frequent_counts) == 1:
            is_shown = ratio >= (value.min_vote_ratio or DOMINANCE_FACTOR / (DOMINANCE_FACTOR + 1))
        else:
            max_count = max(counts[outcome] for outcome in parameter.all_outcomes | value.outcomes)
            is_even = max_count < MAX_RARE_MIXTURE_RATIO * frequent_counts[1]
            is_shown = is_even and _is_mixture(citations, value.outcomes, MIN_RARE_EXAMPLE_COUNT)
        if is_shown:
            yield value


def _select_rare_evidence(parameter: Parameter, value: Value, citations: Sequence[Citation]) -> Evidence:
    """Return the evidence for the rare `value`. An example that shows it is not also cited for a common outcome."""
    supporting_iris = {
        example.example_iri for example, observation in citations if observation.outcome in value.outcomes
    }
    selected = [
        citation
        for citation in citations
        if citation.observation.outcome in value.outcomes or citation.example.example_iri not in supporting_iris
    ]
    return select_evidence(selected, value.outcomes, parameter.all_outcomes - parameter.inconclusive.keys())


def _select_answer_evidence(parameter: Parameter, answer: str, index: CitationIndex) -> Evidence:
    """Return the evidence for `answer`. Weak evidence is cited only if no direct evidence supports it."""
    supporting = parameter.mixable_outcomes if answer == MIXED else parameter.get_outcomes(answer)
    opposing = parameter.all_outcomes - parameter.inconclusive.keys()
    # Every sure example with the marker is cited against an absence, however rare it is.
    is_absence = any(value.refuted_by for value in parameter.common_values if value.answer == answer)
    for kinds in (parameter.evidence, parameter.all_evidence):
        evidence = select_evidence(select_citations(index, kinds), supporting, opposing, is_adaptive=not is_absence)
        if evidence.supporting_examples:
            break
    return evidence


def _select_value(parameter: Parameter, votes: Votes, index: CitationIndex, answers: Mapping[str, str]) -> Value:
    """Return the value with the most votes, among those that subdivide the answer and whose conditions hold.

    `answers` maps parameter ids to the chosen answers. On a tie, the first declared value is returned.
    """
    outcome_votes = [pair for kind in parameter.all_evidence for pair in votes.get(kind, {}).items()]
    total = sum(count for outcome, count in outcome_votes if outcome in parameter.mixable_outcomes)

    def compute_vote_ratio(value: Value) -> float:
        return sum(count for outcome, count in outcome_votes if outcome in value.outcomes) / (total or 1)

    def is_well_supported(other: Parameter) -> bool:
        evidence = _select_answer_evidence(other, answers[other.id], index)
        return len(evidence.supporting_examples) >= len(evidence.opposing_examples)

    candidates = [
        value
        for value in parameter.common_values
        if value.answer == answers[parameter.id]
        and compute_vote_ratio(value) >= value.min_vote_ratio
        and value.given.items() <= answers.items()
        and all(is_well_supported(other) for other in load_parameters() if other.id in value.given)
    ]
    return max(candidates, key=compute_vote_ratio)
