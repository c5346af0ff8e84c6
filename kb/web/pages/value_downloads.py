"""Downloads of inferred values: a language's Grambank coding sheet, and the table of all languages."""

from collections.abc import Iterator

from flask import Blueprint, Response, request

from kb.exports.grambank import tsv, xlsx
from kb.exports.value_table import ValueFilter, format_value_table
from kb.search import Search, run_search
from kb.sparql.name_lookup import find_language
from kb.web.arguments import get_flag_argument, get_int_argument, reject_unknown_arguments
from kb.web.context import get_graph
from kb.web.downloads import create_download_response
from kb.web.links import get_last_segment

blueprint = Blueprint("value_downloads", __name__)

_SHEET_FORMATS = {"tsv": tsv.FORMAT, "xlsx": xlsx.FORMAT}


@blueprint.get("/language/<name>/grambank.<any(tsv, xlsx):suffix>")
def download_coding_sheet(name: str, suffix: str) -> Response:
    """Stream the coding sheet of the language `name` in the format `suffix`."""
    export_format, language_iri = _SHEET_FORMATS[suffix], find_language(get_graph(), name)
    matches = run_search(get_graph(), Search(language=language_iri))
    filename = f"{get_last_segment(language_iri)}.{suffix}"
    return create_download_response(export_format.iter_chunks(matches), filename, export_format.media_type)


@blueprint.get("/values.csv")
def download_value_table() -> Response:
    """Stream the table of the values that pass the `confidence` (a percentage), `examples` and `tentative` filters."""
    reject_unknown_arguments(("confidence", "examples", "tentative"))
    min_confidence = get_int_argument("confidence", maximum=100) / 100 if request.args.get("confidence") else 0
    graph = get_graph()
    value_filter = ValueFilter(min_confidence, get_int_argument("examples"), get_flag_argument("tentative"))

    def iter_chunks() -> Iterator[bytes]:  # defers the query until a download slot is acquired
        yield format_value_table(graph, value_filter)

    return create_download_response(iter_chunks(), "values.csv", "text/csv")
