"""Read access to a columnar copy."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import duckdb
from more_itertools import constrained_batches

from kb.columnar.catalog import DATABASE_FILENAME, Catalog
from kb.columnar.terms import Kind, Term, build_ntriples_sql, compute_section

_MAX_CACHED_TERMS = 100_000
_EXPORT_BATCH_SIZE = 400_000  # triples
_IDS_PER_BLOCK = 256
_FETCH_SIZE = 20_000
_NO_EXTENSIONS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_SERIALIZE_TERMS_SQL = f"""SELECT id, {build_ntriples_sql("kind", "text", "tag")} FROM graph.terms
    WHERE id IN (SELECT unnest(CAST(? AS INTEGER[])))"""
_SELECT_SUBJECTS_SQL = f"""CREATE TEMP TABLE selected_subjects AS SELECT id FROM graph.terms
    WHERE kind = {Kind.IRI} AND text IN (SELECT unnest(string_split(?, ' ')))"""


def connect_database(directory: Path, *, is_read_only: bool, **settings: str | int | bool) -> duckdb.DuckDBPyConnection:
    """Return a connection to a new DuckDB instance, with the database in `directory` attached as `graph`.

    `duckdb.connect(path)` would share one instance per path, even after the file at that path has been replaced.
    """
    connection = duckdb.connect(config={**_NO_EXTENSIONS, "python_enable_replacements": False, **settings})
    path = str(directory / DATABASE_FILENAME).replace("'", "''")
    options = "READ_ONLY" if is_read_only else "STORAGE_VERSION 'v2.0.0'"
    connection.execute(f"ATTACH '{path}' AS graph ({options}); USE graph; SET enable_progress_bar = false")
    return connection


class ColumnarDatabase:
    """The copy in `directory`, with no access to other files or the network. It can be shared between threads."""

    def __init__(self, directory: Path, catalog: Catalog, memory_bytes: int | None = None) -> None:
        self.catalog = catalog
        settings = {"memory_limit": f"{memory_bytes}B"} if memory_bytes else {}
        self.connection = connect_database(directory, is_read_only=True, temp_directory="", **settings)
        self.connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        self._ids: dict[Term, int | None] = {}
        self._serialized_terms: dict[int | None, str] = {None: ""}

    def open_cursor(self) -> duckdb.DuckDBPyConnection:
        """Return a connection for use by one thread. The tables are in the catalog `graph`."""
        return self.connection.cursor()

    def find_ids(self, terms: Iterable[Term]) -> dict[Term, int | None]:
        """Return the id of each of `terms`, or None for a term that is not in the dictionary."""
        if len(self._ids) > _MAX_CACHED_TERMS:
            self._ids = {}
        cached_ids, terms = self._ids, set(terms)
        if missing_terms := terms - cached_ids.keys():
            cached_ids.update(dict.fromkeys(missing_terms) | self._query_ids(list(missing_terms)))
        return {term: cached_ids[term] for term in terms}

    def _query_ids(self, terms: Sequence[Term]) -> dict[Term, int]:
        texts_by_section: dict[int, list[str]] = {}
        for term in terms:
            texts_by_section.setdefault(compute_section(term), []).append(term.text)
        rows = []
        with self.open_cursor() as cursor:
            for section, texts in texts_by_section.items():
                placeholders = ", ".join("?" * len(texts))
                condition = f"section = {section} AND text IN ({placeholders})"
                rows += cursor.execute(
                    f"SELECT id, kind, text, tag FROM graph.terms WHERE {condition}", texts
                ).fetchall()
        return {Term(Kind(kind), text, tag): term_id for term_id, kind, text, tag in rows}

    def serialize_terms(self, ids: Sequence[int | None]) -> list[str]:
        """Return the terms `ids` in N-Triples syntax, and an empty string for None."""
        if len(self._serialized_terms) > _MAX_CACHED_TERMS:
            self._serialized_terms = {None: ""}
        cached_terms = self._serialized_terms
        if missing_ids := set(ids).difference(cached_terms):
            with self.open_cursor() as cursor:
                # DuckDB converts one string much faster than a list of Python objects.
                cached_terms.update(cursor.execute(_SERIALIZE_TERMS_SQL, [str(list(missing_ids))]).fetchall())
        return list(map(cached_terms.__getitem__, ids))

    def iter_ntriples(self) -> Iterator[bytes]:
        """Yield the whole graph as chunks of N-Triples, sorted by the ids of subject, predicate and object."""
        with self.open_cursor() as cursor:
            subjects = " UNION ALL ".join(f"SELECT subject FROM graph.{table}" for table in self.catalog.list_tables())
            blocks = cursor.execute(
                f"SELECT subject // {_IDS_PER_BLOCK}, count(*) FROM ({subjects}) GROUP BY ALL ORDER BY ALL"
            ).fetchall()
            for batch in constrained_batches(blocks, _EXPORT_BATCH_SIZE, get_len=itemgetter(1), strict=False):
                first_id, end_id = batch[0][0] * _IDS_PER_BLOCK, (batch[-1][0] + 1) * _IDS_PER_BLOCK
                cursor.execute(self._build_export_sql(f"BETWEEN {first_id} AND {end_id - 1}"))
                while rows := cursor.fetchmany(_FETCH_SIZE):
                    yield b"".join([line for (line,) in rows])

    def serialize_statements(self, subject_iris: Iterable[str]) -> bytes:
        """Return the triples whose subject is one of `subject_iris` as N-Triples. This scans every table."""
        with self.open_cursor() as cursor:
            cursor.execute(_SELECT_SUBJECTS_SQL, [" ".join(subject_iris)])
            rows = cursor.execute(self._build_export_sql("IN (FROM selected_subjects)")).fetchall()
        return b"".join([line for (line,) in rows])

    def _build_export_sql(self, id_condition: str) -> str:
        triples = " UNION ALL ".join(
            f"FROM graph.{table} WHERE subject {id_condition}" for table in self.catalog.list_tables()
        )
        predicate_ids = ", ".join(str(predicate.id) for predicate in self.catalog.predicates.values())
        nodes = f"SELECT id, {build_ntriples_sql('kind', 'text', 'tag')} AS term FROM graph.terms"
        literal = build_ntriples_sql("triples.kind", "triples.text", "triples.tag")
        return f"""
            WITH triples AS MATERIALIZED (SELECT predicate, subject, object, kind, text, tag FROM ({triples}))
            SELECT encode(concat_ws(' ', subjects.term, predicates.term, coalesce(objects.term, {literal}), E'.\\n'))
            FROM triples
                JOIN ({nodes} WHERE id {id_condition}) AS subjects ON subjects.id = subject
                JOIN ({nodes} WHERE id IN ({predicate_ids})) AS predicates ON predicates.id = predicate
                LEFT JOIN ({nodes} WHERE id IN (SELECT object FROM triples WHERE kind <= {Kind.IRI})) AS objects
                    ON objects.id = object
            ORDER BY subject, predicate, object"""
