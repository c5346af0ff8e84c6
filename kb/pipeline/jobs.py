"""The job that enriches a batch of examples, and produces their N-Quads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ingest.enrich.batches import enrich_batch
from ingest.enrich.data_model import EnrichedExample, Parse
from ingest.example import Example, Language
from kb.corrections.application import correct_examples, correct_language
from kb.inference.constructions import classify_examples
from kb.inference.morphology import describe_morphology
from kb.ingest_report import get_completed_stages
from kb.pipeline.resources import PipelineResources, load_resources
from kb.rdf.example_record import StoredExample, serialize_record
from kb.rdf.iris import build_language_iri
from kb.rdf.ntriples import NTriplesBuffer
from kb.storage.correction_record import Correction
from kb.storage.manifest import Settings
from kb.triples.corrections import link_corrections
from kb.triples.index import index_example
from kb.triples.languages import describe_language_decision, get_language_tag, get_parent_language
from kb.triples.structure import describe_link_properties, describe_structure
from kb.triples.utterance import describe_utterance

_CLASSIFICATION_BATCH_SIZE = 250  # an example takes about 300 kB in the in-memory store that classifies it


@dataclass(frozen=True)
class ExampleWithIris:
    """An example with its IRI and the IRI of its work, and the corrections that target either."""

    iri: str
    work: str
    example: Example
    corrections: tuple[Correction, ...] = ()

    @property
    def language(self) -> Language | None:
        """The language that the example has in the graph."""
        return correct_language(self.example, self.corrections).language


@dataclass(frozen=True)
class BatchJob:
    settings: Settings
    examples: list[ExampleWithIris]
    parses: dict[str, Parse]
    new_iris: set[str]  # the other examples are in the graph, and count only for the language statistics


@dataclass(frozen=True)
class BatchResult:
    nquads: bytes
    new_parses: dict[str, Parse]
    records: dict[str, list[str]]  # by the language's IRI
    example_count: int
    counts: Counter[str]


def derive_examples(job: BatchJob) -> BatchResult:
    """Enrich, describe and classify the new examples of `job`."""
    resources, base = load_resources(job.settings), job.settings.base
    examples = [item.example for item in job.examples]
    batch, new_parses = enrich_batch(examples, resources.grams, job.settings.parser, job.parses)
    pairs = [(item, enriched) for item, enriched in zip(job.examples, batch, strict=True) if item.iri in job.new_iris]
    stored_examples = [_create_stored_example(item, enriched, base) for item, enriched in pairs]
    stored_examples = correct_examples(stored_examples, [item.corrections for item, _ in pairs], resources.grams, base)
    nquads, records = serialize_examples(stored_examples, job.settings)
    counts = Counter(stage for _, enriched in pairs for stage in get_completed_stages(enriched))
    return BatchResult(nquads, new_parses, records, len(batch), counts)


def serialize_examples(examples: Sequence[StoredExample], settings: Settings) -> tuple[bytes, dict[str, list[str]]]:
    """Return the N-Quads of `examples`, and their records by the IRI of each language for which they count."""
    resources, base = load_resources(settings), settings.base
    chunks = [
        _describe_and_classify(examples[start : start + _CLASSIFICATION_BATCH_SIZE], resources, base)
        for start in range(0, len(examples), _CLASSIFICATION_BATCH_SIZE)
    ]
    records = defaultdict(list)
    for stored in examples:
        record = stored.to_record()
        chunks.append(serialize_record(stored.iri, record, base))
        for language in index_languages([stored.enriched.example.language], base):
            records[language].append(record)
    return b"".join(chunks), records


def index_languages(languages: Iterable[Language | None], base: str) -> dict[str, Language]:
    """Return, by IRI, the languages for which examples in `languages` count: these, and the parents of dialects."""
    distinct_languages = set(languages)
    distinct_languages.update([get_parent_language(language) for language in distinct_languages])
    return {
        build_language_iri(base, language): language for language in sorted(filter(None, distinct_languages), key=repr)
    }


def _create_stored_example(item: ExampleWithIris, enriched: EnrichedExample, base: str) -> StoredExample:
    language = item.example.language
    return StoredExample(
        item.iri,
        item.work,
        build_language_iri(base, language) if language else None,
        _prune_abbreviations(enriched),
    )


def _describe_and_classify(examples: Sequence[StoredExample], resources: PipelineResources, base: str) -> bytes:
    graph = NTriplesBuffer()
    for stored in examples:
        describe_utterance(stored, get_language_tag(stored.enriched.example.language), graph)
        describe_language_decision(stored, graph)
        link_corrections(stored, base, graph)
        index_example(stored, resources.ontology, graph)
        describe_structure(stored, base, resources.ontology, graph)
    describe_link_properties((link for stored in examples for link in stored.enriched.links), base, graph)
    classify_examples(graph, resources.ontology.to_ntriples(), resources.constructions, base)
    for stored in examples:  # after classification, which would load these triples too
        describe_morphology(stored, resources.ontology, graph)
    return graph.to_bytes()


def _prune_abbreviations(enriched: EnrichedExample) -> EnrichedExample:
    """Return `enriched` with its work's abbreviations reduced to those that occur in its glosses."""
    example = enriched.example
    gloss_text = " ".join(filter(None, example.glosses)).casefold()
    abbreviations = {
        gram: meaning for gram, meaning in example.work.abbreviations.items() if gram.casefold() in gloss_text
    }
    return replace(enriched, example=replace(example, work=replace(example.work, abbreviations=abbreviations)))
