"""The pages of the language list, and of a language with its profile."""

from collections import defaultdict
from functools import partial
from io import BytesIO
from operator import itemgetter

from flask import Blueprint, Response, request, send_file
from more_itertools import map_reduce
from pyoxigraph import NamedNode

from kb.profile import list_section_queries, read_inventories, read_profile, read_values, render
from kb.profile.loader import ProfileValue, bind_complete_section_query, list_section_queries_by_name, select_all_rows
from kb.profile.rendering import build_file_name
from kb.search import PAGE_SIZE, Search, run_search
from kb.search.names import find_languoids
from kb.sparql.client import Row
from kb.sparql.name_lookup import find_language
from kb.web.arguments import get_choice_argument, get_flag_argument
from kb.web.comparisons import Comparison, compare_answer
from kb.web.context import get_graph
from kb.web.example_view import create_example_views
from kb.web.links import get_last_segment
from kb.web.listings import load_language_counts, load_lineage
from kb.web.page_queries import (
    get_label,
    get_resource_properties,
    load_concurrently,
    record_query,
    record_stored_query,
    select_rows,
)
from kb.web.pagination import select_page
from kb.web.responses import PageData, render_page, render_resource_page
from ontology.errors import NotFoundError
from queries import Query

blueprint = Blueprint("languages", __name__)

_LANGUAGE_PROPERTIES = ("rdfs:label", "gg:glottocode", "gg:iso", "gg:macroarea", "gg:exampleCount", "skos:altLabel")
# A profile section whose name starts with one of these, such as "grammar-rules", links to that page.
_DEDICATED_PAGES = ("grammar", "lexicon")
_SAMPLE_EXAMPLE_COUNT = 3
_GRAMBANK_QUERY = "profiles/grambank"  # the page shows these as values, with their comparisons
_SECTION_PREVIEW_ROWS = 8
_SECTION_PAGE_SIZE = 200
_PROFILE_MEDIA_TYPES = {"text": "text/plain", "turtle": "text/turtle", "jsonld": "application/ld+json"}


@blueprint.get("/languages")
@render_page("languages.html")
def list_languages() -> PageData:
    """Return all languages with their example counts and codes."""
    return {
        "languages": load_language_counts(),
        "codes": {row["language"]: row for row in select_rows("pages/language-codes")},
    }


@blueprint.get("/language/<name>")
@render_resource_page("language.html", "language")
def show_language(iri: str) -> PageData:
    """Return the profile, constructions, works and some examples of the language `iri`."""
    graph = get_graph()
    language = NamedNode(iri)
    properties = get_resource_properties(iri, *_LANGUAGE_PROPERTIES)
    record_stored_query("profiles/values", language=language)
    record_stored_query("profiles/inventories", language=language)
    search = Search(language=iri, attestation="attesting")
    section_queries = {query.name: query for query in list_section_queries() if query.name != _GRAMBANK_QUERY}
    data = load_concurrently(
        values=lambda: read_values(graph, iri),
        references=lambda: select_rows("pages/language-references", language=language),
        constructions=lambda: select_rows("pages/language-constructions", language=language),
        examples=lambda: create_example_views(run_search(graph, search).sample_examples(_SAMPLE_EXAMPLE_COUNT)),
        inventories=lambda: read_inventories(graph, iri),
        **{name: partial(select_rows, query, language=language) for name, query in section_queries.items()},
        works=lambda: select_rows("pages/language-works", language=language),
        lineage=lambda: load_lineage(iri),
    )
    values = data.pop("values")
    sections = [
        _build_section_preview(query, rows) for name, query in section_queries.items() if (rows := data.pop(name))
    ]
    return {
        "name": properties["rdfs:label"][0],
        "glottocode": next(iter(properties["gg:glottocode"]), None),
        "iso": next(iter(properties["gg:iso"]), None),
        "macroarea": next(iter(properties["gg:macroarea"]), None),
        "other_names": sorted(properties["skos:altLabel"], key=str.casefold),
        "total": properties["gg:exampleCount"][0],
        "values": [value for value in values if not value.scheme],
        "grambank": [value for value in values if value.scheme],
        "comparisons": _compare_values(values, data["references"]),
        "sections": sections,
        **data,
    }


def _compare_values(values: list[ProfileValue], reference_rows: list[Row]) -> dict[str, dict[str, Comparison]]:
    """Return the comparisons of `values` with the datasets that state a value, keyed by parameter id and dataset."""
    answers = {value.parameter: value.answer for value in values}
    comparisons: defaultdict[str, dict[str, Comparison]] = defaultdict(dict)
    for (parameter, dataset), rows in sorted(map_reduce(reference_rows, itemgetter("parameter", "dataset")).items()):
        if parameter in answers:
            comparisons[parameter][dataset] = compare_answer(answers[parameter], rows)
    return dict(comparisons)


def _build_section_preview(query: Query, rows: list[Row]) -> PageData:
    """Return the first `rows` of the section `query`, and the path of its full page relative to the language."""
    name = get_last_segment(query.name)
    topic = name.partition("-")[0]
    full_page_path = None
    if topic in _DEDICATED_PAGES:
        full_page_path = topic
    elif len(rows) > _SECTION_PREVIEW_ROWS:
        full_page_path = f"profile/{name}"
    return {
        "name": name,
        "title": query.title,
        "description": query.description,
        "rows": rows[:_SECTION_PREVIEW_ROWS],
        "more": full_page_path,
    }


@blueprint.get("/language/<name>/profile")
def export_profile(name: str) -> Response:
    """Return the output of `glossgraph profile` for the language `name`, in the format of the `format` argument."""
    format = request.args.get("format", "text")
    iri = _resolve_language(name)
    sections, includes_tentative = request.args.getlist("section"), get_flag_argument("tentative")
    body = render(read_profile(get_graph(), iri), format, sections=sections, tentative=includes_tentative)
    return send_file(
        BytesIO(body.encode()),
        mimetype=_PROFILE_MEDIA_TYPES.get(format, f"application/{format}"),
        as_attachment=format != "text",
        download_name=build_file_name(iri, format),
    )


@blueprint.get("/language/<name>/profile/<section>")
@render_page("section.html")
def show_section(name: str, section: str) -> PageData:
    """Return one page of the profile section `section` for the language `name`."""
    queries = list_section_queries_by_name()
    if section not in queries:
        raise NotFoundError(f"unknown profile section {section!r}; expected one of: {', '.join(queries)}")
    query = queries[section]
    iri = _resolve_language(name)
    sparql = bind_complete_section_query(get_graph(), query, iri)
    record_query(query.title, sparql)
    rows, paging = select_page(select_all_rows(get_graph(), sparql), _SECTION_PAGE_SIZE)
    return {
        "language": iri,
        "name": get_label(iri),
        "title": query.title,
        "description": query.description,
        "rows": rows,
        "paging": paging,
    }


@blueprint.get("/language/<name>/inventory/<item>")
@render_resource_page("inventory.html", "inventory item")
def show_inventory_item(iri: str) -> PageData:
    """Return one page of the examples that attest the inventory item `iri`, or its exponent in the `morph` argument."""
    graph = get_graph()
    language_iri = iri.rsplit("/", 2)[0]  # `iri` is LANGUAGE/inventory/ID
    item = next(item for items in read_inventories(graph, language_iri).values() for item in items if item.iri == iri)
    morph = get_choice_argument("morph", list(item.morphs))
    rows = select_rows("pages/inventory-examples", item=NamedNode(iri))
    page_iris, paging = select_page(
        sorted({row["example"] for row in rows if morph in (None, row["morph"])}), PAGE_SIZE
    )
    conditions = run_search(graph, Search(concept=item.concept)).conditions
    return {
        "language": language_iri,
        "name": get_label(language_iri),
        "item": item,
        "morph": morph,
        "examples": create_example_views(list(graph.examples(page_iris)), conditions),
        "paging": paging,
    }


def _resolve_language(name: str) -> str:
    return find_languoids(get_graph(), [name], "language", find_language)[0]
