"""Turtle. pyoxigraph streams the examples, and rdflib pretty-prints a selection's works and languages."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Quad, RdfFormat, parse, serialize

from kb.exports import StreamFormat
from kb.exports.triple_batches import SubgraphLoader, iter_graph_chunks
from kb.rdf.ntriples import serialize_ntriples
from kb.search import Matches
from ontology.namespaces import PREFIXES


def _iter_chunks(matches: Matches) -> Iterator[bytes]:
    if not matches.conditions:
        yield from _convert_chunks(iter_graph_chunks(matches))
        return
    loader = SubgraphLoader(matches.graph)
    yield from _convert_chunks(loader.iter_example_chunks(matches.iris()))
    yield b"\n# The dataset, works, sources, languages and constructions of these examples\n\n" + _format_with_rdflib(
        loader.load_context()
    )


def _convert_chunks(ntriples_chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield each chunk as Turtle, with the prefix declarations only in the first."""
    declarations = b""
    for ntriples in ntriples_chunks:
        quads = parse(ntriples, RdfFormat.N_TRIPLES, lenient=True)
        chunk = serialize(quads, format=RdfFormat.TURTLE, prefixes=PREFIXES) or b""
        yield chunk.removeprefix(declarations)
        if not declarations:
            declarations = b"".join(line for line in chunk.splitlines(keepends=True) if line.startswith(b"@"))


def _format_with_rdflib(quads: list[Quad]) -> bytes:
    from rdflib import Graph

    graph = Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    graph.parse(data=serialize_ntriples(quads), format="nt")
    return graph.serialize(format="turtle", encoding="utf-8")


FORMAT = StreamFormat("Turtle", "ttl", "text/turtle", _iter_chunks)
