"""The state of one compilation: constants, bound parameters, table aliases and common table expressions."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from pyoxigraph import DefaultGraph, Literal, Store

from kb.columnar.catalog import Predicate
from kb.columnar.database import ColumnarDatabase
from kb.columnar.terms import Kind, Term, encode_term
from kb.sparql.sql.algebra import Constant, Select, collect_expression_variables


class Context:
    """Compiles `select` against `database`. `constants` are its pyoxigraph terms by key."""

    def __init__(self, database: ColumnarDatabase, store: Store, select: Select, constants: Mapping[str, Any]) -> None:
        self.expression_variables = collect_expression_variables(select)
        self.catalog = database.catalog
        self.absent_terms: dict[Term, int] = {}  # the negative id of each constant that is not in the dictionary
        self.calls_oxigraph = False
        self._database = database
        self._store = store
        self._constants = constants
        self._parameter_names: dict[str, str] = {}
        self._definitions: dict[str, str] = {}
        self._counter = count(1)

    def create_name(self, prefix: str) -> str:
        """Return a new SQL identifier."""
        return f"{prefix}{next(self._counter)}"

    def bind_text(self, text: str) -> str:
        """Return SQL for `text`. This is the only way in which a text from the query reaches DuckDB."""
        return f"CAST(${self._parameter_names.setdefault(text, f'p{len(self._parameter_names)}')} AS VARCHAR)"

    def define_table(self, name: str, query: str) -> str:
        """Add a common table expression, which is evaluated once and can be recursive; return `name`."""
        self._definitions[name] = f"{name} AS MATERIALIZED ({query})"
        return name

    def build_statement(self, query: str) -> tuple[str, dict[str, str]]:
        """Return `query` with the common table expressions that it uses, and the values of its parameters."""
        definitions: list[str] = []
        for name, definition in reversed(self._definitions.items()):
            if any(re.search(rf"\b{name}\b", user) for user in (query, *definitions)):
                definitions.insert(0, definition)
        sql = "WITH RECURSIVE " + ",\n".join(definitions) + f"\n{query}" if definitions else query
        used_names = set(re.findall(r"\$(p\d+)", sql))
        return sql, {name: text for text, name in self._parameter_names.items() if name in used_names}

    def fetch_rows(self, query: str) -> list[tuple[Any, ...]]:
        """Run `query` now, so that its result can be a part of the statement."""
        with self._database.open_cursor() as cursor:
            return cursor.execute(*self.build_statement(query)).fetchall()

    def get_term(self, constant: Constant) -> Term:
        return encode_term(self._constants[constant.key])

    def get_predicate(self, constant: Constant) -> Predicate | None:
        """Return the predicate `constant`, or None if no triple has it."""
        return self.catalog.predicates.get(self.get_term(constant).text)

    def find_ids(self, *constants: Constant) -> list[int]:
        """Return the ids of `constants`. Equal terms have equal ids, also if they are not in the graph."""
        terms = [self.get_term(constant) for constant in constants]
        ids = self._database.find_ids(term for term in terms if not self._get_predicate_id(term))
        return [
            self._get_predicate_id(term) or ids[term] or self.absent_terms.setdefault(term, -1 - len(self.absent_terms))
            for term in terms
        ]

    def is_node(self, constant: Constant) -> bool:
        """Return whether `constant` is the subject or the object of a triple."""
        term, graph = self._constants[constant.key], DefaultGraph()
        if not isinstance(term, Literal) and any(True for _ in self._store.quads_for_pattern(term, None, None, graph)):
            return True
        return any(True for _ in self._store.quads_for_pattern(None, None, term, graph))

    def _get_predicate_id(self, term: Term) -> int | None:
        predicate = self.catalog.predicates.get(term.text) if term.kind == Kind.IRI else None
        return predicate.id if predicate else None
