"""Groups the training examples by language, and aligns them."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from corpora import (
    MODEL_LABELED_CORPUS,
    SILVER_CORPUS,
    SYNTHETIC_CORPUS,
    LabeledExample,
    load_labeled_examples,
    load_parses,
    load_unlabeled_examples,
)
from reordering import VariantLanguage
from silver import PARSE_CORRUPTION_PROBABILITY, corrupt_parse, generate_silver_examples
from synthetic import generate_synthetic_examples

from ingest.enrich.alignment.link_classifier import align_sentences
from ingest.enrich.data_model import Parse
from ingest.enrich.gloss_features import Gloss, analyze_gloss
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.pipeline import get_language_key
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.example import Example
from ingest.leipzig import analyse
from ingest.mlp import MlpClassifier
from ontology.grams import GramTable

SILVER_SAMPLE_SIZE = 60  # the unlabeled examples per language from which silver examples are generated
SYNTHETIC_LANGUAGE_SIZES = (5, 15, 40, 100)  # in examples
MAX_SYNTHETIC_TOKEN_COUNT = 36
VARIANT_SAMPLE_SIZE = 200
CONTEXT_SAMPLE_SIZE = 15  # the unlabeled examples added to the model-labelled ones of a language


@dataclass
class LanguageBatch:
    """Examples of one language that are enriched together. `examples` starts with those of `labeled_examples`."""

    language: str
    labeled_examples: list[LabeledExample]
    examples: list[Example]
    is_variant: bool = False


@dataclass
class AlignedBatch:
    """A batch after alignment. The `sentences` after the labeled ones contribute only to the language statistics."""

    language: str
    labeled_examples: list[LabeledExample]
    sentences: list[AlignedSentence]
    is_variant: bool = False

    def iter_labeled_sentences(self) -> Iterator[tuple[LabeledExample, AlignedSentence]]:
        """Yield each labeled example with its aligned sentence."""
        return zip(self.labeled_examples, self.sentences, strict=False)


def load_training_data(data_directory: Path, cache_path: Path | None) -> tuple[list[LanguageBatch], dict[str, Parse]]:
    """Return the batches of `data_directory` and the parses of their translations, which `cache_path` caches."""
    unlabeled_examples = load_unlabeled_examples(data_directory)
    labeled_examples = load_labeled_examples(data_directory, unlabeled_examples)
    parses = load_parses([*unlabeled_examples, *(labeled.example for labeled in labeled_examples)], cache_path)
    return build_batches(labeled_examples, unlabeled_examples, parses), parses


def build_batches(
    labeled_examples: Sequence[LabeledExample], unlabeled_examples: Sequence[Example], parses: Mapping[str, Parse]
) -> list[LanguageBatch]:
    """Return an unlabeled batch for each language, then a labeled batch for each language and corpus.

    A model-labelled batch also gets unlabeled examples of its language, as context like that in a grammar.
    """
    unlabeled_by_language = defaultdict(list)
    for example in unlabeled_examples:
        if len(example.words) == len(example.glosses) and any(example.glosses) and parses.get(example.translation):
            unlabeled_by_language[get_language_key(example)].append(example)
    labeled_groups = defaultdict(list)
    for labeled in labeled_examples:
        labeled_groups[get_language_key(labeled.example), labeled.corpus].append(labeled)

    batches = [
        LanguageBatch(str(language), [], _sample_examples(examples, SILVER_SAMPLE_SIZE, seed=1))
        for language, examples in unlabeled_by_language.items()
    ]
    for (language, corpus), group in labeled_groups.items():
        examples = [labeled.example for labeled in group]
        if corpus == MODEL_LABELED_CORPUS:
            candidates = [example for example in unlabeled_by_language[language] if example not in examples]
            examples += _sample_examples(candidates, CONTEXT_SAMPLE_SIZE, seed=0)
        batches.append(LanguageBatch(str(language), group, examples))
    return batches


def iter_synthetic_batches(parses: Mapping[str, Parse], seeds: Iterable[int]) -> Iterator[LanguageBatch]:
    """Yield a batch of an artificial language for each of `seeds`. Long translations in `parses` are preferred."""
    pairs = sorted(pair for pair in parses.items() if 0 < len(pair[1]) <= MAX_SYNTHETIC_TOKEN_COUNT)
    cumulative_weights = list(accumulate(len(english) for _, english in pairs))
    for seed in seeds:
        generator, name = random.Random(seed), f"{SYNTHETIC_CORPUS}-{seed}"
        sample = generator.choices(pairs, cum_weights=cumulative_weights, k=generator.choice(SYNTHETIC_LANGUAGE_SIZES))
        labeled_examples = generate_synthetic_examples(name, sample)
        yield LanguageBatch(name, labeled_examples, [labeled.example for labeled in labeled_examples])


def iter_variant_batches(batches: Iterable[LanguageBatch], count: int) -> Iterator[LanguageBatch]:
    """Yield `count` reordered samples of each of `batches` that has labeled relations."""
    for batch in batches:
        if batch.labeled_examples and batch.labeled_examples[0].relations:
            for seed in range(count):
                variant = VariantLanguage(f"{batch.language} {seed}")
                sample = _sample_examples(batch.labeled_examples, VARIANT_SAMPLE_SIZE, seed)
                labeled_examples = list(map(variant.convert_example, sample))
                examples = [labeled.example for labeled in labeled_examples]
                yield LanguageBatch(batch.language, labeled_examples, examples, is_variant=True)


def _sample_examples(examples: Sequence[Example], max_count: int, seed: int) -> list[Example]:
    return random.Random(seed).sample(examples, min(max_count, len(examples)))


def split_into_folds(batches: Sequence[LanguageBatch | AlignedBatch], fold_count: int) -> list[set[str]]:
    """Partition the languages of `batches` into `fold_count` sets with about equal numbers of labeled examples."""
    language_sizes: Counter[str] = Counter()
    for batch in batches:
        language_sizes[batch.language] += 1 + sum(labeled.corpus != SILVER_CORPUS for labeled in batch.labeled_examples)
    folds: list[set[str]] = [set() for _ in range(fold_count)]
    fold_sizes = [0] * fold_count
    for language, size in language_sizes.most_common():
        smallest_index = fold_sizes.index(min(fold_sizes))
        folds[smallest_index].add(language)
        fold_sizes[smallest_index] += size
    return folds


def analyze_glosses(example: Example, lexicon: GlossLexicon) -> list[Gloss]:
    """Return the gloss analysis of each word of `example`."""
    return [analyze_gloss(word, lexicon) for word in analyse(example, GramTable.load()).words]


def align_batch(
    batch: LanguageBatch, parses: Mapping[str, Parse], lexicon: GlossLexicon, link_model: MlpClassifier
) -> AlignedBatch:
    """Align the examples of `batch` that have a parse. An unlabeled batch gets silver labels."""
    pairs = [
        (analyze_glosses(example, lexicon), parses[example.translation])
        for example in batch.examples
        if parses[example.translation]
    ]
    if batch.language.startswith(SYNTHETIC_CORPUS):
        generator = random.Random(batch.language)
        pairs = [
            (
                glosses,
                corrupt_parse(english, generator) if generator.random() < PARSE_CORRUPTION_PROBABILITY else english,
            )
            for glosses, english in pairs
        ]
    sentences = align_sentences(pairs, lexicon, link_model)
    if batch.labeled_examples:
        labeled_examples = [labeled for labeled in batch.labeled_examples if parses[labeled.example.translation]]
        return AlignedBatch(batch.language, labeled_examples, sentences, batch.is_variant)
    aligned_examples = list(zip(batch.examples, sentences, strict=True))
    silver_pairs = list(generate_silver_examples(batch.language, aligned_examples, lexicon))
    silver_examples = [labeled for labeled, _ in silver_pairs]
    silver_sentences = [sentence for _, sentence in silver_pairs]
    context_sentences = [sentence for sentence in sentences if sentence.literalness != "literal"]
    return AlignedBatch(batch.language, silver_examples, silver_sentences + context_sentences)
