"""One table of languages by typological parameters, for comparative work."""

from collections import defaultdict
from typing import NamedTuple

from kb.exports.csv import escape_cell, format_rows
from kb.sparql.client import SparqlClient, convert_term
from ontology.parameters import MAX_TENTATIVE_CONFIDENCE, MIN_EXAMPLE_COUNT

UNKNOWN_VALUE = "?"
_LANGUAGE_COLUMNS = ("name", "glottocode", "family", "macroarea", "latitude", "longitude", "examples")


class ValueFilter(NamedTuple):
    """The conditions for an inferred value to appear in the table."""

    min_confidence: float = 0.0
    min_examples: int = 0  # that support the value
    includes_tentative: bool = False

    def accepts_value(self, confidence: float, example_count: int, is_tentative: bool) -> bool:
        """Return whether a value passes. A `min_confidence` overrides the one below which values are tentative."""
        if confidence < self.min_confidence or example_count < self.min_examples:
            return False
        is_requested = 0 < self.min_confidence <= confidence < MAX_TENTATIVE_CONFIDENCE
        return self.includes_tentative or not is_tentative or (is_requested and example_count >= MIN_EXAMPLE_COUNT)


def format_value_table(graph: SparqlClient, value_filter: ValueFilter) -> bytes:
    """Return CSV with a row for each language that has a value that passes `value_filter`, and its value numbers."""
    numbers_by_language: defaultdict[str, dict[str, str]] = defaultdict(dict)
    value_rows = graph.select("pages/values")
    codes_by_iri = {row["value"]: (row["id"], row["code"].rpartition("-")[2]) for row in value_rows}
    for language, value, *support in graph.iter_solutions(graph.bind_query("pages/table-values")):
        if value_filter.accepts_value(*map(convert_term, support)):
            parameter_id, number = codes_by_iri[value.value]
            numbers_by_language[language.value][parameter_id] = number
    parameter_ids = list(dict.fromkeys(row["id"] for row in sorted(value_rows, key=lambda row: row["order"])))
    rows = [[*_LANGUAGE_COLUMNS, *parameter_ids]]
    for row in graph.select("pages/table-languages"):
        if numbers := numbers_by_language.get(row["language"]):
            cells = [_format_cell(row[column]) for column in _LANGUAGE_COLUMNS]
            rows.append([*cells, *(numbers.get(parameter_id, UNKNOWN_VALUE) for parameter_id in parameter_ids)])
    return format_rows(rows).encode("utf-8-sig")


def _format_cell(cell: object) -> str:
    return escape_cell(cell) if isinstance(cell, str) else "" if cell is None else str(cell)
