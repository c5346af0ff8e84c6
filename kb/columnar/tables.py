"""Writes the tables of triples. Each row repeats the value of a literal object, so that a filter needs no join."""

from collections import Counter, defaultdict
from typing import NamedTuple

import duckdb
from more_itertools import constrained_batches
from msgspec.structs import replace

from kb.columnar.catalog import SHARED_TABLE, Catalog, Predicate
from kb.columnar.terms import DECIMAL_TYPE, Kind

# DuckDB keeps statistics per table, so it orders joins best with one table per predicate. Each table takes time to
# write, which is not worthwhile for a small graph or a rare predicate.
MIN_TRIPLES_FOR_PARTITIONING = 500_000
MIN_TRIPLES_PER_TABLE = 100
# A table whose objects are classes or tags is sorted by object. Any other table is sorted by subject.
_MAX_OBJECTS_FOR_OBJECT_ORDER = 5_000
_MAX_CHANGES_PER_BATCH = 200_000

_COLUMNS_SQL = f"""predicate INTEGER, subject INTEGER, object INTEGER, kind TINYINT, text VARCHAR, tag VARCHAR,
    integer_value BIGINT, decimal_value {DECIMAL_TYPE}"""
_ROW_SQL = f"""predicate, subject, object, kind, CASE WHEN kind > {Kind.IRI} THEN text END, tag,
    CASE WHEN kind = {Kind.INTEGER} THEN CAST(text AS BIGINT) END,
    CASE WHEN kind IN ({Kind.INTEGER}, {Kind.DECIMAL}) THEN CAST(text AS {DECIMAL_TYPE}) END"""
_ENCODE_CHANGES_SQL = """
CREATE TEMP TABLE changes AS
SELECT predicates.id AS predicate, subjects.id AS subject, objects.id AS object, version
FROM read_parquet($paths) AS log
    JOIN term_ids AS subjects ON subjects.hash = log.subject
    JOIN term_ids AS objects ON objects.hash = log.object
    JOIN (FROM term_ids WHERE hash IN (SELECT DISTINCT predicate FROM read_parquet($paths))) AS predicates
        ON predicates.hash = log.predicate
ORDER BY predicates.id
"""


class _ChangedPredicate(NamedTuple):
    iri: str
    id: int
    change_count: int
    object_count: int


def create_table(connection: duckdb.DuckDBPyConnection, table: str) -> None:
    """Create the table of triples named `table` unless it exists."""
    connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({_COLUMNS_SQL})")


def apply_changes(connection: duckdb.DuckDBPyConnection, changes_paths: list[str], catalog: Catalog) -> Catalog:
    """Apply the changes of a log whose terms are in `term_ids` to the tables of `catalog`; return the new catalog."""
    connection.execute(_ENCODE_CHANGES_SQL, {"paths": changes_paths})
    connection.execute("DROP TABLE term_ids")
    rows = connection.execute(
        "SELECT text, id, change_count, object_count FROM terms JOIN (SELECT predicate AS id, "
        "count(*) AS change_count, approx_count_distinct(object) AS object_count FROM changes GROUP BY ALL) USING (id)"
    ).fetchall()
    changed_predicates = [_ChangedPredicate(*row) for row in rows]
    change_count = sum(changed.change_count for changed in changed_predicates)
    is_partitioned = catalog.triple_count + change_count >= MIN_TRIPLES_FOR_PARTITIONING
    predicates, predicates_by_table = dict(catalog.predicates), defaultdict(list)
    old_tables = {predicate.table for predicate in catalog.predicates.values()}
    for changed in changed_predicates:
        table = (
            f"triples_{changed.id}"
            if is_partitioned and changed.change_count >= MIN_TRIPLES_PER_TABLE
            else SHARED_TABLE
        )
        predicate = predicates.setdefault(changed.iri, Predicate(changed.id, table, 0, frozenset(), frozenset(), 1, 1))
        predicates_by_table[predicate.table].append(changed)
    # The terms other than IRIs are collected once, rather than by one scan of the dictionary for each table.
    is_used = "id IN (SELECT subject FROM changes UNION SELECT object FROM changes)" if catalog.predicates else "true"
    connection.execute(f"CREATE TEMP TABLE non_iris AS FROM terms WHERE kind <> {Kind.IRI} AND {is_used}")
    [(has_blank_nodes,)] = connection.execute(f"SELECT EXISTS (FROM non_iris WHERE kind = {Kind.BLANK})").fetchall()
    # Each statement has a fixed cost, so tables with few changes share the statements that do not name them.
    for batch in constrained_batches(
        predicates_by_table.items(),
        _MAX_CHANGES_PER_BATCH,
        get_len=lambda item: sum(changed.change_count for changed in item[1]),
        strict=False,
    ):
        connection.begin()  # one commit per batch, since uncommitted rows stay in memory
        _collect_additions(connection, [changed for _, table_predicates in batch for changed in table_predicates])
        additions = _describe_additions(connection, has_blank_nodes)
        for table, table_predicates in batch:
            removed_counts = _delete_rows(connection, table, table_predicates) if table in old_tables else Counter()
            if table not in old_tables:
                create_table(connection, table)
            if any(changed.id in additions for changed in table_predicates):
                _insert_rows(connection, table, table_predicates)
            for changed in table_predicates:
                predicates[changed.iri] = _merge_statistics(
                    predicates[changed.iri], removed_counts[changed.id], additions.get(changed.id)
                )
        connection.commit()
    changes_since_sort = catalog.changes_since_sort + change_count if catalog.predicates else 0
    return replace(catalog, predicates=predicates, changes_since_sort=changes_since_sort)


def _format_condition(predicates: list[_ChangedPredicate]) -> str:
    return f"predicate IN ({', '.join(str(predicate.id) for predicate in predicates)})"


def _collect_additions(connection: duckdb.DuckDBPyConnection, predicates: list[_ChangedPredicate]) -> None:
    """Fill the temporary table `additions` with the triples of `predicates` whose last change is an addition."""
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE additions AS
        WITH triples AS MATERIALIZED (
            SELECT predicate, subject, object FROM changes WHERE {_format_condition(predicates)}
            GROUP BY ALL HAVING max(version) % 2 = 1
        )
        SELECT triples.*, coalesce(kind, {Kind.IRI}) AS kind, text, coalesce(tag, '') AS tag
        FROM triples LEFT JOIN (FROM non_iris WHERE id IN (SELECT object FROM triples)) ON id = object""")


def _delete_rows(
    connection: duckdb.DuckDBPyConnection, table: str, predicates: list[_ChangedPredicate]
) -> Counter[int]:
    """Delete the changed triples of `predicates` from `table`; return their number by predicate id."""
    changes = f"FROM changes WHERE {_format_condition(predicates)}"
    row_ids = f"SELECT {table}.rowid FROM {table} SEMI JOIN ({changes}) USING (predicate, subject, object)"
    rows = connection.execute(f"DELETE FROM {table} WHERE rowid IN ({row_ids}) RETURNING predicate").fetchall()
    return Counter(predicate_id for (predicate_id,) in rows)


def _insert_rows(connection: duckdb.DuckDBPyConnection, table: str, predicates: list[_ChangedPredicate]) -> None:
    """Append the rows of `additions` that have one of `predicates` to `table`."""
    has_few_objects = all(predicate.object_count <= _MAX_OBJECTS_FOR_OBJECT_ORDER for predicate in predicates)
    connection.execute(f"""
        INSERT INTO {table} SELECT {_ROW_SQL} FROM additions WHERE {_format_condition(predicates)}
        ORDER BY predicate, {"object, subject" if has_few_objects else "subject, object"}""")


def _describe_additions(connection: duckdb.DuckDBPyConnection, has_blank_nodes: bool) -> dict[int, Predicate]:
    """Return the statistics of the rows in `additions`, by predicate id."""
    is_blank = f"subject IN (SELECT id FROM non_iris WHERE kind = {Kind.BLANK})" if has_blank_nodes else "false"
    rows = connection.execute(f"""
        SELECT predicate, triple_count, has_blank_subject, object_kinds, objects_per_subject, subjects_per_object
        FROM (
            SELECT predicate, sum(n) AS triple_count, sum(n * n) / sum(n) AS objects_per_subject,
                bool_or({is_blank}) AS has_blank_subject
            FROM (SELECT predicate, subject, count(*) AS n FROM additions GROUP BY ALL) GROUP BY predicate
        ) JOIN (
            SELECT predicate, list(DISTINCT kind) AS object_kinds, sum(n * n) / sum(n) AS subjects_per_object
            FROM (SELECT predicate, object, kind, count(*) AS n FROM additions GROUP BY ALL) GROUP BY predicate
        ) USING (predicate)""").fetchall()
    return {
        predicate_id: Predicate(
            predicate_id,
            "additions",
            triple_count,
            frozenset({Kind.IRI, Kind.BLANK} if has_blank_subject else {Kind.IRI}),
            frozenset(map(Kind, object_kinds)),
            *fan_outs,
        )
        for predicate_id, triple_count, has_blank_subject, object_kinds, *fan_outs in rows
    }


def _merge_statistics(predicate: Predicate, removed_count: int, added: Predicate | None) -> Predicate:
    predicate = replace(predicate, triple_count=predicate.triple_count - removed_count)
    if not added:
        return predicate
    return replace(
        predicate,
        triple_count=predicate.triple_count + added.triple_count,
        subject_kinds=predicate.subject_kinds | added.subject_kinds,
        object_kinds=predicate.object_kinds | added.object_kinds,
        objects_per_subject=max(predicate.objects_per_subject, added.objects_per_subject),
        subjects_per_object=max(predicate.subjects_per_object, added.subjects_per_object),
    )
