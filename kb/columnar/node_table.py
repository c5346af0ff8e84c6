"""Writes the table `nodes`, which has a row for each node and a column for each frequent single-valued property.

Several patterns about one word then need one scan and no join. The table repeats triples of the other tables. An empty
cell is 0, which is no term's id, because DuckDB scans a column without NULLs faster.
"""

from collections.abc import Iterator, Sequence

import duckdb
import numpy as np
from msgspec.structs import replace

from kb.columnar.catalog import NODE_TABLE, SHARED_TABLE, Catalog, NodeColumn
from kb.columnar.terms import Kind

MIN_SHARE_OF_TRIPLES = 0.002  # that a predicate needs for a column
# rdf:type has a column although a few resources have two classes.
_MAX_OBJECTS_PER_SUBJECT = 1.01
_MAX_INCOMPLETE_OBJECTS = 100
_IDS_PER_BATCH = 400_000
_IS_CHANGED_SQL = "IN (SELECT subject FROM changes UNION ALL SELECT object FROM changes WHERE predicate IN ({}))"


def update_node_table(connection: duckdb.DuckDBPyConnection, catalog: Catalog) -> Catalog:
    """Write the rows of the nodes in the temporary table `changes`, or all rows if `catalog` has no columns yet.

    Return `catalog` with the columns that are usable afterwards.
    """
    if columns := catalog.node_columns:
        inverse_ids = [catalog.predicates[column.predicate].id for column in columns if column.is_inverse]
        conditions = [_IS_CHANGED_SQL.format(", ".join(map(str, inverse_ids)) or "NULL")]
        connection.execute(f"DELETE FROM {NODE_TABLE} WHERE node {conditions[0]}")
    elif columns := tuple(_iter_candidate_columns(catalog)):
        names = _build_scans(catalog, columns)
        definitions = (f"{name} {'BIGINT' if name.endswith('_integer') else 'INTEGER'} DEFAULT 0" for name in names)
        connection.execute(f"CREATE OR REPLACE TABLE {NODE_TABLE} (node INTEGER, {', '.join(definitions)})")
        [(max_id,)] = connection.execute("SELECT max(id) FROM terms").fetchall()
        starts = range(1, max_id + 1, _IDS_PER_BATCH)
        conditions = [f"BETWEEN {start} AND {start + _IDS_PER_BATCH - 1}" for start in starts]
    else:
        return catalog
    for condition in conditions:
        omitted_values = _insert_rows(connection, _build_scans(catalog, columns), condition)
        columns = tuple(_iter_usable_columns(catalog, columns, omitted_values))
        if not columns:
            break
    return replace(catalog, node_columns=columns)


def _iter_candidate_columns(catalog: Catalog) -> Iterator[NodeColumn]:
    min_triple_count = MIN_SHARE_OF_TRIPLES * catalog.triple_count
    for iri, predicate in catalog.predicates.items():
        if predicate.table != SHARED_TABLE and predicate.triple_count >= min_triple_count:
            if predicate.objects_per_subject <= _MAX_OBJECTS_PER_SUBJECT:
                yield NodeColumn(iri, is_inverse=False, has_integers=predicate.object_kinds == {Kind.INTEGER})
            if predicate.subjects_per_object == 1 and predicate.object_kinds == {Kind.IRI}:
                yield NodeColumn(iri, is_inverse=True)


def _build_scans(catalog: Catalog, columns: Sequence[NodeColumn]) -> dict[str, str]:
    """Return a query for the pairs of node and value of each SQL column, by its name."""
    scans = {}
    for column in columns:
        name, table = catalog.get_column_name(column), catalog.predicates[column.predicate].table
        node, value = ("object", "subject") if column.is_inverse else ("subject", "object")
        scans[name] = f"SELECT {node} AS node, {value} AS value FROM {table}"
        if column.has_integers:
            scans[f"{name}_integer"] = f"SELECT subject AS node, coalesce(integer_value, 0) AS value FROM {table}"
    return scans


def _insert_rows(connection: duckdb.DuckDBPyConnection, scans: dict[str, str], condition: str) -> dict[str, set[int]]:
    """Append the rows of the nodes whose id satisfies `condition`; return each column's values that found no cell."""
    union = " UNION ALL ".join(f"SELECT {index} AS index, * FROM ({scan})" for index, scan in enumerate(scans.values()))
    cells = connection.execute(f"FROM ({union}) WHERE node {condition}").fetchnumpy()
    column_indices, values = np.asarray(cells["index"]), np.asarray(cells["value"])
    # NumPy pivots several times as fast as SQL.
    nodes, row_indices = np.unique(np.asarray(cells["node"]), return_inverse=True)
    matrix = np.zeros((len(scans), len(nodes)), np.int64)
    matrix[column_indices, row_indices] = values
    connection.register("new_rows", {"node": nodes, **dict(zip(scans, matrix, strict=True))})
    connection.execute(f"INSERT INTO {NODE_TABLE} BY NAME FROM new_rows")
    connection.unregister("new_rows")
    is_omitted = matrix[column_indices, row_indices] != values
    column_indices, values = column_indices[is_omitted], values[is_omitted]
    return {name: set(values[column_indices == index].tolist()) for index, name in enumerate(scans)}


def _iter_usable_columns(
    catalog: Catalog, columns: Sequence[NodeColumn], omitted_values: dict[str, set[int]]
) -> Iterator[NodeColumn]:
    """Yield those `columns` that lack no triple, or only triples with a few objects, because a node has two values."""
    for column in columns:
        incomplete_objects = column.incomplete_objects | omitted_values[catalog.get_column_name(column)]
        if len(incomplete_objects) <= (0 if column.is_inverse or column.has_integers else _MAX_INCOMPLETE_OBJECTS):
            yield replace(column, incomplete_objects=incomplete_objects)
