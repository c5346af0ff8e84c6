"""Compiles grouping, aggregates and DISTINCT."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kb.columnar.terms import Kind
from kb.sparql.sql.algebra import Aggregate, Call, Constant, Expression, Variable
from kb.sparql.sql.errors import UnsupportedQueryError
from kb.sparql.sql.operators import build_division, create_number, list_sort_columns
from kb.sparql.sql.relations import Projection, Relation, SortKey, wrap_relation
from kb.sparql.sql.strings import get_string_text
from kb.sparql.sql.values import NUMBERS, Value, build_case, create_native, create_string


def group_relation(relation: Relation, keys: Sequence[Variable], aggregates: Mapping[Variable, Aggregate]) -> Relation:
    """Group `relation` by `keys`. The argument of each of `aggregates` is the value of its variable in `relation`."""
    relation = wrap_relation(relation)  # DuckDB reads a constant in GROUP BY as a column index
    projection = Projection(relation.context)
    bindings: dict[Variable, Value] = {}
    key_columns: list[str] = []
    for key in keys:
        value = relation.get_value(key)
        columns = value.get_identity_columns()
        bindings[key] = projection.add_value(value, columns)
        key_columns += columns.values()
    # Several samples or concatenations list the solutions in one order. A single one needs no order, which is faster.
    ordered_count = sum(aggregate.function in ("SAMPLE", "GROUPCONCAT") for aggregate in aggregates.values())
    order = relation.list_total_sort_keys() if ordered_count > 1 or relation.sort_keys else []
    for variable, aggregate in aggregates.items():
        value = _compile_aggregate(relation, aggregate, relation.get_value(variable), order)
        bindings[variable] = projection.add_value(value)
    if not keys:
        projection.add_column("count(*)")  # so that there is one group even if no aggregate needs SQL
    source = projection.build_source(relation, f"GROUP BY {', '.join(key_columns)}" if keys else "")
    return Relation(relation.context, (source,), (), bindings)


def remove_duplicates(relation: Relation) -> Relation:
    """Return the distinct solutions of `relation`, each at the position of its first occurrence."""
    context, rank = relation.context, Variable(":rank")
    keys = list(relation.bindings) or [Variable(":unbound")]
    if not relation.sort_keys:
        return group_relation(relation, keys, {})
    row_number = f"row_number() OVER ({relation.build_order_clause()})"
    ranked = relation.bind_variable(rank, create_native(context, Kind.INTEGER, row_number, is_nullable=False))
    grouped = group_relation(ranked, keys, {rank: Aggregate("MIN", rank, False, None)})
    return replace(grouped.keep_variables(keys), sort_keys=(SortKey(grouped.bindings[rank].native),))


def _compile_aggregate(relation: Relation, aggregate: Aggregate, value: Value, order: Sequence[SortKey]) -> Value:
    """Compile `aggregate` of `value`, over solutions in `order`.

    As in Oxigraph, one error makes it an error, except in SAMPLE and COUNT.
    """
    context, distinct = relation.context, "DISTINCT " * aggregate.is_distinct
    if aggregate.argument is None:
        if aggregate.is_distinct:
            raise UnsupportedQueryError("COUNT(DISTINCT *)")
        return create_native(context, Kind.INTEGER, "count(*)", is_nullable=False)
    has_no_error = _build_completeness(value.nullable_column) if value.is_nullable else "true"
    match aggregate.function:
        case "COUNT":
            identity = list(value.get_identity_columns().values())
            counted = identity[0] if len(identity) == 1 else build_case(value.is_bound, f"row({', '.join(identity)})")
            count = f"count({distinct}{counted if distinct else value.nullable_column})"
            if _is_term_selection(aggregate.argument):
                return create_native(context, Kind.INTEGER, count, is_nullable=False)
            return create_native(context, Kind.INTEGER, build_case(has_no_error, count))
        case "SAMPLE":
            return _select_first(value, order, "true")
        case "MIN" | "MAX":
            keys = [SortKey(sql, aggregate.function == "MAX") for sql in list_sort_columns(value)]
            if keys and value.kinds in ({Kind.INTEGER}, {Kind.DECIMAL}):
                extremum = f"{aggregate.function}({value.native})"
                return create_native(context, min(value.kinds), build_case(has_no_error, extremum))
            return _select_first(value, keys, has_no_error)
        case "GROUPCONCAT":
            return _compile_concatenation(relation, aggregate, value, order)
    if not value.kinds <= NUMBERS or (distinct and len(value.kinds) > 1):
        raise UnsupportedQueryError(f"{aggregate.function} of terms other than integers or decimals")
    number = value.native if value.kinds else "CAST(NULL AS BIGINT)"
    total = f"sum({distinct}{number})"
    if aggregate.function == "SUM" and Kind.DECIMAL not in value.kinds:
        return create_native(context, Kind.INTEGER, build_case(has_no_error, f"coalesce({total}, 0)"))
    if aggregate.function == "AVG":
        total, kind = build_division(total, f"count({distinct}{number})"), str(Kind.DECIMAL)
    else:
        kind = value.kind
    # The sum and the mean of an empty group are the integer 0.
    return create_number(
        value, build_case(has_no_error, f"coalesce({total}, 0)"), f"coalesce(max({kind}), {Kind.INTEGER})"
    )


def _is_term_selection(expression: Expression) -> bool:
    """Return whether `expression` computes no new term. Oxigraph's COUNT skips the errors only of such expressions."""
    if isinstance(expression, Call) and expression.function in ("IF", "COALESCE"):
        return all(map(_is_term_selection, expression.arguments[expression.function == "IF" :]))
    return isinstance(expression, Variable | Constant)


def _build_completeness(sql: str) -> str:
    return f"(count({sql}) = count(*))"


def _select_first(value: Value, keys: Sequence[SortKey], condition: str) -> Value:
    """Return the first bound `value` of each group in the order of `keys`, where the group satisfies `condition`."""
    columns = value.get_identity_columns()
    order = ", ".join(map(str, [*keys, *map(SortKey, columns.values())]))
    first_columns = {
        name: build_case(condition, f"first({sql} ORDER BY {order}) FILTER (WHERE {value.is_bound})")
        for name, sql in columns.items()
    }
    return replace(value, is_nullable=True, columns=first_columns) if value.kinds else value


def _compile_concatenation(relation: Relation, aggregate: Aggregate, value: Value, order: Sequence[SortKey]) -> Value:
    context, text = relation.context, f"CAST({get_string_text(value)} AS VARCHAR)"
    separator = context.bind_text(context.get_term(aggregate.separator).text if aggregate.separator else " ")
    if not aggregate.is_distinct:
        keys = ", ".join(map(str, [*order, SortKey(text)]))
        texts = f"list({text} ORDER BY {keys})" if order else f"list_sort(list({text}))"
    elif relation.sort_keys:
        raise UnsupportedQueryError("GROUP_CONCAT(DISTINCT) over an ordered subquery")
    else:
        texts = f"list_transform(list_sort(list(DISTINCT [{text}, {value.tag}])), lambda pair: pair[1])"
    result = build_case(_build_completeness(text), f"coalesce(array_to_string({texts}, {separator}), '')")
    if Kind.LANGUAGE_STRING not in value.kinds:
        return create_string(context, result)
    return create_string(
        context, result, f"CASE WHEN min({value.tag}) = max({value.tag}) THEN min({value.tag}) ELSE '' END"
    )
