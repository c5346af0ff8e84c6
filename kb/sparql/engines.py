"""Chooses between Oxigraph and DuckDB for each query of a local graph, and runs it there.

DuckDB and the compiler are imported on first use, since that takes longer than most lookups.
"""

import logging
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import QuerySolutions, Store

from kb.columnar.catalog import read_catalog
from kb.sparql.constants import EMPTY_STORE, SplitQuery, split_query
from kb.sparql.cost import CostModel
from kb.sparql.evaluation import DEFAULT_DATASET, Dataset, QueryError, Results, evaluate_query
from kb.sparql.graph_queries import GraphQuery, split_graph_query
from kb.sparql.sql.errors import UnsupportedQueryError

if TYPE_CHECKING:
    from kb.columnar.database import ColumnarDatabase
    from kb.sparql.sql.statement import Statement

# DuckDB's time for a query with little data, and for loading it and rdflib's parser.
_QUERY_SECONDS = 0.004
_PATTERN_SECONDS = 0.002
_INLINED_ROW_SECONDS = 5e-5  # for passing one solution to Oxigraph
_MAX_INLINED_ROWS = 20_000  # larger estimates of a result are unreliable
_START_UP_SECONDS = 0.6
_OPENING_SECONDS = 0.03  # of one more database, once the modules are loaded
_MAX_LOST_SECONDS_PER_PAGE = 0.03
_OXIGRAPH_KEYWORDS = frozenset({"GRAPH", "FROM", "SERVICE"})
_MAX_COMPILED_PLANS = 64
_MIN_TRIPLES_FOR_PRELOADING = 500_000
_PRELOADING_QUERY = "SELECT ?type (COUNT(*) AS ?n) { ?s gg:topFamily/a ?type FILTER (?s != ?type) } GROUP BY ?type"
_DUCKDB_MEMORY_SHARE = 0.6  # of a process's limit; the rest is for Python, Oxigraph and the results

_logger = logging.getLogger(__name__)
_duckdb_memory_bytes: int | None = None


def set_process_memory_limit(memory_bytes: int) -> None:
    """Make DuckDB evict its cache, and give up a query, before this process needs `memory_bytes`."""
    global _duckdb_memory_bytes
    _duckdb_memory_bytes = int(memory_bytes * _DUCKDB_MEMORY_SHARE)


def _list_result_variables(sparql: str, base: str) -> list[str] | None:
    """Validate `sparql` with Oxigraph; return the names that it selects in Oxigraph's order, or None for ASK."""
    results = evaluate_query(EMPTY_STORE, sparql, base)
    return [variable.value for variable in results.variables] if isinstance(results, QuerySolutions) else None


@dataclass(frozen=True)
class Plan:
    """How a query is run: on DuckDB if there is a `statement`, and otherwise on Oxigraph.

    If there is a `graph_query`, the statement finds its solutions.
    """

    reason: str
    statement: "Statement | None" = None
    graph_query: GraphQuery | None = None

    @property
    def engine(self) -> str:
        return "DuckDB" if self.statement else "Oxigraph"


class QueryEngine:
    """Runs queries on `store`, or on its columnar copy in `directory`. `services` are as for `evaluate_query`."""

    def __init__(self, store: Store, directory: Path, base: str, services: Sequence[str] = ()) -> None:
        self._store = store
        self._directory = directory
        self._base = base
        self._services = services
        catalog = read_catalog(directory)
        self._cost_model = catalog and CostModel(store, catalog, base)
        self._database: ColumnarDatabase | None = None
        self._database_lock = threading.Lock()
        self._compiled_plans: dict[str, Plan] = {}  # by the text of the query
        # Oxigraph runs the queries that it is slower for until the time lost would have paid for DuckDB's start-up.
        is_loaded = "kb.sparql.sql.statement" in sys.modules
        self._remaining_start_up_seconds = _OPENING_SECONDS if is_loaded else _START_UP_SECONDS

    def execute_query(self, sparql: str, dataset: Dataset = DEFAULT_DATASET) -> Results:
        """Evaluate `sparql` on the engine that `plan_query` chooses, or on Oxigraph if DuckDB fails."""
        plan = self.plan_query(sparql, dataset)
        if plan.statement:
            try:
                return self._execute_statement(plan.statement, plan.graph_query)
            except (UnsupportedQueryError, QueryError) as error:  # an error must refer to the original query
                _logger.debug("running a query on Oxigraph: %s", error)
        return evaluate_query(self._store, sparql, self._base, self._services, dataset)

    def explain_query(self, sparql: str) -> str:
        """Return a description of the plan for `sparql`. Raise QueryError if it is invalid."""
        plan = self.plan_query(sparql)
        lines = [f"engine: {plan.engine}", f"reason: {plan.reason}"]
        if plan.statement:
            lines += [plan.statement.sql, *(f"${name} = {text!r}" for name, text in plan.statement.parameters.items())]
        if not self._services:  # an allowed SERVICE clause would be evaluated
            evaluate_query(EMPTY_STORE, sparql, self._base)
        return "\n".join(lines)

    def plan_query(self, sparql: str, dataset: Dataset = DEFAULT_DATASET) -> Plan:
        """Choose the engine for `sparql`."""
        if not self._cost_model:
            return Plan("the graph has no columnar copy; the next change to the knowledge base writes one")
        if dataset.default_graphs or dataset.named_graphs:
            return Plan("not compiled to SQL: FROM")
        if plan := self._compiled_plans.get(sparql):
            return plan
        plan = self._create_plan(sparql)
        if plan.statement:
            if len(self._compiled_plans) >= _MAX_COMPILED_PLANS:
                self._compiled_plans = {}
            self._compiled_plans[sparql] = plan
        return plan

    def _create_plan(self, sparql: str) -> Plan:
        query = split_query(sparql)
        keywords = query.keywords
        if keywords & _OXIGRAPH_KEYWORDS or not keywords:
            return Plan(f"not compiled to SQL: {min(keywords & _OXIGRAPH_KEYWORDS, default='an invalid query')}")
        if query.tokens[0].is_keyword("CONSTRUCT", "DESCRIBE"):
            return self._plan_graph_query(sparql, query)
        return self._plan_solutions(sparql, query)

    def _plan_solutions(self, sparql: str, query: SplitQuery, row_seconds: float = 0) -> Plan:
        """Choose the engine for a SELECT or ASK query. Each of DuckDB's solutions costs a further `row_seconds`."""
        assert self._cost_model
        estimate = self._cost_model.estimate_query(query)
        duckdb_seconds = _QUERY_SECONDS + _PATTERN_SECONDS * estimate.pattern_count
        lost_seconds = estimate.seconds - duckdb_seconds - row_seconds * min(estimate.row_count, _MAX_INLINED_ROWS)
        description = (
            f"Oxigraph would take about {estimate.seconds:.2g} s"
            if estimate.seconds < 1e6
            else "Oxigraph may take very long"
        )
        if lost_seconds <= 0:
            return Plan(f"a selective lookup; {description}")
        # Each engine has its own order, so the choice for a page of an unordered result must not depend on any state.
        if query.keywords & {"LIMIT", "OFFSET"} and "ORDER" not in query.keywords:
            if lost_seconds < _MAX_LOST_SECONDS_PER_PAGE:
                return Plan(description)
        elif lost_seconds < self._remaining_start_up_seconds:
            self._remaining_start_up_seconds -= lost_seconds
            return Plan(f"{description}, which is less than starting DuckDB")
        try:
            return Plan(description, self._compile_tokens(sparql, query))
        except UnsupportedQueryError as error:
            return Plan(f"not compiled to SQL: {error}")

    def compile_query(self, sparql: str) -> "Statement":
        """Compile a SELECT or ASK query whatever its cost. Raise UnsupportedQueryError if that is not possible."""
        return self._compile_tokens(sparql, split_query(sparql))

    def preload_duckdb(self) -> None:
        """Load DuckDB and the compiler now if the graph is large, so that no query has to wait for them."""
        if self._cost_model and self._cost_model.catalog.triple_count >= _MIN_TRIPLES_FOR_PRELOADING:
            with suppress(UnsupportedQueryError):
                self.compile_query(_PRELOADING_QUERY).execute()

    def open_database(self) -> "ColumnarDatabase | None":
        """Return the columnar copy, or None if there is none or it is unreadable."""
        import duckdb

        from kb.columnar.database import ColumnarDatabase

        with self._database_lock:
            if self._cost_model and not self._database:
                try:
                    self._database = ColumnarDatabase(self._directory, self._cost_model.catalog, _duckdb_memory_bytes)
                except duckdb.Error as error:
                    _logger.warning("large queries will be slow until `glossgraph rebuild` is run: %s", error)
                    self._cost_model = None
            return self._database

    def _execute_statement(self, statement: "Statement", graph_query: GraphQuery | None) -> Results:
        # The results are not a local of `execute_query`. Importing the compiler leaves that frame in a reference cycle,
        # which another thread may collect, and pyoxigraph's results must be dropped on their own thread.
        results = statement.execute()
        if graph_query and isinstance(results, QuerySolutions):
            return evaluate_query(self._store, graph_query.inline_solutions(results), self._base)
        return results

    def _plan_graph_query(self, sparql: str, query: SplitQuery) -> Plan:
        if not (graph_query := split_graph_query(sparql, query)):
            return Plan("a lookup without a pattern")
        try:
            evaluate_query(EMPTY_STORE, sparql, self._base)  # an invalid template must not wait for the solutions
            solutions_query = graph_query.solutions_query
            plan = self._plan_solutions(solutions_query, split_query(solutions_query), _INLINED_ROW_SECONDS)
            return replace(plan, graph_query=graph_query)
        except QueryError:  # Oxigraph reports an error at its position in the original query
            return Plan("not compiled to SQL: the query is invalid, or would be as a SELECT query")

    def _compile_tokens(self, sparql: str, query: SplitQuery) -> "Statement":
        names = _list_result_variables(sparql, self._base)  # an invalid query fails before the slow import
        from kb.sparql.sql.statement import compile_statement

        if not (database := self.open_database()):
            raise UnsupportedQueryError("the columnar copy is unreadable")
        self._remaining_start_up_seconds = 0
        return compile_statement(database, self._store, query, self._base, names)
