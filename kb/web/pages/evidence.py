"""The page of the examples for and against an inferred value."""

from collections.abc import Iterable

from flask import Blueprint
from pyoxigraph import NamedNode

from kb.profile import read_values
from kb.search import PAGE_SIZE
from kb.sparql.client import Row
from kb.web.arguments import get_choice_argument
from kb.web.context import get_graph
from kb.web.example_view import create_example_views
from kb.web.page_queries import create_named_nodes, get_label, load_concurrently, record_stored_query, select_rows
from kb.web.pagination import select_page
from kb.web.responses import PageData, render_resource_page

blueprint = Blueprint("evidence", __name__)

_SIDES = ("for", "against", "all")


@blueprint.get("/language/<name>/value/<parameter>")
@render_resource_page("evidence.html", "inferred value")
def show_evidence(iri: str) -> PageData:
    """Return one page of the examples of the inferred value `iri`, by the `side`, `outcome` and `context` arguments."""
    graph, inferred = get_graph(), NamedNode(iri)
    language_iri = iri.rsplit("/", 2)[0]  # `iri` is LANGUAGE/value/PARAMETER
    record_stored_query("profiles/values", language=NamedNode(language_iri))
    groups = select_rows("pages/evidence-outcomes", inferred=inferred)
    context = get_choice_argument("context", [group["context"] for group in groups if group["context"]])
    context_groups = [group for group in groups if group["context"] == context]
    outcome = get_choice_argument("outcome", [group["outcome"] for group in context_groups])
    side = get_choice_argument("side", _SIDES) or ("all" if outcome or context else "for")

    values, observations, side_rows, corrections = load_concurrently(
        values=lambda: read_values(graph, language_iri),
        observations=lambda: select_rows(
            "pages/observations", groups=create_named_nodes(row["group"] for row in context_groups)
        ),
        sides=lambda: select_rows("pages/evidence", inferred=inferred),
        corrections=lambda: select_rows("pages/value-corrections", inferred=inferred, language=NamedNode(language_iri)),
    ).values()
    sides_by_example = {row["example"]: row["side"] for row in side_rows}
    example_iris = [
        example_iri
        for example_iri in _rank_examples(row for row in observations if outcome in (None, row["outcome"]))
        if side in ("all", sides_by_example.get(example_iri))
    ]
    page_iris, paging = select_page(example_iris, PAGE_SIZE)
    views = create_example_views(list(graph.examples(page_iris)))
    for view in views:
        view.add_observations(row for row in observations if row["example"] == view.stored.iri)
    return {
        "language": language_iri,
        "name": get_label(language_iri),
        "value": next(value for value in values if value.iri == iri),
        "outcomes": groups,
        "sides": {name: list(sides_by_example.values()).count(name) for name in ("for", "against")},
        "side": side,
        "outcome": outcome,
        "context": context,
        "examples": views,
        "paging": paging,
        "corrections": corrections,
    }


def _rank_examples(observations: Iterable[Row]) -> list[str]:
    """Return the distinct examples of `observations`, the most confident first."""
    ranked = sorted(observations, key=lambda row: (-row["confidence"], row["example"]))
    return list(dict.fromkeys(row["example"] for row in ranked))
