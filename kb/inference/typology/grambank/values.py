"""Select the value of a Grambank feature from the probabilities of its traits."""

from collections.abc import Mapping, Sequence

from kb.inference.typology.findings import RARE_VALUE_CONFIDENCE
from kb.inference.typology.grambank.matches import TraitMatches
from kb.inference.typology.model import Model, Probabilities, join_name
from ontology.grambank import BOTH_NUMBER, PRESENT, Feature
from ontology.parameters import MIN_EXAMPLE_COUNT

MIN_CONFIDENCE = 0.6
# A feature's commonest value is probable before any example is seen, so it needs more.
MIN_COMMONEST_VALUE_CONFIDENCE = 0.73


def predict_value(
    feature: Feature, matches: Mapping[str, TraitMatches], probabilities: Probabilities, model: Model
) -> tuple[int, float] | None:
    """Return the number and the probability of the most probable value, or None if it is uncertain or unattested."""
    if any(trait.id not in probabilities for trait in feature.traits):
        return None
    counts = [matches[trait.id].counts for trait in feature.traits]
    if not is_fitted(feature, model):
        return (1, RARE_VALUE_CONFIDENCE) if counts[0].present >= MIN_EXAMPLE_COUNT else None
    scores = _compute_value_probabilities([probabilities[trait.id][PRESENT] for trait in feature.traits])
    number = max(scores, key=scores.__getitem__)
    if number == 0:
        is_attested = counts[0].absent >= MIN_EXAMPLE_COUNT
    else:
        is_attested = all(item.present for item in (counts if number == BOTH_NUMBER else [counts[number - 1]]))
    frequencies = [model.implications[join_name(trait.id, PRESENT)].frequency for trait in feature.traits]
    priors = _compute_value_probabilities(frequencies)
    min_confidence = MIN_COMMONEST_VALUE_CONFIDENCE if priors[number] == max(priors.values()) else MIN_CONFIDENCE
    return (number, scores[number]) if is_attested and scores[number] >= min_confidence else None


def is_fitted(feature: Feature, model: Model) -> bool:
    """Return whether `model` had training data for `feature`. If not, only its presence is inferred, tentatively."""
    return join_name(feature.traits[0].id, PRESENT) in model.implications


def _compute_value_probabilities(trait_probabilities: Sequence[float]) -> dict[int, float]:
    """Return the probability of each value's number. A language has at least one of two orders."""
    if len(trait_probabilities) == 1:
        return {0: 1 - trait_probabilities[0], 1: trait_probabilities[0]}
    first, second = trait_probabilities
    scores = {1: first * (1 - second), 2: second * (1 - first), BOTH_NUMBER: first * second}
    return {number: score / sum(scores.values()) for number, score in scores.items()}
