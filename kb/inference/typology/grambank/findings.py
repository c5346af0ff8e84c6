"""Select a language's Grambank values, each with the clearest of the examples that bear on it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import attrgetter, or_
from typing import NamedTuple

from more_itertools import roundrobin, unique_everseen

from kb.inference.typology.evidence import Citation, Evidence
from kb.inference.typology.findings import MAX_CONFIDENCE, Finding
from kb.inference.typology.grambank.matches import TraitMatcher, TraitMatches
from kb.inference.typology.grambank.values import is_fitted, predict_value
from kb.inference.typology.model import Model, Probabilities
from ontology.grambank import ABSENT, PRESENT, Feature, Pattern, load_inferred_features
from ontology.parameters import Value

# The examples that are cited for each outcome are limited, because most bear on dozens of features.
MAX_CITATION_COUNT = 6
MAX_MINOR_CITATION_COUNT = 3  # for an absence, and against any value


class _OutcomeMatches(NamedTuple):
    """The set of the examples with one outcome, and the patterns of the words that show it."""

    examples: int
    patterns: Sequence[Pattern]


def iter_grambank_findings(
    matcher: TraitMatcher, matches: Mapping[str, TraitMatches], probabilities: Probabilities, model: Model
) -> Iterator[Finding]:
    """Yield a finding for each feature that the examples of `matcher` decide. `matches` is keyed by trait id."""
    for feature in load_inferred_features():
        parameter = feature.parameter
        if prediction := predict_value(feature, matches, probabilities, model):
            number, probability = prediction
            value = next(value for value in parameter.values if value.number == number)
            groups = _group_matches(feature, matches, value)
            clear_groups = _select_clear_matches(matcher, feature, groups)
            is_indirect = value.answer != ABSENT and not value.outcomes <= clear_groups.keys()
            evidence = _select_evidence(matcher, groups | clear_groups, value)
            counts = {outcome: group.examples.bit_count() for outcome, group in groups.items() if group.examples}
            support_count = reduce(or_, (groups[outcome].examples for outcome in value.outcomes)).bit_count()
            confidence = min(round(probability, 2), MAX_CONFIDENCE)
            sentences = _iter_explanations(value, counts, evidence, is_fitted(feature, model), is_indirect)
            explanation = " ".join(sentences) or None
            yield Finding(parameter, value, confidence, evidence, explanation, [], support_count, is_indirect)


def _group_matches(feature: Feature, matches: Mapping[str, TraitMatches], value: Value) -> dict[str, _OutcomeMatches]:
    """Return the examples for and against `value`. An example without a marker is no evidence against its presence."""
    groups = {trait.name: _OutcomeMatches(matches[trait.id].present, trait.present) for trait in feature.traits}
    if value.answer == ABSENT:
        [trait] = feature.traits
        return {ABSENT: _OutcomeMatches(matches[trait.id].absent, trait.context)} | groups
    # An example with both orders is cited for the value only.
    supporting = reduce(or_, (groups[name].examples for name in value.outcomes))
    return {
        name: group if name in value.outcomes else group._replace(examples=group.examples & ~supporting)
        for name, group in groups.items()
    }


def _select_clear_matches(
    matcher: TraitMatcher, feature: Feature, groups: Mapping[str, _OutcomeMatches]
) -> dict[str, _OutcomeMatches]:
    """Return those of the `groups` of `feature` that have clear cases, reduced to these."""
    return {
        trait.name: _OutcomeMatches(examples, trait.shown_by)
        for trait in feature.traits
        if (examples := groups[trait.name].examples & matcher.find_examples(trait.shown_by))
    }


def _select_evidence(matcher: TraitMatcher, groups: Mapping[str, _OutcomeMatches], value: Value) -> Evidence:
    """Return the best examples of each pattern of `groups` in turn, so that both sides of a contrast are cited."""
    citations: list[Citation] = []
    for outcome, group in groups.items():
        max_count = MAX_CITATION_COUNT if outcome in value.outcomes - {ABSENT} else MAX_MINOR_CITATION_COUNT
        by_pattern = (matcher.iter_citations(group.examples, pattern, outcome) for pattern in group.patterns)
        citations += islice(unique_everseen(roundrobin(*by_pattern), attrgetter("example.example_iri")), max_count)
    return Evidence(citations, value.outcomes)


def _iter_explanations(
    value: Value, counts: Mapping[str, int], evidence: Evidence, has_estimate: bool, is_indirect: bool
) -> Iterator[str]:
    if not has_estimate:
        yield "There is no data from which to estimate the confidence of this feature."
    if is_indirect:
        yield "The examples only suggest it: they show something that usually accompanies the feature."
    if sum(counts.values()) > len(evidence.citations):
        totals = ", ".join(f"{outcome} {count:,}" for outcome, count in counts.items())
        yield f"Only the clearest examples are cited, of: {totals}."
    if value.answer == ABSENT and PRESENT in counts:
        yield "Some examples seem to have the marker, so check them."
