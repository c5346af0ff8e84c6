"""Check the typology model and the outlier background against minimum scores, and against the code's feature names.

The sample is examples/. Its sentences are model-written, and the gold answers here are model-labelled. The scores
detect regressions; they do not estimate the accuracy on real data.
"""

from statistics import fmean

import pytest
from msgspec.structs import replace

from ingest.enrich.batches import enrich_batch
from ingest.example import Example, Language
from kb.inference.language_data import LanguageData
from kb.inference.outliers import extract_trigrams, find_outlier_indices, load_background
from kb.inference.typology import observe_examples
from kb.inference.typology.features import (
    DOMINANCE,
    HINT,
    LOG_VOTES,
    VOTE_RATIO,
    build_parameter_choices,
    compute_answer_probabilities,
)
from kb.inference.typology.grambank.features import FAMILIES
from kb.inference.typology.language_evidence import LanguageEvidence
from kb.inference.typology.model import IMPLICATION, NAME_SEPARATOR, load_model, predict_probabilities
from kb.inference.typology.votes import count_votes
from kb.rdf.example_record import StoredExample
from ontology.concepts import Ontology
from ontology.grams import GramTable
from ontology.parameters import load_parameters

# A dash is an answer that is disputed or that depends on the analysis.
ORDER_ANSWERS = """
language    81A  83A  85A    86A     87A    88A     89A    90A
Basque      SOV  OV   NP-IN  NP$-NN  NN-JJ  NN-DEM  CD-NN  REL-NN
Hindi       SOV  OV   NP-IN  NP$-NN  JJ-NN  DEM-NN  CD-NN  -
Japanese    SOV  OV   NP-IN  NP$-NN  JJ-NN  DEM-NN  CD-NN  REL-NN
Turkish     SOV  OV   NP-IN  NP$-NN  JJ-NN  DEM-NN  CD-NN  REL-NN
Indonesian  SVO  VO   IN-NP  NN-NP$  NN-JJ  NN-DEM  CD-NN  NN-REL
Mandarin    SVO  VO   -      NP$-NN  JJ-NN  DEM-NN  CD-NN  REL-NN
Spanish     SVO  VO   IN-NP  NN-NP$  NN-JJ  DEM-NN  CD-NN  NN-REL
Swahili     SVO  VO   IN-NP  NN-NP$  NN-JJ  NN-DEM  NN-CD  NN-REL
Welsh       VSO  VO   IN-NP  NN-NP$  NN-JJ  NN-DEM  CD-NN  NN-REL
Malagasy    VOS  VO   IN-NP  NN-NP$  NN-JJ  -       NN-CD  NN-REL
"""
MARKING_ANSWERS = """
language    33A            51A    69A     37A  98A         143A
Basque      -              after  -       yes  ergative    NEG-VB
Hindi       suffix         -      suffix  no   -           NEG-VB
Japanese    -              after  suffix  no   accusative  suffix
Turkish     suffix         after  suffix  no   accusative  suffix
Indonesian  reduplication  none   none    -    neutral     NEG-VB
Mandarin    -              none   -       no   neutral     NEG-VB
Spanish     suffix         none   suffix  yes  -           NEG-VB
Swahili     prefix         none   prefix  -    neutral     prefix
Welsh       suffix         none   suffix  yes  neutral     -
Malagasy    none           none   prefix  yes  -           NEG-VB
"""
# These add the observation kinds that examples/ lacks.
RARE_CONSTRUCTIONS = [
    "Ana vio a Luis / Ana saw to Luis / Ana saw Luis.",
    "on nikogda ne spit / he never NEG sleeps / He never sleeps.",
    "il la voit / he her sees / He sees her.",
    "pintu dapur / door kitchen / the kitchen door",
    "ev-ler-de kal-dı / house-PL-LOC stay-PST / He stayed in the houses.",
    "Kinder schliefen / child.PL sleep.PST / The children slept.",
    "muchos perros / many dogs / many dogs",
    "Ana quiere comer / Ana wants eat / Ana wants to eat.",
]
# The bundled weights have a precision of 1.0, a recall of 0.968 and a mean gold probability of 0.893.
MIN_PRECISION = 0.99
MIN_RECALL = 0.95
MIN_GOLD_PROBABILITY = 0.88
# The bundled background has a recall of 0.811 and a false positive rate of 0.033.
MIN_OUTLIER_RECALL = 0.78
MAX_OUTLIER_FALSE_POSITIVE_RATE = 0.05
MIN_TRIGRAM_COVERAGE = 0.84  # the bundled background has 0.858 of the sample's trigrams
# Training omits weights near zero. These are the observation kinds that have no weight left for their parameter.
ZERO_WEIGHT_FEATURES = {
    "hint|81A|auxiliary",
    "hint|81A|object after auxiliary",
    "hint|82A|auxiliary",
    "hint|83A|pronominal subject",
    "hint|86A|noun modifier",
    "hint|98A|pronoun case",
    "indirect|83A|guessed object",
    "indirect|83A|pronoun object",
    "indirect|85A|oblique noun",
    "indirect|93A|opening question word",
}


def parse_gold_answers():
    """Return the gold answers by language name and parameter id."""
    answers = {}
    for table in (ORDER_ANSWERS, MARKING_ANSWERS):
        (_, *parameter_ids), *rows = (line.split() for line in table.strip().splitlines())
        for language, *cells in rows:
            row_answers = {key: cell for key, cell in zip(parameter_ids, cells, strict=True) if cell != "-"}
            answers.setdefault(language, {}).update(row_answers)
    return answers


GOLD_ANSWERS = parse_gold_answers()
PARAMETERS = {parameter.id: parameter for parameter in load_parameters()}


@pytest.fixture(scope="module")
def languages(examples_kb):
    """The inference input of each language in examples/, by its name in GOLD_ANSWERS."""
    examples_by_language = {name: [] for name in GOLD_ANSWERS}
    for stored in examples_kb.search().examples():
        [name] = [name for name in GOLD_ANSWERS if name in stored.enriched.example.language.name]
        examples_by_language[name].append(stored)
    for examples in examples_by_language.values():
        examples.sort(key=lambda stored: int(stored.enriched.example.number))
    return {
        name: LanguageData(name, Language(name), "und", examples, Ontology.load(), "")
        for name, examples in examples_by_language.items()
    }


@pytest.fixture(scope="module")
def observations(languages):
    return {name: observe_examples(language) for name, language in languages.items()}


def score_model(model, observations):
    """Return the precision and recall of the findings, and the mean probability of the gold answers."""
    outcomes, gold_probabilities = [], []
    for name, gold_answers in GOLD_ANSWERS.items():
        evidence = LanguageEvidence(observations[name])
        answers = {finding.parameter.id: finding.value.answer for finding in evidence.infer_findings(model)}
        probabilities = predict_probabilities(evidence.choices, model)
        for parameter_id, gold_answer in gold_answers.items():
            if parameter_id in probabilities:
                answer_probabilities = compute_answer_probabilities(PARAMETERS[parameter_id], probabilities)
                gold_probabilities.append(answer_probabilities[gold_answer])
            else:
                gold_probabilities.append(0)
            if parameter_id in answers:
                outcomes.append(answers[parameter_id] == gold_answer)
    return fmean(outcomes), sum(outcomes) / len(gold_probabilities), fmean(gold_probabilities)


def observe_rare_constructions():
    """Return the observations of RARE_CONSTRUCTIONS."""
    examples = []
    for line in RARE_CONSTRUCTIONS:
        words, glosses, translation = line.split(" / ")
        examples.append(Example(tuple(words.split()), tuple(glosses.split()), translation, Language("Test")))
    enriched_examples, _ = enrich_batch(examples, GramTable.load(), "bundled", {})
    stored = [StoredExample(str(index), "work", None, enriched) for index, enriched in enumerate(enriched_examples)]
    return observe_examples(LanguageData("language", Language("Test"), "und", stored, Ontology.load(), ""))


def list_kinds(parameter):
    return [*parameter.all_evidence, *parameter.similar, *parameter.hints, *parameter.split_evidence]


def collect_feature_names(parameter):
    """Return every feature name that the code can generate for `parameter`, by giving all outcomes a vote."""
    votes = {kind: dict.fromkeys(parameter.all_outcomes, 1.0) for kind in list_kinds(parameter)}
    choices = build_parameter_choices(parameter, votes).values()
    return {name for vectors in choices for vector in vectors.values() for name in vector}


def list_parameter_weight_names():
    """Return the names of the bundled weights, except for those of Grambank's traits and of the implications."""
    return {name for name in load_model().weights if name.split(NAME_SEPARATOR)[0] not in (*FAMILIES, IMPLICATION)}


def list_name_prefixes(feature_names, part_count):
    return {NAME_SEPARATOR.join(name.split(NAME_SEPARATOR)[:part_count]) for name in feature_names}


def score_background(background, languages):
    """Return the recall and false positive rate of the outlier test on sentences that the language's corpus lacks."""
    sentences = {
        name: [stored.enriched.example for stored in language.examples] for name, language in languages.items()
    }
    foreign_flags, native_flags = [], []
    for name, examples in sentences.items():
        # The corpus is repeated, since smoothing keeps the test from flagging much among two dozen examples.
        corpus, native_examples = examples[:-6] * 4, examples[-6:]
        foreign_examples = [example for other in sentences if other != name for example in sentences[other][-2:]]
        native_flags += [0 in find_outlier_indices([example, *corpus], background) for example in native_examples]
        foreign_flags += [0 in find_outlier_indices([example, *corpus], background) for example in foreign_examples]
    return fmean(foreign_flags), fmean(native_flags)


def test_typology_model_reaches_the_minimum_scores(observations):
    precision, recall, gold_probability = score_model(load_model(), observations)
    assert precision >= MIN_PRECISION
    assert recall >= MIN_RECALL
    assert gold_probability >= MIN_GOLD_PROBABILITY


@pytest.mark.parametrize("family", [LOG_VOTES, VOTE_RATIO, HINT, DOMINANCE])
def test_typology_model_without_a_feature_family_misses_the_minimum_score(observations, family):
    model = load_model()
    weights = {name: weight for name, weight in model.weights.items() if name.split(NAME_SEPARATOR)[0] != family}
    _, _, gold_probability = score_model(replace(model, weights=weights), observations)
    assert gold_probability < MIN_GOLD_PROBABILITY


def test_every_weight_belongs_to_a_feature_that_the_code_generates():
    generated_names = {name for parameter in load_parameters() for name in collect_feature_names(parameter)}
    assert list_parameter_weight_names() - generated_names == set()


def test_every_generated_feature_family_and_observation_kind_has_a_weight():
    # Only WALS's parameters are fitted. The others use the general weights.
    fitted_parameters = [parameter for parameter in load_parameters() if parameter.is_in_wals]
    generated_names = {name for parameter in fitted_parameters for name in collect_feature_names(parameter)}
    assert list_name_prefixes(generated_names, 1) == list_name_prefixes(list_parameter_weight_names(), 1)
    names_with_kind = {name for name in generated_names if name.count(NAME_SEPARATOR) >= 2}
    weighted_names = list_name_prefixes(list_parameter_weight_names(), 3)
    assert list_name_prefixes(names_with_kind, 3) - weighted_names == ZERO_WEIGHT_FEATURES


def test_observers_yield_exactly_the_kinds_that_the_parameters_declare(observations):
    language_observations = [*observations.values(), observe_rare_constructions()]
    observed_kinds = {kind for examples in language_observations for kind in count_votes(examples)}
    assert observed_kinds == {kind for parameter in load_parameters() for kind in list_kinds(parameter)}


def test_outlier_background_reaches_the_minimum_scores(languages):
    recall, false_positive_rate = score_background(load_background(), languages)
    assert recall >= MIN_OUTLIER_RECALL
    assert false_positive_rate <= MAX_OUTLIER_FALSE_POSITIVE_RATE


def test_uniform_outlier_background_misses_the_minimum_score(languages):
    background = load_background()
    recall, _ = score_background(dict.fromkeys(background, 1 / len(background)), languages)
    assert recall < MIN_OUTLIER_RECALL


def test_background_trigrams_match_those_that_the_code_extracts(languages):
    background = load_background()
    assert [trigram for trigram in background if trigram not in extract_trigrams(Example((trigram.strip(),)))] == []
    examples = [stored.enriched.example for language in languages.values() for stored in language.examples]
    coverage = fmean(trigram in background for example in examples for trigram in extract_trigrams(example))
    assert coverage >= MIN_TRIGRAM_COVERAGE
