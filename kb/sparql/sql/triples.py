"""Compiles triple patterns, including those with a property path."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

from kb.columnar.catalog import SHARED_TABLE, Predicate
from kb.columnar.terms import Kind
from kb.sparql.sql.algebra import Constant, Path, Triple, Values, Variable
from kb.sparql.sql.context import Context
from kb.sparql.sql.relations import Relation, join_relations
from kb.sparql.sql.values import LITERALS, NUMBERS, Kinds, Value

_MAX_INLINED_NODES = 1000
_MAX_START_NODE_JOINS = 2
_IRI_KINDS = frozenset({Kind.IRI})


class _Nodes(NamedTuple):
    """A query for the nodes at which a path can start."""

    query: str
    kinds: Kinds
    estimated_count: float


def compile_triple(context: Context, triple: Triple, siblings: Sequence[Triple | Values] = ()) -> Relation:
    """Return the solutions of `triple`. Those that cannot be joined with `siblings` may be omitted."""
    if isinstance(triple.predicate, Path):
        patterns = [sibling for sibling in siblings if isinstance(sibling, Triple)]
        return _compile_path(context, triple, triple.predicate, patterns)
    alias = context.create_name("t")
    predicates = _list_predicates(context, _restrict_predicate(triple.predicate, siblings))
    object_kinds = _merge_kinds(predicate.object_kinds for predicate in predicates)
    columns = {"id": f"{alias}.object", "kind": f"{alias}.kind", "tag": f"{alias}.tag"}
    if object_kinds & LITERALS:
        columns["text" if object_kinds <= LITERALS else "literal"] = f"{alias}.text"
    if object_kinds <= NUMBERS:
        columns["native"] = f"{alias}.{'decimal_value' if Kind.DECIMAL in object_kinds else 'integer_value'}"
    subject_kinds = _merge_kinds(predicate.subject_kinds for predicate in predicates)
    positions = [
        (triple.subject, Value(context, subject_kinds, False, {"id": f"{alias}.subject"})),
        (triple.object, Value(context, object_kinds, False, columns)),
    ]
    if isinstance(triple.predicate, Variable):
        positions.append((triple.predicate, Value(context, _IRI_KINDS, False, {"id": f"{alias}.predicate"})))
    if len(predicates) == 1 and predicates[0].table != SHARED_TABLE:
        return match_positions(context, f"graph.{predicates[0].table} AS {alias}", positions)  # quicker to plan
    return match_positions(context, f"({_build_scan(predicates)}) AS {alias}", positions)


def _restrict_predicate(term: Variable | Constant, siblings: Sequence[Triple | Values]) -> Variable | Constant | Path:
    """Return `term`, or the alternatives that a VALUES block among `siblings` allows for it."""
    for block in siblings:
        if isinstance(block, Values) and isinstance(term, Variable) and term in block.variables:
            cells = [row[block.variables.index(term)] for row in block.rows]
            if all(cells):
                return Path("|", tuple(filter(None, cells)))
    return term


def match_positions(context: Context, source: str, positions: Iterable[tuple[Variable | Constant, Value]]) -> Relation:
    """Return the rows of `source` in which each term of `positions` is, or is bound to, the value beside it."""
    relation = Relation(context, (source,))
    for term, value in positions:
        if isinstance(term, Constant):
            relation = relation.filter_rows(f"{value.id} = {context.find_ids(term)[0]}")
        else:
            relation = join_relations(relation, Relation(context, bindings={term: value}))
    return relation


def _list_predicates(context: Context, path: Variable | Constant | Path) -> list[Predicate]:
    if isinstance(path, Path):
        return [predicate for operand in path.operands for predicate in _list_predicates(context, operand)]
    if isinstance(path, Variable):
        return list(context.catalog.predicates.values())
    return list(filter(None, [context.get_predicate(path)]))


def _merge_kinds(kind_sets: Iterable[Kinds]) -> Kinds:
    return frozenset(kind for kinds in kind_sets for kind in kinds) or _IRI_KINDS


def _build_scan(predicates: Sequence[Predicate]) -> str:
    """Return a query for the triples of `predicates`."""
    tables = dict.fromkeys(predicate.table for predicate in predicates if predicate.table != SHARED_TABLE)
    scans = [f"FROM graph.{table}" for table in tables]
    shared_ids = ", ".join(str(predicate.id) for predicate in predicates if predicate.table == SHARED_TABLE)
    if shared_ids or not scans:
        scans.append(f"FROM graph.{SHARED_TABLE} WHERE {f'predicate IN ({shared_ids})' if shared_ids else 'false'}")
    return " UNION ALL ".join(scans)


def _compile_path(context: Context, triple: Triple, path: Path, siblings: Sequence[Triple]) -> Relation:
    """Return the distinct pairs of nodes that `path` connects. A closure is computed from the more selective end."""
    ends = [triple.subject, triple.object]
    starts = None
    if path.operator in "*+" or _matches_zero_length(path):
        candidates = [
            (nodes.estimated_count, index, nodes)
            for index, end in enumerate(ends)
            if (nodes := _find_start_nodes(context, end, siblings))
        ]
        _, start_index, starts = min(candidates, default=(0, 0, None))
        if start_index:
            ends, path = ends[::-1], _invert_path(path)
    pairs = _build_pairs(context, path, starts.query if starts else None)
    predicates = _list_predicates(context, path)
    kinds = _merge_kinds(predicate.subject_kinds | predicate.object_kinds for predicate in predicates)
    if _matches_zero_length(path):
        starts = starts or _build_all_nodes(context)
        pairs += f" UNION ALL SELECT node, node FROM ({starts.query})"
        kinds |= starts.kinds
    alias = context.create_name("t")
    values = [Value(context, kinds, False, {"id": f"{alias}.{column}"}) for column in ("subject", "object")]
    source = f"(SELECT DISTINCT * FROM ({pairs}))"
    if starts and isinstance(ends[0], Constant):
        # DuckDB cannot estimate the size of a closure, such as the subclasses of a concept, so it is evaluated first.
        start_id = context.find_ids(ends[0])[0]
        rows = context.fetch_rows(f"SELECT object FROM {source} WHERE subject = {start_id} LIMIT {_MAX_INLINED_NODES}")
        if 0 < len(rows) < _MAX_INLINED_NODES:
            source = f"(FROM (VALUES {', '.join(f'({node})' for (node,) in rows)}) AS nodes(object))"
            return match_positions(context, f"{source} AS {alias}", [(ends[1], values[1])])
    return match_positions(context, f"{source} AS {alias}", zip(ends, values, strict=True))


def _invert_path(path: Path) -> Path:
    if path.operator in "*+":
        return Path(path.operator, (Path("^", path.operands),))
    return Path("^", (path,))


def _matches_zero_length(path: Path | Constant) -> bool:
    if isinstance(path, Constant):
        return False
    matches = map(_matches_zero_length, path.operands)
    return path.operator in "*?" or (any(matches) if path.operator == "|" else all(matches))


def _find_start_nodes(
    context: Context, end: Variable | Constant, siblings: Sequence[Triple], depth: int = _MAX_START_NODE_JOINS
) -> _Nodes | None:
    """Return nodes of the graph that include every value of `end` in a solution, if a pattern restricts them.

    The restriction can be inherited through up to `depth` other variables.
    """
    if isinstance(end, Constant):
        # Oxigraph matches a zero-length path only at a term that occurs in the graph.
        query = f"SELECT {context.find_ids(end)[0]} AS node WHERE {context.is_node(end)}"
        return _Nodes(query, frozenset({context.get_term(end).kind}), 0)
    candidates = []
    for sibling in siblings:
        if not isinstance(sibling.predicate, Constant) or end not in (sibling.subject, sibling.object):
            continue
        relation, count = compile_triple(context, sibling), _estimate_count(context, sibling, sibling.predicate)
        neighbour = sibling.object if end == sibling.subject else sibling.subject
        if depth and isinstance(neighbour, Variable) and (predicate := context.get_predicate(sibling.predicate)):
            nodes = _find_start_nodes(context, neighbour, [other for other in siblings if other != sibling], depth - 1)
            fan_out = predicate.subjects_per_object if end == sibling.subject else predicate.objects_per_subject
            if nodes and nodes.estimated_count * fan_out < count:
                relation = relation.filter_rows(f"{relation.bindings[neighbour].id} IN ({nodes.query})")
                count = nodes.estimated_count * fan_out
        value = relation.bindings[end]
        candidates.append(_Nodes(relation.build_query([f"DISTINCT {value.id} AS node"]), value.kinds, count))
    return min(candidates, key=attrgetter("estimated_count"), default=None)


def _estimate_count(context: Context, triple: Triple, constant: Constant) -> float:
    if not (predicate := context.get_predicate(constant)):
        return 0
    if isinstance(triple.subject, Constant):
        return predicate.objects_per_subject
    return predicate.subjects_per_object if isinstance(triple.object, Constant) else predicate.triple_count


def _build_all_nodes(context: Context) -> _Nodes:
    triples = _build_scan(list(context.catalog.predicates.values()))
    kinds = _merge_kinds(
        predicate.subject_kinds | predicate.object_kinds for predicate in context.catalog.predicates.values()
    )
    return _Nodes(f"SELECT DISTINCT unnest([subject, object]) AS node FROM ({triples})", kinds, 0)


def _build_pairs(context: Context, path: Path | Constant, starts: str | None = None) -> str:
    """Return a query for the subject and object of each match of `path` with at least one step, with duplicates.

    A closure is restricted to the subjects that the query `starts` returns.
    """
    if isinstance(path, Constant):
        return f"SELECT subject, object FROM ({_build_scan(_list_predicates(context, path))})"
    operands = [_build_pairs(context, operand) for operand in path.operands]
    match path.operator:
        case "^":
            return f"SELECT pair.object AS subject, pair.subject AS object FROM ({operands[0]}) AS pair"
        case "|" | "?":
            return " UNION ALL ".join(operands)
        case "/":
            steps = zip(operands, map(_matches_zero_length, path.operands), strict=True)
            return reduce(lambda first, second: _concatenate_steps(context, first, second), steps)[0]
    name = context.create_name("closure")
    first_steps = f"FROM ({operands[0]})" + (f" WHERE subject IN ({starts})" if starts else "")
    context.define_table(name, f"{first_steps} UNION {_join_steps(f'FROM {name}', operands[0])}")
    return f"FROM {name}"


def _join_steps(first: str, second: str) -> str:
    return f"SELECT a.subject, b.object FROM ({first}) AS a JOIN ({second}) AS b ON a.object = b.subject"


def _concatenate_steps(context: Context, first: tuple[str, bool], second: tuple[str, bool]) -> tuple[str, bool]:
    """Concatenate two steps, each of which is a query for pairs and whether the step can be skipped."""
    (first_pairs, skips_first), (second_pairs, skips_second) = first, second
    alternatives = [
        _join_steps(first_pairs, second_pairs),
        *[second_pairs] * skips_first,
        *[first_pairs] * skips_second,
    ]
    name = context.define_table(context.create_name("steps"), " UNION ALL ".join(alternatives))
    return f"FROM {name}", skips_first and skips_second
