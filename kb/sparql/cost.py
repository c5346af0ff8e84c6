"""Estimates how long Oxigraph takes for a query. It scans one pattern, and joins the others by index lookups."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from typing import Any

from pyoxigraph import Literal, QuerySolutions, Store

from kb.columnar.catalog import Catalog
from kb.sparql.constants import SplitQuery, resolve_constants
from kb.sparql.join_order import Operand, Operation, is_joined_by_lookups, order_joins
from kb.sparql.outline import InlineData, Outline, Pattern, UnknownStructureError, read_outline

_LOOKUP_SECONDS = 8e-6
_ROW_SECONDS = 0.6e-6
_EXPRESSION_SECONDS = 3e-6
_COMPARISON_SECONDS = 4e-6  # a sort reads both strings from the store for each comparison
_MAX_COUNTED_MATCHES = 5_000
_CLOSURE_FACTOR = 5  # the assumed ratio of a closure's matches to those of one step
_PROPERTIES_PER_SUBJECT = 30
_TABLES_PER_PATTERN = 4


@dataclass(frozen=True)
class Estimate:
    """The time for some patterns, their number of solutions, and the variables that they bind."""

    seconds: float = 0
    row_count: float = 1
    variables: frozenset[str] = frozenset()
    pattern_count: int = 0


def _count_matches(store: Store, pattern: str) -> int:
    solutions = store.query(f"SELECT (COUNT(*) AS ?n) {{ SELECT * {{ {pattern} }} LIMIT {_MAX_COUNTED_MATCHES} }}")
    assert isinstance(solutions, QuerySolutions)
    return int(next(solutions)[0].value)


def _iter_patterns(outline: Outline) -> Iterator[Pattern]:
    for part in outline.parts:
        if isinstance(part, Outline):
            yield from _iter_patterns(part)
        elif isinstance(part, Pattern):
            yield part


class CostModel:
    """Estimates queries on `store`, whose statistics are in `catalog`."""

    def __init__(self, store: Store, catalog: Catalog, base: str) -> None:
        self.catalog = catalog
        self.count_matches = lru_cache(maxsize=4096)(partial(_count_matches, store))
        # DuckDB reads every table for a pattern without a predicate, which therefore counts as several patterns.
        self.open_pattern_weight = 1 + len(catalog.list_tables()) // _TABLES_PER_PATTERN
        self._base = base

    def estimate_query(self, query: SplitQuery) -> Estimate:
        """Return the estimate for a SELECT or ASK query. It is infinite if the query's structure is not understood."""
        try:
            outline = read_outline(query.tokens)
            texts = {text for pattern in _iter_patterns(outline) for text in pattern.terms if text[0] != "?"}
            estimator = _Estimator(self, resolve_constants(texts, query.prologue, self._base))
            return estimator.estimate_operand(order_joins(outline), Estimate())
        except (UnknownStructureError, OverflowError, RecursionError, SyntaxError, ValueError):
            return Estimate(math.inf)


@dataclass(frozen=True)
class _Estimator:
    model: CostModel
    terms: Mapping[str, Any]  # the pyoxigraph term for each constant's text

    def estimate_operand(self, operand: Operand, before: Estimate) -> Estimate:
        """Return the estimate for evaluating `operand` once for each of the solutions `before`, including these."""
        if isinstance(operand, Pattern):
            return self._estimate_pattern(operand, before)
        if isinstance(operand, InlineData):
            return _join_by_hashing(before, Estimate(0, operand.row_count, operand.variables))
        if operand.role == "JOIN":
            return reduce(self._estimate_join, operand.operands, before)
        if operand.role == "UNION":
            start = Estimate(0, before.row_count, before.variables)
            branches = [self.estimate_operand(branch, start) for branch in operand.operands]
            row_count = sum(branch.row_count for branch in branches)
            return replace(
                _add_costs(before, *branches), row_count=row_count, variables=start.variables | operand.variables
            )
        left = self.estimate_operand(operand.operands[0], before)
        if operand.select:
            return _apply_modifiers(operand.select, left)
        if operand.role == "MINUS":
            return _add_costs(left, self.estimate_operand(operand.operands[1], Estimate()))
        start = Estimate(0, left.row_count, left.variables)
        if operand.role == "OPTIONAL":
            right = self._estimate_join(start, operand.operands[1])
            return replace(_add_costs(left, right), row_count=max(left.row_count, right.row_count))
        # The patterns of EXISTS are matched separately for each solution, and then joined by hashing.
        group = operand.operands[1]
        members = group.operands if isinstance(group, Operation) and group.role == "JOIN" else [group]
        expression = Estimate(left.row_count * _EXPRESSION_SECONDS)
        return _add_costs(left, expression, *(self.estimate_operand(member, start) for member in members))

    def _estimate_join(self, before: Estimate, operand: Operand) -> Estimate:
        if is_joined_by_lookups(operand):
            return self.estimate_operand(operand, before)
        return _join_by_hashing(before, self.estimate_operand(operand, Estimate()))

    def _estimate_pattern(self, pattern: Pattern, before: Estimate) -> Estimate:
        match_count = sum(self._estimate_matches(pattern, predicate, before) for predicate in pattern.predicates)
        lookup_count: float = len(pattern.predicates)
        if pattern.modifier:
            match_count = lookup_count = 1 + match_count * _CLOSURE_FACTOR
        _, has_predicate, _ = pattern.get_bound_positions(before.variables)
        return Estimate(
            before.seconds + before.row_count * (lookup_count * _LOOKUP_SECONDS + match_count * _ROW_SECONDS),
            before.row_count * match_count,
            before.variables | pattern.variables,
            before.pattern_count + (1 if has_predicate else self.model.open_pattern_weight),
        )

    def _estimate_matches(self, pattern: Pattern, predicate_text: str, before: Estimate) -> float:
        """Return the number of matches of `pattern` with `predicate_text`, for one of the solutions `before`."""
        has_subject, _, has_object = pattern.get_bound_positions(before.variables)
        catalog = self.model.catalog
        if has_subject and has_object:
            return 1
        if predicate_text not in self.terms:
            mean_count: float = catalog.triple_count
            if has_subject:
                mean_count = _PROPERTIES_PER_SUBJECT
            elif has_object:
                mean_count = max((item.subjects_per_object for item in catalog.predicates.values()), default=0)
        elif not (predicate := catalog.predicates.get(self.terms[predicate_text].value)):
            return 0
        elif has_subject:  # most solutions have no match of a rare predicate
            mean_count = min(predicate.objects_per_subject, predicate.triple_count / max(before.row_count, 1))
        elif has_object:
            mean_count = predicate.subjects_per_object
        else:
            # A zero-length path matches every node.
            mean_count = catalog.triple_count if pattern.modifier else predicate.triple_count
        subject, value = self.terms.get(pattern.subject), self.terms.get(pattern.object)
        if (subject is None and value is None) or isinstance(subject, Literal):
            return mean_count
        count = self.model.count_matches(
            f"{subject or '?s'} {self.terms.get(predicate_text) or '?p'} {'?o' if value is None else value}"
        )
        return count if count < _MAX_COUNTED_MATCHES else max(count, mean_count)


def _apply_modifiers(select: Outline, estimate: Estimate) -> Estimate:
    seconds, row_count = estimate.seconds, estimate.row_count
    if select.is_sorted and not select.is_grouped:
        seconds += row_count * math.log2(row_count + 1) * _COMPARISON_SECONDS
    if select.limit is not None and select.limit < row_count:
        # With a second pattern or a filter, it is unknown how many rows are read before the limit is reached.
        if not select.is_blocking and len(select.parts) == 1 and isinstance(select.parts[0], Pattern):
            seconds *= select.limit / row_count
        row_count = select.limit
    return replace(estimate, seconds=seconds, row_count=row_count)


def _add_costs(estimate: Estimate, *others: Estimate) -> Estimate:
    """Return `estimate` with the time and the patterns of `others` added."""
    return replace(
        estimate,
        seconds=estimate.seconds + sum(other.seconds for other in others),
        pattern_count=estimate.pattern_count + sum(other.pattern_count for other in others),
    )


def _join_by_hashing(left: Estimate, right: Estimate) -> Estimate:
    is_connected = not left.variables.isdisjoint(right.variables)
    row_count = max(left.row_count, right.row_count) if is_connected else left.row_count * right.row_count
    seconds = left.seconds + right.seconds + row_count * _ROW_SECONDS
    return Estimate(seconds, row_count, left.variables | right.variables, left.pattern_count + right.pattern_count)
