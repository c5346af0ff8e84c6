"""Updates a staging store to match a manifest, deriving only what differs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, product

from ingest.enrich.batches import collect_english_translations, iter_batch_indices
from ingest.enrich.english.parsing import compute_parser_id
from ingest.example import Example, Language
from kb.corrections.application import CorrectionIndex
from kb.inference.constructions import describe_constructions
from kb.inference.typology import describe_parameters
from kb.ingest_report import IngestReport
from kb.parallel.worker_pool import MIN_EXAMPLES_FOR_PARALLELISM, WorkerPool
from kb.pipeline.jobs import (
    BatchJob,
    ExampleWithIris,
    derive_examples,
    index_languages,
    serialize_examples,
)
from kb.pipeline.language_identification import LanguageIdentifier, classify_language_changes, describe_local_languages
from kb.pipeline.language_update import LanguageUpdate
from kb.pipeline.resources import load_resources
from kb.pipeline.speakers import strip_speaker
from kb.progress import create_progress_bar
from kb.rdf.example_record import StoredExample, decode_record
from kb.rdf.iris import build_example_iri, build_language_iri, build_source_iri, build_work_iri
from kb.rdf.ntriples import NTriplesBuffer
from kb.storage.directory import KnowledgeBaseDirectory
from kb.storage.manifest import Manifest, SourceEntry
from kb.storage.parse_cache import ParseCache
from kb.storage.source_archive import load_reference_values, load_source_examples
from kb.storage.staging_store import StagingStore
from kb.triples.provenance import build_utterances_iri, describe_source, describe_work
from kb.triples.reference_values import describe_reference_values


@dataclass
class IncrementalUpdate:
    """The operations by which a transaction changes the graph."""

    directory: KnowledgeBaseDirectory
    staging_store: StagingStore
    manifest: Manifest
    workers: WorkerPool
    report: IngestReport
    shows_progress: bool
    languages: LanguageUpdate

    @property
    def base(self) -> str:
        return self.manifest.settings.base

    @cached_property
    def _correction_index(self) -> CorrectionIndex:
        return CorrectionIndex(self.manifest.corrections)

    def describe_vocabulary(self) -> None:
        """Load the ontology and the descriptions of the constructions and parameters."""
        resources, graph = load_resources(self.manifest.settings), NTriplesBuffer()
        describe_constructions(resources.constructions, self.base, graph)
        describe_parameters(self.base, graph)
        self.staging_store.load(resources.ontology.to_ntriples() + graph.to_bytes())

    def retract_source(self, entry: SourceEntry) -> set[str]:
        """Delete all resources of the source `entry`; return the IRIs of other sources that shared some of them."""
        source = build_source_iri(self.base, entry.id)
        resources_of_source = self.staging_store.find_subjects("gg:inSource", source)
        overlapping_sources = {
            other
            for resource in resources_of_source
            for other in self.staging_store.find_objects(resource, "gg:inSource")
        }
        self.languages.unlinked.update(self.staging_store.find_objects(source, "gg:hasLanguage"))
        for resource in [*resources_of_source, source]:
            self.languages.remove_example(resource)
            self.staging_store.delete_resource(resource)
        return overlapping_sources - {source}

    def retract_source_labels(self, entry: SourceEntry) -> None:
        """Delete the labels that contain the name of the source `entry`, which has been renamed."""
        source = build_source_iri(self.base, entry.id)
        self.staging_store.delete_property(source, "rdfs:label")
        for resource in self.staging_store.find_subjects("gg:inSource", source):
            is_work = resource.startswith(f"{self.base}work/")
            if is_work and not self.staging_store.find_objects(resource, "dct:bibliographicCitation"):
                self.staging_store.delete_property(resource, "rdfs:label")

    def load_examples(self, iris: Iterable[str]) -> list[StoredExample]:
        """Return the records of those of the examples `iris` that are in the graph."""
        return list(map(decode_record, self.staging_store.load_records(iris)))

    def replace_examples(self, examples: Iterable[StoredExample]) -> None:
        """Rewrite the triples of `examples`, which are in the graph, and mark their languages for inference."""
        new_examples = {stored.iri: stored for stored in examples}
        old_examples = [stored for stored in self.load_examples(new_examples) if stored != new_examples[stored.iri]]
        if not old_examples:
            return
        graph = NTriplesBuffer()
        former_languages: set[tuple[str, str]] = set()  # pairs of a source and a language that it may have lost
        for old in old_examples:
            sources = self.staging_store.find_objects(old.iri, "gg:inSource")
            graph.add(old.iri, "gg:inSource", *sources)
            old_languages, new_languages = (
                index_languages([stored.enriched.example.language], self.base)
                for stored in (old, new_examples[old.iri])
            )
            self.languages.remove_example(old.iri)
            self.languages.affected |= new_languages
            former_languages.update(product(sources, old_languages.keys() - new_languages.keys()))
            for source in sources:
                graph.add(source, "gg:hasLanguage", *new_languages)
        nquads, records = serialize_examples([new_examples[old.iri] for old in old_examples], self.manifest.settings)
        self.languages.new_records.add_records(records)
        self.staging_store.load(
            self.staging_store.remove_outdated_quads((old.iri for old in old_examples), graph.to_bytes() + nquads)
        )
        for source, language in former_languages:
            if not self._mentions_language(source, language):
                self.staging_store.delete_link(source, "gg:hasLanguage", language)

    def assert_sources(self, entries: Sequence[SourceEntry]) -> None:
        """Add the content of `entries`, and run inference again for every affected language."""
        self.staging_store.load_stream(
            chain(
                # These come first, while no worker holds memory.
                (self._serialize_reference_values(entry) for entry in entries if entry.reference_values),
                self._derive_examples(entries),
                self.languages.derive_languages(self.workers, self.shows_progress),
            )
        )

    def delete_unused_resources(self) -> None:
        """Delete the families and link properties that nothing refers to. No single source owns them."""
        for family in self.languages.unlinked_families:
            if not self.staging_store.find_subjects("gg:family", family):
                self.staging_store.delete_resource(family)
        for link in self.staging_store.find_subjects("rdfs:subPropertyOf", "gg:alignedTo"):
            if not self.staging_store.has_predicate(link):
                self.staging_store.delete_resource(link)

    def _serialize_reference_values(self, entry: SourceEntry) -> bytes:
        values, graph = load_reference_values(self.directory, entry), NTriplesBuffer()
        get_iri = partial(build_language_iri, self.base)
        describe_reference_values(values, build_source_iri(self.base, entry.id), get_iri, self.base, graph)
        languages = sorted({value.language for value in values}, key=repr)
        self._link_languages(entry, {get_iri(language): language for language in languages})
        self.report.counts["reference values"] += len(values)
        return graph.to_bytes()

    def _link_languages(self, entry: SourceEntry, languages: dict[str, Language]) -> None:
        """Link the source `entry` to `languages`, given by IRI, and mark the new ones for description."""
        graph = NTriplesBuffer()
        graph.add(build_source_iri(self.base, entry.id), "gg:hasLanguage", *languages)
        self.staging_store.load(graph.to_bytes())
        new_languages = {iri: language for iri, language in languages.items() if not self._is_known_language(iri)}
        self.languages.affected |= new_languages
        if entry.name in self.report.added or entry.name in self.report.replaced:
            self.report.notes += describe_local_languages(new_languages.values())

    def _derive_examples(self, entries: Sequence[SourceEntry]) -> Iterator[bytes]:
        parses = ParseCache(self.directory.parse_cache, compute_parser_id(self.manifest.settings.parser))
        total = sum(entry.examples for entry in entries)
        identifier = LanguageIdentifier(self.directory, self.manifest, entries)
        jobs = (job for entry in entries for job in self._iter_batch_jobs(entry, identifier, parses))
        with create_progress_bar("enriching", "examples", total, self.shows_progress) as bar:
            for result in self.workers.map_jobs(derive_examples, jobs, is_small=total < MIN_EXAMPLES_FOR_PARALLELISM):
                parses.put_parses(result.new_parses)
                self.languages.new_records.add_records(result.records)
                self.report.counts += result.counts
                bar.update(result.example_count)
                yield result.nquads
        self.workers.stop_workers()  # inference needs the memory that their parsers occupy

    def _iter_batch_jobs(
        self, entry: SourceEntry, identifier: LanguageIdentifier, parses: ParseCache
    ) -> Iterator[BatchJob]:
        items, new_iris = self._assert_source(entry, identifier)
        # A batch includes the examples that are in the graph, so that its result does not depend on other sources.
        for indices in iter_batch_indices([item.example for item in items]):
            batch = [items[index] for index in indices]
            if batch_iris := new_iris.intersection(item.iri for item in batch):
                cached_parses = parses.get_parses(collect_english_translations(item.example for item in batch))
                yield BatchJob(self.manifest.settings, batch, cached_parses, batch_iris)

    def _assert_source(
        self, entry: SourceEntry, identifier: LanguageIdentifier
    ) -> tuple[list[ExampleWithIris], set[str]]:
        """Load the description of the source `entry` and its works; return its examples, and the IRIs of new ones."""
        content = load_source_examples(self.directory, entry)
        source = build_source_iri(self.base, entry.id)
        graph = NTriplesBuffer()
        items = list(self._assign_iris(content.example_ids, identifier.identify_languages(content, entry), entry))
        describe_source(source, entry, len(items), graph)
        for iri, work in {item.work: item.example.work for item in items}.items():
            describe_work(iri, work, entry, graph)
            graph.add(iri, "gg:inSource", source)
        for item in items:
            graph.add(item.iri, "gg:inSource", source)
            graph.add(build_utterances_iri(item.work), "ligt:utterance", item.iri)
        self._link_languages(entry, index_languages((item.language for item in items), self.base))
        new_items = [item for item in items if not self.staging_store.find_objects(item.iri, "gg:inSource")]
        # Inference reads only examples, so a described language without new ones stays as it is.
        for iri, language in index_languages((item.language for item in new_items), self.base).items():
            self.languages.affected.setdefault(iri, language)
        self.staging_store.load(graph.to_bytes())
        self.report.counts["read"] += len(content.examples)
        self.report.counts["withheld for lack of a citation"] += len(content.examples) - len(items)
        self.report.counts["in the graph already"] += len(items) - len(new_items)
        self.report.counts["in no known language"] += sum(not item.language for item in new_items)
        self.report.counts.update(classify_language_changes(item.example for item in new_items))
        return items, {item.iri for item in new_items}

    def _mentions_language(self, source: str, language: str) -> bool:
        """Return whether `source` has a reference value for `language`, or an example that counts for it."""
        values = self.staging_store.find_subjects("gg:ofLanguage", language)
        return any(value.startswith(f"{source}/") for value in values) or any(
            source in self.staging_store.find_objects(example, "gg:inSource")
            for example in self.languages.iter_examples(language)
        )

    def _is_known_language(self, iri: str) -> bool:
        return iri in self.languages.affected or bool(self.staging_store.find_objects(iri, "rdf:type"))

    def _assign_iris(
        self, example_ids: list[str], examples: list[Example], entry: SourceEntry
    ) -> Iterator[ExampleWithIris]:
        """Yield those of the `examples` of `entry` that the settings allow in the graph."""
        settings = self.manifest.settings
        work_iris: dict[tuple[str | None, str | None], str] = {}
        for example_id, example in zip(example_ids, examples, strict=True):
            if settings.withhold_uncited and not example.work.citation:
                continue
            if not settings.show_speakers:
                example = strip_speaker(example)
            work_key = (example.work.citation, example.work.title)
            if work_key not in work_iris:
                work_iris[work_key] = build_work_iri(self.base, example.work, entry.id)
            corrections = self._correction_index.find_corrections(example_id, work_iris[work_key])
            yield ExampleWithIris(build_example_iri(self.base, example_id), work_iris[work_key], example, corrections)
