"""Compares the feature names in the code with those in the model files, in both directions.

A classifier ignores an unknown feature, so a mismatch would otherwise only lower its accuracy. The code's features are
recorded while it enriches model-written examples: after adding a rare feature, add an example to `EXTRA_EXAMPLES`.
"""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from ingest.enrich import gram_hints
from ingest.enrich.english import parse_translations
from ingest.enrich.model_bundle import load_bundled_models
from ingest.enrich.pipeline import enrich_examples
from ingest.example import Example, Language
from ingest.source_loader import read_source
from ontology.grams import GramTable

CLASSIFIER_NAMES = ("links", "parser")
EXAMPLES_DIRECTORY = Path(__file__).parents[3] / "examples"
# (words, glosses, translation), for the features that do not occur in EXAMPLES_DIRECTORY.
EXTRA_EXAMPLES = [
    ("Kofi, mi= ka =ne taksi ba ba", "K. 1SG= say =3SG.ACC taxi come come", "Kofi, I told him the taxi is coming."),
    ("kitabu ni kizuri", "booklet _ beautifull", "The book is beautiful."),
    ("mi hu meho", "1SG see 1SG.REFL", "I saw myself."),
    ("kom de mi", "hunger hold 1SG", "I have not had lunch or dinner since the market day."),
]
FEATURE_PATTERN = re.compile(r"(?P<name>[a-z_.]+)(?:=(?P<values>.*?))?(?P<threshold>>[\d.]+)?")
# The values of these features come from the input, or from gram_hints.toml.
OPEN_VALUE_NAMES = {"stem", "lemma", "marker", "gram", "token_penn_tag"}
HINT_NAMES = {"hint", "hint_group", "hint_group_set"}
# These hints are too rare in the training data to have weights. Their groups have weights.
UNTRAINED_HINTS = {"adversative", "disjunction", "interrogative", "quantifier", "relative-pronoun"}
# The values that come from the English parser or from arithmetic: tags, numbers, booleans and UD relations.
DATA_VALUE_PATTERN = re.compile(
    r"[A-Z]+|-?\d+|True|False|(acl|advcl|advmod|amod|appos|aux|case|cc|ccomp|compound|conj|cop|csubj|dep|det|discourse"
    r"|dislocated|expl|fixed|flat|goeswith|iobj|list|mark|nmod|nsubj|nummod|obj|obl|orphan|parataxis|punct|reparandum"
    r"|root|vocative|xcomp)(:\w+)?"
)


class RecordingIndex(dict):
    """A feature index that records every feature that is looked up in it."""

    def __init__(self, feature_indices):
        super().__init__(feature_indices)
        self.requested_features = set()

    def get(self, feature, default=None):
        self.requested_features.add(feature)
        return super().get(feature, default)


def read_examples():
    paths = sorted(EXAMPLES_DIRECTORY.glob("*.jsonl"))
    examples = [example for path in paths for example in read_source(path).examples]
    for words, gloss_line, translation in EXTRA_EXAMPLES:
        glosses = tuple(gloss.strip("_") or None for gloss in gloss_line.split())
        examples.append(Example(tuple(words.split()), glosses, translation, Language("Examplese")))
    return examples


@pytest.fixture(scope="module")
def model_features():
    """The features in each model file, by classifier name."""
    return {name: set(getattr(load_bundled_models(), name).feature_indices) for name in CLASSIFIER_NAMES}


@pytest.fixture(scope="module")
def code_features():
    """The features that the code generates for the examples, by classifier name."""
    examples, models = read_examples(), load_bundled_models()
    indices = {name: RecordingIndex(getattr(models, name).feature_indices) for name in CLASSIFIER_NAMES}
    classifiers = {name: replace(getattr(models, name), feature_indices=index) for name, index in indices.items()}
    parses = parse_translations(example.translation for example in examples)
    enrich_examples(examples, parses, GramTable.load(), replace(models, **classifiers))
    return {name: index.requested_features for name, index in indices.items()}


def split_feature(feature):
    """Return the name, the values and the threshold (or "") of `feature`."""
    match = FEATURE_PATTERN.fullmatch(feature)
    assert match, f"feature {feature!r} does not have the form name[=value ...][>threshold]"
    return match["name"], (match["values"] or "").split(), match["threshold"] or ""


def collect_names(features):
    """Return the names of `features`, each with its threshold."""
    return {name + threshold for name, _, threshold in map(split_feature, features)}


def collect_categories(features):
    """Return the values of `features` that the code defines, such as `affix`: not words, tags, relations or numbers."""
    return {
        value
        for name, values, _ in map(split_feature, features)
        if name not in OPEN_VALUE_NAMES | HINT_NAMES
        for value in values
        if not DATA_VALUE_PATTERN.fullmatch(value)
    }


@pytest.mark.parametrize("collect_symbols", [collect_names, collect_categories])
@pytest.mark.parametrize("classifier_name", CLASSIFIER_NAMES)
def test_code_and_model_file_have_same_symbols(code_features, model_features, classifier_name, collect_symbols):
    code_symbols = collect_symbols(code_features[classifier_name])
    model_symbols = collect_symbols(model_features[classifier_name])
    assert code_symbols
    assert code_symbols - model_symbols == set(), "the model file has no weights for these"
    assert model_symbols - code_symbols == set(), "the code does not generate these"


def test_hint_table_and_model_files_have_same_hints_and_groups(model_features):
    hints = tomllib.loads(Path(gram_hints.__file__).with_suffix(".toml").read_text("utf-8"))["hints"]
    features = [split_feature(feature) for feature in set().union(*model_features.values())]
    model_hints = {values[-1] for name, values, _ in features if name == "hint"}
    model_groups = {values[-1] for name, values, _ in features if name == "hint_group"}
    assert model_hints == hints.keys() - UNTRAINED_HINTS
    assert model_groups == {hint["group"] for hint in hints.values()}
