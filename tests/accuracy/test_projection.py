"""Accuracy regression tests for the link classifier and the parser, on data/projection.txt.

The sample is small and model-labelled, so its scores detect a regression but do not estimate accuracy.
"""

import random
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pytest

from ingest.enrich.data_model import Parse, strip_relation_subtype
from ingest.enrich.english import parse_translations
from ingest.enrich.model_bundle import load_bundled_models
from ingest.enrich.pipeline import enrich_examples
from ingest.example import Example, Language
from ontology.grams import GramTable

SAMPLE_PATH = Path(__file__).parent / "data" / "projection.txt"
# Percentages, about one word or link below the scores of the bundled models. Raise them when a model improves.
MIN_SCORES = {
    "link_f1": 93.8,
    "link_confidence_score": 96.5,
    "pos_accuracy": 96.5,
    "head_accuracy": 93.4,
    "labeled_accuracy": 87.8,
    "arc_confidence_score": 90.8,
}
DEGRADED_FEATURE_RATIO = 0.5


class GoldNode(NamedTuple):
    pos: str
    head: int
    relation: str


class LabeledExample(NamedTuple):
    example: Example
    english: Parse
    nodes: list[GoldNode]
    links: set[tuple[int, int]]  # (word index, token index)


def find_token_index(reference, english):
    """Return the index of the token that `reference`, such as `the` or `the#2`, names in `english`."""
    text, _, occurrence = reference.partition("#")
    return [index for index, token in enumerate(english) if token.text == text][int(occurrence or 1) - 1]


def parse_labeled_example(lines, parses):
    language, words, glosses, translation, node_line, link_line = lines
    example = Example(tuple(words.split()), tuple(glosses.split()), translation, Language(language))
    node_fields = (item.split("/") for item in node_line.split())
    nodes = [GoldNode(pos, int(head), relation) for pos, head, relation in node_fields]
    link_items = link_line.split()
    assert len(example.words) == len(example.glosses) == len(nodes) == len(link_items), words
    links = {
        (word_index, find_token_index(reference, parses[translation]))
        for word_index, item in enumerate(link_items)
        if item != "-"
        for reference in item.split("+")
    }
    return LabeledExample(example, parses[translation], nodes, links)


@pytest.fixture(scope="module")
def sample():
    _header, *blocks = (block.splitlines() for block in SAMPLE_PATH.read_text("utf-8").split("\n\n"))
    parses = parse_translations(translation for _, _, _, translation, _, _ in blocks)
    return [parse_labeled_example(lines, parses) for lines in blocks]


def score_confidences(outcomes):
    """Return 1 minus the Brier score of `outcomes`, a list of (confidence, is correct)."""
    return 1 - mean((confidence - is_correct) ** 2 for confidence, is_correct in outcomes)


def score_links(sample, results):
    outcomes = []
    for gold, result in zip(sample, results, strict=True):
        outcomes += [(link.confidence, (link.word_index, link.token_index) in gold.links) for link in result.links]
    correct_count = sum(is_correct for _, is_correct in outcomes)
    gold_count = sum(len(gold.links) for gold in sample)
    return {
        "link_f1": 2 * correct_count / (len(outcomes) + gold_count),
        "link_confidence_score": score_confidences(outcomes),
    }


def score_trees(sample, results):
    pairs = []
    for gold, result in zip(sample, results, strict=True):
        pairs += zip(gold.nodes, result.tree, strict=True)
    outcomes = [
        (node.confidence, (node.head, strip_relation_subtype(node.relation)) == (gold.head, gold.relation))
        for gold, node in pairs
    ]
    return {
        "pos_accuracy": mean(node.pos == gold.pos for gold, node in pairs),
        "head_accuracy": mean(node.head == gold.head for gold, node in pairs),
        "labeled_accuracy": mean(is_correct for _, is_correct in outcomes),
        "arc_confidence_score": score_confidences(outcomes),
    }


def compute_scores(sample, models):
    """Return the metrics of `MIN_SCORES` for `models` on `sample`, as percentages."""
    parses = {gold.example.translation: gold.english for gold in sample}
    results = enrich_examples([gold.example for gold in sample], parses, GramTable.load(), models)
    ratios = score_links(sample, results) | score_trees(sample, results)
    return {metric: 100 * ratio for metric, ratio in ratios.items()}


def degrade_model(model, seed=0):
    """Return `model` without a random `DEGRADED_FEATURE_RATIO` of its features."""
    generator = random.Random(seed)
    names = [
        f"removed {name}" if generator.random() < DEGRADED_FEATURE_RATIO else name for name in model.feature_indices
    ]
    return replace(model, feature_indices={name: index for index, name in enumerate(names)})


def find_low_scores(sample, models):
    return {metric: score for metric, score in compute_scores(sample, models).items() if score < MIN_SCORES[metric]}


def test_bundled_models_reach_minimum_scores(sample):
    assert find_low_scores(sample, load_bundled_models()) == {}


@pytest.mark.parametrize("model_name", ["links", "parser"])
def test_degraded_model_scores_below_minimum(sample, model_name):
    models = load_bundled_models()
    degraded_model = degrade_model(getattr(models, model_name))
    assert find_low_scores(sample, replace(models, **{model_name: degraded_model}))
