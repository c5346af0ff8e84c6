"""The pages of the parameter list, and of a typological parameter with its inferred and reference values."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter

from flask import Blueprint
from more_itertools import map_reduce
from msgspec import Struct
from pyoxigraph import NamedNode

from kb.search import LanguageCount
from kb.search.counts import build_language_counts
from kb.sparql.client import Row
from kb.web.arguments import get_choice_argument, get_flag_argument
from kb.web.comparisons import STATUSES, Comparison, compare_answer
from kb.web.context import get_graph
from kb.web.page_queries import get_labels, load_concurrently, select_rows
from kb.web.parameters import Parameter, ParameterValue, load_inferred_rows, read_parameters
from kb.web.responses import PageData, render_page, render_resource_page
from kb.web.svg.maps import FALLBACK_STYLE

blueprint = Blueprint("parameters", __name__)

_CodesByLanguage = dict[str | None, list[Row]]  # one reference dataset's `pages/reference-codes` rows, by language IRI


class InferredEntry(Struct, frozen=True):
    """The value inferred for one language."""

    language: LanguageCount
    inferred: str  # the IRI of the gg:InferredValue
    value: ParameterValue
    confidence: float
    examples: int
    tentative: bool
    comparisons: dict[str, Comparison]  # keyed by dataset name


class ReferenceEntry(Struct, frozen=True):
    """A reference dataset's values for one language. There may be several if the dataset distinguishes varieties."""

    language: LanguageCount
    label: str
    answers: list[str]
    style: int


# The functions take an entry and its comparison's position in STATUSES. Ties remain in order of language name.
_SORT_KEYS: dict[str, Callable[[InferredEntry, int], float]] = {
    "language": lambda _entry, _status_index: 0,
    "comparison": lambda entry, status_index: status_index - entry.confidence / 2,
    "confidence": lambda entry, _status_index: -entry.confidence,
    "examples": lambda entry, _status_index: -entry.examples,
}


@blueprint.get("/parameters")
@render_page("parameters.html")
def list_parameters() -> PageData:
    """Return all parameters, and the language count of each value."""
    language_counts = {row["value"]: row["languages"] for row in select_rows("pages/parameter-counts")}
    return {"parameters": list(read_parameters().values()), "languages": language_counts}


@blueprint.get("/parameter/<name>")
@render_resource_page("parameter.html", "parameter")
def show_parameter(iri: str) -> PageData:
    """Return the inferred values of the parameter `iri`, and their comparison with every reference dataset.

    The arguments `dataset`, `comparison` and `sort` filter and sort the table of languages. `tentative` and `dialects`
    add those to the table, the counts and the map.
    """
    other_parameters = read_parameters()
    parameter = other_parameters.pop(iri)
    flags = {name: get_flag_argument(name) for name in ("tentative", "dialects")}
    inferred_rows, summary_rows, codes_by_source = load_concurrently(
        inferred=lambda: load_inferred_rows(
            iri, includes_tentative=flags["tentative"], includes_dialects=flags["dialects"]
        ),
        summaries=lambda: select_rows("pages/parameter-comparisons", parameter=NamedNode(iri)),
        codes=lambda: _load_reference_codes(iri),
    ).values()
    dataset_names = dict(sorted(get_labels(codes_by_source).items(), key=itemgetter(1)))
    selection = {
        "dataset": get_choice_argument("dataset", list(dataset_names.values()))
        or min(dataset_names.values(), default=None),
        "comparison": get_choice_argument("comparison", STATUSES),
        "sort": get_choice_argument("sort", list(_SORT_KEYS)) or "language",
    }
    language_iris = {row["language"] for row in inferred_rows}.union(*codes_by_source.values())
    languages = build_language_counts(get_graph(), dict.fromkeys(language_iris, 0))
    inferred_entries = _build_inferred_entries(parameter, inferred_rows, summary_rows, languages, dataset_names)
    datasets = [
        _summarize_dataset(
            name, _build_reference_entries(parameter, codes_by_source[source], languages), inferred_entries
        )
        for source, name in dataset_names.items()
    ]
    return {
        "parameter": parameter,
        "others": {other.id: other.name for other in other_parameters.values()},
        "counts": Counter(entry.value.iri for entry in inferred_entries),
        "findings": inferred_entries,
        "selection": selection | flags,
        "selected": _select_entries(inferred_entries, selection),
        "datasets": datasets,
    }


def _build_inferred_entries(
    parameter: Parameter,
    rows: Sequence[Row],
    summary_rows: Sequence[Row],
    languages: Sequence[LanguageCount],
    dataset_names: Mapping[str, str],
) -> list[InferredEntry]:
    """Return an entry for each of `rows`, in the order of `languages`. `dataset_names` is keyed by source IRI."""
    values_by_iri = {value.iri: value for value in parameter.values}
    rows_by_language = {row["language"]: row for row in rows}
    summaries = map_reduce(summary_rows, itemgetter("source", "language"))
    entries = []
    for language in languages:
        if row := rows_by_language.get(language.iri):
            value = values_by_iri[row["value"]]
            comparisons = {
                name: compare_answer(value.answer, summaries.get((source, language.iri), ()))
                for source, name in dataset_names.items()
            }
            support = (row["confidence"], row["examples"], bool(row["tentative"]))
            entries.append(InferredEntry(language, row["inferred"], value, *support, comparisons))
    return entries


def _select_entries(entries: Sequence[InferredEntry], selection: Mapping[str, str | None]) -> list[InferredEntry]:
    """Filter and sort `entries` by the `dataset`, `comparison` and `sort` of `selection`."""

    def get_status(entry: InferredEntry) -> str:
        return entry.comparisons[selection["dataset"]].status if selection["dataset"] else "gap"

    compute_key = _SORT_KEYS[str(selection["sort"])]
    matches = (entry for entry in entries if selection["comparison"] in (None, get_status(entry)))
    return sorted(matches, key=lambda entry: compute_key(entry, STATUSES.index(get_status(entry))))


def _load_reference_codes(parameter_iri: str) -> dict[str, _CodesByLanguage]:
    """Return the reference datasets' codes for `parameter_iri`, keyed by source IRI."""
    parameter = NamedNode(parameter_iri)
    codes_by_iri = {row["code"]: row for row in select_rows("pages/reference-codes", parameter=parameter)}
    codes_by_source: defaultdict[str, _CodesByLanguage] = defaultdict(dict)
    for row in select_rows("pages/parameter-references", parameter=parameter):
        source_iri = row["code"].rsplit("/", 3)[0]  # a code's IRI is three path segments below its source's
        codes_by_source[source_iri].setdefault(row["language"], []).append(codes_by_iri[row["code"]])
    return codes_by_source


def _build_reference_entries(
    parameter: Parameter, codes_by_language: _CodesByLanguage, languages: Sequence[LanguageCount]
) -> dict[str | None, ReferenceEntry]:
    """Return an entry for those of `languages` that are in `codes_by_language`, keyed by language IRI."""
    # A code that matches only an answer takes the style of the first value with that answer.
    styles_by_answer = {value.answer: value.style for value in reversed(parameter.values)}
    styles = styles_by_answer | {value.iri: value.style for value in parameter.values}
    entries = {}
    for language in languages:
        if codes := codes_by_language.get(language.iri):
            code_styles = {styles.get(code["value"] or code["answer"], FALLBACK_STYLE) for code in codes}
            style = code_styles.pop() if len(code_styles) == 1 else FALLBACK_STYLE
            label = " / ".join(sorted({code["label"] for code in codes}))
            answers = sorted({code["answer"] for code in codes} - {None})
            entries[language.iri] = ReferenceEntry(language, label, answers, style)
    return entries


def _summarize_dataset(
    name: str, reference_entries: Mapping[str | None, ReferenceEntry], inferred_entries: Sequence[InferredEntry]
) -> PageData:
    """Return the reference dataset `name`, with the number of inferred values in each of STATUSES."""
    status_counts = Counter(entry.comparisons[name].status for entry in inferred_entries)
    return {
        "name": name,
        "stated": reference_entries,
        "counts": Counter(entry.style for entry in reference_entries.values()),
        "shared": status_counts["agreement"] + status_counts["difference"],
        "agreeing": status_counts["agreement"],
        "comparisons": {status: status_counts[status] for status in STATUSES},
    }
