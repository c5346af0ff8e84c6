"""Compiles a whole query to one SQL statement, and runs it."""

import io
import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
from pyoxigraph import QueryBoolean, QueryResultsFormat, QuerySolutions, Store, parse_query_results

from kb.columnar.database import ColumnarDatabase
from kb.columnar.errors import convert_duckdb_errors
from kb.sparql.constants import SplitQuery, resolve_constants
from kb.sparql.deadline import check_deadline, get_remaining_seconds
from kb.sparql.sql.algebra import Variable
from kb.sparql.sql.compiler import compile_select
from kb.sparql.sql.context import Context
from kb.sparql.sql.delegation import register_function
from kb.sparql.sql.errors import UnsupportedQueryError
from kb.sparql.sql.parsing import parse_tokens
from kb.sparql.sql.relations import decode_variables, wrap_relation

_FETCH_SIZE = 50_000
_EMPTY_CELL = "''"


@dataclass(frozen=True)
class Statement:
    """SQL whose rows are the lines of the results in the SPARQL TSV format, after `header`.

    The columns at `id_indices` hold the ids of terms. Most of a result's terms are in the database's cache, and reading
    the others afterwards is faster than planning a join with the dictionary.
    """

    database: ColumnarDatabase
    sql: str
    parameters: Mapping[str, str]
    header: str
    id_indices: Sequence[int]

    def execute(self) -> QuerySolutions | QueryBoolean:
        """Run the statement, until the deadline of the current context at most.

        Raise UnsupportedQueryError if DuckDB fails, as on an overflow. The rows are sorted, so it cannot fail later.
        """
        cursor = self.database.open_cursor()
        timer = threading.Timer(get_remaining_seconds(), cursor.interrupt)
        if math.isfinite(timer.interval):
            timer.start()
        try:
            with convert_duckdb_errors():
                cursor.execute(self.sql, dict(self.parameters))
        except (duckdb.Error, OSError) as error:
            check_deadline()
            raise UnsupportedQueryError(f"DuckDB failed: {error}") from None
        finally:
            timer.cancel()
        return parse_query_results(_ResultReader(self, cursor), QueryResultsFormat.TSV)


class _ResultReader(io.BytesIO):
    """A binary file with the lines that `cursor` returns. It holds one batch of them at a time."""

    def __init__(self, statement: Statement, cursor: duckdb.DuckDBPyConnection) -> None:
        self._statement = statement
        self._cursor = cursor
        self._batch = io.BytesIO(statement.header.encode())

    def read(self, size: int | None = -1) -> bytes:
        if not (data := self._batch.read(size)):
            self._batch = io.BytesIO(self._fetch_lines().encode())
            data = self._batch.read(size)
        return data

    def _fetch_lines(self) -> str:
        if not (rows := self._cursor.fetchmany(_FETCH_SIZE)):
            return ""
        columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
        for index in self._statement.id_indices:
            columns[index] = self._statement.database.serialize_terms(columns[index])
        return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"


def compile_statement(
    database: ColumnarDatabase, store: Store, query: SplitQuery, base: str, variable_names: list[str] | None
) -> Statement:
    """Compile the valid `query`, which selects `variable_names`, or is an ASK query if that is None.

    Raise UnsupportedQueryError if there is no exact translation.
    """
    try:
        select, texts = parse_tokens(query.tokens)
        terms = resolve_constants(texts.values(), query.prologue, base)
        context = Context(database, store, select, {key: terms[text] for key, text in texts.items()})
        relation = compile_select(context, select)
    except (RecursionError, SyntaxError, ValueError, duckdb.Error) as error:
        raise UnsupportedQueryError(f"a term or a nesting depth that the compiler cannot handle ({error})") from None
    id_indices = []
    if variable_names is None:
        sql, header = f"SELECT CAST(EXISTS ({relation.build_query([])}) AS VARCHAR)", ""
    else:
        variables = [Variable(name) for name in variable_names]
        if context.absent_terms:  # the dictionary does not know their ids
            relation = decode_variables(wrap_relation(relation), variables)
        relation = wrap_relation(relation)
        values = list(map(relation.get_value, variables))
        id_indices = [index for index, value in enumerate(values) if not value.has_text]
        cells = [f"coalesce({value.ntriples}, '')" if value.has_text else str(value.id) for value in values]
        sql = f"{relation.build_query(cells or [_EMPTY_CELL])} {relation.build_order_clause()}"
        header = "\t".join(f"?{name}" for name in variable_names) + "\n"
    if context.calls_oxigraph:
        register_function(database)
    return Statement(database, *context.build_statement(sql), header, id_indices)
