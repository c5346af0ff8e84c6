"""The pages of the stored queries in `queries/morphs`, and of the examples that they count."""

from collections import defaultdict
from typing import NamedTuple

from flask import Blueprint, Response, request

from kb.search import PAGE_SIZE
from kb.search.highlights import resolve_word_iris
from kb.sparql.client import Row
from kb.sparql.name_lookup import find_concept, find_language
from kb.sparql.parameter_terms import CHOICES_BY_TYPE
from kb.web.arguments import reject_unknown_arguments, translate_not_found_to_bad_request
from kb.web.context import get_graph
from kb.web.example_view import create_example_views
from kb.web.negotiation import negotiate_page_format
from kb.web.page_queries import get_label, load_concurrently, select_rows
from kb.web.pagination import select_page
from kb.web.paradigm_table import build_paradigm_tables
from kb.web.responses import PageData, create_page_response, render_page
from ontology.errors import NotFoundError
from queries import Query, get_stored_query, load_stored_queries

blueprint = Blueprint("morphology", __name__)
blueprint.add_app_template_global(build_paradigm_tables)

_GROUPS_PER_PAGE = 100
_NO_FAMILY_NAME = "Isolates and unclassified"
_LOOKUPS_BY_TYPE = {"language": find_language, "concept": find_concept}


class _Layout(NamedTuple):
    """How the rows of a query are arranged."""

    group_column: str  # the rows with one value of this column are displayed together
    family_column: str | None = None  # the other column by which the counts by family are divided
    is_ranked: bool = False  # whether the groups with most examples come first


_LAYOUTS = {
    "concept-markers": _Layout("language", "kind"),
    "marker-functions": _Layout("form", is_ranked=True),
    "shared-markers": _Layout("language"),
    "affix-templates": _Layout("template"),
    "affix-order": _Layout("language", "order"),
    "argument-flagging": _Layout("role"),
    "flagging-splits": _Layout("language"),
    "lexemes": _Layout("lexeme"),
    "paradigm": _Layout("lexeme"),
    "paradigm-sizes": _Layout("language"),
}


@blueprint.get("/morphology")
@render_page("morphology/index.html")
def list_questions() -> PageData:
    """List the questions about morphs."""
    return {"questions": {name: get_stored_query(f"morphs/{name}") for name in _LAYOUTS}}


@blueprint.get("/morphology/<name>")
def show_question(name: str) -> Response:
    """Return the form of the stored query morphs/`name`, and its answer if the required parameters have values."""
    query = load_stored_queries().get(f"morphs/{name}")
    layout = _LAYOUTS.get(name)
    if not query or not (layout or name.endswith("-examples")):
        raise NotFoundError(f"there is no page {request.path}; /morphology lists the questions about morphs")
    format = negotiate_page_format()
    filter_columns = ["family", *filter(None, [layout.family_column])] if layout and _get_family_query(query) else []
    reject_unknown_arguments([*(parameter.name for parameter in query.parameters), *filter_columns, "page"])
    values = {
        parameter.name: request.args.get(parameter.name, "").strip() or parameter.default
        for parameter in query.parameters
    }
    data: PageData = {"name": name, "query": query, "choices": _list_choices(query), "arguments": values}
    if None in values.values():
        return create_page_response("morphology/question.html", data, format)
    with translate_not_found_to_bad_request():
        iris = {
            parameter.name: _LOOKUPS_BY_TYPE[parameter.type](get_graph(), values[parameter.name] or "")
            for parameter in query.parameters
            if parameter.type in _LOOKUPS_BY_TYPE
        }
    data = {**data, "resources": {key: {"iri": iri, "name": get_label(iri)} for key, iri in iris.items()}}
    if not layout:
        return create_page_response(
            "morphology/examples.html", {**data, **_load_examples(select_rows(query, **values | iris))}, format
        )
    answer = _load_answer(query, values | iris, layout, filter_columns)
    return create_page_response(f"morphology/{name}.html", {**data, **answer}, format)


def _get_family_query(query: Query) -> Query | None:
    return load_stored_queries().get(f"{query.name}-by-family")


def _list_choices(query: Query) -> dict[str, list[str]]:
    """Return the valid values of each parameter of `query` that has a fixed set of them."""
    return {
        parameter.name: list(CHOICES_BY_TYPE[parameter.type])
        for parameter in query.parameters
        if parameter.type in CHOICES_BY_TYPE
    }


def _load_answer(
    query: Query, parameters: dict[str, str | None], layout: _Layout, filter_columns: list[str]
) -> PageData:
    """Return one page of the rows of `query` that match the arguments named in `filter_columns`, in groups."""
    family_query = _get_family_query(query)
    rows, families = load_concurrently(
        rows=lambda: select_rows(query, **parameters),
        families=lambda: select_rows(family_query, **parameters) if family_query else [],
    ).values()
    if family_query:
        for row in (*rows, *families):
            row["family"] = row["family"] or _NO_FAMILY_NAME
    filters = {column: request.args[column] for column in filter_columns if request.args.get(column)}
    rows_by_key = defaultdict(list)
    for row in rows:
        if filters.items() <= row.items():
            rows_by_key[row[layout.group_column]].append(row)
    groups = list(rows_by_key.values())
    if layout.is_ranked:
        groups.sort(key=lambda group: -max(row["examples"] for row in group))
    page_groups, paging = select_page(groups, _GROUPS_PER_PAGE)
    return {
        "groups": page_groups,
        "paging": paging,
        "filters": filters,
        "families": families,
        "family_column": layout.family_column,
    }


def _load_examples(rows: list[Row]) -> PageData:
    """Return one page of the examples of `rows`, with the words of the rows highlighted."""
    words_by_example = defaultdict(list)
    for row in rows:
        words_by_example[row["example"]].append(row["word"])
    page_iris, paging = select_page(list(words_by_example), PAGE_SIZE)
    views = create_example_views(list(get_graph().examples(page_iris)))
    for view in views:
        view.highlight.word_indices.update(resolve_word_iris(view.stored, words_by_example[view.stored.iri])[0])
    return {"examples": views, "paging": paging}
