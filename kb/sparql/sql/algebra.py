"""The immutable form of a parsed query, which the compiler reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass


@dataclass(frozen=True)
class Variable:
    name: str

    @property
    def is_hidden(self) -> bool:
        """Whether this stands for a blank node, an inner node of a path or an aggregate, which `*` does not select."""
        return self.name.startswith(":")


@dataclass(frozen=True)
class Constant:
    key: str  # a placeholder of the query's template, or a number or boolean in N-Triples syntax


@dataclass(frozen=True)
class Call:
    function: str | Constant  # an operator, the upper-case name of a built-in function, or an IRI
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Exists:
    pattern: Group


@dataclass(frozen=True)
class Aggregate:
    function: str
    argument: Expression | None  # None for *
    is_distinct: bool
    separator: Constant | None


@dataclass(frozen=True)
class Path:
    operator: str  # one of / | ^ * + ?
    operands: tuple[Path | Constant, ...]


@dataclass(frozen=True)
class Triple:
    subject: Variable | Constant
    predicate: Variable | Constant | Path
    object: Variable | Constant


@dataclass(frozen=True)
class Group:
    elements: tuple[Element, ...]
    filters: tuple[Expression, ...]


@dataclass(frozen=True)
class Union:
    branches: tuple[Group, ...]  # a nested group is a union of one branch


@dataclass(frozen=True)
class LeftJoin:
    pattern: Group


@dataclass(frozen=True)
class Minus:
    pattern: Group


@dataclass(frozen=True)
class Bind:
    expression: Expression
    variable: Variable


@dataclass(frozen=True)
class Values:
    variables: tuple[Variable, ...]
    rows: tuple[tuple[Constant | None, ...], ...]


@dataclass(frozen=True)
class OrderCondition:
    expression: Expression
    is_descending: bool


@dataclass(frozen=True)
class Select:
    """A query or subquery. Its fields are in the order of evaluation."""

    pattern: Group
    group_keys: tuple[Bind, ...] | None  # None if the query does not aggregate
    aggregates: tuple[tuple[Variable, Aggregate], ...]  # the later expressions refer to these variables
    having: tuple[Expression, ...]
    values: Values | None
    bindings: tuple[Bind, ...]
    order: tuple[OrderCondition, ...]
    projection: tuple[Variable, ...] | None  # None for *
    is_distinct: bool
    offset: int
    limit: int | None


Expression = Variable | Constant | Call | Exists
Element = Triple | Union | LeftJoin | Minus | Bind | Values | Select


def collect_variables(node: object) -> set[Variable]:
    """Return every variable that occurs in `node`, which is a part of a query or a tuple of parts."""
    if isinstance(node, Variable):
        return {node}
    return {variable for child in _list_children(node) for variable in collect_variables(child)}


def collect_expression_variables(node: object) -> set[Variable]:
    """Return the variables in `node` that are sorted by, or are an argument of a function other than COUNT."""
    children = _list_children(node)
    variables = {variable for child in children for variable in collect_expression_variables(child)}
    if isinstance(node, OrderCondition) or (isinstance(node, Aggregate) and node.function != "COUNT"):
        return variables.union(child for child in children if isinstance(child, Variable))
    if isinstance(node, Call):
        return variables.union(argument for argument in node.arguments if isinstance(argument, Variable))
    return variables


def _list_children(node: object) -> Sequence[object]:
    if isinstance(node, tuple | list):
        return node
    return list(vars(node).values()) if is_dataclass(node) else ()
