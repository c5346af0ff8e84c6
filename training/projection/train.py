"""Trains the link classifier and the parser on all labeled data. Run train_lexicon.py first.

python training/projection/train.py DATA [--parses CACHE]
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from corpora import XIA_LEWIS_CORPUS, LabeledExample, create_argument_parser
from fitting import Hyperparameters, TrainingRow, fit_classifier
from parser_data import TrainingSet, encode_batch
from parser_fitting import ParserSettings, fit_parser
from preparation import (
    LanguageBatch,
    align_batch,
    analyze_glosses,
    iter_synthetic_batches,
    iter_variant_batches,
    load_training_data,
)

from ingest.enrich.alignment.link_classifier import LinkCandidate, build_link_candidates
from ingest.enrich.data_model import Parse
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.model_bundle import BUNDLED_MODEL_DIRECTORY, LINK_MODEL_PATH, PARSER_MODEL_PATH
from ingest.mlp import MlpClassifier

LINK_SETTINGS = Hyperparameters(
    hidden_size=48, epoch_count=14, batch_size=256, learning_rate=0.003, l2_penalty=0.02, dropout=0.1, ensemble_size=2
)
MODEL_LABELED_LINK_WEIGHT = 0.25  # relative to Xia & Lewis's links, which people labeled
VARIANT_COUNT = 6
SYNTHETIC_LANGUAGE_COUNT = 700


def train_link_classifier(
    batches: Sequence[LanguageBatch], parses: Mapping[str, Parse], lexicon: GlossLexicon
) -> MlpClassifier:
    """Train the link classifier on the examples in `batches` that have labeled links."""
    return fit_classifier(list(iter_link_rows(batches, parses, lexicon)), LINK_SETTINGS)


def iter_link_rows(
    batches: Sequence[LanguageBatch], parses: Mapping[str, Parse], lexicon: GlossLexicon
) -> Iterator[TrainingRow]:
    """Yield a row for each link candidate of the examples in `batches` that have labeled links."""
    for batch in batches:
        for labeled in batch.labeled_examples:
            english = parses[labeled.example.translation]
            if labeled.link_offsets is None or not english:
                continue
            for candidate in build_link_candidates(analyze_glosses(labeled.example, lexicon), english, lexicon):
                token = english[candidate.token_index]
                gold_offsets = labeled.link_offsets[candidate.word_index]
                is_linked = any(token.start <= offset < token.end for offset in gold_offsets)
                yield TrainingRow(
                    candidate.features, str(is_linked), batch.language, get_link_weight(labeled, candidate)
                )


def get_link_weight(labeled: LabeledExample, candidate: LinkCandidate) -> float:
    """Return the sample weight of `candidate`. It is 0 for Xia & Lewis's oblique cases: they never link LOC to "in"."""
    if labeled.corpus != XIA_LEWIS_CORPUS:
        return MODEL_LABELED_LINK_WEIGHT
    hint = candidate.match.term.hint if candidate.match else None
    return 0.0 if hint and hint.relation == "obl" and candidate.match.method == "gram" else 1.0


def build_training_set(
    batches: Sequence[LanguageBatch], parses: Mapping[str, Parse], lexicon: GlossLexicon, links: MlpClassifier
) -> TrainingSet:
    """Return the parser's training set: `batches`, their variants and synthetic ones, aligned by `links`."""
    variants = iter_variant_batches(batches, VARIANT_COUNT)
    synthetic_batches = iter_synthetic_batches(parses, range(SYNTHETIC_LANGUAGE_COUNT))
    aligned_batches = (
        align_batch(batch, parses, lexicon, links) for batch in chain(batches, variants, synthetic_batches)
    )
    return TrainingSet([encoded for batch in aligned_batches if (encoded := encode_batch(batch, lexicon))])


def main() -> None:
    arguments = create_argument_parser(__doc__).parse_args()
    batches, parses = load_training_data(arguments.data, arguments.parses)
    lexicon = GlossLexicon.load(BUNDLED_MODEL_DIRECTORY)
    links = train_link_classifier(batches, parses, lexicon)
    parser = fit_parser(build_training_set(batches, parses, lexicon, links), ParserSettings())
    links.write(LINK_MODEL_PATH)
    parser.write(PARSER_MODEL_PATH)


if __name__ == "__main__":
    main()
