"""Cross-validates alignment and projection on held-out languages, in two folds. Punctuation is not scored.

python training/projection/evaluate.py DATA [--parses CACHE] [--predictions FILE] [--steps N] [--holdout]
"""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import msgspec
from conventions import convert_to_xia_lewis_heads
from corpora import MODEL_LABELED_CORPUS, TREEBANK_PREFIX, XIA_LEWIS_CORPUS, LabeledExample, create_argument_parser
from parser_fitting import ParserSettings, fit_parser
from preparation import LanguageBatch, load_training_data, split_into_folds
from train import build_training_set, train_link_classifier

from ingest.enrich.data_model import EnrichedExample, strip_relation_subtype
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.model_bundle import BUNDLED_MODEL_DIRECTORY, ModelBundle
from ingest.enrich.pipeline import enrich_examples, get_language_key
from ontology.grams import GramTable

Results = Sequence[tuple[LabeledExample, EnrichedExample]]
FOLD_COUNT = 2
HOLDOUT_TREEBANKS = ("Bokota", "Nahuatl", "Yoruba")  # their errors must not be inspected
HOLDOUT_LANGUAGE_STEP = 6
CONFIDENCE_BINS = ((0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01))


def list_scored_indices(gold: LabeledExample) -> list[int]:
    """Return the indices of the words to score: all of them if `gold` has tags, and else all but punctuation."""
    return [index for index, form in enumerate(gold.example.words) if gold.pos_tags or any(map(str.isalnum, form))]


def iter_link_outcomes(gold: LabeledExample, predicted: EnrichedExample) -> Iterator[tuple[float, bool]]:
    """Yield (confidence, is correct) for each link of `predicted`, if `gold` has links."""
    if not gold.link_offsets:
        return
    scored_indices = list_scored_indices(gold)
    for link in predicted.links:
        if link.word_index in scored_indices:
            token = predicted.english[link.token_index]
            gold_offsets = gold.link_offsets[link.word_index]
            yield link.confidence, any(token.start <= offset < token.end for offset in gold_offsets)


def iter_arc_outcomes(gold: LabeledExample, predicted: EnrichedExample) -> Iterator[tuple[float, bool]]:
    """Yield (confidence, has the correct head and relation) for each arc of `predicted`, if `gold` has relations."""
    for node, head, relation in zip(predicted.tree, gold.heads, gold.relations or (), strict=False):
        yield node.confidence, node.head == head and strip_relation_subtype(node.relation) == relation


def count_outcomes(gold: LabeledExample, predicted: EnrichedExample) -> Counter[str]:
    """Count the scored words and the correct predictions. In an example without a tree, every word is incorrect."""
    indices = list_scored_indices(gold)
    if gold.corpus == XIA_LEWIS_CORPUS:
        heads = convert_to_xia_lewis_heads(predicted.tree)
    else:
        heads = [node.head for node in predicted.tree]
    counts = Counter[str]()
    counts["words"] = sum(gold.heads[index] is not None for index in indices)
    counts["heads"] = sum(heads[index] == gold.heads[index] for index in indices if heads)
    if gold.pos_tags:
        counts["tags"] = sum(node.pos == pos for node, pos in zip(predicted.tree, gold.pos_tags, strict=False))
        counts["labelled"] = sum(is_correct for _, is_correct in iter_arc_outcomes(gold, predicted))
    if gold.link_offsets:
        outcomes = [is_correct for _, is_correct in iter_link_outcomes(gold, predicted)]
        counts["correct_links"] = sum(outcomes)
        counts["predicted_links"] = len(outcomes)
        counts["gold_links"] = sum(len(gold.link_offsets[index]) for index in indices)
    return counts


def compute_metrics(results: Results) -> dict[str, dict[str, float]]:
    """Return the accuracies and the alignment F-score, as percentages by corpus, and their means over the treebanks."""
    counts_by_corpus: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in results:
        counts_by_corpus[gold.corpus].update(count_outcomes(gold, predicted))
    metrics = {}
    for corpus, counts in sorted(counts_by_corpus.items()):
        names = [name for name in ("tags", "heads", "labelled") if name in counts]
        metrics[corpus] = {name: 100 * counts[name] / counts["words"] for name in names}
        if link_count := counts["predicted_links"] + counts["gold_links"]:
            metrics[corpus]["alignment F"] = 100 * 2 * counts["correct_links"] / link_count
    if treebank_rows := [row for corpus, row in metrics.items() if corpus.startswith(TREEBANK_PREFIX)]:
        metrics["mean of the treebanks"] = {name: mean(row[name] for row in treebank_rows) for name in treebank_rows[0]}
    return metrics


def print_report(results: Results) -> None:
    """Print the metrics of each corpus, then the accuracy of links and arcs in each of `CONFIDENCE_BINS`."""
    for corpus, row in compute_metrics(results).items():
        print(f"{corpus:42}", *(f"{name} {value:.1f}" for name, value in row.items()), sep="  ")
    for title, iter_outcomes, corpus_prefix in (
        ("links", iter_link_outcomes, ""),
        ("treebank arcs", iter_arc_outcomes, TREEBANK_PREFIX),
        ("model-labelled arcs", iter_arc_outcomes, MODEL_LABELED_CORPUS),
    ):
        outcomes = []
        for gold, predicted in results:
            if gold.corpus.startswith(corpus_prefix):
                outcomes += iter_outcomes(gold, predicted)
        print(f"accuracy of {title}, by confidence:", *format_confidence_bins(outcomes), sep="  ")


def format_confidence_bins(outcomes: Sequence[tuple[float, bool]]) -> Iterator[str]:
    """Yield the accuracy and size of each non-empty confidence bin of `outcomes`."""
    for lower_bound, upper_bound in CONFIDENCE_BINS:
        if flags := [is_correct for confidence, is_correct in outcomes if lower_bound <= confidence < upper_bound]:
            yield f"from {lower_bound}: {100 * mean(flags):.0f}% of {len(flags)}"


def write_predictions(results: Results, path: Path) -> None:
    """Write (language, gold heads, gold tags, gold relations, prediction) for each of `results` to `path`."""
    rows = [
        (str(get_language_key(gold.example)), gold.heads, gold.pos_tags, gold.relations, predicted)
        for gold, predicted in results
    ]
    path.write_bytes(msgspec.msgpack.encode(rows))


def select_holdout_languages(batches: Sequence[LanguageBatch]) -> set[str]:
    """Return the languages of `HOLDOUT_TREEBANKS`, and every sixth of the model-labelled ones."""
    pairs = sorted((batch.labeled_examples[0].corpus, batch.language) for batch in batches if batch.labeled_examples)
    treebank_languages = {language for corpus, language in pairs if any(name in corpus for name in HOLDOUT_TREEBANKS)}
    other_languages = [language for corpus, language in pairs if corpus == MODEL_LABELED_CORPUS]
    return treebank_languages.union(other_languages[::HOLDOUT_LANGUAGE_STEP])


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--predictions", type=Path, help="a MessagePack file to write the held-out predictions to")
    parser.add_argument("--steps", type=int, default=ParserSettings.step_count, help="the parser's training steps")
    parser.add_argument("--holdout", action="store_true", help="test on the held-out languages, in a single fold")
    arguments = parser.parse_args()
    batches, parses = load_training_data(arguments.data, arguments.parses)
    lexicon = GlossLexicon.load(BUNDLED_MODEL_DIRECTORY)
    training_set = build_training_set(batches, parses, lexicon, train_link_classifier(batches, parses, lexicon))
    results, example_count, cpu_seconds = [], 0, 0.0
    for fold in [select_holdout_languages(batches)] if arguments.holdout else split_into_folds(batches, FOLD_COUNT):
        links = train_link_classifier([batch for batch in batches if batch.language not in fold], parses, lexicon)
        models = ModelBundle(lexicon, links, fit_parser(training_set, ParserSettings(step_count=arguments.steps), fold))
        test_batches = [batch for batch in batches if batch.language in fold and batch.labeled_examples]
        start_time = time.process_time()
        for batch in test_batches:
            predictions = enrich_examples(batch.examples, parses, GramTable.load(), models)
            results += zip(batch.labeled_examples, predictions, strict=False)
            example_count += len(batch.examples)
        cpu_seconds += time.process_time() - start_time
    print_report(results)
    if arguments.predictions:
        write_predictions(results, arguments.predictions)
    print(f"{1000 * cpu_seconds / example_count:.2f} ms of CPU time per example, excluding the English parser")


if __name__ == "__main__":
    main()
