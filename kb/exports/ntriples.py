"""N-Triples."""

from collections.abc import Iterator

from kb.exports import StreamFormat
from kb.exports.triple_batches import SubgraphLoader, iter_graph_chunks
from kb.rdf.ntriples import serialize_ntriples
from kb.search import Matches


def _iter_chunks(matches: Matches) -> Iterator[bytes]:
    if not matches.conditions:
        yield from iter_graph_chunks(matches)
        return
    loader = SubgraphLoader(matches.graph)
    yield from loader.iter_example_chunks(matches.iris())
    yield serialize_ntriples(loader.load_context())


FORMAT = StreamFormat("N-Triples", "nt", "application/n-triples", _iter_chunks)
