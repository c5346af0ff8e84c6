"""Compiles the triple patterns that share a variable to one scan of the table `nodes`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kb.columnar.catalog import NODE_TABLE, NodeColumn, Predicate
from kb.columnar.terms import Kind
from kb.sparql.sql.algebra import Constant, Triple, Variable
from kb.sparql.sql.context import Context
from kb.sparql.sql.relations import Relation
from kb.sparql.sql.triples import match_positions
from kb.sparql.sql.values import NODES, Value

_MIN_PATTERN_COUNT = 2  # a single pattern is faster on the table of its predicate

Star = dict[Triple, NodeColumn]  # patterns about one node, each with the column that has its other end


def iter_stars(context: Context, triples: Sequence[Triple]) -> Iterator[Star]:
    """Yield disjoint groups of `triples`, largest first, that one row of the table `nodes` can match."""
    stars: defaultdict[Variable | Constant, Star] = defaultdict(dict)
    for triple in triples:
        for column in _list_columns(context, triple):
            stars[triple.object if column.is_inverse else triple.subject][triple] = column
    while len(star := max(stars.values(), key=len, default={})) >= _MIN_PATTERN_COUNT:
        yield star
        for node, other_star in stars.items():
            stars[node] = {triple: column for triple, column in other_star.items() if triple not in star}


def _list_columns(context: Context, triple: Triple) -> list[NodeColumn]:
    if not isinstance(triple.predicate, Constant) or not (predicate := context.get_predicate(triple.predicate)):
        return []
    iri = context.get_term(triple.predicate).text
    columns = [
        column
        for column in context.catalog.node_columns
        if column.predicate == iri and _has_all_matches(context, column, triple.object)
    ]
    # Only the table of the predicate has the texts of its literals, and an expression probably reads them.
    if triple.object in context.expression_variables and not predicate.object_kinds <= NODES:
        return [column for column in columns if _has_integers(column, predicate)]
    return columns


def _has_all_matches(context: Context, column: NodeColumn, term: Variable | Constant) -> bool:
    """Return whether `column` has every triple of its predicate whose object matches `term`."""
    return not column.incomplete_objects or (
        isinstance(term, Constant) and context.find_ids(term)[0] not in column.incomplete_objects
    )


def compile_star(context: Context, star: Star) -> Relation:
    """Return the solutions of all patterns of `star`."""
    alias = context.create_name("n")
    positions: list[tuple[Variable | Constant, Value]] = []
    conditions = []
    for triple, column in star.items():
        predicate = context.catalog.predicates[column.predicate]
        cell = f"{alias}.{context.catalog.get_column_name(column)}"
        ends = [(triple.subject, predicate.subject_kinds), (triple.object, predicate.object_kinds)]
        (node, node_kinds), (term, kinds) = ends[::-1] if column.is_inverse else ends
        if not positions:
            positions.append((node, Value(context, node_kinds, False, {"id": f"{alias}.node"})))
        native = {"native": f"{cell}_integer"} if _has_integers(column, predicate) else {}
        positions.append((term, Value(context, kinds, False, {"id": cell, **native})))
        conditions.append(f"{cell} > 0")
    return match_positions(context, f"graph.{NODE_TABLE} AS {alias}", positions).filter_rows(*conditions)


def _has_integers(column: NodeColumn, predicate: Predicate) -> bool:
    return column.has_integers and predicate.object_kinds == {Kind.INTEGER}
