import random

import pytest

from kb.inference import typology
from kb.inference.typology.grambank.features import TraitCounts, build_trait_choice
from kb.inference.typology.grambank.findings import MAX_MINOR_CITATION_COUNT
from kb.inference.typology.grambank.matches import TraitMatches
from kb.inference.typology.grambank.patterns import load_pattern_matcher
from kb.inference.typology.grambank.values import predict_value
from kb.inference.typology.grambank.word_tags import tag_words
from kb.inference.typology.model import load_model, predict_probabilities
from kb.inference.typology.sentence import Sentence
from ontology.concepts import Ontology
from ontology.grambank import PRESENT, load_features, load_inferred_features
from tests.kb.inference.test_typology import enrich_lines, make_examples, observe_lines

FEATURES = {feature.parameter.id: feature for feature in load_inferred_features()}
NOUNS = ("dog", "cat", "horse", "goat", "bird", "pig", "cow", "snake")
ERGATIVE_LINES = [f"mura-k {noun}a ikus-i / man-ERG {noun} see-PST / The man saw the {noun}." for noun in NOUNS]
CASELESS_LINES = [f"mura bi ikus {noun}a / man PST see {noun} / The man saw the {noun}." for noun in NOUNS]


def infer_findings(lines):
    return {finding.parameter.id: finding for finding in typology.infer_findings(observe_lines(*lines))}


def predict_from_counts(feature, *trait_counts):
    """Return the value of `feature` in a language that has only the `trait_counts` of its traits."""
    matches, choices = {}, {}
    for trait, counts in zip(feature.traits, trait_counts, strict=True):
        matches[trait.id] = TraitMatches(0, 0, counts)
        choices |= build_trait_choice(trait.id, counts)
    return predict_value(feature, matches, predict_probabilities(choices, load_model()), load_model())


def test_the_matcher_agrees_with_a_direct_test_of_each_pattern():
    matcher, generator = load_pattern_matcher(), random.Random(0)
    patterns = list(matcher.pattern_indices)
    for _ in range(100):
        terms = [term for pattern in generator.sample(patterns, 5) for term in (*pattern.required, pattern.excluded)]
        tags = {generator.choice(sorted(term)) for term in terms if term and generator.random() < 0.8}
        expected = [item for item in patterns if all(tags & term for term in item.required) if not tags & item.excluded]
        assert matcher.match_tags(tags) == sum(1 << matcher.pattern_indices[pattern] for pattern in set(expected))


def test_affixes_index_the_argument_whose_person_they_have():
    examples = enrich_lines(
        "ni-ona-ku / 1SG-see-2SG / I see you.", "ku-ona-ni / 2SG-see-1SG / I see you.", "lala-ni / sleep-1SG / I sleep."
    )
    sentences = [Sentence(enriched, Ontology.load()) for enriched in examples]
    index_tags = [{tag for tag in tag_words(sentence)[0] if tag[:2] in ("S:", "A:", "P:")} for sentence in sentences]
    assert index_tags == [{"A:prefix", "P:suffix"}, {"P:prefix", "A:suffix"}, {"S:suffix"}]


def test_a_present_feature_cites_the_word_with_the_marker():
    finding = infer_findings(ERGATIVE_LINES)["GB409"]
    assert (finding.value.number, finding.support_count, finding.is_tentative) == (1, len(NOUNS), False)
    assert {example.words[item.words[0]].form for example, item in finding.evidence.citations} == {"mura-k"}


def test_both_sides_of_a_contrast_are_cited_and_a_related_marker_only_suggests_it():
    def make_lines(gram):
        return [f"{noun}a lala-{gram.lower()} / {noun} sleep-{gram} / The {noun} slept." for noun in NOUNS]

    finding = infer_findings(make_lines("PROG") + make_lines("PFV") + make_lines("IPFV"))["GB086"]
    cited_forms = [example.words[item.words[0]].form for example, item in finding.evidence.citations]
    assert cited_forms == ["lala-ipfv", "lala-pfv"] * 3
    assert not finding.is_tentative
    finding = infer_findings(make_lines("PROG") + make_lines("DUR"))["GB086"]
    assert finding.is_tentative and "only suggest" in finding.explanation


def test_an_absence_cites_a_few_examples_in_which_the_marker_would_have_appeared():
    finding = infer_findings([*CASELESS_LINES, "lala / sleep / Sleep!"])["GB409"]
    assert (finding.value.number, finding.support_count) == (0, len(NOUNS))
    cited_forms = [example.words[item.words[0]].form for example, item in finding.evidence.citations]
    assert cited_forms == ["mura"] * MAX_MINOR_CITATION_COUNT
    assert finding.explanation == "Only the clearest examples are cited, of: absent 8."


def test_a_feature_whose_context_no_example_has_is_not_answered():
    assert {"GB057", "GB263", "GB327"} <= FEATURES.keys() - infer_findings(CASELESS_LINES).keys()


@pytest.mark.parametrize("hint_count", [0, 500])
def test_no_answer_comes_from_frequency_or_hints_alone(hint_count):
    counts = TraitCounts(0, 0, (hint_count, hint_count), 1000, 0)
    assert [name for name, item in FEATURES.items() if predict_from_counts(item, *[counts] * len(item.traits))] == []


def test_the_confidence_of_an_absence_grows_with_the_examples():
    compared_count = 0
    for feature in (feature for feature in FEATURES.values() if len(feature.traits) == 1):
        few, many = (predict_from_counts(feature, TraitCounts(0, count, (), 300, 0)) for count in (5, 200))
        if few:
            assert few[0] == many[0] == 0
            assert few[1] < many[1]
            compared_count += 1
    assert compared_count > 20


@pytest.mark.parametrize(("outcome", "expected"), [("GenN", 1), ("NGen", 2)])
def test_an_order_feature_has_the_code_of_the_attested_order(outcome, expected):
    findings = typology.infer_findings(make_examples("genitive", outcome, 40))
    assert {finding.parameter.id: finding.value.number for finding in findings}["GB065"] == expected


def test_a_feature_without_training_data_can_be_present_but_not_absent():
    assert predict_from_counts(FEATURES["GB158"], TraitCounts(20, 80, (), 100, 1)) == (1, 0.5)
    assert predict_from_counts(FEATURES["GB158"], TraitCounts(0, 900, (), 1000, 0)) is None


def test_the_evidence_for_one_feature_adjusts_the_probability_of_a_related_one():
    def predict_postpositions(*choices):
        probabilities = predict_probabilities(dict(pair for choice in choices for pair in choice.items()), load_model())
        return probabilities["GB075"][PRESENT]

    postpositions = build_trait_choice("GB075", TraitCounts(1, 3, (), 50, 1))
    verb_final = build_trait_choice("GB133", TraitCounts(30, 0, (), 50, 1))
    assert predict_postpositions(postpositions, verb_final) > predict_postpositions(postpositions)


def test_the_model_has_weights_for_the_declared_traits():
    assert len(load_features()) == 195
    assert len(FEATURES) >= 100
    trait_ids = {trait.id for feature in load_features() for trait in feature.traits}
    assert {name.partition("|")[2] for name in load_model().weights if name.startswith("unmarked_count|")} <= trait_ids
