"""Aligns, tags and parses examples, given the parses of their translations."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from ingest.enrich.alignment.link_classifier import align_sentences
from ingest.enrich.data_model import EnrichedExample, Link, Parse
from ingest.enrich.gloss_features import analyze_gloss
from ingest.enrich.model_bundle import ModelBundle, load_bundled_models
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.english_constituency import build_english_phrases
from ingest.enrich.projection.language_statistics import LanguageStatistics
from ingest.enrich.projection.phrase_projection import project_phrases
from ingest.enrich.projection.tree_builder import build_dependency_trees
from ingest.example import Example, Node
from ingest.leipzig import analyse
from ontology.grams import GramTable

# A longer example is a whole text, of which the English parser reads only the beginning.
MAX_EXAMPLE_WORDS = 1000
# Large enough to amortize a call to a model, and small enough for the features to fit in the CPU cache.
_CHUNK_WORD_COUNT = 400


def enrich_examples(
    examples: Sequence[Example],
    parses: Mapping[str, Parse],
    grams: GramTable,
    models: ModelBundle | None = None,
    *,
    given_links: Mapping[int, Sequence[Link]] | None = None,
) -> list[EnrichedExample]:
    """Enrich `examples`, using the `parses` of their translations; return the results in input order.

    Pass a language's examples in one call: projection uses their statistics. `models` defaults to the bundled ones.
    `given_links`, keyed by the index into `examples`, replace the predicted links of those examples.
    """
    results = [_analyze_example(example, parses.get(example.translation or "", ()), grams) for example in examples]
    indices = [index for index, result in enumerate(results) if _is_projectable(result)]
    if indices:
        projectable = [results[index] for index in indices]
        links = [(given_links or {}).get(index) for index in indices]
        projected = _project_examples(projectable, links, models or load_bundled_models())
        for index, result in zip(indices, projected, strict=True):
            results[index] = result
    return results


def get_language_key(example: Example) -> Hashable:
    """Return a key that groups `example` by language, or by work if its language is unknown."""
    language = example.language
    return (language and (language.glottocode or language.iso or language.name)) or (example.work.label,)


def _is_projectable(enriched: EnrichedExample) -> bool:
    is_glossed = enriched.analysis.level in ("word-aligned", "morph-aligned")
    return is_glossed and bool(enriched.english) and len(enriched.example.words) <= MAX_EXAMPLE_WORDS


def _analyze_example(example: Example, english: Parse, grams: GramTable) -> EnrichedExample:
    """Return `example` with the enrichment that needs no projection."""
    phrases = build_english_phrases(english)
    return EnrichedExample(example, analyse(example, grams), english, tree=example.given_tree, english_phrases=phrases)


def _project_examples(
    examples: Sequence[EnrichedExample], given_links: Sequence[Sequence[Link] | None], models: ModelBundle
) -> list[EnrichedExample]:
    """Return `examples` with their links and trees. Links are predicted where `given_links` has None."""
    get_gloss = cache(partial(analyze_gloss, lexicon=models.lexicon))
    sentences: list[AlignedSentence] = []
    for chunk in _iter_chunk_slices(examples):
        pairs = [(list(map(get_gloss, enriched.analysis.words)), enriched.english) for enriched in examples[chunk]]
        for sentence, links in zip(
            align_sentences(pairs, models.lexicon, models.links), given_links[chunk], strict=True
        ):
            sentences.append(sentence if links is None else AlignedSentence(sentence.glosses, sentence.english, links))
    statistics = _compute_statistics(examples, sentences)
    trees = build_dependency_trees(sentences, statistics, models.lexicon, models.parser)
    return list(map(_add_links_and_trees, examples, sentences, trees))


def _compute_statistics(
    examples: Sequence[EnrichedExample], sentences: Sequence[AlignedSentence]
) -> list[LanguageStatistics]:
    """Return the statistics of the language of each of `examples`, counted from their `sentences`."""
    keys = [get_language_key(enriched.example) for enriched in examples]
    sentences_by_language: dict[Hashable, list[AlignedSentence]] = {key: [] for key in keys}
    for key, enriched, sentence in zip(keys, examples, sentences, strict=True):
        if not enriched.example.judgement:  # a judgement mark shows what the language does not allow
            sentences_by_language[key].append(sentence)
    statistics_by_language = {key: LanguageStatistics(group) for key, group in sentences_by_language.items()}
    return [statistics_by_language[key] for key in keys]


def _iter_chunk_slices(examples: Sequence[EnrichedExample]) -> Iterator[slice]:
    """Yield consecutive slices of `examples` with about `_CHUNK_WORD_COUNT` words each."""
    start = word_count = 0
    for end, enriched in enumerate(examples, 1):
        word_count += len(enriched.example.words)
        if word_count >= _CHUNK_WORD_COUNT or end == len(examples):
            yield slice(start, end)
            start, word_count = end, 0


def _add_links_and_trees(
    enriched: EnrichedExample, sentence: AlignedSentence, projected_tree: tuple[Node, ...]
) -> EnrichedExample:
    """Return `enriched` with the links of `sentence` and both trees. A tree from the source takes precedence."""
    tree = enriched.tree or projected_tree
    phrases = enriched.english_phrases and project_phrases(enriched.english_phrases, sentence.links, tree)
    return replace(enriched, links=tuple(sentence.links), tree=tree, phrases=phrases)
