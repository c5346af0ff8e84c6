import numpy as np
import pytest
import torch

from ingest.enrich.gloss_features import analyze_gloss
from ingest.enrich.model_bundle import load_bundled_models
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.language_statistics import LanguageStatistics
from ingest.enrich.projection.pair_features import count_crossing_arcs
from ingest.enrich.projection.parser_inputs import build_sentence_inputs
from ingest.enrich.projection.parser_model import ParserModel


@pytest.fixture(scope="module")
def inputs(welsh_example, enrich_example):
    """Two sentences whose lengths are similar enough for one batch."""
    japanese = enrich_example(
        "kuro-i neko ga , sakana o tabe-ta",
        ["black-PRS", "cat", "NOM", None, "fish", "ACC", "eat-PST"],
        "black/JJ/2/amod cat/NN/3/nsubj eat/VB/0/root fish/NN/3/obj",
    )
    lexicon = load_bundled_models().lexicon
    sentences = [
        AlignedSentence([analyze_gloss(word, lexicon) for word in item.analysis.words], item.english, item.links)
        for item in (japanese, welsh_example)
    ]
    return [build_sentence_inputs(sentence, LanguageStatistics([sentence]), lexicon) for sentence in sentences]


def assert_equal_predictions(actual, expected):
    assert actual.heads == expected.heads
    for actual_table, expected_table in zip(actual[1:], expected[1:], strict=True):
        np.testing.assert_allclose(actual_table, expected_table, atol=1e-4)


def test_padding_does_not_change_a_prediction(inputs):
    model = load_bundled_models().parser
    assert [len(sentence.features) for sentence in inputs] == [7, 8]
    assert_equal_predictions(model.predict(inputs)[0], model.predict(inputs[:1])[0])


def test_written_model_gives_the_same_predictions(inputs, tmp_path):
    model = load_bundled_models().parser
    model.write(tmp_path / "parser.npz")
    assert_equal_predictions(ParserModel.load(tmp_path / "parser.npz").predict(inputs)[1], model.predict(inputs)[1])


@pytest.mark.parametrize("seed", range(5))
def test_crossing_counts_equal_those_of_a_search_over_all_pairs(seed):
    size = 3 + seed
    probabilities = np.random.default_rng(seed).random((size, size)) * (1 - np.eye(size))
    expected = np.zeros((size, size))
    for arc in np.ndindex(size, size):
        for other in np.ndindex(size, size):
            (left, right), (other_left, other_right) = sorted([sorted(arc), sorted(other)])
            expected[arc] += probabilities[other] * (left < other_left < right < other_right)
    actual = count_crossing_arcs(torch.from_numpy(probabilities)[None])[0].numpy()
    is_arc = ~np.eye(size, dtype=bool)
    np.testing.assert_allclose(actual[is_arc], expected[is_arc], atol=1e-9)
