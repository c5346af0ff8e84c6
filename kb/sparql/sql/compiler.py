"""Compiles the graph patterns, expressions and solution modifiers of a query, which contain one another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from kb.columnar.terms import Kind
from kb.sparql.sql.aggregates import group_relation, remove_duplicates
from kb.sparql.sql.algebra import (
    Bind,
    Call,
    Constant,
    Element,
    Exists,
    Expression,
    Group,
    LeftJoin,
    Minus,
    Select,
    Triple,
    Union,
    Values,
    Variable,
    collect_variables,
)
from kb.sparql.sql.context import Context
from kb.sparql.sql.errors import UnsupportedQueryError
from kb.sparql.sql.functions import compile_call, compile_cast
from kb.sparql.sql.operators import compile_truth, list_sort_columns
from kb.sparql.sql.relations import (
    Bindings,
    Relation,
    SortKey,
    decode_variables,
    join_relations,
    left_join_relations,
    merge_bindings,
    subtract_relation,
    unite_relations,
    wrap_relation,
)
from kb.sparql.sql.scoping import hoist_triples, is_substitution_a_join
from kb.sparql.sql.stars import compile_star, iter_stars
from kb.sparql.sql.strings import compile_regex_test, compile_replacement
from kb.sparql.sql.triples import compile_triple
from kb.sparql.sql.values import Value, combine_values, create_constant, create_native, create_unbound

# Without ORDER BY, a slice is taken from this many solutions in a fixed order, so that pages of them are consistent.
_MAX_PAGED_SOLUTIONS = 2_000_000
_MAX_SLICE_BOUND = 2**61
_REGEX_COMPILERS: dict[str, Callable[..., Value | None]] = {"REGEX": compile_regex_test, "REPLACE": compile_replacement}


def compile_select(context: Context, select: Select) -> Relation:
    """Return the solutions of a query or subquery."""
    relation = _compile_group(context, select.pattern)
    if select.group_keys is not None:
        relation = _bind_variables(relation, select.group_keys)
        arguments = [
            Bind(aggregate.argument, variable) for variable, aggregate in select.aggregates if aggregate.argument
        ]
        keys = [key.variable for key in select.group_keys]
        relation = group_relation(_bind_variables(relation, arguments), keys, dict(select.aggregates))
    relation = _apply_filters(relation, select.having)
    if select.values:
        relation = join_relations(relation, _compile_values(context, select.values))
    relation = _bind_variables(relation, select.bindings)
    projection = select.projection or [variable for variable in relation.bindings if not variable.is_hidden]
    order_variables = collect_variables(select.order)
    # Removing duplicates before sorting leaves fewer terms to decode.
    is_distinct_first = select.is_distinct and order_variables <= set(projection)
    if is_distinct_first:
        relation = remove_duplicates(relation.keep_variables(projection))
    if select.order:
        relation = _sort_relation(
            decode_variables(relation, [name for name in relation.bindings if name in order_variables]), select
        )
    relation = relation.keep_variables(projection)
    if select.is_distinct and not is_distinct_first:
        relation = remove_duplicates(relation)
    return _slice_relation(relation, select.offset, select.limit)


def _sort_relation(relation: Relation, select: Select) -> Relation:
    keys: list[SortKey] = []
    for condition in select.order:
        if condition.expression == Call("RAND", ()):
            columns = ["random()"]
        else:
            columns = list_sort_columns(_compile_expression(relation.context, condition.expression, relation.bindings))
        keys += (SortKey(sql, condition.is_descending) for sql in columns)
    return wrap_relation(replace(relation, sort_keys=tuple(keys)))


def _slice_relation(relation: Relation, offset: int, limit: int | None) -> Relation:
    if limit is None and not offset:
        return relation
    if max(offset, limit or 0) > _MAX_SLICE_BOUND:
        raise UnsupportedQueryError("a LIMIT or OFFSET outside DuckDB's range")
    is_bounded = not relation.sort_keys and limit is not None and offset + limit <= _MAX_PAGED_SOLUTIONS
    relation = wrap_relation(relation, f"LIMIT {_MAX_PAGED_SOLUTIONS}" if is_bounded else "")
    bounds = f"{'' if limit is None else f'LIMIT {limit}'} OFFSET {offset}"
    return wrap_relation(relation, f"{relation.build_order_clause()} {bounds}")


def _bind_variables(relation: Relation, bindings: Sequence[Bind]) -> Relation:
    for binding in bindings:
        relation, value = _compile_with_decoding(relation, binding.expression)
        relation = relation.bind_variable(binding.variable, value)
    return relation


def _apply_filters(relation: Relation, filters: Sequence[Expression]) -> Relation:
    """Apply `filters`. Those that need the dictionary are last, so that it is read for fewer solutions."""
    deferred_filters = []
    for expression in filters:
        [condition] = _compile_filters(relation.context, [expression], relation.bindings)
        if any(value.is_looked_up_by(condition) for value in relation.bindings.values()):
            deferred_filters.append(expression)
        else:
            relation = relation.filter_rows(condition)
    for expression in deferred_filters:
        relation, value = _compile_with_decoding(relation, expression)
        relation = relation.filter_rows(compile_truth(value))
    return relation


def _compile_with_decoding(relation: Relation, expression: Expression) -> tuple[Relation, Value]:
    """Compile `expression`, and join `relation` with the dictionary once for each variable whose text it needs.

    Otherwise every occurrence of that text in the SQL would be a subquery of its own.
    """
    result = _compile_expression(relation.context, expression, relation.bindings)
    sql = " ".join(result.columns.values())
    if variables := [variable for variable, value in relation.bindings.items() if value.is_looked_up_by(sql)]:
        relation = decode_variables(relation, variables)
        result = _compile_expression(relation.context, expression, relation.bindings)
    return relation, result


def _compile_group(context: Context, group: Group) -> Relation:
    return _apply_filters(_compile_elements(context, group.elements), group.filters)


def _compile_elements(context: Context, elements: Sequence[Element]) -> Relation:
    relation = Relation(context)
    blocks = [element for element in elements if isinstance(element, Values)]
    for _, run in groupby(hoist_triples(elements), key=type):
        adjacent_elements = list(run)
        siblings = [element for element in adjacent_elements if isinstance(element, Triple)]
        for star in iter_stars(context, siblings):
            relation = join_relations(relation, compile_star(context, star))
            adjacent_elements = [element for element in adjacent_elements if element not in star]
        for element in adjacent_elements:
            relation = _apply_element(relation, element, [*siblings, *blocks])
    return relation


def _apply_element(relation: Relation, element: Element, siblings: Sequence[Triple | Values]) -> Relation:
    context = relation.context
    match element:
        case Triple():
            return join_relations(relation, compile_triple(context, element, siblings))
        case Union(branches):
            relations = [_compile_group(context, branch) for branch in branches]
            return join_relations(relation, unite_relations(relations) if len(relations) > 1 else relations[0])
        case LeftJoin(pattern):
            return _apply_optional(relation, pattern)
        case Minus(pattern):
            return subtract_relation(relation, _compile_group(context, pattern))
        case Bind():
            return _bind_variables(relation, [element])
        case Values():
            return join_relations(relation, _compile_values(context, element))
        case Select():
            return join_relations(relation, compile_select(context, element))


def _apply_optional(left: Relation, pattern: Group) -> Relation:
    context = left.context
    right = _compile_elements(context, pattern.elements)
    # A filter that does not depend on the left side is applied before the join.
    left_variables = {variable for variable in left.bindings if right.get_value(variable).is_nullable}
    join_filters = [expression for expression in pattern.filters if collect_variables(expression) & left_variables]
    right_filters = [expression for expression in pattern.filters if expression not in join_filters]
    right = _apply_filters(right, right_filters)
    return left_join_relations(left, right, lambda bindings: _compile_filters(context, join_filters, bindings))


def _compile_values(context: Context, block: Values) -> Relation:
    constants = [cell for row in block.rows for cell in row if cell]
    ids = dict(zip(constants, context.find_ids(*constants), strict=True))
    rows = [
        [
            create_constant(context, context.get_term(cell), ids[cell]) if cell else create_unbound(context)
            for cell in row
        ]
        for row in block.rows
    ]
    if len(rows) <= 1:
        bindings = dict(zip(block.variables, rows[0], strict=True)) if rows else {}
        return Relation(context, conditions=() if rows else ("false",), bindings=bindings)
    alias, columns = context.create_name("v"), [["0"] * len(rows)]

    def add_column(components: list[str]) -> str:
        columns.append(components)
        return f"{alias}.col{len(columns) - 1}"

    bindings = {
        variable: combine_values(cells, any(cell.is_nullable for cell in cells), add_column)
        for variable, cells in zip(block.variables, zip(*rows, strict=True), strict=True)
    }
    tuples = ", ".join(f"({', '.join(row)})" for row in zip(*columns, strict=True))
    return Relation(context, (f"(VALUES {tuples}) AS {alias}",), (), bindings)


def _compile_filters(context: Context, filters: Sequence[Expression], bindings: Bindings) -> list[str]:
    return [compile_truth(_compile_expression(context, expression, bindings)) for expression in filters]


def _compile_expression(context: Context, expression: Expression, bindings: Bindings) -> Value:
    match expression:
        case Variable():
            return bindings.get(expression) or create_unbound(context)
        case Constant():
            term = context.get_term(expression)
            return create_constant(context, term, context.find_ids(expression)[0] if term.kind == Kind.IRI else None)
        case Exists(pattern):
            return create_native(context, Kind.BOOLEAN, _compile_exists(context, pattern, bindings), is_nullable=False)
        case Call(function, arguments):
            values = [_compile_expression(context, argument, bindings) for argument in arguments]
            if isinstance(function, Constant):
                return compile_cast(context.get_term(function).text, values)
            return _compile_constant_regex(function, arguments, values) or compile_call(function, values)


def _compile_constant_regex(function: str, arguments: Sequence[Expression], values: Sequence[Value]) -> Value | None:
    if function not in _REGEX_COMPILERS:
        return None
    terms = [values[0].context.get_term(argument) for argument in arguments[1:] if isinstance(argument, Constant)]
    texts = [term.text for term in terms if term.kind == Kind.STRING]
    return _REGEX_COMPILERS[function](values[0], *texts) if len(texts) == len(arguments) - 1 else None


def _compile_exists(context: Context, pattern: Group, outer_bindings: Bindings) -> str:
    if not is_substitution_a_join(pattern.elements, outer_bindings.keys()):
        raise UnsupportedQueryError("EXISTS with a MINUS, a subquery, or an outer variable in a nested pattern")
    relation = _compile_elements(context, pattern.elements)
    bindings, conditions = merge_bindings(outer_bindings, relation.bindings)
    relation = relation.filter_rows(*conditions, *_compile_filters(context, pattern.filters, bindings))
    return f"EXISTS ({relation.build_query([])})"
