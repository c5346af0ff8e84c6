"""The triples of an export, in batches: the whole graph, or some examples and what they refer to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from more_itertools import chunked
from pyoxigraph import DefaultGraph, NamedNode, Quad

from kb.rdf.iris import build_example_iri
from kb.rdf.ntriples import serialize_ntriples
from kb.search import Matches
from kb.sparql.client import SparqlClient
from kb.storage.snapshot import Snapshot
from kb.triples.provenance import build_utterances_iri
from ontology.namespaces import expand_curie

_TRIPLE_BATCH_SIZE = 10_000
_EXAMPLE_BATCH_SIZE = 1_000
_MIN_SCANNED_SUBJECTS = 5_000  # fewer are looked up in the store faster than the columnar copy is scanned
_SUBJECT_BATCH_SIZE = 500
_DEFAULT = DefaultGraph()
_OTHER_SUBJECTS_QUERY = """
SELECT ?subject {
  { SELECT DISTINCT ?subject { ?subject ?property ?object } }
  FILTER (!STRSTARTS(STR(?subject), $examples))
}"""
_UPLOAD_MARKER = NamedNode(expand_curie("gg:published"))
_HAS_SOURCE, _HAS_UTTERANCE, _HAS_UTTERANCES, _HAS_LANGUAGE = (
    NamedNode(expand_curie(name)) for name in ("dct:source", "ligt:utterance", "ligt:hasUtterances", "gg:hasLanguage")
)
_SOURCE_PATTERN = re.compile(rb"(?m)^(\S+) %b <(\S+)> \.$" % re.escape(str(_HAS_SOURCE)).encode())


def iter_graph_chunks(matches: Matches) -> Iterator[bytes]:
    """Yield the whole default graph as chunks of N-Triples."""
    graph = matches.graph
    if isinstance(graph, Snapshot):
        yield from graph.iter_ntriples()
        return
    # Paging through all triples takes quadratic time on an external store.
    others = graph.iter_solutions(
        graph.bind_query(_OTHER_SUBJECTS_QUERY, examples=f'"{build_example_iri(graph.base, "")}"')
    )
    for quads in chunked(_iter_statements(graph, (subject for (subject,) in others)), _TRIPLE_BATCH_SIZE):
        yield serialize_ntriples(quads)
    yield from map(SubgraphLoader(graph).load_descriptions, chunked(matches.iris(), _EXAMPLE_BATCH_SIZE))


class SubgraphLoader:
    """Loads the descriptions of examples, and records which other resources they refer to."""

    def __init__(self, graph: SparqlClient) -> None:
        self._graph = graph
        self._examples = build_example_iri(graph.base, "")
        self._mentioned = {NamedNode(graph.base)}
        local_iri = rb'<(%b[^>"\s]*)>' % re.escape(graph.base).encode()
        # A predicate follows the first term of a line and an object ends it, so text in a literal matches neither.
        self._mention_patterns = re.compile(rb"(?m)^\S+ " + local_iri), re.compile(rb"(?m) %b \.$" % local_iri)

    def iter_example_chunks(self, iris: Iterable[str]) -> Iterator[bytes]:
        """Yield the examples `iris` as chunks of N-Triples, with the triples that attach them to their works."""
        for batch in chunked(iris, _EXAMPLE_BATCH_SIZE):
            ntriples = self.load_descriptions(batch)
            yield ntriples + b"".join(
                f"<{build_utterances_iri(work.decode())}> {_HAS_UTTERANCE} {example.decode()} .\n".encode()
                for example, work in _SOURCE_PATTERN.findall(ntriples)
            )

    def load_descriptions(self, iris: Sequence[str]) -> bytes:
        """Return the examples `iris` and their parts as sorted N-Triples, which are far cheaper than `Quad` objects."""
        subjects, seen, lines = list(iris), set(iris), []
        while subjects:
            frontier = _serialize_statements(self._graph, subjects)
            lines += frontier.splitlines(keepends=True)
            new_iris = {iri.decode() for pattern in self._mention_patterns for iri in pattern.findall(frontier)} - seen
            seen |= new_iris
            subjects = [iri for iri in new_iris if iri.startswith(self._examples)]
            self._mentioned.update(map(NamedNode, new_iris.difference(subjects)))
        return b"".join(sorted(lines))

    def load_context(self) -> list[Quad]:
        """Return the works, sources, languages, families and constructions referred to, without inferred data."""
        quads: list[Quad] = []
        subjects, seen = self._mentioned, set(self._mentioned)
        while subjects:
            quads += (
                frontier := list(filter(self._is_context, _iter_statements(self._graph, sorted(subjects, key=str))))
            )
            subjects = (
                self._filter_local_nodes(quad.object for quad in frontier if quad.predicate != _HAS_UTTERANCES) - seen
            )
            seen |= subjects
        return quads

    def _filter_local_nodes(self, terms: Iterable[object]) -> set[NamedNode]:
        base = self._graph.base
        return {term for term in terms if isinstance(term, NamedNode) and term.value.startswith(base)}

    def _is_context(self, quad: Quad) -> bool:
        if not isinstance(quad.object, NamedNode) or quad.predicate == _HAS_UTTERANCES:
            return True
        is_part_or_example = quad.object.value.startswith((f"{str(quad.subject)[1:-1]}/", self._examples))
        return not is_part_or_example and quad.predicate != _HAS_LANGUAGE


def _serialize_statements(graph: SparqlClient, iris: Sequence[str]) -> bytes:
    """Return the triples whose subject is one of `iris` as N-Triples."""
    if isinstance(graph, Snapshot) and len(iris) >= _MIN_SCANNED_SUBJECTS and (copy := graph.engine.open_database()):
        return copy.serialize_statements(iris)
    return serialize_ntriples(_iter_statements(graph, map(NamedNode, iris)))


def _iter_statements(graph: SparqlClient, subjects: Iterable[NamedNode]) -> Iterator[Quad]:
    if isinstance(graph, Snapshot):
        return chain.from_iterable(graph.store.quads_for_pattern(subject, None, None, _DEFAULT) for subject in subjects)
    queries = (graph.bind_query("pages/statements", subjects=batch) for batch in chunked(subjects, _SUBJECT_BATCH_SIZE))
    quads = (Quad(*row) for query in queries for row in graph.iter_solutions(query))
    return (quad for quad in quads if quad.predicate != _UPLOAD_MARKER)
