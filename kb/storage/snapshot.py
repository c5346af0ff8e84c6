"""Read access to one generation, whose results stay the same while the knowledge base changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from more_itertools import chunked
from pyoxigraph import DefaultGraph

from kb.rdf.ntriples import serialize_ntriples
from kb.sparql.client import Row, SparqlClient, convert_solutions
from kb.sparql.engines import QueryEngine
from kb.sparql.evaluation import DEFAULT_DATASET, Dataset, Results
from kb.storage.generation import COLUMNAR_DIRECTORY, Generation, open_graph

_TRIPLES_PER_CHUNK = 10_000


class Snapshot(SparqlClient):
    """A SPARQL client for `generation`. `services` are the endpoints that SERVICE may name."""

    base: str

    def __init__(self, generation: Generation, services: tuple[str, ...] = ()) -> None:
        self.generation = generation
        self.store = open_graph(generation.path)
        self.base = generation.manifest.settings.base
        self.engine = QueryEngine(self.store, generation.path / COLUMNAR_DIRECTORY, self.base, services)
        self._services = services
        # The cache must not refer to this object, or the generation would stay on disk until a garbage collection.
        self._select_with_cache = lru_cache(maxsize=64)(partial(_select_rows, self.engine))

    def select_cached(self, query: str, /) -> Sequence[Row]:
        return self._select_with_cache(self.bind_query(query))

    def execute_query(self, sparql: str, dataset: Dataset = DEFAULT_DATASET) -> Results:
        return self.engine.execute_query(sparql, dataset)

    def preload_engines(self) -> None:
        self.engine.preload_duckdb()

    def iter_ntriples(self) -> Iterator[bytes]:
        """Yield the default graph as chunks of N-Triples. Reading the columnar copy is many times faster."""
        if database := self.engine.open_database():
            yield from database.iter_ntriples()
            return
        for quads in chunked(self.store.quads_for_pattern(None, None, None, DefaultGraph()), _TRIPLES_PER_CHUNK):
            yield serialize_ntriples(quads)

    def create_process_handle(self) -> SparqlClient:
        return _SnapshotHandle(self.generation.path, self.generation.identity, self.base, self._services)


def _select_rows(engine: QueryEngine, sparql: str) -> list[Row]:
    return convert_solutions(engine.execute_query(sparql))


@dataclass(frozen=True)
class _SnapshotHandle(SparqlClient):
    """A picklable snapshot, valid while the process that created it keeps the generation open."""

    path: Path
    identity: int
    base: str
    services: tuple[str, ...]

    def execute_query(self, sparql: str, dataset: Dataset = DEFAULT_DATASET) -> Results:
        return _open_cached_engine(self).execute_query(sparql, dataset)

    def preload_engines(self) -> None:
        _open_cached_engine(self).preload_duckdb()


@lru_cache(maxsize=1)
def _open_cached_engine(snapshot: _SnapshotHandle) -> QueryEngine:
    directory = snapshot.path / COLUMNAR_DIRECTORY
    return QueryEngine(open_graph(snapshot.path), directory, snapshot.base, snapshot.services)
